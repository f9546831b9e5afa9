//! Draws a frame again and again until it is whole: its lists have grown, and the pages that it wants have arrived.

use gleaner_world::{Camera, World};

use super::Renderer;
use super::overflow::Coarsening;
use crate::error::Result;
use crate::settings::Settings;
use crate::temporal;

/// Enough frames to double the error from its least to its most, and for each list in the chain to grow.
const MOST_SETTLING_FRAMES: u32 = 24;

/// What a frame shows of a world. Not part of the stable API.
#[doc(hidden)]
#[derive(Clone)]
pub struct Shot {
    pub camera: Camera,
    pub settings: Settings,
}

impl Renderer {
    /// Draws until the picture is whole, and waits for it: one frame, or more if lists must grow or pages be read, or
    /// eight with anti-aliasing, or up to 32 if that upscales. The result does not depend on the frames before.
    pub fn settle(&mut self, world: &World, camera: &Camera, settings: &Settings) -> Result<()> {
        self.try_settle(world, camera, settings).map(drop)
    }

    /// Whether the last frame held only the pages that frames had asked for. Not part of the stable API.
    #[doc(hidden)]
    pub fn is_paging(&self) -> bool {
        self.world_state.as_ref().is_some_and(|state| state.residency.is_paging())
    }

    /// Draws one frame and waits for it. If it wanted pages that it lacked, it waits for those, and draws the `last`
    /// frame and then this one again. So the frame that ends it has all that fits, and follows its true predecessor.
    /// Not part of the stable API.
    #[doc(hidden)]
    pub fn draw_with_pages(&mut self, world: &World, shot: &Shot, last: &Shot) -> Result<()> {
        self.settling(|renderer| {
            let earlier_stats = std::mem::take(&mut renderer.rig.stats);
            for attempt in 1.. {
                renderer.rig.stats.clone_from(&earlier_stats);
                renderer.draw(world, &shot.camera, &shot.settings)?;
                renderer.finish()?;
                if attempt == MOST_SETTLING_FRAMES || !renderer.plan_pages() {
                    break;
                }
                renderer.draw(world, &last.camera, &last.settings)?;
                renderer.finish()?;
            }
            Ok(())
        })
    }

    /// False if there was nothing to draw into.
    pub(super) fn try_settle(&mut self, world: &World, camera: &Camera, settings: &Settings) -> Result<bool> {
        self.settling(|renderer| {
            renderer.rig.coarsening = Coarsening::default();
            renderer.rig.state.shadows.forget_anchor();
            renderer.rig.state.lights.forget_shadows();
            renderer.rig.state.plumes.order = None;
            let is_drawn = renderer.draw_until_whole(world, camera, settings)?;
            if is_drawn && settings.antialiasing && settings.diagram.is_none() {
                for _ in 1..temporal::cycle_length(settings) {
                    renderer.draw(world, camera, settings)?;
                }
            }
            renderer.finish()?;
            Ok(is_drawn)
        })
    }

    fn settling<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.finish()?;
        if let Some(state) = &mut self.world_state {
            state.residency.begin_settling();
        }
        self.is_settling = true;
        let result = work(self);
        self.is_settling = false;
        result
    }

    fn draw_until_whole(&mut self, world: &World, camera: &Camera, settings: &Settings) -> Result<bool> {
        for _ in 0..MOST_SETTLING_FRAMES {
            self.rig.state.temporal.forget_picture();
            self.rig.state.auto_exposure.forget();
            if self.is_paging() {
                // They may have been drawn from other pages.
                self.rig.state.forget_shadows();
            }
            if !self.try_draw(world, camera, settings)? {
                return Ok(false);
            }
            self.finish()?;
            if !(self.plan_pages() || self.rig.coarsening.is_adapting) {
                break;
            }
        }
        Ok(true)
    }

    /// Whether the next frame will have other pages than the last.
    fn plan_pages(&mut self) -> bool {
        let last_frame = self.world_state.as_mut().zip(self.rig.stats.back_mut());
        last_frame.is_some_and(|(state, stats)| state.residency.settle(&mut stats.residency))
    }
}
