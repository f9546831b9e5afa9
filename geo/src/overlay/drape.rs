//! An image that colours the ground.

use std::path::Path;
use std::sync::LazyLock;

use glam::{DVec2, DVec3, U8Vec3, UVec2, Vec3};
use gleaner_assets::FileError;

use super::bilinear::interpolate;
use super::warp::Warp;
use crate::heightmap::Heightmap;
use crate::raster;

/// A drape that covers less of the terrain than this gets a warning.
const EXPECTED_COVER: f64 = 0.95;

/// The light that each sRGB byte stands for.
static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| std::array::from_fn(|byte| gleaner_assets::srgb(byte as u32).z));

/// The colours of the ground.
pub struct Drape {
    /// The image, and then each half the size of the one before.
    mips: Vec<Mip>,
    /// The image's mean, which stands in where it has no data.
    background: U8Vec3,
    warp: Warp,
}

struct Mip {
    size: UVec2,
    /// sRGB.
    texels: Vec<U8Vec3>,
}

impl Drape {
    /// An image that has coordinates is placed by them, and any other is stretched over the terrain.
    pub fn read(path: &Path, ground: &Heightmap, warnings: &mut Vec<String>) -> Result<Self, FileError> {
        let in_file = |cause| FileError::new(path, cause);
        let image = raster::read_colors(path).map_err(in_file)?;
        let mut remarks = Vec::new();
        let warp = Warp::new(&image, ground, &mut remarks).map_err(in_file)?;
        let color_of = |&[red, green, blue, alpha]: &[u8; 4]| (alpha > 0).then_some(U8Vec3::new(red, green, blue));
        let background = mean(image.cells.iter().filter_map(color_of));
        let background = background.ok_or_else(|| in_file("none of its pixels has data".into()))?;

        let has_data = |pixel: DVec2| {
            let nearest = pixel.round().as_uvec2().min(image.size - 1);
            color_of(&image.cells[(nearest.y * image.size.x + nearest.x) as usize]).is_some()
        };
        let is_bare =
            |place| ground.heightfield.ground_at(place).is_some() && !warp.pixel_at(place).is_some_and(has_data);
        let cover = 1.0 - warp.share_where(is_bare);
        if cover < EXPECTED_COVER {
            remarks.push(format!("it covers {:.0}% of the terrain; the rest gets its mean colour", 100.0 * cover));
        }
        warnings.extend(remarks.iter().map(|remark| format!("{}: {remark}", path.display())));

        let texels = image.cells.iter().map(|cell| color_of(cell).unwrap_or(background)).collect();
        let mips = std::iter::successors(Some(Mip { size: image.size, texels }), Mip::halved).collect();
        Ok(Self { mips, background, warp })
    }

    /// How long a side of its texels is on the ground. It is the shorter side, if they are not square.
    pub fn texel_metres(&self) -> f64 {
        1.0 / self.warp.pixels_per_metre().max_element()
    }

    /// The sRGB colours of a square picture of `side` texels, row after row from the north. The centre of the first
    /// texel is at `corners[0]`, and that of the last at `corners[1]`. Each is filtered over its own size, and opaque.
    pub fn resample(&self, corners: [DVec2; 2], side: u32) -> Vec<[u8; 4]> {
        let step = (corners[1] - corners[0]) / f64::from(side.max(2) - 1);
        let pixels_covered = (step * self.warp.pixels_per_metre()).element_product().abs();
        let level = (pixels_covered.log2() / 2.0).max(0.0).min((self.mips.len() - 1) as f64);
        let texel_at = |column: u32, row: u32| {
            let pixel = self.warp.pixel_at(corners[0] + step * UVec2::new(column, row).as_dvec2());
            let color = pixel.map_or(self.background, |pixel| (self.filter(pixel, level) + 0.5).as_u8vec3());
            color.extend(u8::MAX).to_array()
        };
        (0..side).flat_map(|row| (0..side).map(move |column| texel_at(column, row))).collect()
    }

    fn filter(&self, pixel: DVec2, level: f64) -> Vec3 {
        let share = (pixel + 0.5) / self.mips[0].size.as_dvec2();
        let finer = self.mips[level as usize].color_at(share);
        match self.mips.get(level as usize + 1).filter(|_| level.fract() > 0.0) {
            Some(coarser) => finer.lerp(coarser.color_at(share), level.fract() as f32),
            None => finer,
        }
    }
}

impl Mip {
    /// `share` runs from 0 to 1 across the image.
    fn color_at(&self, share: DVec2) -> Vec3 {
        let position = share * self.size.as_dvec2() - 0.5;
        interpolate(self.size, position, |share| share as f32, |index| self.texels[index].as_vec3())
    }

    /// It covers the same ground, also if a side is odd. Light is averaged, and not its sRGB code.
    fn halved(&self) -> Option<Self> {
        if self.size == UVec2::ONE {
            return None;
        }
        let size = (self.size + 1) / 2;
        let stride = self.size.as_dvec2() / size.as_dvec2();
        let texel = |index: u32| {
            let position = (UVec2::new(index % size.x, index / size.x).as_dvec2() + 0.5) * stride - 0.5;
            encode(interpolate(self.size, position, |share| share as f32, |index| decode(self.texels[index])))
        };
        Some(Self { size, texels: (0..size.element_product()).map(texel).collect() })
    }
}

fn mean(colors: impl Iterator<Item = U8Vec3>) -> Option<U8Vec3> {
    let mut sum = DVec3::ZERO;
    let mut count = 0u32;
    for color in colors {
        sum += decode(color).as_dvec3();
        count += 1;
    }
    (count > 0).then(|| encode((sum / f64::from(count)).as_vec3()))
}

fn decode(color: U8Vec3) -> Vec3 {
    Vec3::from(color.to_array().map(|byte| LINEAR[usize::from(byte)]))
}

fn encode(light: Vec3) -> U8Vec3 {
    let code = |light: f32| if light <= 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
    (light.map(code) * 255.0 + 0.5).as_u8vec3()
}

impl std::fmt::Debug for Drape {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Drape({:?})", self.warp)
    }
}
