//! The quality settings that the user has changed in the window, kept between runs.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use serde_json::{Map, Value, json};

use crate::output;
use crate::quality::{Effect, Quality};

/// Only what was changed is kept, so that the rest follows the device. Keys that are unknown here are kept too.
#[derive(Default)]
pub struct Saved {
    /// None if it must not be written.
    file: Option<PathBuf>,
    choices: Map<String, Value>,
    /// Without those that only the command line switched off.
    off: BTreeSet<Effect>,
}

impl Saved {
    /// Returns `defaults` with the saved choices. A file that cannot be used is left as it is.
    pub fn open(defaults: &Quality) -> Result<(Self, Quality)> {
        let named = std::env::var_os("GLEANER_SETTINGS").filter(|file| !file.is_empty()).map(PathBuf::from);
        let file = named.or_else(|| Some(dirs::config_dir()?.join("gleaner").join("viewer.json")));
        let Some(path) = file.as_ref().filter(|file| file.exists()) else {
            return Ok((Self { file, choices: Map::new(), off: defaults.off.clone() }, defaults.clone()));
        };
        let (choices, mut all): (Map<String, Value>, _) = (output::read_json(path)?, json!(defaults));
        choices.iter().for_each(|(key, value)| all[key] = value.clone());
        let quality: Quality = serde_json::from_value(all).with_context(|| path.display().to_string())?;
        if let Some(name) = quality.fault() {
            bail!("{}: {name} is out of range", path.display());
        }
        Ok((Self { file, choices, off: quality.off.clone() }, quality))
    }

    pub fn remember(&mut self, before: &Quality, after: &Quality) -> Result<()> {
        self.off = &(&self.off | &(&after.off - &before.off)) - &(&before.off - &after.off);
        let (Some(file), before, Value::Object(after)) = (&self.file, json!(before), json!(after)) else {
            return Ok(());
        };
        self.choices.extend(after.into_iter().filter(|(key, value)| before[key] != *value));
        self.choices.entry("off").and_modify(|off| *off = json!(self.off));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_only_the_command_line_switched_off_is_not_saved() {
        let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        let mut saved = Saved { file: Some(file.to_path_buf()), off: [Effect::Bloom].into(), ..Saved::default() };
        let without = |off: &[Effect]| Quality { off: off.iter().copied().collect(), ..Quality::default() };
        let before = without(&[Effect::Bloom, Effect::Shadows]);
        saved.remember(&before, &without(&[Effect::Shadows, Effect::Wind])).unwrap();
        assert_eq!(output::read_json::<Value>(&file).unwrap(), json!({"off": ["wind"]}));
    }
}
