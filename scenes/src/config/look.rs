//! The look and the environment's image, as a config and a packed world spell them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gleaner_assets::{Cause, EnvironmentMap, FileError, limits};
use gleaner_world::{Look, ToneMap};
use serde::{Deserialize, Serialize};

use crate::error::LoadError;

/// Of the file that a config names. A packed world keeps it in its table of contents.
const MOST_IMAGE_BYTES: u64 = 100 << 20;

/// What it leaves out stays as the scene has it.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct LookTable {
    pub exposure: Option<f32>,
    pub auto_exposure: Option<bool>,
    pub haze: Option<f32>,
    pub tone_map: Option<ToneMap>,
    #[serde(skip_serializing)]
    pub environment: Option<PathBuf>,
}

impl LookTable {
    /// With what it leaves out taken from `other`.
    pub fn or(self, other: Self) -> Self {
        Self {
            exposure: self.exposure.or(other.exposure),
            auto_exposure: self.auto_exposure.or(other.auto_exposure),
            haze: self.haze.or(other.haze),
            tone_map: self.tone_map.or(other.tone_map),
            environment: self.environment.or(other.environment),
        }
    }

    pub fn look(&self) -> Look {
        let mut look = Look::default();
        look.exposure = self.exposure.unwrap_or(look.exposure);
        look.auto_exposure = self.auto_exposure.unwrap_or(look.auto_exposure);
        look.haze = self.haze.unwrap_or(look.haze);
        look.tone_map = self.tone_map.unwrap_or(look.tone_map);
        look
    }
}

/// An `.hdr` file. It is stored as two hexadecimal digits a byte.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct EnvironmentFile {
    pub map: Arc<EnvironmentMap>,
    bytes: Arc<[u8]>,
}

impl EnvironmentFile {
    pub fn read(path: &Path) -> Result<Self, FileError> {
        limits::read(path, MOST_IMAGE_BYTES).and_then(Self::decode).map_err(|cause| FileError::new(path, cause))
    }

    fn decode(bytes: Vec<u8>) -> Result<Self, Cause> {
        Ok(Self { map: Arc::new(EnvironmentMap::decode(&bytes)?), bytes: bytes.into() })
    }
}

impl TryFrom<String> for EnvironmentFile {
    type Error = Cause;

    fn try_from(digits: String) -> Result<Self, Cause> {
        let byte = |start: usize| u8::from_str_radix(digits.get(start..start + 2)?, 16).ok();
        let bytes: Option<Vec<u8>> = (0..digits.len()).step_by(2).map(byte).collect();
        Self::decode(bytes.ok_or("the environment's image is damaged")?)
    }
}

impl From<EnvironmentFile> for String {
    fn from(file: EnvironmentFile) -> Self {
        let digits = file.bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
        digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
    }
}

/// Reads an equirectangular Radiance `.hdr` file, for [`World::set_environment`](gleaner_world::World::set_environment).
pub fn load_environment(path: impl AsRef<Path>) -> Result<Arc<EnvironmentMap>, LoadError> {
    Ok(Arc::new(EnvironmentMap::read(path.as_ref())?))
}
