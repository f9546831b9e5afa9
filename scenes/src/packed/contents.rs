//! The table of contents, which is JSON.

use std::collections::BTreeMap;

use glam::DVec3;
use gleaner_assets::{Cause, ImageFacts, MipFormat, limits};
use gleaner_layout::MODEL_BITS;
use gleaner_world::limits::is_valid_magnitude;
use serde::{Deserialize, Serialize};

use super::blocks::from_json;
use crate::area::Area;
use crate::catalog::{Block, Manifest, MeshFacts, ModelFacts};
use crate::proxy::{FINEST_STORED_LEVEL, Square};

/// No triangle lies farther out: a position, a scale and a vertex each reach a billion, and tiles repeat that.
const FARTHEST_METRES: f64 = 1e24;
/// Four bytes a texel, and less than as much again for the mipmaps.
const MOST_IMAGE_BYTES: u64 = 8 * limits::TEXTURE_SIDE.pow(2);

#[derive(Deserialize, Serialize)]
pub(super) struct Contents {
    pub manifest: Manifest,
    /// For each of the manifest's models, the places among `models` of its regular version and any low-detail one.
    pub versions: Vec<Vec<u32>>,
    pub models: Vec<StoredModel>,
    pub images: Vec<StoredImage>,
    pub labels: Block,
    /// A page with one entry: the root of the index.
    pub index: Block,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub far_field: Option<StoredFarField>,
}

#[derive(Deserialize, Serialize)]
pub(super) struct StoredFarField {
    /// By the places of their models in the manifest.
    pub looks: BTreeMap<u32, Block>,
    /// The coarsest that is stored.
    pub top_level: i32,
    /// The key and the block of each square that has clouds.
    pub squares: Block,
}

/// A run of the bytes that follow the table of contents.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub(super) struct Pages {
    pub offset: u64,
    pub length: u64,
}

#[derive(Deserialize, Serialize)]
pub(super) struct StoredModel {
    pub head: Block,
    pub pages: Pages,
    /// Places among the images.
    pub images: Vec<u32>,
    /// Places among the models.
    pub parts: Vec<u32>,
}

#[derive(Deserialize, Serialize)]
pub(super) struct StoredImage {
    pub facts: ImageFacts,
    pub format: MipFormat,
    pub pages: Pages,
}

impl Contents {
    pub fn decode(bytes: &[u8]) -> Result<Self, Cause> {
        let contents: Self = from_json(bytes)?;
        check_manifest(&contents.manifest, &contents.versions)?;
        let top_level = Square::level_of_whole(Area::under(contents.manifest.bounds)).max(FINEST_STORED_LEVEL);
        if contents.far_field.as_ref().is_some_and(|far_field| far_field.top_level.abs_diff(top_level) > 1) {
            return Err("the far field's levels are out of range".into());
        }
        Ok(contents)
    }
}

/// `versions` has something for each version of each model.
pub(super) fn check_manifest<T>(manifest: &Manifest, versions: &[Vec<T>]) -> Result<(), Cause> {
    let Manifest { bounds: [min, max], models, image_bytes, .. } = manifest;
    let is_near = |corner: &DVec3| corner.abs().max_element() <= FARTHEST_METRES;
    if !(is_near(min) && is_near(max) && min.cmple(*max).all()) {
        return Err("the bounds are out of range".into());
    }
    if image_bytes.iter().any(|&bytes| bytes > MOST_IMAGE_BYTES) {
        return Err("an image's size is out of range".into());
    }
    if models.len() != versions.len() || models.len() >= 1 << MODEL_BITS {
        return Err("the number of models is out of range".into());
    }
    for (model, meshes) in models.iter().zip(versions) {
        if model.details().count() != meshes.len() || !is_sound(model, image_bytes.len()) {
            return Err(format!("model \"{}\" is out of range", model.name).into());
        }
    }
    Ok(())
}

fn is_sound(model: &ModelFacts, image_count: usize) -> bool {
    let is_sound_mesh = |mesh: &MeshFacts| {
        let counts = [mesh.triangles, mesh.source_primitives as u64, mesh.merged_primitives as u64];
        counts.iter().all(|&count| count <= limits::TRIANGLES)
            && mesh.images.iter().all(|&image| (image as usize) < image_count)
    };
    is_valid_magnitude(model.sway)
        && model.view_distance.is_none_or(is_valid_magnitude)
        && model.typical.is_none_or(|it| it.scale.element_product().is_normal() && it.rotation.is_normalized())
        && model.center.is_finite()
        && model.half_size.is_finite()
        && model.half_size.min_element() >= 0.0
        && model.versions().all(is_sound_mesh)
}
