//! The `.gworld` format. `docs/streaming.md` describes it byte by byte.

mod bytes;
mod index;
mod mesh;
mod parcel;
mod read;
mod write;

use gleaner_assets::Encoding;
use serde::{Deserialize, Serialize};

pub(crate) use read::PackedFile;
pub(crate) use write::write;

use crate::catalog::{Block, Manifest};

/// The line ends show up a transfer that took the file for text.
const MAGIC: &[u8; 8] = b"GWORLD\r\n";
const VERSION: u32 = 1;
/// The magic, the version, the file's length and the block of the table of contents.
const HEADER_BYTES: usize = 8 + 4 + 8 + 20;

/// The table of contents, which is JSON.
#[derive(Deserialize, Serialize)]
struct Contents {
    manifest: Manifest,
    /// For each model, its regular version and any light one.
    meshes: Vec<Vec<Block>>,
    images: Vec<StoredImage>,
    labels: Block,
    /// A page with one entry: the root of the index.
    index: Block,
}

#[derive(Deserialize, Serialize)]
struct StoredImage {
    png: Block,
    srgb: bool,
    blend: bool,
    /// Texels with a lower alpha are holes.
    cutoff: Option<u8>,
}

impl StoredImage {
    fn new(png: Block, encoding: Encoding) -> Self {
        let cutoff = if let Encoding::Cutout(cutoff) = encoding { Some(cutoff) } else { None };
        Self { png, srgb: encoding != Encoding::Linear, blend: encoding == Encoding::Blend, cutoff }
    }

    fn encoding(&self) -> Encoding {
        self.cutoff.map_or(
            if self.blend {
                Encoding::Blend
            } else if self.srgb {
                Encoding::Srgb
            } else {
                Encoding::Linear
            },
            Encoding::Cutout,
        )
    }
}
