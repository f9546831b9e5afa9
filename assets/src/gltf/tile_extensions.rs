//! The extensions that only the content of 3D Tiles has.

use glam::DVec3;
use gltf::json::material::{PbrBaseColorFactor, StrengthFactor};
use gltf::json::{Root, texture};
use serde::Deserialize;
use serde_json::Value;

use super::Result;

const CENTER: &str = "CESIUM_RTC";
const TECHNIQUES: &str = "KHR_techniques_webgl";
/// It says how a technique blends, and has no meaning without one.
const BLENDING: &str = "KHR_blend";
/// These name and describe features, and change nothing that is drawn.
const METADATA: [&str; 3] = ["EXT_instance_features", "EXT_mesh_features", "EXT_structural_metadata"];

/// What is left of them once a file is plain glTF.
#[derive(Default)]
pub(super) struct TileExtensions {
    /// What the file's positions are relative to.
    pub center: DVec3,
    pub warning: Option<String>,
}

impl TileExtensions {
    /// Makes `root` plain glTF.
    pub fn take_from(root: &mut Root) -> Result<Self> {
        let is_plain = |name: &String| ![CENTER, TECHNIQUES, BLENDING].iter().chain(&METADATA).any(|own| own == name);
        root.extensions_used.retain(is_plain);
        root.extensions_required.retain(is_plain);

        let mut taken = Self::default();
        if let Some(extension) = root.extensions.as_ref().and_then(|extensions| extensions.others.get(CENTER)) {
            taken.center = DVec3::deserialize(&extension["center"]).map_err(|error| format!("{CENTER}: {error}"))?;
        }
        for material in &mut root.materials {
            let technique = material.extensions.as_mut().and_then(|extensions| extensions.others.remove(TECHNIQUES));
            if let Some(technique) = technique {
                imitate(&technique, &mut material.pbr_metallic_roughness);
                taken.warning = Some(format!("the shaders of {TECHNIQUES} are not run, so a matt material stands in"));
            }
        }
        Ok(taken)
    }
}

/// Takes the colour or the texture that a technique's uniform of a telling name has.
fn imitate(technique: &Value, pbr: &mut gltf::json::material::PbrMetallicRoughness) {
    pbr.metallic_factor = StrengthFactor(0.0);
    for (name, value) in technique["values"].as_object().into_iter().flatten() {
        let name = name.to_lowercase();
        if !(name.contains("diffuse") || name.contains("basecolor") || name.starts_with("u_tex")) {
            continue;
        }
        if let Ok(color) = <[f32; 4]>::deserialize(value) {
            pbr.base_color_factor = PbrBaseColorFactor(color);
        } else if let Ok(texture) = texture::Info::deserialize(value) {
            pbr.base_color_texture.get_or_insert(texture);
        }
    }
}
