//! The quality settings that the user has changed in the window, kept between runs.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use serde_json::{Map, Value, json};

use crate::input;
use crate::output::{self, Outputs};
use crate::quality::{Effect, Quality};

const VARIABLE: &str = "GLEANER_SETTINGS";

/// Only what was changed is kept, so that the rest follows the device. Keys that are unknown here are kept too.
#[derive(Default)]
pub struct SavedSettings {
    /// None if it must not be written.
    file: Option<PathBuf>,
    choices: Map<String, Value>,
    /// Without those that only the command line switched off.
    off: BTreeSet<Effect>,
}

impl SavedSettings {
    /// Returns `defaults` with the saved choices. A file that cannot be used is left as it is.
    pub fn open(defaults: &Quality) -> Result<(Self, Quality)> {
        let named = std::env::var_os(VARIABLE).filter(|file| !file.is_empty()).map(PathBuf::from);
        let file = named.or_else(|| Some(dirs::config_dir()?.join("gleaner").join("viewer.json")));
        let Some(path) = file.as_ref().filter(|file| file.exists()) else {
            return Ok((Self { file, choices: Map::new(), off: defaults.off.clone() }, defaults.clone()));
        };
        let choices: Map<String, Value> = input::read_json(path)?;
        let mut merged = json!(defaults);
        for (key, value) in &choices {
            merged[key] = value.clone();
        }
        let quality: Quality = serde_json::from_value(merged).with_context(|| path.display().to_string())?;
        if let Some(name) = quality.fault() {
            bail!("{}: {name} is out of range", path.display());
        }
        Ok((Self { file, choices, off: quality.off.clone() }, quality))
    }

    /// Saves what differs between `before` and `after`, unless the file is one of the viewer's `inputs`.
    pub fn remember(&mut self, before: &Quality, after: &Quality, inputs: &[PathBuf]) -> Result<()> {
        self.off.extend(after.off.difference(&before.off));
        for switched_on in before.off.difference(&after.off) {
            self.off.remove(switched_on);
        }
        let before = json!(before);
        let after: Map<String, Value> = serde_json::from_value(json!(after))?;
        self.choices.extend(after.into_iter().filter(|(key, value)| before[key] != *value));
        self.choices.entry("off").and_modify(|off| *off = json!(self.off));

        let Some(file) = &self.file else { return Ok(()) };
        let mut outputs = Outputs::default();
        outputs.reserve(VARIABLE, file)?;
        outputs.protect(inputs)?;
        if let Some(folder) = file.parent() {
            std::fs::create_dir_all(folder).with_context(|| file.display().to_string())?;
        }
        output::write_json(file, &json!(self.choices))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_only_the_command_line_switched_off_is_not_saved() {
        let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        let mut saved =
            SavedSettings { file: Some(file.to_path_buf()), off: [Effect::Bloom].into(), choices: Map::new() };
        let without = |off: &[Effect]| Quality { off: off.iter().copied().collect(), ..Quality::default() };
        let before = without(&[Effect::Bloom, Effect::Shadows]);
        saved.remember(&before, &without(&[Effect::Shadows, Effect::Wind]), &[]).unwrap();
        assert_eq!(input::read_json::<Value>(&file).unwrap(), json!({"off": ["wind"]}));
    }

    #[test]
    fn settings_are_not_saved_over_a_file_of_the_scene() {
        let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        let mut saved = SavedSettings { file: Some(file.to_path_buf()), ..SavedSettings::default() };
        let changed = Quality { vsync: false, ..Quality::default() };
        let error = saved.remember(&Quality::default(), &changed, &[file.to_path_buf()]).unwrap_err();
        assert!(error.to_string().contains("GLEANER_SETTINGS would write over the input"), "{error}");
        assert_eq!(std::fs::read(&file).unwrap(), b"");
    }
}
