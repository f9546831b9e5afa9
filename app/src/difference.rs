//! Where a picture differs from its reference. `gleaner verify` and the tests both judge by this.

use std::collections::BTreeMap;

use crate::Picture;

/// Two depths of one instance that differ by less than this share are one surface.
const DEPTH_TOLERANCE: f32 = 1e-4;
/// For each channel, of 255.
const COLOR_TOLERANCE: u8 = 2;
/// How far the yellow around a wrong pixel reaches.
const HALO_PIXELS: usize = 2;
const YELLOW: [u8; 4] = [255, 220, 0, 255];
const RED: [u8; 4] = [255, 0, 0, 255];

pub struct Difference {
    /// Indices into the pictures' arrays.
    wrong_pixels: Vec<usize>,
    /// For each id, the pixels where only the reference shows it.
    pub missing: BTreeMap<u32, u64>,
}

impl Difference {
    /// A pixel is wrong if it shows another surface. Another instance at exactly the same depth is a tie, and right.
    /// A faint blended surface has neither id nor depth, so its loss shows in the colour alone.
    pub fn between(picture: &Picture, reference: &Picture) -> Self {
        assert_eq!(picture.size, reference.size);
        let mut wrong_pixels = Vec::new();
        let mut missing = BTreeMap::new();
        for pixel in 0..reference.ids.len() {
            let depth = picture.depths[pixel];
            let true_depth = reference.depths[pixel];
            let same_id = picture.ids[pixel] == reference.ids[pixel];
            let same_depth = depth == true_depth;
            let same_surface = same_id && (depth - true_depth).abs() <= DEPTH_TOLERANCE * true_depth;
            let moved = !same_depth && !same_surface;
            let tinted = same_id && same_depth && colors_differ(picture.colors[pixel], reference.colors[pixel]);
            if moved || tinted {
                wrong_pixels.push(pixel);
            }
            if moved && true_depth < depth {
                *missing.entry(reference.ids[pixel]).or_default() += 1;
            }
        }
        Self { wrong_pixels, missing }
    }

    pub fn count(&self) -> u64 {
        self.wrong_pixels.len() as u64
    }

    /// The reference in dim grey, with the wrong pixels red, and yellow around them so that a single one is seen.
    pub fn marked(&self, reference: &Picture) -> Picture {
        let mut picture = reference.clone();
        let [width, height] = reference.size.map(|side| side as usize);
        for color in &mut picture.colors {
            let grey = color[1] / 2;
            *color = [grey, grey, grey, 255];
        }
        let around = |place: usize, side: usize| place.saturating_sub(HALO_PIXELS)..(place + HALO_PIXELS + 1).min(side);
        for pixel in &self.wrong_pixels {
            for row in around(pixel / width, height) {
                picture.colors[row * width..][around(pixel % width, width)].fill(YELLOW);
            }
        }
        for &pixel in &self.wrong_pixels {
            picture.colors[pixel] = RED;
        }
        picture
    }
}

fn colors_differ(first: [u8; 4], second: [u8; 4]) -> bool {
    (0..3).any(|channel| first[channel].abs_diff(second[channel]) > COLOR_TOLERANCE)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn one_pixel(id: u32, depth: f32, red: u8) -> Picture {
        let mut picture = Picture::default();
        picture.size = [1, 1];
        picture.ids = vec![id];
        picture.depths = vec![depth];
        picture.colors = vec![[red, 0, 0, 255]];
        picture
    }

    #[test]
    fn another_surface_or_colour_of_the_same_instance_is_wrong_and_a_tie_is_not() {
        let is_wrong = |picture: Picture| Difference::between(&picture, &one_pixel(1, 10.0, 100)).count() == 1;
        assert!(is_wrong(one_pixel(1, 10.1, 100)));
        assert!(is_wrong(one_pixel(1, 10.0, 103)));
        assert!(is_wrong(one_pixel(2, 10.0001, 100)));
        assert!(!is_wrong(one_pixel(1, 10.0001, 100)));
        assert!(!is_wrong(one_pixel(2, 10.0, 200)));
    }
}
