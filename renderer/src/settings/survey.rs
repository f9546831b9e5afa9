//! What a strategy can ask on the CPU.

use glam::{DVec2, DVec3, IVec3, Vec3, Vec3Swizzles};
use gleaner_layout::{CELL_SIZE, CHUNK_SLOTS, Node};
use gleaner_world::{Camera, DrawnModel, ModelId, SlotBounds, World};
use rayon::prelude::*;

use super::Settings;
use crate::plan::Selection;

/// Chunks that are worth handing to another thread.
const BATCH: usize = 256;

/// The frame that is about to be drawn.
pub struct Survey<'a> {
    world: &'a World,
    chunks: &'a [Node],
    camera: Camera,
    settings: &'a Settings,
    /// The inward normals of five planes through the eye.
    normals: [DVec3; 5],
}

/// A box along the world's axes, which holds its content at any detail and in any wind.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// In the world.
    pub center: DVec3,
    /// From the centre to the highest corner.
    pub half_size: DVec3,
    /// The view distance does not apply.
    unlimited: bool,
}

/// An instance that is loaded and not hidden.
pub struct Candidate<'a> {
    world: &'a World,
    slot: u32,
    model: DrawnModel<'a>,
}

impl<'a> Survey<'a> {
    pub(crate) fn new(world: &'a World, chunks: &'a [Node], camera: Camera, settings: &'a Settings) -> Self {
        let size = settings.drawn_size();
        let world_from_view = camera.view_from_world().transpose().as_dmat3();
        // A pixel more on each side, for anti-aliasing's jitter and for rounding.
        let half_size = DVec2::from(size.map(f64::from)) / 2.0 + 1.0;
        let shift = (camera.shift_pixels * settings.render_scale).as_dvec2();
        let focal = f64::from(camera.focal(size[1]));
        let low = (half_size + shift) / focal;
        let high = (half_size - shift) / focal;
        let normals = [[1.0, 0.0, low.x], [-1.0, 0.0, high.x], [0.0, 1.0, low.y], [0.0, -1.0, high.y], [0.0, 0.0, 1.0]];
        Self { world, chunks, camera, settings, normals: normals.map(|normal| world_from_view * DVec3::from(normal)) }
    }

    /// All that is loaded.
    pub fn world(&self) -> &World {
        self.world
    }

    /// The one to cull for. While culling is frozen, it stays where it was.
    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    /// The frame's.
    pub fn settings(&self) -> &Settings {
        self.settings
    }

    /// False only if none of the box is in view.
    pub fn in_frustum(&self, extent: &Extent) -> bool {
        let center = extent.center - self.camera.eye;
        self.normals.iter().all(|normal| normal.dot(center) + normal.abs().dot(extent.half_size) >= 0.0)
    }

    /// False only if all of the box is beyond the view distance.
    pub fn in_range(&self, extent: &Extent) -> bool {
        let gap = ((extent.center - self.camera.eye).abs() - extent.half_size).xz().max(DVec2::ZERO);
        extent.unlimited || gap.length() <= f64::from(self.settings.view_distance) * 1.0001
    }

    /// Tests each chunk of up to 32 instances, and then each instance of those that pass, on all cores.
    pub fn select(
        &self,
        keep_chunk: impl Fn(&Extent) -> bool + Sync,
        keep: impl Fn(&Candidate) -> bool + Sync,
    ) -> Selection {
        let extent = |node: &Node| Extent {
            center: IVec3::from(node.cell).as_dvec3() * f64::from(CELL_SIZE) + Vec3::from(node.center).as_dvec3(),
            half_size: Vec3::from(node.half_size).as_dvec3(),
            unlimited: node.unlimited != 0,
        };
        let world = self.world;
        let chunks = self.chunks.par_iter().enumerate().with_min_len(BATCH);
        let kept = chunks.filter(|(_, node)| node.half_size[0] >= 0.0 && keep_chunk(&extent(node)));
        let slots = kept.flat_map_iter(|(index, _)| (index as u32 * CHUNK_SLOTS..).take(CHUNK_SLOTS as usize));
        let passes = |&slot: &u32| world.drawn_model(slot).is_some_and(|model| keep(&Candidate { world, slot, model }));
        Selection { slots: slots.filter(passes).collect() }
    }
}

impl Candidate<'_> {
    /// As in pictures and reports.
    pub fn id(&self) -> u32 {
        self.world.slots().ids[self.slot as usize]
    }

    /// What it is an instance of.
    pub fn model(&self) -> ModelId {
        self.model.id
    }

    /// Its box.
    pub fn extent(&self) -> Extent {
        let SlotBounds { origin, bounds } = self.world.slot_bounds(self.slot, self.model.entry);
        Extent {
            center: origin + bounds.center().as_dvec3(),
            half_size: bounds.half_size().as_dvec3(),
            unlimited: self.model.entry.unlimited,
        }
    }
}
