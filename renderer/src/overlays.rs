//! The images that fires and plumes are drawn into, and the noise volume that plumes read.

use std::sync::LazyLock;

use glam::{UVec3, Vec2, Vec3};
use gleaner_assets::Wrap;
use gleaner_layout::NOISE_SIDE;

use crate::Result;
use crate::gpu::{Commands, DescriptorSet, Image, Pipelines, Sampler};

const CELLS: u32 = 16;

/// Two channels of gradient noise that tile.
static NOISE: LazyLock<Vec<[u8; 2]>> = LazyLock::new(|| {
    let mut random = fastrand::Rng::with_seed(1);
    let gradients: Vec<[Vec3; 2]> =
        (0..CELLS.pow(3)).map(|_| [(); 2].map(|()| Vec3::from([(); 3].map(|()| random.f32() * 2.0 - 1.0)))).collect();
    let texel = |index: u32| {
        let point = (UVec3::new(index, index / NOISE_SIDE, index / NOISE_SIDE.pow(2)) % NOISE_SIDE).as_vec3()
            * CELLS as f32
            / NOISE_SIDE as f32;
        let from_corner = |corner: u32| {
            let cell = point.as_uvec3() + (UVec3::new(corner, corner >> 1, corner >> 2) & 1);
            let (lever, pair) =
                (point - cell.as_vec3(), gradients[(cell % CELLS).dot(UVec3::new(1, CELLS, CELLS * CELLS)) as usize]);
            let weight = lever.abs().map(|off| 1.0 - off * off * (3.0 - 2.0 * off)).element_product();
            Vec2::from(pair.map(|gradient| gradient.dot(lever))) * weight
        };
        ((0..8).map(from_corner).sum::<Vec2>() * 1.6 * 127.5 + 128.0).to_array().map(|value| value as u8)
    };
    (0..NOISE_SIDE.pow(3)).map(texel).collect()
});

pub(crate) struct Overlays {
    pub set: DescriptorSet,
    /// At full size and at half.
    pub images: [Image; 2],
    /// Neither has been drawn yet. Both must be before the set is used, if only to clear them.
    pub fresh: bool,
    _noise: (Image, Sampler),
}

impl Overlays {
    /// Makes `overlays` of this size, or frees them.
    pub fn fit(
        overlays: &mut Option<Self>,
        commands: &mut Commands,
        pipelines: &Pipelines,
        size: Option<[u32; 2]>,
    ) -> Result<()> {
        commands.retire(overlays.take_if(|old| size.is_none_or(|size| old.images[0].size[..2] != size)));
        match overlays {
            Some(kept) => kept.fresh = false,
            None => *overlays = size.map(|size| Self::new(commands, pipelines, size)).transpose()?,
        }
        Ok(())
    }

    fn new(commands: &mut Commands, pipelines: &Pipelines, size: [u32; 2]) -> Result<Self> {
        let (device, set) = (&commands.device().clone(), pipelines.overlay_set()?);
        let (noise, sampler) = (Image::volume(device, NOISE_SIDE)?, Sampler::isotropic(device, [Wrap::Repeat; 2])?);
        commands.upload_volume(&noise, NOISE.as_flattened())?;
        let images = [Image::overlay(device, size)?, Image::overlay(device, size.map(|side| side.div_ceil(2)))?];
        [&noise]
            .into_iter()
            .chain(&images)
            .zip(0..)
            .for_each(|(image, binding)| set.set_texture([binding, 0], image, &sampler));
        Ok(Self { set, images, fresh: true, _noise: (noise, sampler) })
    }
}
