//! What a caller tells the loader, and what it hears back meanwhile.

use std::path::PathBuf;

use gleaner_assets::{Cache, Cooker, TextureOptions};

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
    /// When the cache holds more than this, the entries used longest ago are deleted. By default, as many MiB as
    /// `GLEANER_CACHE_MIB` says, or else 4 GiB.
    pub cache_bytes: u64,
    /// Folders that a model's or a tileset's references may lead into, besides its own, its map's and the models folder.
    pub allow_files: Vec<PathBuf>,
    /// Whether textures are block-compressed, to a quarter of their size. By default, they are.
    pub compress_textures: bool,
    /// A texture is halved until neither side is longer than this.
    pub max_texture_size: Option<u32>,
    /// A map whose models folder holds more than this reads each model again when it is needed, and keeps none in
    /// memory. It is here to be tested, and is not part of the stable API.
    #[doc(hidden)]
    pub held_model_bytes: u64,
    /// Slows a packed world's reads to so many bytes a second. It is here to be measured, and is not part of the stable
    /// API.
    #[doc(hidden)]
    pub read_bytes_per_second: Option<u64>,
}

impl LoadOptions {
    pub(crate) fn cooker(&self) -> Cooker {
        let textures =
            TextureOptions { compress: self.compress_textures, max_side: self.max_texture_size.unwrap_or(u32::MAX) };
        Cooker::new(self.cache.clone().map(|folder| Cache::new(folder, self.cache_bytes)), textures)
    }
}

impl Default for LoadOptions {
    fn default() -> Self {
        let named = std::env::var_os("GLEANER_CACHE").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let cache_mebibytes: Option<u64> = std::env::var("GLEANER_CACHE_MIB").ok().and_then(|text| text.parse().ok());
        Self {
            cache_bytes: cache_mebibytes.unwrap_or(4096).saturating_mul(1 << 20),
            held_model_bytes: 256 << 20,
            read_bytes_per_second: None,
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
