//! Where a picture differs from its reference.

use std::collections::BTreeMap;

use gleaner::Picture;

/// Two depths of one instance that differ by less than this share are one surface.
const DEPTH_TOLERANCE: f32 = 1e-4;
const COLOR_TOLERANCE: u8 = 2;

pub struct Difference {
    wrong: Vec<usize>,
    /// For each id, the pixels where only the reference shows it.
    pub missing: BTreeMap<u32, u64>,
}

impl Difference {
    /// A pixel is wrong if it shows another surface. Another instance at exactly the same depth is a tie, and right.
    /// A faint blended surface has neither id nor depth, so its loss shows in the colour alone.
    pub fn between(picture: &Picture, reference: &Picture) -> Self {
        let mut wrong = Vec::new();
        let mut missing = BTreeMap::new();
        for (pixel, (&depth, &true_depth)) in picture.depths.iter().zip(&reference.depths).enumerate() {
            let same_id = picture.ids[pixel] == reference.ids[pixel];
            let moved = depth != true_depth && !(same_id && (depth - true_depth).abs() <= DEPTH_TOLERANCE * true_depth);
            let tinted =
                || (0..3).any(|i| picture.colors[pixel][i].abs_diff(reference.colors[pixel][i]) > COLOR_TOLERANCE);
            if moved || (same_id && depth == true_depth && tinted()) {
                wrong.push(pixel);
            }
            if moved && true_depth < depth {
                *missing.entry(reference.ids[pixel]).or_default() += 1;
            }
        }
        Self { wrong, missing }
    }

    pub fn count(&self) -> u64 {
        self.wrong.len() as u64
    }

    /// The reference in dim grey, with the wrong pixels red, and yellow around them so that a single one is seen.
    pub fn marked(&self, reference: &Picture) -> Picture {
        let mut picture = reference.clone();
        let [width, height] = reference.size.map(|side| side as usize);
        picture.colors.iter_mut().for_each(|color| *color = [color[1] / 2, color[1] / 2, color[1] / 2, 255]);
        for (x, y) in self.wrong.iter().map(|pixel| (pixel % width, pixel / width)) {
            for row in y.saturating_sub(2)..(y + 3).min(height) {
                picture.colors[row * width..][x.saturating_sub(2)..(x + 3).min(width)].fill([255, 220, 0, 255]);
            }
        }
        self.wrong.iter().for_each(|&pixel| picture.colors[pixel] = [255, 0, 0, 255]);
        picture
    }
}
