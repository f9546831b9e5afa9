//! The shadow maps' pages: what each holds, and which must be drawn in this frame.

use glam::DVec3;
use gleaner_gpu::{Buffer, Graph, Over};
use gleaner_layout::{CASCADES, SIDE_PAGES};
use gleaner_shaders::shadows::{CheckPages, ClearPages, MarkPages};
use gleaner_shaders::transparency::Layers;
use gleaner_world::Sun;

use super::PASS;
use super::cascades::{SunView, map_side};
use crate::error::Result;
use crate::request::Request;
use crate::view::{area, shrunk};
use crate::visibility::Seen;

/// Of all cascades together.
const ROWS: u32 = CASCADES * SIDE_PAGES;
const PAGES: usize = (ROWS * SIDE_PAGES) as usize;
/// Pixels along a side of the blocks that ask for pages.
const BLOCK_SIDE: u32 = 4;

/// What every page depends on.
#[derive(Clone, Copy, PartialEq)]
struct Basis {
    anchor: DVec3,
    sun: Sun,
    distance: f32,
    error_texels: f32,
    impostors: bool,
    mipmaps: bool,
}

/// From frame to frame.
pub(super) struct Pages {
    /// As the settings have it.
    pub size: u32,
    pub texels: Buffer<f32>,
    /// The signature of what each page holds.
    held: Buffer<u32>,
    basis: Option<Basis>,
    residency_revision: u32,
    /// It is a part of every signature.
    epoch: u32,
}

impl Pages {
    /// None holds anything.
    pub fn new(graph: &mut Graph, size: u32) -> Result<Self> {
        let texels = Buffer::new(graph.device(), "shadow maps", CASCADES as usize * area([map_side(size); 2]))?;
        let held = Buffer::new(graph.device(), "held pages", PAGES)?;
        graph.clear(PASS, &held);
        Ok(Self { size, texels, held, basis: None, residency_revision: 0, epoch: 0 })
    }

    /// Makes every page stale if its textures or parts have changed, which its signature does not show.
    pub fn follow(&mut self, residency_revision: u32) {
        if std::mem::replace(&mut self.residency_revision, residency_revision) != residency_revision {
            self.forget();
        }
    }

    /// Makes every page stale.
    pub fn forget(&mut self) {
        self.basis = None;
    }

    /// Zeros, for the survey of the casters to add to.
    pub fn signature_steps(graph: &mut Graph) -> Result<Buffer<u32>> {
        let steps = graph.buffer("signature steps", PAGES)?;
        graph.clear(PASS, &steps);
        Ok(steps)
    }

    /// Finds and empties the *dirty* pages: those that are stale, and that shading may read. Returns a bit for each.
    pub fn clear_dirty(
        &mut self,
        graph: &mut Graph,
        request: &Request,
        sun: &SunView,
        signature_steps: &Buffer<u32>,
        seen: &Seen,
        layers: Layers,
    ) -> Result<Buffer<u32>> {
        let signatures = graph.buffer("signatures", PAGES)?;
        let stale_rows = graph.buffer("stale pages", ROWS as usize)?;
        let check = CheckPages {
            grid: sun.grid,
            signature_steps: signature_steps.read(),
            epoch: self.epoch_for(request, sun),
            held: self.held.write(),
            signatures: signatures.write(),
            stale_rows: stale_rows.write(),
        };
        graph.compute(PASS, Over::items(ROWS), &check)?;

        let dirty_rows = graph.buffer("dirty pages", ROWS as usize)?;
        graph.clear(PASS, &dirty_rows);
        let mark = MarkPages {
            view: seen.view,
            visibility: seen.visibility.read(),
            has_layers: layers.enabled,
            layers,
            grid: sun.grid,
            sun_from_view: sun.sun_from_view,
            stale_rows: stale_rows.read(),
            dirty_rows: dirty_rows.atomic(),
        };
        graph.compute(PASS, Over::grid(shrunk(seen.view.size, BLOCK_SIDE)), &mark)?;

        let clear = ClearPages {
            grid: sun.grid,
            dirty_rows: dirty_rows.read(),
            signatures: signatures.read(),
            held: self.held.write(),
            texels: self.texels.as_words().write(),
        };
        graph.compute(PASS, Over::workgroups([SIDE_PAGES, ROWS]), &clear)?;
        Ok(dirty_rows)
    }

    fn epoch_for(&mut self, request: &Request, sun: &SunView) -> u32 {
        let settings = request.settings;
        let basis = Basis {
            anchor: sun.anchor,
            sun: request.world.key_light(),
            distance: settings.shadow_distance,
            error_texels: sun.grid.error_texels,
            impostors: settings.impostors,
            mipmaps: settings.mipmaps,
        };
        if self.basis.replace(basis) != Some(basis) || !settings.keep_shadows {
            self.epoch = self.epoch.wrapping_add(1);
        }
        self.epoch
    }
}
