//! Says what each pixel shows, how far that is and which way it faces, for the CPU to read. It is not part of a frame.

use gleaner_gpu::{Buffer, Graph, Over};
use gleaner_layout::Identity;
use gleaner_shaders as shaders;
use gleaner_shaders::far_field::Looks;
use gleaner_shaders::residency::Scene;
use gleaner_shaders::transparency::Layers;

use crate::error::Result;
use crate::residency::GpuScene;
use crate::view::area;
use crate::visibility::Seen;

/// What a pixel's [`Identity`] names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Identify {
    /// The instance's slot.
    Slots,
    /// The triangle or the impostor.
    Payloads,
}

pub(crate) fn identify(
    graph: &mut Graph,
    seen: &Seen,
    looks: &Looks,
    layers: Layers,
    what: Identify,
) -> Result<Buffer<Identity>> {
    let identities = graph.buffer("identities", area(seen.view.size))?;
    let pass = shaders::lab::Identify {
        view: seen.view,
        drawn: seen.drawn.clone(),
        visibility: seen.visibility.read(),
        looks: looks.clone(),
        layers,
        identities: identities.write(),
        gives_payloads: what == Identify::Payloads,
    };
    graph.compute("identify", Over::grid(seen.view.size), &pass)?;
    Ok(identities)
}

/// `payloads` are the identities of that kind.
pub(crate) fn normals(
    graph: &mut Graph,
    scene: &GpuScene,
    seen: &Seen,
    looks: &Looks,
    payloads: &Buffer<Identity>,
) -> Result<Buffer<[f32; 3]>> {
    let normals = graph.buffer("normals", area(seen.view.size))?;
    let pass = shaders::lab::ReadNormals {
        view: seen.view,
        scene: Scene { wants: Default::default(), ..scene.buffers.clone() },
        is_animated: scene.is_animated(),
        drawn: seen.drawn.clone(),
        looks: looks.clone(),
        identities: payloads.read(),
        normals: normals.write(),
        has_textures: true,
        has_detail_maps: true,
        textures: scene.textures.clone(),
    };
    graph.compute("normals", Over::grid(seen.view.size), &pass)?;
    Ok(normals)
}
