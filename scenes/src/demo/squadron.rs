//! `demo:squadron`: one craft for each plume preset in formation before the camera, and 42 fighters circling from near
//! to far, after sunset.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::sync::Arc;

use glam::{Quat, Vec3, vec3};
use gleaner_assets::{Mesh, procedural};
use gleaner_world::{FULL_THROTTLE, Plume};

use crate::blueprint::Blueprint;
use crate::config::{Motion, NozzleTable};

/// Of the camera, in metres.
const ALTITUDE: f32 = 1000.0;

/// Fourteen fighters that circle at about one distance from the camera.
struct Wing {
    name: &'static str,
    distance: f32,
    plume: Plume,
    throttle: f32,
}

impl Blueprint {
    /// A model with one nozzle at its origin.
    pub(super) fn craft(&mut self, name: &str, mesh: Arc<Mesh>, plume: Plume, throttle: f32, motion: Motion) -> usize {
        let model = self.model(name, &["aircraft"], mesh);
        let attachments = &mut self.models[model].attachments;
        attachments.plumes = vec![NozzleTable::new(plume, throttle)];
        attachments.motion = Some(motion);
        model
    }
}

pub(super) fn blueprint() -> Blueprint {
    let mut blueprint = Blueprint::default();
    let fighter = Arc::new(procedural::fighter());
    let places = [
        [-6.0, -7.0, -26.0],
        [14.0, -3.0, -42.0],
        [-22.0, 7.0, -60.0],
        [-44.0, -13.0, -85.0],
        [6.0, 17.0, -68.0],
        [-75.0, 58.0, -190.0],
        [26.0, -19.0, -62.0],
    ];
    for (&name, place) in Plume::PRESETS.iter().zip(places) {
        let plume = Plume::preset(name).unwrap_or_default();
        let mesh =
            if plume.burner_threshold > 0.0 { fighter.clone() } else { Arc::new(procedural::rocket(plume.radius)) };
        let model = blueprint.craft(name, mesh, plume, FULL_THROTTLE, Motion::Weave(0.8));
        blueprint.place(
            model,
            Vec3::from(place) + Vec3::Y * ALTITUDE,
            Quat::from_rotation_y(FRAC_PI_2 + 0.25),
            Vec3::ONE,
        );
    }
    let mut high = Plume::default();
    high.altitude = 9000.0;
    high.airspeed = 200.0;
    let wings = [
        Wing { name: "near wing", distance: 450.0, plume: Plume::default(), throttle: FULL_THROTTLE },
        Wing { name: "mid wing", distance: 1600.0, plume: high, throttle: FULL_THROTTLE },
        Wing { name: "far wing", distance: 4600.0, plume: Plume::default(), throttle: 1.06 },
    ];
    for Wing { name, distance, plume, throttle } in wings {
        let circuit = Motion::Circle { radius: distance * 0.3, speed: 120.0 };
        let model = blueprint.craft(name, fighter.clone(), plume, throttle, circuit);
        for i in 0..14 {
            let center = vec3((i % 5 - 2) as f32 * 0.12, 0.02 * (i - 5) as f32, -1.0) * distance + Vec3::Y * ALTITUDE;
            blueprint.place(model, center, Quat::from_rotation_y(TAU * i as f32 / 14.0), Vec3::ONE);
        }
    }
    blueprint.set_camera([0.0, 1000.0, 0.0], [0.0, 1002.0, -50.0]);
    blueprint.set_sun(-150.0, -2.5);
    blueprint
}
