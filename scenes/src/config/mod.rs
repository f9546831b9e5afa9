//! `gleaner.toml`: a scene's own rules. `docs/scenes.md` describes each key.

mod animation;
mod attachments;
mod budget;
mod environment;
mod light;
mod look;
mod motion;
mod nozzle;
mod ranges;
mod scatter;
mod suggest;
mod table;
mod terrain;
mod values;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use glam::Vec3;
use gleaner_assets::paths::{self, composed};
use gleaner_assets::{FileError, limits};
use serde::Deserialize;

pub(crate) use animation::CircuitTable;
use animation::{clip_speed, clip_stagger};
pub(crate) use attachments::{Attachments, FireTable, read_hook};
pub use budget::{Budget, CountLimits};
pub(crate) use environment::{Environment, FogTable, MoonTable, Player, SunTable, WindTable};
pub(crate) use light::LightTable;
pub use look::load_environment;
pub(crate) use look::{EnvironmentFile, LookTable};
pub(crate) use motion::Motion;
pub(crate) use nozzle::NozzleTable;
pub(crate) use scatter::ScatterTable;
use suggest::with_suggestion;
pub(crate) use table::PlacementTable;
pub(crate) use terrain::{LayerTable, Terrain};
use values::{Color, magnitude, positive, some_positive};

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Config {
    pub nodes: Nodes,
    /// From a node's name, or a value in a table's column of models, to a model's name.
    pub aliases: BTreeMap<String, String>,
    pub terrain: Option<Terrain>,
    #[serde(rename = "table")]
    pub tables: Vec<PlacementTable>,
    pub scatter: Vec<ScatterTable>,
    pub models: BTreeMap<String, ModelRules>,
    pub budget: Option<Budget>,
    pub wind: Option<WindTable>,
    pub fog: Option<FogTable>,
    pub player: Option<Player>,
    pub sun: Option<SunTable>,
    pub moon: Option<MoonTable>,
    pub look: Option<LookTable>,
    pub lights: Vec<LightTable>,
    pub plumes: Vec<NozzleTable>,
    pub fires: Vec<FireTable>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Nodes {
    pub select: Select,
    pub ignore: Vec<String>,
    /// Those of them that have matched something so far.
    #[serde(skip)]
    pub found_ignored: Vec<String>,
    pub drop_duplicates: bool,
    pub uniform_scale: bool,
    /// For each model whose own rules name none.
    pub clip: Option<String>,
}

/// Which of a map's nodes are drawn. Groups never are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Select {
    /// All but `Mesh` nodes, which record the editor's placeholder for their parent.
    #[default]
    Objects,
    /// Only `Mesh` nodes, for a raw export, whose containers look like objects.
    Meshes,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ModelRules {
    pub families: Vec<String>,
    #[serde(deserialize_with = "positive")]
    pub scale: f32,
    #[serde(deserialize_with = "positive", alias = "light_scale")]
    pub low_detail_scale: f32,
    #[serde(deserialize_with = "magnitude")]
    pub sway: f32,
    pub vegetation: bool,
    pub snap: Option<Snap>,
    pub stream: bool,
    #[serde(deserialize_with = "some_positive")]
    pub view_distance: Option<f32>,
    /// The name of a built-in one, or a `.glsl` file.
    pub hook: Option<String>,
    pub emissive: Option<Color>,
    pub parts: Vec<PartTable>,
    pub lights: Vec<LightTable>,
    pub plumes: Vec<NozzleTable>,
    pub fires: Vec<FireTable>,
    pub motion: Option<Motion>,
    pub animated: bool,
    pub clip: Option<String>,
    #[serde(deserialize_with = "clip_speed")]
    pub clip_speed: Option<f32>,
    #[serde(deserialize_with = "clip_stagger")]
    pub clip_stagger: Option<f32>,
    pub circuit: Option<CircuitTable>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PartTable {
    pub model: String,
    pub position: Option<Vec3>,
    /// Euler XYZ in radians, as in a map.
    pub rotation: Option<Vec3>,
    pub scale: Option<Vec3>,
}

impl ModelRules {
    pub fn snap(&self) -> Snap {
        self.snap.unwrap_or(Snap::Base)
    }

    pub fn changes_rig(&self) -> bool {
        let changes_habit = self.clip.is_some() || self.clip_speed.is_some() || self.clip_stagger.is_some();
        changes_habit || self.circuit.is_some() || !self.animated
    }

    pub fn changes_materials(&self) -> bool {
        self.vegetation || self.hook.is_some() || self.emissive.is_some()
    }
}

impl Default for ModelRules {
    fn default() -> Self {
        Self {
            families: Vec::new(),
            scale: 1.0,
            low_detail_scale: 1.0,
            sway: 0.0,
            vegetation: false,
            snap: None,
            stream: true,
            view_distance: None,
            hook: None,
            emissive: None,
            parts: Vec::new(),
            lights: Vec::new(),
            plumes: Vec::new(),
            fires: Vec::new(),
            motion: None,
            animated: true,
            clip: None,
            clip_speed: None,
            clip_stagger: None,
            circuit: None,
        }
    }
}

/// What of a model is put on the terrain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Snap {
    Base,
    Origin,
    None,
}

impl Config {
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let text = limits::read_text(path, limits::TEXT_BYTES).map_err(|error| FileError::new(path, error))?;
        let mut config = Self::parse(&text).map_err(|cause| FileError::new(path, cause))?;
        config.find_map_data(&path.with_file_name(""));
        Ok(config)
    }

    /// The paths of map data and of an environment are written relative to the config's folder.
    fn find_map_data(&mut self, folder: &Path) {
        let terrain =
            self.terrain.iter_mut().flat_map(|terrain| terrain.heightmap.iter_mut().chain(&mut terrain.texture));
        let masks = self.scatter.iter_mut().flat_map(|scatter| &mut scatter.mask);
        let tables = self.tables.iter_mut().map(|table| &mut table.file);
        let environment = self.look.iter_mut().flat_map(|look| &mut look.environment);
        for path in terrain.chain(masks).chain(tables).chain(environment) {
            *path = paths::find(folder, path);
        }
    }

    /// The name of the model that the others are snapped to.
    pub fn terrain_model(&self) -> Option<&String> {
        self.terrain.as_ref()?.model.as_ref()
    }

    /// Whether it has something to draw without a map or a glTF file.
    pub fn is_a_scene(&self) -> bool {
        let has_heightmap = self.terrain.as_ref().is_some_and(|terrain| terrain.model.is_none());
        has_heightmap || !self.tables.is_empty() || !self.scatter.is_empty()
    }

    /// The models that its tables and scatter rules may place.
    pub fn planted_models(&self) -> impl Iterator<Item = &String> {
        let scattered = self.scatter.iter().map(|scatter| &scatter.model);
        let tabled = self.tables.iter().flat_map(|table| &table.model);
        let aliased = self.has_model_column().then(|| self.aliases.values());
        scattered.chain(tabled).chain(aliased.into_iter().flatten())
    }

    /// Whether a table chooses a model for each row.
    pub fn has_model_column(&self) -> bool {
        self.tables.iter().any(|table| table.options.model_column.is_some())
    }

    /// Whether its tables or scatter rules may place a model of this name.
    pub fn names_model(&self, name: &str) -> bool {
        self.planted_models().any(|planted| planted == name)
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        toml::from_str(text).map_err(|error: toml::de::Error| {
            let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start).min(text.len())];
            let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
            format!("line {line}: {}", with_suggestion(error.message()))
        })
    }

    /// Spells each name as the scene does, where the two differ only in how their accents are encoded.
    pub fn respell<'a>(&mut self, scene: impl Iterator<Item = &'a str>) {
        let names: BTreeSet<&str> = scene.filter(|name| !name.is_ascii()).collect();
        let spellings: BTreeMap<String, &str> = names.iter().map(|&name| (composed(name), name)).collect();
        let spelt = |name: &str| names.get(name).or(spellings.get(&composed(name))).unwrap_or(&name).to_string();
        rekey(&mut self.aliases, spelt);
        rekey(&mut self.models, spelt);
        if let Some(budget) = &mut self.budget {
            rekey(&mut budget.models, spelt);
        }
        let parts = self.models.values_mut().flat_map(|rules| &mut rules.parts).map(|part| &mut part.model);
        let terrain = self.terrain.as_mut().and_then(|terrain| terrain.model.as_mut());
        let others = self.aliases.values_mut().chain(&mut self.nodes.ignore);
        let scattered = self.scatter.iter_mut().map(|scatter| &mut scatter.model);
        let tabled = self.tables.iter_mut().flat_map(|table| &mut table.model);
        for name in parts.chain(terrain).chain(scattered).chain(tabled).chain(others) {
            *name = spelt(name);
        }
    }
}

/// An entry keeps its key if the new one is taken.
fn rekey<T: Clone>(table: &mut BTreeMap<String, T>, new_key: impl Fn(&str) -> String) {
    let key = |old: &String| Some(new_key(old)).filter(|new| !table.contains_key(new)).unwrap_or(old.clone());
    *table = table.iter().map(|(old, value)| (key(old), value.clone())).collect();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_gives_its_line_and_an_unknown_word_the_nearest_known_one() {
        for (text, cause) in [
            ("[models.fir]\nsacle = 2", "line 2: unknown key `sacle`; did you mean `scale`?"),
            ("\n\n[node]", "line 3: unknown key `node`; did you mean `nodes`?"),
            ("nodes.select = 'mesh'", "line 1: unknown value `mesh`; did you mean `meshes`?"),
            ("[models.fir]\n\nscale = nan", "line 3: expected a number from 0 to a million"),
            ("[fog]\nrange = [9, 3]", "line 1: the fog's range must rise"),
            ("[[plumes]]\nradus = 1", "line 1: unknown key `radus`; did you mean `radius`?"),
            ("[[plumes]]\nmach = nan", "line 1: a plume's mach must be from 1 to 10"),
            ("[[lights]]\nintensity = -1", "line 1: a light's intensity is out of range"),
            ("[[lights]]\nintensity = 1\ncone = [40, 30]", "line 1: a light's cone is out of range"),
            ("[look]\ntone_map = 'nuetral'", "line 2: unknown value `nuetral`; did you mean `neutral`?"),
            ("[fog]\ncolor = '#12345'", "line 2: expected a colour"),
            ("[player]\neye = [1, 2, 3]\ntarget = [1, 2, 3]", "line 1: the eye and the target"),
        ] {
            let error = Config::parse(text).unwrap_err();
            assert!(error.starts_with(cause), "{error}");
        }
    }

    #[test]
    fn a_file_saved_on_windows_reads_like_a_clean_one() {
        let config = Config::parse("\u{feff}[models.'été']\r\nscale = 2\r\n").unwrap();
        assert_eq!(config.models["été"].scale, 2.0);
    }
}
