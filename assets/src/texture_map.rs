//! Textures for a material that is made in memory.

use std::sync::Arc;

use glam::Affine2;
use gleaner_layout as layout;

use crate::error::{Cause, LoadErrorKind};
use crate::material::{Material, Texture, TextureSlot};
use crate::texture::{Bitmap, Encoding, Image, Wrap};

/// What a material reads a texture for. The channels mean what they do in glTF.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextureRole {
    /// sRGB colour and alpha, which multiply [`Material::base_color`].
    BaseColor,
    /// Green multiplies [`Material::roughness`], and blue multiplies [`Material::metallic`].
    MetallicRoughness,
    /// A normal in tangent space, whose tilt [`Material::normal_scale`] multiplies.
    Normal,
    /// Red is the share of the ambient light that arrives, as far as [`Material::occlusion_strength`] allows.
    Occlusion,
    /// sRGB colour, which multiplies [`Material::emissive`].
    Emissive,
}

/// Why a [`TextureMap`] could not be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the image cannot be used: {0}")]
pub struct TextureError(Cause);

impl TextureError {
    /// `Malformed`, `Unsupported` or `TooLarge`.
    pub fn kind(&self) -> LoadErrorKind {
        self.0.kind()
    }
}

/// An image, and how a material reads it. Give it to [`Material::set_texture`]. Clones share their texels.
#[derive(Clone)]
#[non_exhaustive]
pub struct TextureMap {
    /// What lies beyond the image's edges, along u and along v. By default, the image repeats.
    pub wrap: [Wrap; 2],
    /// Whether texels are magnified as squares, as pixel art needs. By default, they are blended.
    pub nearest: bool,
    /// Whether it is read at a vertex's second texture coordinates. By default, it is read at the first.
    pub second_uv_set: bool,
    /// Applied to the texture coordinates before the image is read.
    pub transform: Affine2,
    bitmap: Arc<Bitmap>,
}

impl TextureMap {
    /// From texels of red, green, blue and alpha, row after row. The first is at u = v = 0.
    ///
    /// It fails unless there are `width` × `height` of them, and each side is from 1 to 16,384.
    pub fn from_rgba(width: u32, height: u32, texels: Vec<[u8; 4]>) -> Result<Self, TextureError> {
        Bitmap::new([width, height], texels).map(Self::of).map_err(TextureError)
    }

    /// From the bytes of a PNG, JPEG or WebP file, or of a KTX2 file that holds Basis Universal.
    pub fn decode(bytes: &[u8]) -> Result<Self, TextureError> {
        Bitmap::decode(bytes).map(Self::of).map_err(TextureError)
    }

    fn of(bitmap: Bitmap) -> Self {
        Self {
            wrap: [Wrap::Repeat; 2],
            nearest: false,
            second_uv_set: false,
            transform: Affine2::IDENTITY,
            bitmap: Arc::new(bitmap),
        }
    }
}

impl std::fmt::Debug for TextureMap {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let [width, height] = self.bitmap.size;
        write!(formatter, "TextureMap({width} × {height})")
    }
}

impl Material {
    /// Gives the material a texture, in place of any that it had for this role.
    ///
    /// This builds the mipmaps, so make a material once and use it for many triangles. `alpha_cutoff` and `blend` may
    /// be set before or after. The GPU holds equal images once, uncompressed.
    ///
    /// ```
    /// # use gleaner_assets as gleaner;
    /// use gleaner::{Material, TextureMap, TextureRole};
    ///
    /// let black = [0, 0, 0, 255];
    /// let white = [255; 4];
    /// let mut chequer = TextureMap::from_rgba(2, 2, vec![black, white, white, black])?;
    /// chequer.nearest = true;
    /// let mut floor = Material::colored(glam::Vec3::ONE);
    /// floor.set_texture(TextureRole::BaseColor, &chequer);
    /// # Ok::<(), gleaner::TextureError>(())
    /// ```
    pub fn set_texture(&mut self, role: TextureRole, map: &TextureMap) {
        let (index, encoding) = match role {
            // If its alpha is tested or blended, cooking builds other mipmaps for it.
            TextureRole::BaseColor => (layout::BASE_COLOR_TEXTURE, Encoding::Srgb),
            TextureRole::MetallicRoughness => (layout::METALLIC_ROUGHNESS_TEXTURE, Encoding::Linear),
            TextureRole::Normal => (layout::NORMAL_TEXTURE, Encoding::Linear),
            TextureRole::Occlusion => (layout::OCCLUSION_TEXTURE, Encoding::Linear),
            TextureRole::Emissive => (layout::EMISSIVE_TEXTURE, Encoding::Srgb),
        };
        let image = Arc::new(Image::new(map.bitmap.size, map.bitmap.texels.clone(), encoding));
        self.textures[index as usize] = Some(TextureSlot {
            texture: Texture { image, wrap: map.wrap, nearest: map.nearest, unmipped: false },
            uv_set: map.second_uv_set.into(),
            transform: map.transform,
        });
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::{Mesh, Model, procedural};

    #[test]
    fn an_image_that_cannot_be_used_is_an_error_of_the_right_kind() {
        let kind = |made: Result<TextureMap, TextureError>| made.unwrap_err().kind();
        assert_eq!(kind(TextureMap::from_rgba(2, 2, vec![[0; 4]; 3])), LoadErrorKind::Malformed);
        assert_eq!(kind(TextureMap::from_rgba(0, 0, Vec::new())), LoadErrorKind::Malformed);
        assert_eq!(kind(TextureMap::from_rgba(16_385, 1, vec![[0; 4]; 16_385])), LoadErrorKind::TooLarge);
        assert_eq!(kind(TextureMap::decode(b"GIF89a")), LoadErrorKind::Unsupported);
        let mut png = Vec::new();
        let picture = image::RgbaImage::from_pixel(2, 1, [1, 2, 3, 4].into());
        picture.write_to(&mut std::io::Cursor::new(&mut png), image::ImageFormat::Png).unwrap();
        assert_eq!(TextureMap::decode(&png).unwrap().bitmap.texels, [[1, 2, 3, 4]; 2]);
        assert_eq!(kind(TextureMap::decode(&png[..png.len() / 2])), LoadErrorKind::Malformed);
    }

    #[test]
    fn the_mipmaps_suit_the_alpha_mode_even_if_that_is_set_after_the_texture() {
        let leaf = TextureMap::from_rgba(2, 1, vec![[0, 200, 0, 255], [0; 4]]).unwrap();
        let cooked_encoding = |change: fn(&mut Material)| {
            let mut material = Material::colored(Vec3::ONE);
            material.set_texture(TextureRole::BaseColor, &leaf);
            change(&mut material);
            let mut mesh = Mesh::default();
            procedural::add_box(&mut mesh, &material, Vec3::ZERO, Vec3::ONE);
            Model::cook(&mesh).textures()[0].image.facts().encoding
        };
        assert_eq!(cooked_encoding(|_| {}), Encoding::Srgb);
        assert_eq!(cooked_encoding(|material| material.alpha_cutoff = Some(0.5)), Encoding::Cutout(128));
        assert_eq!(cooked_encoding(|material| material.blend = true), Encoding::Blend);
    }
}
