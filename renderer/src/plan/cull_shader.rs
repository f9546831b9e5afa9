//! A user's culling shader, compiled into the passes that call it.

use std::sync::Arc;

use gleaner_shaders::visibility::{CullClusters, CullInstances};
use gleaner_shaders::{File, Source, cull_glsl};

use crate::error::{RenderError, Result};

/// GLSL that defines `bool keep(Instance instance, View view)`, and may define
/// `bool keep_cluster(Cluster cluster, View view)`. `docs/culling-lab.md` says what they are given. Clones are cheap.
#[derive(Clone)]
pub struct CullShader(Arc<Compiled>);

struct Compiled {
    name: String,
    instances: Arc<[u32]>,
    clusters: Option<Arc<[u32]>>,
    reads_pyramid: bool,
}

impl CullShader {
    /// Compiles it, with each parameter as a macro. An error gives `name`, such as the file's, and the line.
    pub fn new(name: &str, source: &str, parameters: &[(String, f32)]) -> Result<Self> {
        let source = source.trim_start_matches('\u{feff}');
        let glsl = cull_glsl(name, source, parameters).map_err(RenderError::Shader)?;
        let reads_pyramid = ["is_occluded", "pyramid_distance"].iter().any(|function| source.contains(function));
        let defines: &[&str] = if reads_pyramid { &["CULL_SHADER", "READS_PYRAMID"] } else { &["CULL_SHADER"] };
        let user_file = File { name: "user.glsl", text: &glsl.text };
        let compile = |pass: Source| pass.compile_with(defines, user_file).map_err(RenderError::from_compiler_log);
        Ok(Self(Arc::new(Compiled {
            name: name.into(),
            instances: compile(CullInstances::SOURCE)?,
            clusters: glsl.tests_clusters.then(|| compile(CullClusters::SOURCE)).transpose()?,
            reads_pyramid,
        })))
    }

    pub(crate) fn reads_pyramid(&self) -> bool {
        self.0.reads_pyramid
    }

    /// Whether one is a clone of the other.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The SPIR-V of the pass that culls instances.
    pub(crate) fn instance_code(&self) -> Arc<[u32]> {
        self.0.instances.clone()
    }

    /// That of the pass that culls clusters, if the shader tests those.
    pub(crate) fn cluster_code(&self) -> Option<Arc<[u32]>> {
        self.0.clusters.clone()
    }
}

impl std::fmt::Debug for CullShader {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "CullShader({})", self.0.name)
    }
}
