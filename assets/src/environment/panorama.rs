//! An equirectangular image of linear light.

use std::f32::consts::{PI, TAU};

use glam::{DVec3, Vec2, Vec3};
use rayon::prelude::*;

/// No texel is brighter, so that sums of them stay finite.
const BRIGHTEST: f32 = 1e9;

pub(super) struct Panorama {
    /// It is half as high.
    pub width: usize,
    /// From the top row down.
    pub texels: Vec<Vec3>,
}

impl Panorama {
    pub fn new(width: usize, mut texels: Vec<Vec3>) -> Self {
        for texel in &mut texels {
            *texel = texel.min(Vec3::splat(BRIGHTEST));
        }
        Self { width, texels }
    }

    /// Through a texel's centre.
    pub fn direction(&self, index: usize) -> Vec3 {
        let level = Vec2::from_angle(((index % self.width) as f32 + 0.5) * self.texel_angle() - PI);
        let from_top = Vec2::from_angle(self.polar_angle(index));
        Vec3::new(level.x * from_top.y, from_top.x, level.y * from_top.y)
    }

    /// A texel's.
    pub fn solid_angle(&self, index: usize) -> f32 {
        self.polar_angle(index).sin() * self.texel_angle().powi(2)
    }

    /// Over the sphere, with each direction counted by its `weight`.
    pub fn mean(&self, weight: impl Fn(Vec3) -> f32) -> Vec3 {
        let mut sum = DVec3::ZERO;
        let mut total = 0.0;
        for (index, texel) in self.texels.iter().enumerate() {
            let share = f64::from(weight(self.direction(index)) * self.solid_angle(index));
            sum += texel.as_dvec3() * share;
            total += share;
        }
        (sum / total).as_vec3()
    }

    /// Each new texel is the mean of those under it.
    pub fn resized(&self, width: usize) -> Self {
        let under = |place: usize| {
            let first = place * self.width / width;
            first..((place + 1) * self.width / width).max(first + 1)
        };
        let texel = |index: usize| {
            let columns = under(index % width);
            let rows = under(index / width);
            let count = columns.len() * rows.len();
            let texels = rows.flat_map(|row| &self.texels[row * self.width..][columns.clone()]);
            texels.sum::<Vec3>() / count as f32
        };
        Self { width, texels: (0..width * width / 2).map(texel).collect() }
    }

    /// What a GGX surface of this perceptual roughness mirrors when it is seen head on (Karis 2013). At a roughness of
    /// 1 that is the light on a matt surface, over pi.
    pub fn blurred(&self, width: usize, roughness: f32) -> Self {
        let alpha_squared = roughness.powi(4);
        let directions: Vec<Vec3> = (0..self.texels.len()).map(|index| self.direction(index)).collect();
        let solid_angles: Vec<f32> = (0..self.texels.len()).map(|index| self.solid_angle(index)).collect();
        let shape = Self { width, texels: Vec::new() };
        let texel = |index: usize| {
            let normal = shape.direction(index);
            let mut sum = Vec3::ZERO;
            let mut total = 0.0;
            for ((direction, solid_angle), texel) in directions.iter().zip(&solid_angles).zip(&self.texels) {
                let cosine = normal.dot(*direction).max(0.0);
                let spread = (1.0 + cosine) / 2.0 * (alpha_squared - 1.0) + 1.0;
                let weight = cosine * solid_angle / (spread * spread);
                sum += texel * weight;
                total += weight;
            }
            sum / total
        };
        Self { width, texels: (0..width * width / 2).into_par_iter().map(texel).collect() }
    }

    /// Each texel as three bytes, and in the fourth 136 more than the power of two that multiplies them.
    pub fn packed(&self) -> impl Iterator<Item = u32> {
        self.texels.iter().map(|texel| {
            let exponent = (texel.max_element().to_bits() >> 23).max(32) + 2;
            let bytes = (texel * 2f32.powi(136 - exponent as i32)).round().min(Vec3::splat(255.0)).as_uvec3();
            bytes.x | bytes.y << 8 | bytes.z << 16 | exponent << 24
        })
    }

    fn texel_angle(&self) -> f32 {
        TAU / self.width as f32
    }

    fn polar_angle(&self, index: usize) -> f32 {
        ((index / self.width) as f32 + 0.5) * self.texel_angle()
    }
}
