//! Culling strategies: the interface, and those that are built in.

use std::sync::Arc;

use super::survey::Survey;
use crate::plan::{CullTests, Draws, Plan, Selection};

/// Decides what a frame draws, and how. Every strategy shares the scene, the rasterisers and the shading.
pub trait Culler: Send + Sync {
    /// As on the command line and in reports.
    fn name(&self) -> &str;

    /// Called once a frame, on the thread that draws. Its time counts as the main thread's.
    fn plan(&self, survey: &Survey) -> Plan;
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
        let on_gpu = |tests: CullTests| Plan { tests, ..Plan::default() };
        let on_cpu = |draws: Draws, selection: Option<Selection>| Plan { draws, selection, ..Plan::default() };
        match self {
            Self::GpuOcclusion => on_gpu(CullTests::ALL),
            Self::GpuFrustum => on_gpu(CullTests { occlusion: false, ..CullTests::ALL }),
            Self::None => on_gpu(CullTests { frustum: false, occlusion: false, ..CullTests::ALL }),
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
