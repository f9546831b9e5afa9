//! A frame, read back from the GPU.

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
    /// The instance's id; 0 for sky.
    pub ids: Vec<u32>,
}

impl Picture {
    /// `identities` are what the identify pass wrote, at the size `drawn`, and `ids` the id of each slot.
    pub(crate) fn decode(
        [size, drawn]: [[u32; 2]; 2],
        colors: &[u8],
        bgra: bool,
        identities: &[u8],
        ids: &[u32],
    ) -> Self {
        let pixels = size[0] as usize * size[1] as usize;
        let nearest = |axis: usize, place: u32| {
            ((2 * u64::from(place) + 1) * u64::from(drawn[axis]) / (2 * u64::from(size[axis]))) as usize
        };
        let (all, columns): (&[[u32; 2]], Vec<usize>) =
            (bytemuck::cast_slice(identities), (0..size[0]).map(|x| nearest(0, x)).collect());
        let rows = (0..size[1]).map(|y| &all[nearest(1, y) * drawn[0] as usize..]);
        let identities: Vec<[u32; 2]> = rows.flat_map(|row| columns.iter().map(|&x| row[x])).collect();
        let in_order = |&[first, green, third, alpha]: &[u8; 4]| {
            if bgra { [third, green, first, alpha] } else { [first, green, third, alpha] }
        };
        Self {
            size,
            colors: colors.as_chunks().0[..pixels].iter().map(in_order).collect(),
            depths: identities.iter().map(|&[_, bits]| f32::from_bits(bits)).collect(),
            ids: identities.iter().map(|&[slot, _]| ids.get(slot as usize).copied().unwrap_or(0)).collect(),
        }
    }
}
