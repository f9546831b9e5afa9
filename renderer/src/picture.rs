//! A frame, read back from the GPU.

use gleaner_layout::{Identity, MODEL_BITS};

/// Each array has a value for every pixel, row after row from the top.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Picture {
    /// Width and height.
    pub size: [u32; 2],
    /// sRGB red, green and blue, and an alpha of 255.
    pub colors: Vec<[u8; 4]>,
    /// The distance along the view axis at the pixel's centre; infinite for sky.
    pub depths: Vec<f32>,
    /// The instance's id; 0 for sky. Where the far field stands for many instances, it is `u32::MAX` less the index of
    /// their model.
    pub ids: Vec<u32>,
}

/// A frame as it comes from the GPU.
pub(crate) struct RawPicture {
    pub size: [u32; 2],
    /// Four bytes for each pixel.
    pub colors: Vec<u32>,
    pub bgra: bool,
    /// That of `identities`. It differs from `size` if the picture was scaled.
    pub drawn_size: [u32; 2],
    pub identities: Vec<Identity>,
}

impl RawPicture {
    /// `ids` has the id of each slot.
    pub fn decode(&self, ids: &[u32]) -> Picture {
        let red_first = |color: &u32| {
            let [first, green, third, alpha] = color.to_le_bytes();
            if self.bgra { [third, green, first, alpha] } else { [first, green, third, alpha] }
        };
        let is_proxy = |source: u32| !source < 1 << MODEL_BITS;
        let id_of =
            |source: u32| if is_proxy(source) { source } else { ids.get(source as usize).copied().unwrap_or(0) };
        let identities = scaled(&self.identities, self.drawn_size, self.size);
        Picture {
            size: self.size,
            colors: self.colors.iter().map(red_first).collect(),
            depths: identities.iter().map(|identity| identity.z).collect(),
            ids: identities.iter().map(|identity| id_of(identity.source)).collect(),
        }
    }
}

/// For each pixel of a picture of this `size`, the value of the drawn pixel under its centre.
pub(crate) fn scaled<T: Copy>(drawn: &[T], drawn_size: [u32; 2], size: [u32; 2]) -> Vec<T> {
    if drawn_size == size {
        return drawn.to_vec();
    }
    let nearest = |axis: usize, place: u32| {
        let twice_centre = 2 * u64::from(place) + 1;
        (twice_centre * u64::from(drawn_size[axis]) / (2 * u64::from(size[axis]))) as usize
    };
    let columns: Vec<usize> = (0..size[0]).map(|x| nearest(0, x)).collect();
    let rows = (0..size[1]).map(|y| &drawn[nearest(1, y) * drawn_size[0] as usize..]);
    rows.flat_map(|row| columns.iter().map(|&x| row[x])).collect()
}
