//! KHR_materials_pbrSpecularGlossiness, as a metal-rough material that reflects the same.
//!
//! A dielectric whose index of refraction is 0 mirrors just its specular colour, so no metal has to be guessed at.

use glam::Vec3;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Result;
use crate::texture::{Bitmap, Encoding, Image, srgb};

const EXTENSION: &str = "KHR_materials_pbrSpecularGlossiness";
/// What a usual dielectric mirrors head on.
const PLAIN_SPECULAR: f32 = 0.04;

/// A material's JSON, with the extension's values in place of its metal-rough ones. The extension's own texture stands
/// where the metal-rough one would, until [`roughness_of`] converts it.
pub(super) fn as_metallic(mut material: Value) -> Value {
    let Some(source) = material.pointer(&format!("/extensions/{EXTENSION}")).filter(|it| it.is_object()).cloned()
    else {
        return material;
    };
    let specular = Vec3::deserialize(&source["specularFactor"]).unwrap_or(Vec3::ONE);
    let mut pbr = json!({"metallicFactor": 0, "roughnessFactor": 1.0 - glossiness(&source)});
    for (from, to) in [
        ("diffuseFactor", "baseColorFactor"),
        ("diffuseTexture", "baseColorTexture"),
        ("specularGlossinessTexture", "metallicRoughnessTexture"),
    ] {
        if let Some(value) = source.get(from) {
            pbr[to] = value.clone();
        }
    }
    material["pbrMetallicRoughness"] = pbr;
    let is_plain = specular.abs_diff_eq(Vec3::splat(PLAIN_SPECULAR), 0.005);
    if !is_plain || source.get("specularGlossinessTexture").is_some() {
        material["extensions"]["KHR_materials_ior"] = json!({"ior": 0});
        material["extensions"]["KHR_materials_specular"] = json!({"specularColorFactor": specular});
    }
    material
}

fn glossiness(extension: &Value) -> f32 {
    extension["glossinessFactor"].as_f64().unwrap_or(1.0).clamp(0.0, 1.0) as f32
}

/// The factor on its texture's glossiness, if a material has the extension.
pub(super) fn glossiness_factor(material: &gltf::Material) -> Option<f32> {
    material.extension_value(EXTENSION).map(glossiness)
}

/// What a specular-glossiness texture becomes.
pub(super) struct Converted {
    /// A metal-rough one, with the factor in it.
    pub image: Image,
    pub mean_specular: Vec3,
}

pub(super) fn roughness_of(file: &[u8], glossiness_factor: f32) -> Result<Converted> {
    let Bitmap { size, mut texels } = Bitmap::decode(file)?;
    let mut sum = glam::DVec3::ZERO;
    for texel in &mut texels {
        sum += srgb(u32::from_be_bytes([0, texel[0], texel[1], texel[2]])).as_dvec3();
        *texel = [0, (255.0 - f32::from(texel[3]) * glossiness_factor).round() as u8, 0, 255];
    }
    let mean_specular = (sum / texels.len() as f64).as_vec3();
    Ok(Converted { image: Image::new(size, texels, Encoding::Linear), mean_specular })
}
