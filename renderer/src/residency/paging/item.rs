//! The pages and mips that a plan reads and evicts.

use std::sync::Arc;

use gleaner_assets::Model;

use super::super::textures::DeviceImage;

/// What taking in a page costs the main thread besides its bytes, in bytes.
const PAGE_COST: u64 = 8 << 10;
/// Likewise for an image.
const IMAGE_COST: u64 = 64 << 10;

/// What comes and goes as a whole.
#[derive(Clone)]
pub(super) enum Item {
    Page {
        model: Arc<Model>,
        page: usize,
    },
    /// An image's mips from `first` down.
    Mips {
        image: DeviceImage,
        first: u32,
    },
}

impl Item {
    /// Against a frame's allowance.
    pub fn cost(&self) -> u64 {
        match self {
            Self::Page { model, page } => PAGE_COST + 4 * u64::from(model.page(*page).words),
            Self::Mips { image, first } => IMAGE_COST + image.bytes(*first),
        }
    }
}

/// Something to read.
pub(super) struct Load {
    pub item: Item,
    /// About how many pixels wide the error is that it mends.
    pub need: f32,
    /// What it adds to the GPU's memory.
    pub bytes: u64,
    /// Whether none of it is there yet.
    pub is_new: bool,
}
