//! The depth pyramid, which serves this frame's late phase and the next frame's early one.

use gleaner_gpu::{Buffer, Graph, Over};
use gleaner_layout::PYRAMID_LEVELS;
use gleaner_shaders::visibility::{DepthPyramid, PyramidLevel};

use crate::error::Result;
use crate::view::{area, shrunk};

const PASS: &str = "depth pyramid";
/// Each texel covers this many of the level below, along each side.
const STEP: u32 = 4;

#[derive(Clone)]
struct Level {
    texels: Buffer<f32>,
    size: [u32; 2],
}

/// Each texel holds the farthest depth under it. Clones name the same buffers.
#[derive(Clone)]
pub(super) struct Pyramid {
    pub picture_size: [u32; 2],
    levels: Vec<Level>,
}

impl Pyramid {
    /// It starts as that of an empty sky.
    pub fn new(graph: &mut Graph, picture_size: [u32; 2]) -> Result<Self> {
        let mut levels = Vec::new();
        for level in 1..=PYRAMID_LEVELS {
            let size = shrunk(picture_size, STEP.pow(level));
            let texels = Buffer::new(graph.device(), "depth pyramid", area(size))?;
            graph.clear("clear", &texels);
            levels.push(Level { texels, size });
        }
        Ok(Self { picture_size, levels })
    }

    pub fn build(&self, graph: &mut Graph, visibility: &Buffer<u64>) -> Result<()> {
        let mut below: Option<&Level> = None;
        for level in &self.levels {
            let pass = DepthPyramid {
                is_first: below.is_none(),
                visibility: visibility.read(),
                below: below.map(|below| below.texels.read()).unwrap_or_default(),
                source_size: below.map_or(self.picture_size, |below| below.size),
                texels: level.texels.write(),
                size: level.size,
            };
            graph.compute(PASS, Over::grid(level.size), &pass)?;
            below = Some(level);
        }
        Ok(())
    }

    /// For passes that read it.
    pub fn levels(&self) -> [PyramidLevel; PYRAMID_LEVELS as usize] {
        std::array::from_fn(|index| {
            let level = &self.levels[index];
            PyramidLevel { texels: level.texels.read(), size: level.size }
        })
    }
}
