//! A strategy's plan, once what it needs is on the GPU. `lab/` makes these.

use gleaner_gpu::{Buffer, In, OpenList};
use gleaner_layout::{Batch, Piece, VisibleCluster};
use gleaner_shaders::lab::CullShaderState;
use gleaner_shaders::{Domain, Moment};

use crate::plan::{CullShader, CullTests};
use crate::request::Request;

/// How the camera's view is culled in one frame.
pub(crate) struct Choice<'a> {
    pub candidates: Candidates<'a>,
    pub tests: CullTests,
    pub user: Option<UserCulling>,
    /// For each slot, the bits of a piece's word by which a strategy has chosen its detail.
    pub lod_stops: Option<Buffer<u32>>,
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
    pub sizes: DomainSizes,
}

/// What a user's buffers and passes are sized by.
#[derive(Clone, Copy)]
pub(crate) struct DomainSizes {
    slots: u32,
    models: u32,
    picture: [u32; 2],
}

impl DomainSizes {
    pub fn of(request: &Request) -> Self {
        Self {
            slots: request.world.slots().ids.len() as u32,
            models: request.world.model_table().entries().len() as u32,
            picture: request.view.size,
        }
    }

    /// The width and the height.
    pub fn size_of(self, domain: Domain) -> [u32; 2] {
        match domain {
            Domain::Instances => [self.slots, 1],
            Domain::Models => [self.models, 1],
            Domain::Tiles(side) => self.picture.map(|pixels| pixels.div_ceil(side)),
            Domain::Count(count) => [count, 1],
        }
    }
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
    /// Whether even a first frame is culled in two phases.
    pub(super) fn needs_late_phase(&self) -> bool {
        self.user.as_ref().is_some_and(|user| user.shader.has_passes_at(Moment::Between))
    }

    pub(super) fn reads_pyramid(&self) -> bool {
        self.tests.occlusion || self.user.as_ref().is_some_and(|user| user.shader.reads_pyramid())
    }
}
