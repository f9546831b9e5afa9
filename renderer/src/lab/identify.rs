//! Says what each pixel shows and how far that is, for the CPU to read. It is not part of a frame.

use gleaner_gpu::{Buffer, Graph, Over};
use gleaner_layout::Identity;
use gleaner_shaders as shaders;
use gleaner_shaders::far_field::Looks;
use gleaner_shaders::transparency::Layers;

use crate::error::Result;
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
