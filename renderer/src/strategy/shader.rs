//! A user's culling shader, compiled into the passes that call it.

use std::sync::Arc;

use gleaner_shaders::{CULL_CLUSTERS, CULL_INSTANCES, Shader, cull_glsl};

use crate::gpu::{Commands, Pipelines};
use crate::hooks::first_error;
use crate::{RenderError, Result};

/// GLSL that defines `bool keep(Instance instance, View view)`, and may define
/// `bool keep_cluster(Cluster cluster, View view)`. `docs/culling-lab.md` says what they are given. Clones are cheap.
#[derive(Clone)]
pub struct CullShader(Arc<Compiled>);

struct Compiled {
    name: String,
    instances: Vec<u32>,
    clusters: Option<Vec<u32>>,
    reads_pyramid: bool,
}

impl CullShader {
    /// Compiles it, with each parameter as a macro. An error gives `name`, such as the file's, and the line.
    pub fn new(name: &str, source: &str, parameters: &[(String, f32)]) -> Result<Self> {
        let source = source.trim_start_matches('\u{feff}');
        let (text, tests_clusters) = cull_glsl(name, source, parameters).map_err(RenderError::Shader)?;
        let reads_pyramid = ["is_occluded", "pyramid_distance"].iter().any(|function| source.contains(function));
        let defines = &["CULL_SHADER", "READS_PYRAMID"][..1 + usize::from(reads_pyramid)];
        let compile = |shader: &Shader| shader.compile_with(defines, &[("user.glsl", &text)]).map_err(first_error);
        let (instances, clusters) =
            (compile(&CULL_INSTANCES)?, tests_clusters.then(|| compile(&CULL_CLUSTERS)).transpose()?);
        Ok(Self(Arc::new(Compiled { name: name.into(), instances, clusters, reads_pyramid })))
    }

    pub(crate) fn reads_pyramid(&self) -> bool {
        self.0.reads_pyramid
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The passes keep it until another is installed. A frame's flag says whether they call it.
    pub(crate) fn install(&self, commands: &mut Commands, pipelines: &mut Pipelines) {
        commands.retire(pipelines.replace(&CULL_INSTANCES, Some(self.0.instances.clone())));
        commands.retire(pipelines.replace(&CULL_CLUSTERS, self.0.clusters.clone()));
    }
}

impl std::fmt::Debug for CullShader {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "CullShader({})", self.0.name)
    }
}
