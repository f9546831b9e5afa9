//! Compiles one pass, in each of its variants.

use std::collections::BTreeSet;

use gleaner_glsl::{Compiled, Job};

use crate::declarations::{Declarations, Struct};
use crate::offsets::{self, Offsets};
use crate::sources::Sources;

/// A shader that includes this is compiled for both ways of binding textures.
const TEXTURES: &str = "residency/textures.glsl";

/// One stage in one variant.
pub struct Spirv {
    pub layered: Vec<u32>,
    /// `None` if it reads no texture, and so is the same.
    pub bindless: Option<Vec<u32>>,
}

pub struct Stage {
    pub file: String,
    /// Bit `i` of an index says whether the pass's variant `i` is defined.
    pub variants: Vec<Spirv>,
}

pub struct Pass {
    pub feature: String,
    pub name: String,
    /// A compute shader, or a vertex or a mesh shader and a fragment shader.
    pub stages: Vec<Stage>,
    pub parameters: Struct,
    pub declarations: Declarations,
    pub offsets: Offsets,
}

impl Pass {
    /// `file` is its compute, vertex or mesh shader.
    pub fn compile(sources: &Sources, file: &str) -> Result<Self, String> {
        let compile = |job: Job| gleaner_glsl::compile(job, |name| sources.text(name).map(String::from));
        let (path, extension) = file.rsplit_once('.').ok_or("a shader has an extension")?;
        let (feature, name) = path.split_once('/').ok_or("a shader is in a folder")?;
        let mut files = vec![file.to_owned()];
        if extension != "comp" {
            files.push(format!("{path}.frag"));
        }

        let named: Vec<Compiled> =
            files.iter().map(|file| compile(Job { file, defines: &[], optimise: false })).collect::<Result<_, _>>()?;
        let mut declarations = Declarations::default();
        for included in named.iter().flat_map(|stage| &stage.files).collect::<BTreeSet<_>>() {
            declarations.read(sources.text(included)?);
        }
        let parameters = declarations.structs.iter().find(|found| found.name == "Parameters");
        let parameters = parameters.ok_or(format!("{file}: it declares no `struct Parameters`"))?.clone();

        let mut stages = Vec::new();
        for file in files {
            let mut variants = Vec::new();
            for index in 0..1 << declarations.variants.len() {
                let chosen = declarations.variants.iter().enumerate().filter(|(bit, _)| index >> bit & 1 == 1);
                let mut defines: Vec<&str> = chosen.map(|(_, variant)| variant.name.as_str()).collect();
                let layered = compile(Job { file: &file, defines: &defines, optimise: true })?;
                let mut bindless = None;
                if layered.files.iter().any(|included| included == TEXTURES) {
                    defines.push("BINDLESS");
                    bindless = Some(compile(Job { file: &file, defines: &defines, optimise: true })?.words);
                }
                variants.push(Spirv { layered: layered.words, bindless });
            }
            stages.push(Stage { file, variants });
        }
        let offsets = offsets::read(&named[0].words)?;
        Ok(Self { feature: feature.into(), name: name.into(), stages, parameters, declarations, offsets })
    }

    /// That of its parameters in Rust.
    pub fn type_name(&self) -> String {
        let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..];
        self.name.split('_').filter(|word| !word.is_empty()).map(capitalised).collect()
    }

    pub fn reads_textures(&self) -> bool {
        self.stages.iter().flat_map(|stage| &stage.variants).any(|spirv| spirv.bindless.is_some())
    }
}
