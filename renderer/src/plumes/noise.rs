//! The volume of noise that plumes' eddies are made from: two channels of gradient noise that tile.

use std::sync::LazyLock;

use glam::{UVec3, Vec2, Vec3};
use gleaner_gpu::{Graph, Image, Mip};
use gleaner_layout::NOISE_SIDE;

use crate::error::Result;
use crate::residency::UPLOAD;

/// Along a side of the volume.
const CELLS: u32 = 16;
/// Stretches the noise to about fill a byte.
const CONTRAST: f32 = 1.6;

static TEXELS: LazyLock<Vec<[u8; 2]>> = LazyLock::new(|| {
    let mut random = fastrand::Rng::with_seed(1);
    let mut gradient = || Vec3::from_array(std::array::from_fn(|_| random.f32() * 2.0 - 1.0));
    let gradients: Vec<[Vec3; 2]> = (0..CELLS.pow(3)).map(|_| [gradient(), gradient()]).collect();
    (0..NOISE_SIDE.pow(3)).map(|index| texel(index, &gradients)).collect()
});

pub(super) fn upload(graph: &mut Graph) -> Result<Image> {
    let image = Image::volume(graph.device(), "noise", NOISE_SIDE)?;
    graph.fill_image(UPLOAD, &image, |add_mip| add_mip(Mip { level: 0, bytes: TEXELS.as_flattened() }))?;
    Ok(image)
}

/// `gradients` has one for each channel at each cell's corner.
fn texel(index: u32, gradients: &[[Vec3; 2]]) -> [u8; 2] {
    let place = UVec3::new(index, index / NOISE_SIDE, index / NOISE_SIDE.pow(2)) % NOISE_SIDE;
    let point = place.as_vec3() * CELLS as f32 / NOISE_SIDE as f32;
    let from_corner = |corner: u32| {
        let cell = point.as_uvec3() + (UVec3::new(corner, corner >> 1, corner >> 2) & 1);
        let lever = point - cell.as_vec3();
        let channels = gradients[(cell % CELLS).dot(UVec3::new(1, CELLS, CELLS * CELLS)) as usize];
        let weight = lever.abs().map(|off| 1.0 - off * off * (3.0 - 2.0 * off)).element_product();
        Vec2::from(channels.map(|gradient| gradient.dot(lever))) * weight
    };
    let noise: Vec2 = (0..8).map(from_corner).sum();
    (noise * CONTRAST * 127.5 + 128.0).to_array().map(|value| value as u8)
}
