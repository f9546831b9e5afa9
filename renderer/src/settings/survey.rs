//! What a strategy can ask on the CPU.

use std::sync::LazyLock;

use glam::{DAffine3, DMat3, DVec2, DVec3, IVec3, Vec3, Vec3Swizzles};
use gleaner_jobs::Jobs;
use gleaner_layout::{CELL_SIZE, CHUNK_SLOTS, Node};
use gleaner_world::{Camera, World};
use rayon::prelude::*;

use super::Settings;
use super::candidate::{Candidate, Extent};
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

    /// The width and the height that the frame is drawn at.
    pub fn size(&self) -> [u32; 2] {
        self.settings.drawn_size()
    }

    /// Takes a point in the world to x × z, y × z and z. Its x and y are in pixels from the picture's top left, and
    /// anti-aliasing may shift them by half a pixel. Its z is the distance along the view's axis.
    pub fn projection(&self) -> DAffine3 {
        let size = self.size();
        let focal = f64::from(self.camera.focal(size[1]));
        let shift = (self.camera.shift_pixels * self.settings.render_scale).as_dvec2();
        let principal = DVec2::from(size.map(f64::from)) / 2.0 + shift;
        let lens = DMat3::from_cols(DVec3::X * focal, DVec3::Y * focal, principal.extend(1.0));
        DAffine3::from_mat3(lens * self.camera.view_from_world().as_dmat3())
            * DAffine3::from_translation(-self.camera.eye)
    }

    /// Tests each chunk of up to 32 instances, and then each instance of those that pass, on all cores.
    pub fn select(
        &self,
        keep_chunk: impl Fn(&Extent) -> bool + Sync,
        keep: impl Fn(&Candidate) -> bool + Sync,
    ) -> Selection {
        Selection { slots: self.gather(keep_chunk, |candidate| keep(&candidate).then_some(candidate.slot)) }
    }

    /// Visits the instances as [`select`](Self::select) does, and lists what `visit` makes of them.
    pub fn gather<T: Send>(
        &self,
        keep_chunk: impl Fn(&Extent) -> bool + Sync,
        visit: impl Fn(Candidate<'a>) -> Option<T> + Sync,
    ) -> Vec<T> {
        let extent = |node: &Node| Extent {
            center: IVec3::from(node.cell).as_dvec3() * f64::from(CELL_SIZE) + Vec3::from(node.center).as_dvec3(),
            half_size: Vec3::from(node.half_size).as_dvec3(),
            unlimited: node.unlimited != 0,
        };
        let world = self.world;
        let chunks = self.chunks.par_iter().enumerate().with_min_len(BATCH);
        let kept = chunks.filter(|(_, node)| node.half_size[0] >= 0.0 && keep_chunk(&extent(node)));
        let slots = kept.flat_map_iter(|(index, _)| (index as u32 * CHUNK_SLOTS..).take(CHUNK_SLOTS as usize));
        slots.filter_map(|slot| visit(Candidate { world, slot, model: world.drawn_model(slot)? })).collect()
    }

    /// Runs each of `tasks` as a job on the job graph, and waits for their results. A trace shows them under `name`.
    ///
    /// # Panics
    /// If a task does.
    pub fn run_jobs<T: Send + 'static>(
        &self,
        name: &'static str,
        tasks: impl IntoIterator<Item = impl FnOnce() -> T + Send + 'static>,
    ) -> Vec<T> {
        static JOBS: LazyLock<Jobs> = LazyLock::new(Jobs::new);
        let jobs: Vec<_> = tasks.into_iter().map(|task| JOBS.job(name).spawn(move |_| Ok(task()))).collect();
        jobs.into_iter().map(|job| job.wait().expect("a strategy's job has panicked")).collect()
    }
}
