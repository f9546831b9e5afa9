//! A glTF file's materials and the images that they use.

use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, Vec4};
use gleaner_layout::METALLIC_ROUGHNESS_TEXTURE;
use gltf::material::AlphaMode;
use gltf::texture::{MagFilter, MinFilter, WrappingMode};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::document::Document;
use super::{Result, specular_glossiness};
use crate::error::LoadErrorKind;
use crate::limits;
use crate::material::{Finish, Material, Texture, TextureSlot};
use crate::texture::{Encoding, Image, Wrap, size_of_file};

/// What a texel takes, with its mips, while its image is being decoded.
const DECODING_BYTES: u64 = 12;

/// One of a material's references to a texture.
struct Reference<'a> {
    texture: gltf::Texture<'a>,
    uv_set: u32,
    transform: Option<serde_json::Value>,
    encoding: Encoding,
}

/// KHR_texture_transform.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Transform {
    offset: [f32; 2],
    rotation: f32,
    scale: Option<[f32; 2]>,
    tex_coord: Option<u32>,
}

struct Images {
    sizes: Sizes,
    decoded: FxHashMap<(usize, Encoding), Arc<Image>>,
}

/// By their indices, of which glTF's default material has none.
pub(super) type Materials = FxHashMap<Option<usize>, Material>;

/// Those that `primitives` use.
pub(super) fn read_used<'a>(
    document: &Document,
    primitives: impl Iterator<Item = gltf::Primitive<'a>>,
    warnings: &mut BTreeSet<String>,
) -> Result<Materials> {
    let sources: BTreeMap<Option<usize>, gltf::Material> =
        primitives.map(|primitive| primitive.material()).map(|material| (material.index(), material)).collect();
    let mut sizes = Sizes::default();
    let mut used = FxHashSet::default();
    for reference in sources.values().flat_map(references).flatten() {
        used.extend(sizes.choose(document, &reference.texture, warnings)?.map(|image| (image, reference.encoding)));
    }
    // Every size is checked before any image is decoded.
    let mut texels: Vec<u64> = used.iter().map(|(image, _)| sizes.texels(*image)).collect();
    limits::check(texels.iter().sum(), limits::TEXELS, "texels or more")?;
    texels.sort_unstable();
    let at_once: u64 = texels.iter().rev().take(rayon::current_num_threads()).sum();
    limits::check_memory(at_once * DECODING_BYTES, "images")?;
    let decode = |(index, encoding)| {
        ((index, encoding), file_of(document, index).and_then(|file| Image::from_file(&file, encoding)))
    };
    let mut images = Images { sizes, decoded: FxHashMap::default() };
    for ((index, encoding), image) in used.into_par_iter().map(decode).collect::<Vec<_>>() {
        images.decoded.extend(or_warn(index, image, warnings)?.map(|image| ((index, encoding), Arc::new(image))));
    }
    let material = |(index, source): (Option<usize>, gltf::Material)| {
        let read = read(document, &source, &images, warnings);
        Ok((index, read.map_err(|cause| cause.within(format_args!("material {}", index.unwrap_or_default())))?))
    };
    sources.into_iter().map(material).collect()
}

/// An image that is missing or broken is left out. One that is too large, or may not be read, fails the file.
fn or_warn<T>(image: usize, result: Result<T>, warnings: &mut BTreeSet<String>) -> Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(cause) if matches!(cause.kind(), LoadErrorKind::TooLarge | LoadErrorKind::Unreadable) => {
            Err(cause.within(format_args!("image {image}")))
        }
        Err(cause) => {
            warnings.insert(format!("image {image} is left out: {cause}"));
            Ok(None)
        }
    }
}

/// The texels of each image that has been tried, if it can be read.
#[derive(Default)]
struct Sizes(FxHashMap<usize, Option<u64>>);

impl Sizes {
    /// The first of a texture's images that can be read.
    fn choose(
        &mut self,
        document: &Document,
        texture: &gltf::Texture,
        warnings: &mut BTreeSet<String>,
    ) -> Result<Option<usize>> {
        for image in images_of(texture) {
            if let Entry::Vacant(unknown) = self.0.entry(image) {
                let size = or_warn(image, file_of(document, image).and_then(|file| size_of_file(&file)), warnings)?;
                unknown.insert(size.map(|[width, height]| u64::from(width) * u64::from(height)));
            }
            if self.texels(image) > 0 {
                return Ok(Some(image));
            }
        }
        Ok(None)
    }

    fn chosen(&self, texture: &gltf::Texture) -> Option<usize> {
        images_of(texture).find(|&image| self.texels(image) > 0)
    }

    fn texels(&self, image: usize) -> u64 {
        self.0.get(&image).copied().flatten().unwrap_or(0)
    }
}

/// An extension's image comes first. The plain one is a fallback, and may be much smaller.
fn images_of(texture: &gltf::Texture) -> impl Iterator<Item = usize> {
    let of_extension = |name: &str| Some(texture.extension_value(name)?["source"].as_u64()? as usize);
    let plain = texture.source().map(|image| image.index());
    [of_extension("EXT_texture_webp"), of_extension("KHR_texture_basisu"), plain].into_iter().flatten()
}

fn alpha_cutoff(material: &gltf::Material) -> Option<f32> {
    (material.alpha_mode() == AlphaMode::Mask).then(|| material.alpha_cutoff().unwrap_or(0.5))
}

fn references<'a>(material: &gltf::Material<'a>) -> [Option<Reference<'a>>; 5] {
    // The gltf crate has three types for a reference, alike but for their names.
    macro_rules! reference {
        ($info:expr, $encoding:expr) => {
            $info.map(|info| Reference {
                texture: info.texture(),
                uv_set: info.tex_coord(),
                transform: info.extension_value("KHR_texture_transform").cloned(),
                encoding: $encoding,
            })
        };
    }
    let pbr = material.pbr_metallic_roughness();
    let base_color_encoding = match alpha_cutoff(material) {
        Some(cutoff) => Encoding::cutout(cutoff, pbr.base_color_factor()[3]),
        None if material.alpha_mode() == AlphaMode::Blend => Encoding::Blend,
        None => Encoding::Srgb,
    };
    [
        reference!(pbr.base_color_texture(), base_color_encoding),
        reference!(pbr.metallic_roughness_texture(), Encoding::Linear),
        reference!(material.normal_texture(), Encoding::Linear),
        reference!(material.occlusion_texture(), Encoding::Linear),
        reference!(material.emissive_texture(), Encoding::Srgb),
    ]
}

fn read(
    document: &Document,
    source: &gltf::Material,
    images: &Images,
    warnings: &mut BTreeSet<String>,
) -> Result<Material> {
    let mut textures: [Option<TextureSlot>; 5] = Default::default();
    for (slot, reference) in textures.iter_mut().zip(references(source)) {
        let Some(reference) = reference else { continue };
        let transform = reference.transform.as_ref().map(Transform::deserialize).transpose();
        let transform = transform.map_err(|error| format!("KHR_texture_transform: {error}"))?.unwrap_or_default();
        let uv_set = transform.tex_coord.unwrap_or(reference.uv_set) as usize;
        if uv_set >= 2 || images_of(&reference.texture).next().is_none() {
            warnings.insert("textures that have no image, or use a third UV set, are left out".into());
            continue;
        }
        let chosen = images.sizes.chosen(&reference.texture);
        let Some(image) = chosen.and_then(|image| images.decoded.get(&(image, reference.encoding))).cloned() else {
            continue;
        };
        let sampler = reference.texture.sampler();
        let wrap = [sampler.wrap_s(), sampler.wrap_t()].map(|mode| match mode {
            WrappingMode::Repeat => Wrap::Repeat,
            WrappingMode::ClampToEdge => Wrap::Clamp,
            WrappingMode::MirroredRepeat => Wrap::Mirror,
        });
        let unmipped = matches!(sampler.min_filter(), Some(MinFilter::Nearest | MinFilter::Linear));
        let scale = transform.scale.map_or(Vec2::ONE, Vec2::from);
        *slot = Some(TextureSlot {
            texture: Texture { image, wrap, nearest: sampler.mag_filter() == Some(MagFilter::Nearest), unmipped },
            uv_set,
            transform: Affine2::from_scale_angle_translation(scale, -transform.rotation, transform.offset.into()),
        });
    }
    let pbr = source.pbr_metallic_roughness();
    let strength =
        source.extension_value("KHR_materials_emissive_strength").and_then(|value| value["emissiveStrength"].as_f64());
    let mut finish = read_finish(source, warnings);
    let mut roughness = pbr.roughness_factor();
    let glossy_image = pbr.metallic_roughness_texture().and_then(|info| images.sizes.chosen(&info.texture()));
    if let Some((glossiness, image)) = specular_glossiness::glossiness_factor(source).zip(glossy_image)
        && let Some(slot) = &mut textures[METALLIC_ROUGHNESS_TEXTURE as usize]
    {
        let converted = specular_glossiness::roughness_of(&file_of(document, image)?, glossiness)?;
        slot.texture.image = Arc::new(converted.image);
        finish.specular_color *= converted.mean_specular;
        roughness = 1.0;
        warnings.insert("a specular-glossiness texture's mean specular colour applies everywhere".into());
    }
    let mut base_color = Vec4::from(pbr.base_color_factor());
    // Glass is drawn as a blended surface is, and an opaque material's alpha must not thin it.
    if finish.transmission > 0.0 && source.alpha_mode() == AlphaMode::Opaque {
        base_color.w = 1.0;
    }
    Ok(Material {
        finish,
        is_ground: false,
        blend: source.alpha_mode() == AlphaMode::Blend,
        unlit: source.extension_value("KHR_materials_unlit").is_some(),
        base_color,
        metallic: pbr.metallic_factor(),
        roughness,
        emissive: Vec3::from(source.emissive_factor()) * strength.unwrap_or(1.0).clamp(0.0, 1e6) as f32,
        double_sided: source.double_sided(),
        alpha_cutoff: alpha_cutoff(source),
        hook: None,
        normal_scale: source.normal_texture().map_or(1.0, |texture| texture.scale()),
        occlusion_strength: source.occlusion_texture().map_or(1.0, |texture| texture.strength()),
        textures,
    })
}

fn read_finish(source: &gltf::Material, warnings: &mut BTreeSet<String>) -> Finish {
    let mut value = |extension: &str, key: &str| {
        let members = source.extension_value(extension)?.as_object()?;
        if members.keys().any(|key| key.ends_with("Texture")) {
            warnings.insert(format!("the textures of {extension} are left out, and its factors apply everywhere"));
        }
        members.get(key)
    };
    let specular_color =
        value("KHR_materials_specular", "specularColorFactor").and_then(|it| Vec3::deserialize(it).ok());
    let mut number = |extension: &str, key: &str| Some(value(extension, key)?.as_f64()? as f32);
    let plain = Finish::default();
    Finish {
        transmission: number("KHR_materials_transmission", "transmissionFactor").unwrap_or(plain.transmission),
        clearcoat: number("KHR_materials_clearcoat", "clearcoatFactor").unwrap_or(plain.clearcoat),
        clearcoat_roughness: number("KHR_materials_clearcoat", "clearcoatRoughnessFactor")
            .unwrap_or(plain.clearcoat_roughness),
        specular: number("KHR_materials_specular", "specularFactor").unwrap_or(plain.specular),
        specular_color: specular_color.unwrap_or(plain.specular_color),
        ior: number("KHR_materials_ior", "ior").unwrap_or(plain.ior),
    }
}

fn file_of(document: &Document, index: usize) -> Result<Cow<'_, [u8]>> {
    // The JSON itself, because the crate's `Image::source` panics where a MIME type or a URI is missing.
    let source = document.gltf.as_json().images.get(index).ok_or("it does not exist")?;
    let view = source.buffer_view.and_then(|view| document.gltf.views().nth(view.value()));
    match (view, &source.uri) {
        (Some(view), _) => document.view(&view).map(Cow::Borrowed),
        (None, Some(uri)) => document.read_uri(uri).map(Cow::Owned),
        (None, None) => Err("it has neither a URI nor a buffer view".into()),
    }
}
