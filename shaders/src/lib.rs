//! Gleaner's shaders, compiled to SPIR-V at build time from `glsl/`, which has a folder for each feature.
//!
//! Each shader has a struct here, which is generated from its `struct Parameters`. Handing one to the frame graph runs
//! that shader. `build/main.rs` has the rules, and `cargo doc --package gleaner-shaders` shows the result.

mod catalogue;
mod cull_glsl;
mod hooks;
mod pragmas;
mod user_source;

use std::sync::Arc;

use gleaner_glsl::Job;
use gleaner_gpu::Code;

pub use catalogue::{NamedRecipe, catalogue};
pub use cull_glsl::CullGlsl;
pub use hooks::{HookKind, HookSource, hooks_glsl};
pub use pragmas::{BufferDeclaration, Domain, Moment, PassDeclaration};

/// A GLSL file.
#[derive(Clone, Copy)]
pub struct File<'a> {
    /// What it is included as.
    pub name: &'a str,
    /// Its GLSL.
    pub text: &'a str,
}

static FILES: &[File] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// A compute or a fragment shader, to be compiled again with a user's code in it.
#[derive(Clone, Copy)]
pub struct Source {
    file: &'static str,
}

impl Source {
    /// Compiles it with `defines`, and with one more file to include. An error gives the file and the line.
    pub fn compile_with(self, defines: &[&str], extra: File) -> Result<Arc<[u32]>, String> {
        let read = |name: &str| {
            let found = FILES.iter().chain([&extra]).find(|file| file.name == name);
            found.map(|file| file.text.into()).ok_or(format!("there is no {name} to include"))
        };
        gleaner_glsl::compile(Job { file: self.file, defines, optimise: true }, read).map(|stage| stage.words.into())
    }
}

/// One stage in one variant.
struct BuiltIn {
    /// For devices without descriptor indexing, where textures are the layers of one array.
    layered: &'static [u32],
    /// For devices with it. `None` if the stage reads no texture.
    bindless: Option<&'static [u32]>,
}

impl BuiltIn {
    fn code(&self, bindless: bool) -> Code {
        Code::BuiltIn(self.bindless.filter(|_| bindless).unwrap_or(self.layered))
    }
}

include!(concat!(env!("OUT_DIR"), "/passes.rs"));

#[cfg(test)]
mod tests {
    #[test]
    fn the_shaders_and_the_graph_agree_on_the_shapes_of_dispatches() {
        let file = super::FILES.iter().find(|file| file.name == "common/dispatch.glsl").unwrap();
        let constants = [
            format!("const uint GROUP_SIZE = {};", gleaner_gpu::GROUP_SIZE),
            format!("const uint DISPATCH_WIDTH = {};", gleaner_gpu::DISPATCH_WIDTH),
        ];
        for constant in constants {
            assert!(file.text.contains(&constant), "{constant}");
        }
    }
}
