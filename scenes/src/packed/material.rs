//! A material, as the head of a mesh stores it.

use std::sync::Arc;

use glam::{Affine2, Vec3, Vec4};
use gleaner_assets::{Cause, Hook, Image, Material, Texture, TextureSlot, Wrap};
use serde::{Deserialize, Serialize};

/// A wrap mode is stored as its place here.
const WRAPS: [Wrap; 3] = [Wrap::Repeat, Wrap::Clamp, Wrap::Mirror];

/// Gives an image's place in the table of contents.
pub(super) type IndexOfImage<'a> = &'a dyn Fn(&Arc<Image>) -> usize;
/// Reads the image at a place in the table of contents.
pub(super) type ReadImage<'a> = &'a dyn Fn(usize) -> Result<Arc<Image>, Cause>;

#[derive(Deserialize, Serialize)]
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
    pub fn new(material: &Material, index_of: IndexOfImage) -> Self {
        let store = |slot: &Option<TextureSlot>| slot.as_ref().map(|slot| StoredSlot::new(slot, index_of));
        Self {
            base_color: material.base_color,
            metallic: material.metallic,
            roughness: material.roughness,
            emissive: material.emissive,
            double_sided: material.double_sided,
            alpha_cutoff: material.alpha_cutoff,
            blend: material.blend,
            unlit: material.unlit,
            normal_scale: material.normal_scale,
            occlusion_strength: material.occlusion_strength,
            textures: material.textures.each_ref().map(store),
            hook: material.hook.as_ref().map(|hook| [hook.name().into(), hook.source().into()]),
        }
    }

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

#[derive(Deserialize, Serialize)]
struct StoredSlot {
    image: usize,
    wrap: [usize; 2],
    nearest: bool,
    uv_set: usize,
    transform: [f32; 6],
}

impl StoredSlot {
    fn new(TextureSlot { texture, uv_set, transform }: &TextureSlot, index_of: IndexOfImage) -> Self {
        Self {
            image: index_of(&texture.image),
            wrap: texture.wrap.map(|wrap| WRAPS.iter().position(|&other| other == wrap).unwrap_or(0)),
            nearest: texture.nearest,
            uv_set: *uv_set,
            transform: transform.to_cols_array(),
        }
    }

    fn load(self, read_image: ReadImage) -> Result<TextureSlot, Cause> {
        let transform = Affine2::from_cols_array(&self.transform);
        if self.uv_set > 1 || self.wrap.iter().any(|&mode| mode >= WRAPS.len()) || !transform.is_finite() {
            return Err("a texture's options are out of range".into());
        }
        let wrap = self.wrap.map(|mode| WRAPS[mode]);
        let texture = Texture { image: read_image(self.image)?, wrap, nearest: self.nearest };
        Ok(TextureSlot { texture, uv_set: self.uv_set, transform })
    }
}
