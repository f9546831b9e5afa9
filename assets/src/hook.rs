//! GLSL that users add to a pass.

use std::sync::Arc;

/// A GLSL function that changes a material's surface or a plume's gas. `docs/effects.md` says what it is given.
///
/// The renderer compiles it when it is first drawn. An error then gives its name and the line.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Hook {
    name: Arc<str>,
    source: Arc<str>,
}

impl Hook {
    /// `name`, such as the file's, is for messages.
    pub fn new(name: &str, source: &str) -> Self {
        Self { name: name.into(), source: source.trim_start_matches('\u{feff}').into() }
    }

    /// One of those that come with Gleaner, for materials: `flicker`, `brazier`, `stone-wall`, `paving`, `tiles`, `meadow` or `wood`.
    pub fn built_in(name: &str) -> Option<Self> {
        let stone = include_str!("../hooks/stone.glsl");
        let fire = include_str!("../hooks/firelight.glsl");
        let parts = match name {
            "flicker" => [fire, include_str!("../hooks/flicker.glsl")],
            "brazier" => [fire, include_str!("../hooks/brazier.glsl")],
            "stone-wall" => [stone, include_str!("../hooks/stone_wall.glsl")],
            "paving" => [stone, include_str!("../hooks/paving.glsl")],
            "tiles" => [stone, include_str!("../hooks/tiles.glsl")],
            "meadow" => [stone, include_str!("../hooks/meadow.glsl")],
            "wood" => [stone, include_str!("../hooks/wood.glsl")],
            _ => return None,
        };
        Some(Self::new(name, &parts.concat()))
    }

    /// As given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// As given.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// What shaders know it by. Never 0.
    #[doc(hidden)]
    pub fn hash(&self) -> u32 {
        (xxhash_rust::xxh3::xxh3_64(self.source.as_bytes()) as u32).max(1)
    }
}
