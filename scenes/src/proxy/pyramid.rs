//! The coarse levels of a scene's clouds, which are worked out once. Finer ones are made from the instances.

use glam::Vec3Swizzles;
use gleaner_assets::Cause;
use rustc_hash::FxHashMap;

use super::bins::Bins;
use super::cloud::Cloud;
use super::square::Square;

/// Its cells are 32 m wide. With finer ones there would be nearly as many clouds as instances.
pub(crate) const FINEST_STORED_LEVEL: i32 = 5;

/// Clouds by square, from [`FINEST_STORED_LEVEL`] up.
pub(crate) trait Pyramid: Send + Sync {
    /// Its cells are as wide as the whole scene.
    fn top_level(&self) -> i32;

    /// Those whose means lie in the square.
    fn clouds(&self, square: Square) -> Result<Vec<Cloud>, Cause>;
}

/// One that is in memory.
pub(crate) struct HeldPyramid {
    top_level: i32,
    filling: FxHashMap<Square, Bins>,
    done: FxHashMap<Square, Vec<Cloud>>,
}

impl HeldPyramid {
    pub fn new(top_level: i32) -> Self {
        Self { top_level, filling: FxHashMap::default(), done: FxHashMap::default() }
    }

    pub fn add(&mut self, cloud: &Cloud) {
        self.add_to(Square::holding(FINEST_STORED_LEVEL, cloud.mean.xz()), cloud);
    }

    /// Merges each level into the next, once all has been added.
    pub fn finished(mut self) -> Self {
        while !self.filling.is_empty() {
            for (square, bins) in std::mem::take(&mut self.filling) {
                let clouds = bins.into_clouds();
                if square.level < self.top_level {
                    clouds.iter().for_each(|cloud| self.add_to(square.parent(), cloud));
                }
                self.done.insert(square, clouds);
            }
        }
        self
    }

    fn add_to(&mut self, square: Square, cloud: &Cloud) {
        self.filling.entry(square).or_insert_with(|| Bins::new(square)).add(cloud, square.level);
    }
}

impl Pyramid for HeldPyramid {
    fn top_level(&self) -> i32 {
        self.top_level
    }

    fn clouds(&self, square: Square) -> Result<Vec<Cloud>, Cause> {
        Ok(self.done.get(&square).cloned().unwrap_or_default())
    }
}
