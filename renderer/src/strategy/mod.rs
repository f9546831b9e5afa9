//! Culling strategies: the interface, and those that are built in.

mod shader;
mod survey;

use std::sync::Arc;

use gleaner_layout as layout;

use crate::constants::flags;
pub use shader::CullShader;
pub use survey::{Candidate, Extent, Selection, Survey};

/// Decides what a frame draws, and how. Every strategy shares the scene, the rasterisers and the shading.
pub trait Culler: Send + Sync {
    /// As on the command line and in reports.
    fn name(&self) -> &str;

    /// Called once a frame, on the thread that draws. Its time counts as the main thread's.
    fn plan(&self, survey: &Survey) -> Plan;
}

/// What a [`Culler`] decides. The default draws everything, and has the GPU choose its detail.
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
        let (own, on_gpu) = (self.tests, self.draws == Draws::Indirect);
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

    pub(crate) fn reads_pyramid(&self) -> bool {
        self.tests.occlusion || self.shader.as_ref().is_some_and(CullShader::reads_pyramid)
    }

    /// The camera's frame flags, from those that it shares with the sun.
    pub(crate) fn frame_flags(&self, shared: u32) -> u32 {
        let (tests, direct) = (self.tests, self.draws != Draws::Indirect);
        let off = flags([(layout::CULL_SMALL, !tests.size), (layout::USE_IMPOSTORS | layout::COUNT_FUNNEL, direct)]);
        shared & !off
            | flags([
                (layout::CULL_FRUSTUM, tests.frustum),
                (layout::CULL_OCCLUDED, tests.occlusion && shared & layout::TWO_PHASES != 0),
                (layout::CULL_BY_SHADER, self.shader.is_some()),
                (layout::SKIP_NODES, !tests.chunks),
                (layout::SKIP_INSTANCES, !tests.instances),
                (layout::SKIP_CLUSTERS, !tests.clusters),
            ])
    }
}

/// A strategy that is built in, or anyone's own.
#[derive(Clone, Default)]
#[non_exhaustive]
pub enum Strategy {
    /// Frustum and two-phase occlusion tests on the GPU.
    #[default]
    GpuOcclusion,
    /// The frustum test alone.
    GpuFrustum,
    /// The reference: neither test. On overflow it fails, and never coarsens.
    None,
    /// Frustum and distance tests for each chunk, on rayon, and a draw for each model.
    Chunked,
    /// A draw for each model, and no culling.
    Instanced,
    /// State and a draw for each object, and no culling.
    PerObject,
    /// One from outside.
    Custom(Arc<dyn Culler>),
}

impl Strategy {
    /// Those that are built in.
    pub const ALL: &[Self] =
        &[Self::GpuOcclusion, Self::GpuFrustum, Self::None, Self::Chunked, Self::Instanced, Self::PerObject];

    /// As on the command line and in reports.
    pub fn name(&self) -> &str {
        match self {
            Self::GpuOcclusion => "gpu-occlusion",
            Self::GpuFrustum => "gpu-frustum",
            Self::None => "none",
            Self::Chunked => "chunked",
            Self::Instanced => "instanced",
            Self::PerObject => "per-object",
            Self::Custom(culler) => culler.name(),
        }
    }
}

impl Culler for Strategy {
    fn name(&self) -> &str {
        self.name()
    }

    fn plan(&self, survey: &Survey) -> Plan {
        let on_gpu = |frustum: bool, occlusion: bool| Plan {
            tests: CullTests { frustum, occlusion, ..CullTests::ALL },
            ..Plan::default()
        };
        let on_cpu = |draws: Draws, selection: Option<Selection>| Plan { draws, selection, ..Plan::default() };
        match self {
            Self::GpuOcclusion => on_gpu(true, true),
            Self::GpuFrustum => on_gpu(true, false),
            Self::None => on_gpu(false, false),
            Self::Chunked => on_cpu(
                Draws::PerModel,
                Some(survey.select(|chunk| survey.in_range(chunk) && survey.in_frustum(chunk), |_| true)),
            ),
            Self::Instanced => on_cpu(Draws::PerModel, None),
            Self::PerObject => on_cpu(Draws::PerObject, None),
            Self::Custom(culler) => culler.plan(survey),
        }
    }
}

impl PartialEq for Strategy {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Custom(own), Self::Custom(other)) => Arc::ptr_eq(own, other),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

impl std::fmt::Debug for Strategy {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.name())
    }
}
