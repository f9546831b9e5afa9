//! Materials as authored.

use std::hash::BuildHasher;
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, Vec4};
use gleaner_layout as layout;
use serde::{Deserialize, Serialize};

use crate::hook::Hook;
use crate::texture::{Encoding, Image, Mips, Wrap};

/// A glTF metal-rough material. Colours are linear. [`set_texture`](Self::set_texture) gives it textures.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// Red, green, blue and alpha.
    pub base_color: Vec4,
    /// 0 for a dielectric, 1 for a metal.
    pub metallic: f32,
    /// Perceptual roughness, 0 to 1.
    pub roughness: f32,
    /// Light given off.
    pub emissive: Vec3,
    /// Whether back faces are drawn.
    pub double_sided: bool,
    /// If set, the surface has a hole wherever alpha is lower.
    pub alpha_cutoff: Option<f32>,
    /// Without an `alpha_cutoff`, alpha then mixes the surface with what is behind it.
    pub blend: bool,
    /// The base colour is shown as it is, whatever the light.
    pub unlit: bool,
    /// Has the last word on colour, roughness and emission. A model with one gets no impostor.
    pub hook: Option<Hook>,
    /// Multiplies the tilt that the normal texture gives.
    pub normal_scale: f32,
    /// How much of the occlusion texture applies, from 0 to 1.
    pub occlusion_strength: f32,
    /// What makes it glass, lacquered or matt.
    pub finish: Finish,
    /// Base colour, metal-rough, normal, occlusion and emissive.
    #[doc(hidden)]
    pub textures: [Option<TextureSlot>; 5],
    /// It is a terrain's.
    #[doc(hidden)]
    pub is_ground: bool,
}

/// What glTF's extensions for transmission, clearcoat, specular and the index of refraction add to a [`Material`].
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Finish {
    /// From 0 to 1: the share of the light that passes through, tinted by the base colour, and is not scattered back.
    pub transmission: f32,
    /// From 0 to 1: how much clear lacquer lies on top.
    pub clearcoat: f32,
    /// That lacquer's perceptual roughness.
    pub clearcoat_roughness: f32,
    /// From 0 to 1. It multiplies what a dielectric mirrors.
    pub specular: f32,
    /// It tints what a dielectric mirrors head on.
    pub specular_color: Vec3,
    /// The index of refraction, which sets how much that is.
    pub ior: f32,
}

impl Default for Finish {
    fn default() -> Self {
        Self {
            transmission: 0.0,
            clearcoat: 0.0,
            clearcoat_roughness: 0.0,
            specular: 1.0,
            specular_color: Vec3::ONE,
            ior: 1.5,
        }
    }
}

impl Finish {
    /// With each number finite, and within its range.
    pub(crate) fn held(self) -> Self {
        let held = |value: f32, most: f32| if value > 0.0 { value.min(most) } else { 0.0 };
        Self {
            transmission: held(self.transmission, 1.0),
            clearcoat: held(self.clearcoat, 1.0),
            clearcoat_roughness: held(self.clearcoat_roughness, 1.0),
            specular: held(self.specular, 1.0),
            specular_color: self.specular_color.map(|channel| held(channel, 1e6)),
            ior: held(self.ior, 1e6),
        }
    }

    pub(crate) fn is_plain(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn record(self) -> layout::Finish {
        let Self { transmission, clearcoat, clearcoat_roughness, specular, specular_color, ior } = self.held();
        let untinted = ((ior - 1.0) / (ior + 1.0)).powi(2);
        let head_on = (specular_color * untinted).min(Vec3::ONE) * specular;
        layout::Finish {
            head_on: head_on.into(),
            grazing: specular,
            clearcoat,
            clearcoat_roughness,
            transmission,
            unused: 0.0,
        }
    }
}

impl Material {
    /// A matt, opaque, one-sided material.
    pub fn colored(color: Vec3) -> Self {
        Self {
            base_color: color.extend(1.0),
            metallic: 0.0,
            roughness: 0.85,
            emissive: Vec3::ZERO,
            double_sided: false,
            alpha_cutoff: None,
            blend: false,
            unlit: false,
            hook: None,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            finish: Finish::default(),
            textures: Default::default(),
            is_ground: false,
        }
    }

    /// Makes it double-sided, and alpha-tested at `least_cutoff` or its own cutoff if that is higher.
    #[doc(hidden)]
    pub fn make_leafy(&mut self, least_cutoff: f32) {
        let cutoff = self.alpha_cutoff.unwrap_or(0.0).max(least_cutoff);
        self.double_sided = true;
        self.alpha_cutoff = Some(cutoff);
        self.fit_mipmaps();
    }

    /// The encoding that the base colour's image needs, for its mipmaps to suit the material's use of alpha.
    fn base_color_encoding(&self) -> Encoding {
        match self.alpha_cutoff {
            Some(cutoff) => Encoding::cutout(cutoff, self.base_color.w),
            None if self.blend => Encoding::Blend,
            None => Encoding::Srgb,
        }
    }

    pub(crate) fn has_fitting_mipmaps(&self) -> bool {
        let slot = self.slot(layout::BASE_COLOR_TEXTURE);
        slot.is_none_or(|slot| slot.texture.image.encoding() == self.base_color_encoding())
    }

    /// Builds the base colour's mipmaps again, unless they suit the material's use of alpha.
    pub(crate) fn fit_mipmaps(&mut self) {
        let encoding = self.base_color_encoding();
        if !self.has_fitting_mipmaps()
            && let Some(slot) = &mut self.textures[layout::BASE_COLOR_TEXTURE as usize]
        {
            let image = &mut slot.texture.image;
            *image = Arc::new(image.with_encoding(encoding));
        }
    }

    /// The same for equal materials, and seldom for others.
    pub(crate) fn fingerprint(&self) -> u64 {
        // Adding zero turns -0 into 0.
        let bits = |value: f32| (value + 0.0).to_bits();
        let colors = [self.base_color, self.emissive.extend(self.alpha_cutoff.unwrap_or(-1.0))];
        let factors = [self.metallic, self.roughness, self.normal_scale, self.occlusion_strength];
        let textures = self.textures.each_ref().map(|slot| {
            slot.as_ref().map(|slot| (&slot.texture, slot.uv_set, slot.transform.to_cols_array().map(bits)))
        });
        let Finish { transmission, clearcoat, clearcoat_roughness, specular, specular_color, ior } = self.finish;
        let finish = [transmission, clearcoat, clearcoat_roughness, specular, specular_color.element_sum(), ior];
        let numbers = (colors.map(|color| color.to_array().map(bits)), factors.map(bits), finish.map(bits));
        rustc_hash::FxBuildHasher.hash_one((numbers, textures, [self.double_sided, self.blend, self.unlit], &self.hook))
    }

    pub(crate) fn slot(&self, index: u32) -> Option<&TextureSlot> {
        self.textures[index as usize].as_ref()
    }

    /// The least alpha that the factor and the texture can give.
    pub(crate) fn least_alpha(&self) -> f32 {
        self.base_color.w * self.slot(layout::BASE_COLOR_TEXTURE).map_or(1.0, |slot| slot.texture.image.least_alpha())
    }
}

/// An image and how it is filtered.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Texture {
    /// The texels.
    pub image: Arc<Image>,
    /// Along u and v.
    pub wrap: [Wrap; 2],
    /// Magnify without blending.
    pub nearest: bool,
    /// Whether only the full size is read, however far away it is.
    pub unmipped: bool,
}

/// A texture and the coordinates that a material reads it at.
#[derive(Clone, Debug, PartialEq)]
pub struct TextureSlot {
    /// What is read.
    pub texture: Texture,
    /// 0 or 1.
    pub uv_set: usize,
    /// Applied to the coordinates first.
    pub transform: Affine2,
}

impl TextureSlot {
    /// The linear value at mip 0, as the GPU filters it. `mips` are those of its image.
    pub(crate) fn sample(&self, mips: &Mips, uv_sets: [Vec2; 2]) -> Vec4 {
        mips.sample(0, self.transform.transform_point2(uv_sets[self.uv_set]), self.texture.wrap, self.texture.nearest)
    }
}
