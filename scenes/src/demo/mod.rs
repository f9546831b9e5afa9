//! Scenes made by code, so that the program needs no files.

mod arena;
mod city;
mod crowd;
mod mountains;
mod range;
mod riverhurst;
mod squadron;
mod valley;

use glam::{DVec3, Quat, Vec3};
use gleaner_assets::{Cause, LoadErrorKind, Mesh};
use gleaner_world::{Camera, Transform};

use crate::blueprint::{AuthoredModel, Blueprint, Placement};
use crate::config::{Player, SunTable};

pub(crate) fn by_name(name: &str) -> Result<Blueprint, Cause> {
    match name {
        "valley" => Ok(valley::blueprint()),
        "range" => Ok(range::blueprint()),
        "arena" => Ok(arena::blueprint()),
        "crowd" => Ok(crowd::blueprint()),
        "squadron" => Ok(squadron::blueprint()),
        "riverhurst" => Ok(riverhurst::blueprint()),
        _ => {
            let Some(parameters) = (if name == "city" { Some("") } else { name.strip_prefix("city:") }) else {
                let known =
                    "demo:valley, demo:range, demo:arena, demo:crowd, demo:squadron, demo:riverhurst and demo:city";
                return Err(Cause::new(LoadErrorKind::NotFound, format!("no such demo; there are {known}")));
            };
            city::blueprint(parameters).map_err(|message| Cause::new(LoadErrorKind::InvalidOptions, message))
        }
    }
}

/// What the demos build with.
impl Blueprint {
    fn model(&mut self, name: &str, families: &[&str], mesh: impl Into<std::sync::Arc<Mesh>>) -> usize {
        let families = families.iter().map(|&family| family.into()).collect();
        self.models.push(AuthoredModel { families, ..AuthoredModel::new(name, mesh) });
        self.models.len() - 1
    }

    fn place(&mut self, model: usize, position: Vec3, rotation: Quat, scale: Vec3) -> &mut Placement {
        self.placements.push_mut(Placement::new(model, Transform { position: position.as_dvec3(), rotation, scale }))
    }

    fn set_camera(&mut self, eye: [f64; 3], target: [f64; 3]) {
        self.environment.player = Some(Player(Camera::look_at(DVec3::from(eye), DVec3::from(target))));
    }

    fn set_sun(&mut self, azimuth: f32, elevation: f32) {
        self.environment.sun = Some(SunTable { azimuth, elevation });
    }
}
