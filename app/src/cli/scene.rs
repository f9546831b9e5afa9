//! The options that name a scene.

use std::path::PathBuf;

use clap::{Args, value_parser};
use gleaner::LoadOptions;

#[derive(Args, Clone)]
pub struct SceneArgs {
    /// A mesh (.gltf, .glb, .obj, .ply, .stl), a map or tileset (.json), a landscape (.toml), a heightmap, a table, a
    /// .gworld file, or a demo: demo:valley, demo:range, demo:crowd, demo:arena, demo:squadron, demo:riverhurst or demo:city
    #[arg(value_name = "SCENE", default_value = "demo:valley")]
    pub path: PathBuf,
    /// Repeat the scene N × N times, as real, separate instances; bench and verify take a list
    #[arg(long, value_name = "N", default_value = "1", value_delimiter = ',', value_parser = value_parser!(u32).range(1..))]
    pub tile: Vec<u32>,
    /// The folder of a map's models [default: models beside the map]
    #[arg(long, value_name = "DIR")]
    pub models: Option<PathBuf>,
    /// The scene's own rules [default: gleaner.toml beside a map]
    #[arg(long, value_name = "FILE.toml")]
    pub config: Option<PathBuf>,
    /// Let glTF files refer to files in this folder too; may be repeated
    #[arg(long, value_name = "DIR")]
    pub allow_files: Vec<PathBuf>,
    /// Fail on any warning about the scene
    #[arg(long)]
    pub strict: bool,
}

impl SceneArgs {
    pub fn load_options(&self) -> LoadOptions {
        let mut options = LoadOptions::default();
        options.tile = self.tile[0];
        options.models = self.models.clone();
        options.config = self.config.clone();
        options.allow_files = self.allow_files.clone();
        options
    }

    /// Fails with `--strict`, unless there were none.
    pub fn allow_warnings(&self, count: usize) -> anyhow::Result<()> {
        let warnings = if count == 1 { "is a warning".into() } else { format!("are {count} warnings") };
        anyhow::ensure!(
            !self.strict || count == 0,
            "{}: there {warnings}, and --strict allows none",
            self.path.display()
        );
        Ok(())
    }

    /// The inputs that the command line itself names. The scene's files may lead to more.
    pub fn named_files(&self) -> Vec<PathBuf> {
        let mut files = vec![self.path.clone()];
        files.extend(self.config.clone());
        files
    }
}
