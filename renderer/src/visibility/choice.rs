//! A strategy's plan, once what it needs is on the GPU. `lab/` makes these.

use gleaner_gpu::{Buffer, In, OpenList};
use gleaner_layout::{Batch, Piece, VisibleCluster};
use gleaner_shaders::lab::CullShaderState;

use crate::plan::{CullShader, CullTests};

/// How the camera's view is culled in one frame.
pub(crate) struct Choice<'a> {
    pub candidates: Candidates<'a>,
    pub tests: CullTests,
    pub user: Option<UserCulling>,
}

/// What culling starts from.
pub(crate) enum Candidates<'a> {
    /// The whole tree.
    Tree,
    /// The slots that the CPU has kept.
    Slots(OpenList<u32>),
    /// Whole meshes that the CPU draws itself.
    Direct(DirectDraws<'a>),
}

/// A user's culling shader, with its memory.
#[derive(Clone)]
pub(crate) struct UserCulling {
    pub shader: CullShader,
    pub state: CullShaderState,
}

/// The CPU's own draws.
pub(crate) struct DirectDraws<'a> {
    pub pieces: OpenList<Piece>,
    /// One for each call.
    pub batches: In<Batch>,
    /// The full-detail clusters of each mesh.
    pub templates: In<VisibleCluster>,
    pub indices: Buffer<u32>,
    /// Of all pieces together.
    pub cluster_count: u32,
    pub calls: &'a [Call],
    /// Whether each call is split into one for each of its instances.
    pub one_by_one: bool,
}

/// One instanced draw of the opaque, or the alpha-tested, triangles of a mesh.
pub(crate) struct Call {
    pub alpha_tested: bool,
    pub first_index: u32,
    pub index_count: u32,
    /// Among the visible clusters.
    pub first_cluster: u32,
    pub clusters_per_instance: u32,
    pub instances: u32,
}

impl Choice<'_> {
    pub(super) fn reads_pyramid(&self) -> bool {
        self.tests.occlusion || self.user.as_ref().is_some_and(|user| user.shader.reads_pyramid())
    }
}
