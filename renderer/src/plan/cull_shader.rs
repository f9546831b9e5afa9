//! A user's culling shader, compiled into the passes that call it.

use std::collections::BTreeMap;
use std::sync::Arc;

use gleaner_shaders::lab::OwnPass;
use gleaner_shaders::visibility::{CullClusters, CullInstances};
use gleaner_shaders::{BufferDeclaration, CullGlsl, Domain, File, Moment, PassDeclaration, Source};
use rayon::prelude::*;

use crate::error::{RenderError, Result};

/// GLSL that defines `bool keep(Instance instance, View view)`. It may also test clusters, choose detail, and have
/// buffers and passes of its own. `docs/strategies.md` says how. Clones are cheap.
#[derive(Clone)]
pub struct CullShader {
    compiled: Arc<Compiled>,
    /// By the buffer's index.
    contents: BTreeMap<usize, Arc<[u32]>>,
}

struct Compiled {
    name: String,
    instances: Arc<[u32]>,
    clusters: Option<Arc<[u32]>>,
    buffers: Vec<BufferDeclaration>,
    passes: Vec<CompiledPass>,
    reads_pyramid: bool,
}

/// One of a shader's own.
pub(crate) struct CompiledPass {
    pub moment: Moment,
    pub domain: Domain,
    pub code: Arc<[u32]>,
}

impl CullShader {
    /// Compiles it, with each parameter as a macro. An error gives `name`, such as the file's, and the line.
    pub fn new(name: &str, source: &str, parameters: &[(String, f32)]) -> Result<Self> {
        let source = source.trim_start_matches('\u{feff}');
        let glsl = CullGlsl::new(name, source, parameters).map_err(RenderError::Shader)?;
        let reads_pyramid = ["is_occluded", "pyramid_distance"].iter().any(|function| source.contains(function));
        let mut defines = vec!["CULL_SHADER"];
        defines.extend(reads_pyramid.then_some("READS_PYRAMID"));
        defines.extend(glsl.passes.iter().any(|pass| pass.moment == Moment::Between).then_some("PASSES_BETWEEN"));
        let instances = compile(CullInstances::SOURCE, &defines, &glsl.text)?;
        let clusters = glsl.tests_clusters.then(|| compile(CullClusters::SOURCE, &defines, &glsl.text)).transpose()?;
        let passes: Vec<_> = glsl.passes.par_iter().map(|pass| compile_pass(name, &glsl, pass)).collect();
        let passes = passes.into_iter().collect::<Result<_>>()?;
        let compiled =
            Compiled { name: name.into(), instances, clusters, buffers: glsl.buffers, passes, reads_pyramid };
        Ok(Self { compiled: Arc::new(compiled), contents: BTreeMap::new() })
    }

    /// The same shader, with `words` at the start of one of its own buffers. They are uploaded in the first frame that
    /// is given them, and the other buffers keep what they hold. A float is given by its bits.
    pub fn with_contents(&self, buffer: &str, words: impl Into<Arc<[u32]>>) -> Result<Self> {
        let index = self.buffer_index(buffer)?;
        let mut shader = self.clone();
        shader.contents.insert(index, words.into());
        Ok(shader)
    }

    pub(crate) fn name(&self) -> &str {
        &self.compiled.name
    }

    pub(crate) fn buffer_index(&self, name: &str) -> Result<usize> {
        let index = self.buffers().iter().position(|buffer| buffer.name == name);
        index.ok_or_else(|| RenderError::Shader(format!("{}: it declares no buffer `{name}`", self.name())))
    }

    pub(crate) fn buffers(&self) -> &[BufferDeclaration] {
        &self.compiled.buffers
    }

    /// What the CPU has given for the buffer of this index.
    pub(crate) fn contents(&self, buffer: usize) -> Option<&Arc<[u32]>> {
        self.contents.get(&buffer)
    }

    pub(crate) fn passes_at(&self, moment: Moment) -> impl Iterator<Item = &CompiledPass> {
        self.compiled.passes.iter().filter(move |pass| pass.moment == moment)
    }

    pub(crate) fn has_passes_at(&self, moment: Moment) -> bool {
        self.passes_at(moment).next().is_some()
    }

    pub(crate) fn chooses_detail(&self) -> bool {
        self.has_passes_at(Moment::Detail)
    }

    pub(crate) fn reads_pyramid(&self) -> bool {
        self.compiled.reads_pyramid
    }

    /// Whether both come from one compilation.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.compiled, &other.compiled)
    }

    /// The SPIR-V of the pass that culls instances.
    pub(crate) fn instance_code(&self) -> Arc<[u32]> {
        self.compiled.instances.clone()
    }

    /// That of the pass that culls clusters, if the shader tests those.
    pub(crate) fn cluster_code(&self) -> Option<Arc<[u32]>> {
        self.compiled.clusters.clone()
    }
}

fn compile(pass: Source, defines: &[&str], text: &str) -> Result<Arc<[u32]>> {
    pass.compile_with(defines, File { name: "user.glsl", text }).map_err(RenderError::from_compiler_log)
}

/// The rest of the file is known to compile, so only the call can fail.
fn compile_pass(name: &str, glsl: &CullGlsl, pass: &PassDeclaration) -> Result<CompiledPass> {
    let &PassDeclaration { ref function, moment, domain, line } = pass;
    let code = compile(OwnPass::SOURCE, pass.defines(), &glsl.text_of_pass(pass)).map_err(|_| {
        let result = if moment == Moment::Detail { "float" } else { "void" };
        RenderError::Shader(format!("{name}:{line}: this needs `{result} {function}({}, View)`", pass.subject_type()))
    })?;
    Ok(CompiledPass { moment, domain, code })
}

impl std::fmt::Debug for CullShader {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "CullShader({})", self.name())
    }
}
