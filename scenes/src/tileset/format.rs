//! A tileset's JSON.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DMat4, DVec3};
use gleaner_assets::Cause;
use serde::Deserialize;

use super::Result;
use super::implicit::Tiling;
use super::volume::WrittenVolume;
use crate::hierarchy::Refinement;

/// The first allows what version 1.1 has anyway, and the second changes nothing that is drawn.
const EXTENSIONS: [&str; 2] = ["3DTILES_content_gltf", "3DTILES_metadata"];

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a tileset")]
pub(super) struct Document {
    pub asset: Asset,
    pub root: Arc<WrittenTile>,
    #[serde(default)]
    extensions_required: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Asset {
    version: Option<String>,
    #[serde(default)]
    pub gltf_up_axis: UpAxis,
}

/// The one that is up in a tileset's glTF.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub(super) enum UpAxis {
    #[serde(alias = "x")]
    X,
    #[default]
    #[serde(alias = "y")]
    Y,
    #[serde(alias = "z")]
    Z,
}

impl UpAxis {
    /// From the glTF's axes to the tile's, in which z is up.
    pub fn to_tile(self) -> DAffine3 {
        DAffine3::from_mat3(match self {
            Self::X => DMat3::from_cols(DVec3::Z, DVec3::Y, DVec3::NEG_X),
            Self::Y => DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y),
            Self::Z => DMat3::IDENTITY,
        })
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a tile")]
pub(super) struct WrittenTile {
    pub bounding_volume: WrittenVolume,
    pub geometric_error: f64,
    refine: Option<Refine>,
    transform: Option<Box<DMat4>>,
    content: Option<Content>,
    #[serde(default)]
    contents: Vec<Content>,
    #[serde(default)]
    pub children: Vec<Arc<WrittenTile>>,
    pub implicit_tiling: Option<Arc<Tiling>>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
enum Refine {
    #[serde(rename = "ADD", alias = "add")]
    Add,
    #[serde(rename = "REPLACE", alias = "replace")]
    Replace,
}

#[derive(Debug, Deserialize)]
struct Content {
    uri: Option<String>,
    /// Its name before version 1.0.
    url: Option<String>,
}

impl Document {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let document: Self = serde_json::from_slice(text).map_err(|error| {
            // serde_json allows 127 levels, and a tile and its list of children take two.
            format!("not a valid tileset: {error}").replace("recursion limit exceeded", "tiles nest more than 62 deep")
        })?;
        let is_read = |version: &&String| version.starts_with("0.") || version.starts_with("1.");
        if let Some(version) = document.asset.version.as_ref().filter(|version| !is_read(version)) {
            return Err(Cause::unsupported(format!("it is 3D Tiles {version}, and only 1.0 and 1.1 are read")));
        }
        if let Some(name) = document.extensions_required.iter().find(|name| !EXTENSIONS.contains(&name.as_str())) {
            return Err(Cause::unsupported(format!("needs the extension {name}, which is not supported")));
        }
        Ok(document)
    }
}

impl WrittenTile {
    /// Nothing if it has its parent's.
    pub fn refinement(&self) -> Option<Refinement> {
        self.refine.map(|refine| match refine {
            Refine::Add => Refinement::Add,
            Refine::Replace => Refinement::Replace,
        })
    }

    /// From its axes to its parent's.
    pub fn transform(&self) -> DAffine3 {
        self.transform.as_deref().map_or(DAffine3::IDENTITY, |&matrix| DAffine3::from_mat4(matrix))
    }

    /// Those of its contents. With implicit tiling they are templates.
    pub fn uris(&self) -> impl Iterator<Item = &str> {
        let contents = self.content.iter().chain(&self.contents);
        contents.filter_map(|content| content.uri.as_deref().or(content.url.as_deref()))
    }
}
