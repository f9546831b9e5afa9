//! The models of a packed world of version 1: meshes as authored and PNG files, which are cooked when they are loaded.

mod material;
mod mesh;

use std::sync::{Arc, Mutex, PoisonError, Weak};

use gleaner_assets::{Cause, Encoding, Image, Mesh};
use serde::Deserialize;

use super::blocks::{Blocks, from_json};
use super::contents::check_manifest;
use crate::catalog::{Block, Detail, Manifest};

#[derive(Deserialize)]
pub(super) struct Contents {
    pub manifest: Manifest,
    #[serde(flatten)]
    pub models: Meshes,
    pub labels: Block,
    pub index: Block,
}

impl Contents {
    pub fn decode(bytes: &[u8]) -> Result<Self, Cause> {
        let contents: Self = from_json(bytes)?;
        check_manifest(&contents.manifest, &contents.models.meshes)?;
        Ok(contents)
    }
}

#[derive(Deserialize)]
pub(super) struct Meshes {
    /// For each model, its regular version and any low-detail one.
    meshes: Vec<Vec<Block>>,
    images: Vec<StoredImage>,
}

#[derive(Deserialize)]
struct StoredImage {
    png: Block,
    srgb: bool,
    blend: bool,
    /// Texels with a lower alpha are holes.
    cutoff: Option<u8>,
    /// It is read once for all the models that are loaded at a time.
    #[serde(skip)]
    loaded: Mutex<Weak<Image>>,
}

impl StoredImage {
    fn encoding(&self) -> Encoding {
        match self.cutoff {
            Some(cutoff) => Encoding::Cutout(cutoff),
            None if self.blend => Encoding::Blend,
            None if self.srgb => Encoding::Srgb,
            None => Encoding::Linear,
        }
    }
}

impl Meshes {
    pub fn read(&self, blocks: &Blocks, model: usize, detail: Detail) -> Result<Mesh, Cause> {
        let image = |index: usize| self.image(blocks, index);
        let refuse_part = |_| Err("a part has parts".into());
        let part = |block: Block| blocks.decode("a part", block, |bytes| mesh::decode(bytes, &image, &refuse_part));
        blocks.decode("its mesh", self.meshes[model][detail as usize], |bytes| mesh::decode(bytes, &image, &part))
    }

    fn image(&self, blocks: &Blocks, index: usize) -> Result<Arc<Image>, Cause> {
        let stored = self.images.get(index).ok_or("it names an image that does not exist")?;
        let mut loaded = stored.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(image) = loaded.upgrade() {
            return Ok(image);
        }
        let image =
            Arc::new(blocks.decode("an image", stored.png, |bytes| Image::from_file(bytes, stored.encoding()))?);
        *loaded = Arc::downgrade(&image);
        Ok(image)
    }
}
