//! Gleaner's shaders, compiled to SPIR-V at build time from `glsl/`.

mod hooks;
mod source;

pub use hooks::{HookKind, cull_glsl, hooks_glsl};

/// One shader stage.
pub struct Shader {
    /// Unique among the shaders.
    pub name: &'static str,
    file: &'static str,
    defines: &'static [&'static str],
    /// For devices with descriptor indexing.
    pub bindless: &'static [u32],
    /// For devices without, where textures are the layers of one array.
    pub layered: &'static [u32],
}

impl Shader {
    /// Compiles it again, with more defined and with `files`, each a name and a text, to include. An error gives the
    /// file and the line.
    pub fn compile_with(&self, defines: &[&str], files: &[(&str, &str)]) -> Result<Vec<u32>, String> {
        let read = |name: &str| {
            let found = files.iter().chain(SOURCES).find(|file| file.0 == name);
            found.map(|file| file.1.into()).ok_or(format!("there is no {name} to include"))
        };
        gleaner_glsl::compile(self.file, &[self.defines, defines].concat(), read)
    }
}

include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
