//! A material, as the head of a mesh stores it.

use std::sync::Arc;

use glam::{Affine2, Vec3, Vec4};
use gleaner_assets::{Cause, Hook, Image, Material, Texture, TextureSlot, Wrap};
use serde::Deserialize;

/// A wrap mode is stored as its place here.
const WRAPS: [Wrap; 3] = [Wrap::Repeat, Wrap::Clamp, Wrap::Mirror];

/// Reads the image at a place in the table of contents.
pub(super) type ReadImage<'a> = &'a dyn Fn(usize) -> Result<Arc<Image>, Cause>;

#[derive(Deserialize)]
pub(super) struct StoredMaterial {
    base_color: Vec4,
    metallic: f32,
    roughness: f32,
    emissive: Vec3,
    double_sided: bool,
    alpha_cutoff: Option<f32>,
    blend: bool,
    unlit: bool,
    normal_scale: f32,
    occlusion_strength: f32,
    textures: [Option<StoredSlot>; 5],
    /// Its name and source.
    hook: Option<[String; 2]>,
}

impl StoredMaterial {
    pub fn load(self, read_image: ReadImage) -> Result<Material, Cause> {
        // JSON has no infinity, but a number that is too large for 32 bits becomes one.
        let cutoff = self.alpha_cutoff.unwrap_or(0.0);
        let factors = [self.metallic, self.roughness, self.normal_scale, self.occlusion_strength, cutoff];
        if !(self.base_color.is_finite() && self.emissive.is_finite() && factors.into_iter().all(f32::is_finite)) {
            return Err("a material's factor is not finite".into());
        }
        let mut material = Material::colored(Vec3::ONE);
        material.base_color = self.base_color;
        material.metallic = self.metallic;
        material.roughness = self.roughness;
        material.emissive = self.emissive;
        material.double_sided = self.double_sided;
        material.alpha_cutoff = self.alpha_cutoff;
        material.blend = self.blend;
        material.unlit = self.unlit;
        material.normal_scale = self.normal_scale;
        material.occlusion_strength = self.occlusion_strength;
        material.hook = self.hook.map(|[name, source]| Hook::new(&name, &source));
        for (slot, stored) in material.textures.iter_mut().zip(self.textures) {
            *slot = stored.map(|stored| stored.load(read_image)).transpose()?;
        }
        Ok(material)
    }
}

#[derive(Deserialize)]
struct StoredSlot {
    image: usize,
    wrap: [usize; 2],
    nearest: bool,
    uv_set: usize,
    transform: [f32; 6],
}

impl StoredSlot {
    fn load(self, read_image: ReadImage) -> Result<TextureSlot, Cause> {
        let transform = Affine2::from_cols_array(&self.transform);
        if self.uv_set > 1 || self.wrap.iter().any(|&mode| mode >= WRAPS.len()) || !transform.is_finite() {
            return Err("a texture's options are out of range".into());
        }
        let wrap = self.wrap.map(|mode| WRAPS[mode]);
        let texture = Texture { image: read_image(self.image)?, wrap, nearest: self.nearest, unmipped: false };
        Ok(TextureSlot { texture, uv_set: self.uv_set, transform })
    }
}
