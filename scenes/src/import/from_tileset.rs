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
    let note = || format!("{}: it is too large to be read whole, so its counts are of a part only", path.display());
    let lints = Vec::from_iter((!opened.is_counted_whole).then(note));
    Ok(Blueprint { models, lints, warnings, files, tileset: Some(opened), ..Blueprint::default() })
}
