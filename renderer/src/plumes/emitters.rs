//! The world's nozzles and fires on the GPU.

use gleaner_gpu::{Graph, Image, In};
use gleaner_layout::{Jet, Pose};

use super::noise;
use crate::error::Result;
use crate::request::Request;
use crate::residency::Mirror;

/// What lasts from frame to frame. It serves one world.
pub(crate) struct Emitters {
    nozzles: Mirror<Pose>,
    jets: Mirror<Jet>,
    fires: Mirror<Pose>,
    /// There while any nozzle is in use.
    noise: Option<Image>,
    has_fires: bool,
}

/// Every slot for a nozzle, in use or not.
pub(crate) struct Nozzles {
    pub poses: In<Pose>,
    pub jets: In<Jet>,
    pub count: u32,
    /// What their eddies are made from.
    pub noise: Image,
}

/// Every slot for a fire, in use or not.
pub(crate) struct FirePoses {
    pub poses: In<Pose>,
    pub count: u32,
}

impl Default for Emitters {
    fn default() -> Self {
        Self {
            nozzles: Mirror::new("nozzles"),
            jets: Mirror::new("nozzles"),
            fires: Mirror::new("fires"),
            noise: None,
            has_fires: false,
        }
    }
}

impl Emitters {
    /// Uploads what has changed. Returns how many bytes that is.
    pub fn upload(&mut self, graph: &mut Graph, request: &Request) -> Result<u64> {
        self.has_fires = request.world.fire_count() > 0;
        if request.world.nozzle_count() == 0 {
            self.noise = None;
        } else if self.noise.is_none() {
            self.noise = Some(noise::upload(graph)?);
        }
        let mut bytes = self.nozzles.update(graph, request.snapshot.nozzle_poses())?;
        bytes += self.jets.update(graph, request.snapshot.jets())?;
        bytes += self.fires.update(graph, request.snapshot.fire_poses())?;
        Ok(bytes)
    }

    /// Whether the world has no nozzle and no fire.
    pub fn is_empty(&self) -> bool {
        self.noise.is_none() && !self.has_fires
    }

    /// `None` if none is in use.
    pub fn nozzles(&self) -> Option<Nozzles> {
        let noise = self.noise.clone()?;
        Some(Nozzles { poses: self.nozzles.read(), jets: self.jets.read(), count: self.nozzles.count(), noise })
    }

    /// `None` if none is in use.
    pub fn fires(&self) -> Option<FirePoses> {
        self.has_fires.then(|| FirePoses { poses: self.fires.read(), count: self.fires.count() })
    }
}
