//! A tileset as a scene. It has one model and no placement, because its tiles are streamed.

use std::path::Path;

use gleaner_assets::{FileError, Mesh};

use crate::blueprint::{AuthoredModel, Blueprint};
use crate::options::LoadOptions;
use crate::tileset::{self, Findings};

/// Of the model that all tiles count as, and of its family.
const NAME: &str = "tileset";

pub(super) fn read(path: &Path, options: &LoadOptions) -> Result<Blueprint, FileError> {
    let models = vec![AuthoredModel { families: vec![NAME.into()], ..AuthoredModel::new(NAME, Mesh::default()) }];
    let Findings { opened, warnings, files } = tileset::open(path, &options.allow_files, 0)?;
    Ok(Blueprint { models, warnings, files, tileset: Some(opened), ..Blueprint::default() })
}
