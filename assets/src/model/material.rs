//! A cooked material, as a model's head stores it and as the GPU reads it.

use std::sync::Arc;

use glam::{Affine2, Mat3, Vec3, Vec4};
use gleaner_layout::{self as layout, MaterialRecord, TextureUse};
use serde::{Deserialize, Serialize};

use crate::error::Cause;
use crate::hook::Hook;
use crate::material::{Finish, Material, TextureSlot};
use crate::texture::{CookedImage, Image, Wrap};

/// A wrap mode is stored as its place here.
const WRAPS: [Wrap; 3] = [Wrap::Repeat, Wrap::Clamp, Wrap::Mirror];
const KNOWN_FLAGS: u32 = 0x00ff_010f | layout::HAS_BINDING | layout::FINISHED | layout::TRANSMISSIVE | layout::CLOSED;

/// An image and how it is filtered.
#[derive(Clone, Debug)]
pub struct CookedTexture {
    /// The texels.
    pub image: Arc<CookedImage>,
    /// Along u and v.
    pub wrap: [Wrap; 2],
    /// Magnify without blending.
    pub nearest: bool,
}

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct StoredMaterial {
    /// As the layout names them.
    pub flags: u32,
    base_color: Vec4,
    emissive: Vec3,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    alpha_cutoff: f32,
    widest_filter: f32,
    /// Its name and source.
    hook: Option<[String; 2]>,
    textures: [Option<StoredSlot>; 5],
    #[serde(default, skip_serializing_if = "Finish::is_plain")]
    finish: Finish,
}

#[derive(Clone, Deserialize, Serialize)]
struct StoredSlot {
    /// A place among the model's images.
    image: usize,
    wrap: [usize; 2],
    nearest: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    unmipped: bool,
    uv_set: u32,
    transform: [f32; 6],
}

impl StoredMaterial {
    /// `index_of` gives an image's place among the model's.
    pub fn new(source: &Material, flags: u32, widest_filter: f32, index_of: impl Fn(&Image) -> usize) -> Self {
        let store = |TextureSlot { texture, uv_set, transform }: &TextureSlot| StoredSlot {
            image: index_of(&texture.image),
            wrap: texture.wrap.map(|wrap| wrap as usize),
            nearest: texture.nearest,
            unmipped: texture.unmipped,
            uv_set: *uv_set as u32,
            transform: transform.to_cols_array().map(finite),
        };
        Self {
            flags,
            base_color: source.base_color.map(finite),
            emissive: source.emissive.map(finite),
            metallic: finite(source.metallic),
            roughness: finite(source.roughness),
            normal_scale: finite(source.normal_scale),
            occlusion_strength: finite(source.occlusion_strength),
            alpha_cutoff: finite(source.alpha_cutoff.unwrap_or(0.5)),
            widest_filter,
            hook: source.hook.as_ref().map(|hook| [hook.name().into(), hook.source().into()]),
            textures: source.textures.each_ref().map(|slot| slot.as_ref().map(store)),
            finish: source.finish.held(),
        }
    }

    pub fn hook(&self) -> Option<Hook> {
        self.hook.as_ref().map(|[name, source]| Hook::new(name, source))
    }

    /// Adds its textures to `textures`, which the record's indices then refer to.
    pub fn record(
        &self,
        images: &[Arc<CookedImage>],
        textures: &mut Vec<CookedTexture>,
    ) -> Result<MaterialRecord, Cause> {
        if self.flags & !KNOWN_FLAGS != 0 {
            return Err("a material's flags are out of range".into());
        }
        let mut uses = [TextureUse { texture: layout::NO_TEXTURE, ..TextureUse::default() }; 5];
        for (used, slot) in uses.iter_mut().zip(&self.textures) {
            if let Some(slot) = slot {
                *used = slot.texture_use(textures.len() as u32);
                textures.push(slot.texture(self.flags, images).ok_or("a texture is out of range")?);
            }
        }
        Ok(MaterialRecord {
            base_color: self.base_color.into(),
            emissive: self.emissive.into(),
            flags: self.flags,
            metallic: self.metallic,
            roughness: self.roughness,
            normal_scale: self.normal_scale,
            occlusion_strength: self.occlusion_strength,
            alpha_cutoff: self.alpha_cutoff,
            widest_filter: self.widest_filter,
            hook: self.hook().as_ref().map_or(0, Hook::hash),
            unused: 0.0,
            textures: uses,
            finish: self.finish.record(),
        })
    }
}

impl StoredSlot {
    /// `flags` are its material's, whose vertices must have the coordinates that it is read at.
    fn texture(&self, flags: u32, images: &[Arc<CookedImage>]) -> Option<CookedTexture> {
        let has_coordinates = flags & [layout::HAS_UV0, layout::HAS_UV1].get(self.uv_set as usize)? != 0;
        let wrap = [*WRAPS.get(self.wrap[0])?, *WRAPS.get(self.wrap[1])?];
        has_coordinates.then_some(CookedTexture { image: images.get(self.image)?.clone(), wrap, nearest: self.nearest })
    }

    fn texture_use(&self, texture: u32) -> TextureUse {
        let rows = Mat3::from(Affine2::from_cols_array(&self.transform)).transpose();
        let filter = if self.unmipped { layout::UNMIPPED } else { 0 };
        let options = self.uv_set | (self.wrap[0] as u32) << 1 | (self.wrap[1] as u32) << 3 | filter;
        TextureUse { u_row: rows.x_axis.into(), v_row: rows.y_axis.into(), texture, options }
    }
}

/// JSON has no infinity and no NaN, and a material that was made in memory may have either.
pub(crate) fn finite(value: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value.clamp(f32::MIN, f32::MAX) }
}
