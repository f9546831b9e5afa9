//! The quality settings that the user has changed in the window, kept between runs.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use serde_json::{Map, Value, json};

use crate::output;
use crate::quality::Quality;

/// Only what was changed is kept, so that the rest follows the device. Keys that are unknown here are kept too.
#[derive(Default)]
pub struct Saved {
    /// None if it must not be written.
    file: Option<PathBuf>,
    choices: Map<String, Value>,
}

impl Saved {
    /// Returns `defaults` with the saved choices. A file that cannot be used is left as it is.
    pub fn open(defaults: &Quality) -> Result<(Self, Quality)> {
        let named = std::env::var_os("GLEANER_SETTINGS").filter(|file| !file.is_empty()).map(PathBuf::from);
        let file = named.or_else(|| Some(dirs::config_dir()?.join("gleaner").join("viewer.json")));
        let Some(path) = file.as_ref().filter(|file| file.exists()) else {
            return Ok((Self { file, choices: Map::new() }, defaults.clone()));
        };
        let (choices, mut all): (Map<String, Value>, _) = (output::read_json(path)?, json!(defaults));
        choices.iter().for_each(|(key, value)| all[key] = value.clone());
        let quality: Quality = serde_json::from_value(all).with_context(|| path.display().to_string())?;
        if let Some(name) = quality.fault() {
            bail!("{}: {name} is out of range", path.display());
        }
        Ok((Self { file, choices }, quality))
    }

    pub fn remember(&mut self, before: &Quality, after: &Quality) -> Result<()> {
        let (Some(file), before, Value::Object(after)) = (&self.file, json!(before), json!(after)) else {
            return Ok(());
        };
        self.choices.extend(after.into_iter().filter(|(key, value)| before[key] != *value));
        let folder = file.parent().unwrap_or(file);
        let write = || {
            std::fs::create_dir_all(folder)?;
            let temporary = tempfile::NamedTempFile::new_in(folder)?;
            serde_json::to_writer_pretty(&temporary, &self.choices)?;
            anyhow::Ok(temporary.persist(file).map(drop)?)
        };
        write().with_context(|| file.display().to_string())
    }
}
