//! A glTF file's materials and the images that they use.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, Vec4};
use gltf::material::AlphaMode;
use gltf::texture::{MagFilter, WrappingMode};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::Result;
use super::document::Document;
use crate::error::Cause;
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

type Images = FxHashMap<(usize, Encoding), Arc<Image>>;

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
    let used = sources.values().flat_map(references).flatten();
    let used: FxHashSet<(usize, Encoding)> =
        used.filter_map(|reference| Some((image_of(&reference.texture)?, reference.encoding))).collect();
    let in_image = |index: usize, cause: Cause| cause.within(format_args!("image {index}"));
    // Every size is checked before any image is decoded.
    let mut texels = 0;
    let mut sizes = Vec::new();
    for &(index, _) in &used {
        let size =
            file_of(document, index).and_then(|file| size_of_file(&file)).map_err(|cause| in_image(index, cause))?;
        let count = u64::from(size[0]) * u64::from(size[1]);
        texels += count;
        sizes.push(count);
        limits::check(texels, limits::TEXELS, "texels or more")?;
    }
    sizes.sort_unstable();
    let at_once: u64 = sizes.iter().rev().take(rayon::current_num_threads()).sum();
    limits::check_memory(at_once * DECODING_BYTES, "images")?;
    let decoded = used.into_par_iter().map(|(index, encoding)| {
        let image = file_of(document, index).and_then(|file| Image::from_file(&file, encoding));
        Ok(((index, encoding), Arc::new(image.map_err(|cause| in_image(index, cause))?)))
    });
    let images: Images = decoded.collect::<Result<_>>()?;
    let material = |(index, source): (Option<usize>, gltf::Material)| {
        let read = read(&source, &images, warnings);
        Ok((index, read.map_err(|cause| cause.within(format_args!("material {}", index.unwrap_or_default())))?))
    };
    sources.into_iter().map(material).collect()
}

/// The plain image if there is one, since the others are lossy copies of it.
fn image_of(texture: &gltf::Texture) -> Option<usize> {
    let compressed = |name: &str| Some(texture.extension_value(name)?["source"].as_u64()? as usize);
    let plain = texture.source().map(|image| image.index());
    plain.or_else(|| compressed("EXT_texture_webp")).or_else(|| compressed("KHR_texture_basisu"))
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

fn read(source: &gltf::Material, images: &Images, warnings: &mut BTreeSet<String>) -> Result<Material> {
    let mut textures: [Option<TextureSlot>; 5] = Default::default();
    for (slot, reference) in textures.iter_mut().zip(references(source)) {
        let Some(reference) = reference else { continue };
        let transform = reference.transform.as_ref().map(Transform::deserialize).transpose();
        let transform = transform.map_err(|error| format!("KHR_texture_transform: {error}"))?.unwrap_or_default();
        let uv_set = transform.tex_coord.unwrap_or(reference.uv_set) as usize;
        let Some(image) = image_of(&reference.texture).filter(|_| uv_set < 2) else {
            warnings.insert("textures that have no image, or use a third UV set, are left out".into());
            continue;
        };
        let sampler = reference.texture.sampler();
        let wrap = [sampler.wrap_s(), sampler.wrap_t()].map(|mode| match mode {
            WrappingMode::Repeat => Wrap::Repeat,
            WrappingMode::ClampToEdge => Wrap::Clamp,
            WrappingMode::MirroredRepeat => Wrap::Mirror,
        });
        let image = images[&(image, reference.encoding)].clone();
        let scale = transform.scale.map_or(Vec2::ONE, Vec2::from);
        *slot = Some(TextureSlot {
            texture: Texture { image, wrap, nearest: sampler.mag_filter() == Some(MagFilter::Nearest) },
            uv_set,
            transform: Affine2::from_scale_angle_translation(scale, -transform.rotation, transform.offset.into()),
        });
    }
    let pbr = source.pbr_metallic_roughness();
    let strength =
        source.extension_value("KHR_materials_emissive_strength").and_then(|value| value["emissiveStrength"].as_f64());
    let finish = read_finish(source, warnings);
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
        roughness: pbr.roughness_factor(),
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
