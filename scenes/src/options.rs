//! What a caller tells the loader, and what it hears back meanwhile.

use std::path::PathBuf;

/// How to load a scene.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LoadOptions {
    /// The folder of a map's models. By default, `models` beside the map.
    pub models: Option<PathBuf>,
    /// The scene's rules. By default, `gleaner.toml` beside a map, if there is one.
    pub config: Option<PathBuf>,
    /// The scene is repeated this many times along x and along z, as real, separate instances. By default, 1.
    pub tile: u32,
    /// Where cooked models are kept, if anywhere. By default, the folder that `GLEANER_CACHE` names, or else
    /// `gleaner/models` in the user's cache folder.
    pub cache: Option<PathBuf>,
    /// Folders that a glTF file's URIs may lead into, besides its own, its map's and the models folder.
    pub allow_files: Vec<PathBuf>,
    /// Whether textures are block-compressed, to a quarter of their size. By default, they are.
    pub compress_textures: bool,
    /// A texture is halved until neither side is longer than this.
    pub max_texture_size: Option<u32>,
}

impl Default for LoadOptions {
    fn default() -> Self {
        let named = std::env::var_os("GLEANER_CACHE").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        Self {
            models: None,
            config: None,
            tile: 1,
            allow_files: Vec::new(),
            compress_textures: true,
            max_texture_size: None,
            cache: named.or_else(|| Some(dirs::cache_dir()?.join("gleaner").join("models"))),
        }
    }
}

/// How far one stage of loading has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// A word for the stage, such as "cooking".
    pub stage: &'static str,
    /// Steps that have ended.
    pub done: usize,
    /// Steps in all.
    pub total: usize,
}
