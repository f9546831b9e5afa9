//! What a culling strategy decides for one frame.

mod cull_shader;

pub use cull_shader::CullShader;

/// What a [`Culler`](crate::Culler) decides. The default draws everything, and has the GPU choose its detail.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Plan {
    /// The instances that the CPU has kept. Without one, the GPU walks the tree.
    pub selection: Option<Selection>,
    /// Who issues the draws. The tests and the shader apply only to [`Draws::Indirect`].
    pub draws: Draws,
    /// The GPU's own tests.
    pub tests: CullTests,
    /// Asked about all that passes those.
    pub shader: Option<CullShader>,
}

/// The instances that a strategy keeps in one frame.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub(crate) slots: Vec<u32>,
}

/// How what is kept reaches the rasterisers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Draws {
    /// The GPU chooses the detail and the rasteriser, and writes a few indirect commands.
    #[default]
    Indirect,
    /// An instanced draw for each model, at full detail, in hardware.
    PerModel,
    /// State and a draw for each instance, at full detail, in hardware.
    PerObject,
}

/// The GPU's tests, and the levels that they are made at. The default is every level, and no test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CullTests {
    /// Leaves out what is outside the view.
    pub frustum: bool,
    /// Leaves out what lies between pixel centres, unless the LOD error is 0.
    pub size: bool,
    /// Leaves out what the depth pyramid hides, in two phases.
    pub occlusion: bool,
    /// Whether chunks, and the nodes above them, are tested.
    pub chunks: bool,
    /// Whether instances are.
    pub instances: bool,
    /// Whether clusters are.
    pub clusters: bool,
}

impl CullTests {
    /// Every test at every level.
    pub const ALL: Self =
        Self { frustum: true, size: true, occlusion: true, chunks: true, instances: true, clusters: true };
}

impl Default for CullTests {
    fn default() -> Self {
        Self { frustum: false, size: false, occlusion: false, chunks: true, instances: true, clusters: true }
    }
}

impl Plan {
    /// Without the tests that are not `allowed`, or that its draws cannot have.
    pub(crate) fn limited(self, allowed: CullTests) -> Self {
        let own = self.tests;
        let on_gpu = self.draws == Draws::Indirect;
        let tests = CullTests {
            frustum: own.frustum && allowed.frustum && on_gpu,
            size: own.size && allowed.size && on_gpu,
            occlusion: own.occlusion && allowed.occlusion && on_gpu,
            chunks: own.chunks && allowed.chunks,
            instances: own.instances && allowed.instances,
            clusters: own.clusters && allowed.clusters,
        };
        Self { tests, shader: self.shader.filter(|_| on_gpu), ..self }
    }
}
