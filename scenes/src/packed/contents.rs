//! The table of contents, which is JSON.

use glam::DVec3;
use gleaner_assets::{Cause, Encoding, limits};
use gleaner_layout::MODEL_BITS;
use gleaner_world::limits::is_valid_magnitude;
use serde::{Deserialize, Serialize};

use super::bytes::from_json;
use crate::catalog::{Block, Manifest, MeshFacts, ModelFacts};

/// No triangle lies farther out: a position, a scale and a vertex each reach a billion, and tiles repeat that.
const FARTHEST_METRES: f64 = 1e24;
/// Four bytes a texel, and less than as much again for the mipmaps.
const MOST_IMAGE_BYTES: u64 = 8 * limits::TEXTURE_SIDE.pow(2);

#[derive(Deserialize, Serialize)]
pub(super) struct Contents {
    pub manifest: Manifest,
    /// For each model, its regular version and any low-detail one.
    pub meshes: Vec<Vec<Block>>,
    pub images: Vec<StoredImage>,
    pub labels: Block,
    /// A page with one entry: the root of the index.
    pub index: Block,
}

impl Contents {
    pub fn decode(bytes: &[u8]) -> Result<Self, Cause> {
        let contents: Self = from_json(bytes)?;
        let Manifest { bounds: [min, max], models, image_bytes, .. } = &contents.manifest;
        let is_near = |corner: &DVec3| corner.abs().max_element() <= FARTHEST_METRES;
        if !(is_near(min) && is_near(max) && min.cmple(*max).all()) {
            return Err("the bounds are out of range".into());
        }
        if image_bytes.iter().any(|&bytes| bytes > MOST_IMAGE_BYTES) {
            return Err("an image's size is out of range".into());
        }
        if models.len() != contents.meshes.len() || models.len() >= 1 << MODEL_BITS {
            return Err("the number of models is out of range".into());
        }
        for (model, meshes) in models.iter().zip(&contents.meshes) {
            if model.details().count() != meshes.len() || !is_sound(model, image_bytes.len()) {
                return Err(format!("model \"{}\" is out of range", model.name).into());
            }
        }
        Ok(contents)
    }
}

fn is_sound(model: &ModelFacts, image_count: usize) -> bool {
    let is_sound_mesh = |mesh: &MeshFacts| {
        let counts = [mesh.triangles, mesh.source_primitives as u64, mesh.merged_primitives as u64];
        counts.iter().all(|&count| count <= limits::TRIANGLES)
            && mesh.images.iter().all(|&image| (image as usize) < image_count)
    };
    is_valid_magnitude(model.sway)
        && model.center.is_finite()
        && model.half_size.is_finite()
        && model.half_size.min_element() >= 0.0
        && model.versions().all(is_sound_mesh)
}

#[derive(Deserialize, Serialize)]
pub(super) struct StoredImage {
    pub png: Block,
    srgb: bool,
    blend: bool,
    /// Texels with a lower alpha are holes.
    cutoff: Option<u8>,
}

impl StoredImage {
    pub fn new(png: Block, encoding: Encoding) -> Self {
        let cutoff = if let Encoding::Cutout(cutoff) = encoding { Some(cutoff) } else { None };
        Self { png, srgb: encoding != Encoding::Linear, blend: encoding == Encoding::Blend, cutoff }
    }

    pub fn encoding(&self) -> Encoding {
        match self.cutoff {
            Some(cutoff) => Encoding::Cutout(cutoff),
            None if self.blend => Encoding::Blend,
            None if self.srgb => Encoding::Srgb,
            None => Encoding::Linear,
        }
    }
}
