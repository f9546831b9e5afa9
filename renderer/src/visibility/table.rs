//! The tables that payloads lead into. `shaders/glsl/visibility/places.glsl` says why they are not lists.

use bytemuck::Pod;
use gleaner_gpu::{Buffer, Graph};
use gleaner_layout::{CLUSTER_TRIANGLES, FIRST_IMPOSTOR_PAYLOAD};
use gleaner_shaders::visibility::Places;

use crate::error::Result;

/// With fewer, two entries would too often be neighbours, and so change order from frame to frame.
const FEWEST_PLACES: u32 = 1 << 16;
/// A payload can name no more clusters, and more impostors than their lists hold.
const MOST_PLACES: u32 = FIRST_IMPOSTOR_PAYLOAD / CLUSTER_TRIANGLES;

pub(super) struct Table<T> {
    pub entries: Buffer<T>,
    /// A bit for each.
    taken: Buffer<u32>,
}

impl<T: Pod> Table<T> {
    /// An empty one, in which `most_entries` find their places quickly.
    pub fn new(graph: &mut Graph, name: &'static str, most_entries: u32) -> Result<Self> {
        let places = (most_entries / 2 * 3).clamp(FEWEST_PLACES, MOST_PLACES).next_multiple_of(u32::BITS);
        let taken = graph.buffer("taken places", (places / u32::BITS) as usize)?;
        graph.clear("clear", &taken);
        Ok(Self { entries: graph.buffer(name, places as usize)?, taken })
    }

    pub fn places(&self) -> Places {
        Places { taken: self.taken.atomic(), count: self.entries.len() as u32 }
    }
}
