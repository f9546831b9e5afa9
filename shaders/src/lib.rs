//! Gleaner's shaders, compiled to SPIR-V at build time from `glsl/`.

/// One shader stage.
pub struct Shader {
    /// Unique among the shaders.
    pub name: &'static str,
    /// For devices with descriptor indexing.
    pub bindless: &'static [u32],
    /// For devices without, where textures are the layers of one array.
    pub layered: &'static [u32],
}

include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
