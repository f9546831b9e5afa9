//! What the features keep from one frame to the next. Each field belongs to one of them.

use gleaner_gpu::Graph;

use crate::animation::{Players, Poses};
use crate::error::Result;
use crate::far_field::{CanopyMap, Darts, FarFieldCopy};
use crate::lab::Lab;
use crate::lighting::{EnvironmentCopy, Lighting};
use crate::lights::{Lamps, Lights};
use crate::plumes::{Emitters, Plumes};
use crate::post::{Antialiasing, AutoExposure, Canvas, CanvasImage};
use crate::residency::Residency;
use crate::settings::Settings;
use crate::shadows::Shadows;
use crate::temporal::TemporalHistory;
use crate::terrain::Mountains;
use crate::transparency::Transparency;
use crate::visibility::{CullingHistory, ListScale, Lists, Visibility};

/// What follows one world, whichever camera looks at it.
pub(crate) struct WorldState {
    pub residency: Residency,
    pub players: Players,
    pub emitters: Emitters,
    pub lamps: Lamps,
    pub environment: EnvironmentCopy,
    pub far_field: FarFieldCopy,
    pub mountains: Mountains,
    pub lab: Lab,
}

impl WorldState {
    /// With nothing uploaded.
    pub fn new(graph: &Graph) -> Result<Self> {
        Ok(Self {
            residency: Residency::new(graph)?,
            players: Players::new(),
            emitters: Emitters::default(),
            lamps: Lamps::default(),
            environment: EnvironmentCopy::default(),
            far_field: FarFieldCopy::default(),
            mountains: Mountains::default(),
            lab: Lab::default(),
        })
    }
}

/// What follows one camera.
pub(crate) struct CameraState {
    pub poses: Poses,
    pub visibility: Visibility,
    pub darts: Darts,
    pub shadows: Shadows,
    pub canopy: CanopyMap,
    pub lights: Lights,
    pub lighting: Lighting,
    pub transparency: Transparency,
    pub plumes: Plumes,
    pub temporal: TemporalHistory,
    pub auto_exposure: AutoExposure,
    pub antialiasing: Antialiasing,
    pub canvas: Canvas,
    pub canvas_image: CanvasImage,
    /// The camera that picks draws no emitter and no proxy, since only an instance can be picked.
    pub is_for_picking: bool,
}

impl CameraState {
    pub fn new(scale: ListScale) -> Self {
        Self {
            poses: Poses::new(scale),
            visibility: Visibility { lists: Lists::new(scale), history: CullingHistory::default() },
            darts: Darts::new(scale),
            shadows: Shadows::new(scale),
            canopy: CanopyMap::default(),
            lights: Lights::new(scale),
            lighting: Lighting::default(),
            transparency: Transparency::new(scale),
            plumes: Plumes::default(),
            temporal: TemporalHistory::default(),
            auto_exposure: AutoExposure::default(),
            antialiasing: Antialiasing::default(),
            canvas: Canvas::default(),
            canvas_image: CanvasImage::default(),
            is_for_picking: false,
        }
    }

    /// Gives back the memory of the effects that `settings` have turned off.
    pub fn free_unused(&mut self, settings: &Settings) {
        if !settings.antialiasing {
            self.antialiasing = Antialiasing::default();
        }
    }

    /// Makes every shadow that has been kept stale.
    pub fn forget_shadows(&mut self) {
        self.shadows.forget_pages();
        self.lights.forget_shadows();
    }

    /// Forgets all that the last frame was to leave on the GPU, because that frame never ran.
    pub fn forget_last_frame(&mut self) {
        self.visibility.history = CullingHistory::default();
        self.shadows.free();
        self.lights.free();
        self.auto_exposure.forget();
        self.canopy = CanopyMap::default();
        self.plumes = Plumes::default();
        self.temporal = TemporalHistory::default();
        self.antialiasing = Antialiasing::default();
        self.canvas_image = CanvasImage::default();
    }
}
