//! The colours of daylight, from the height of the sun.

use glam::{Mat3, Vec3};
use gleaner_layout::Sky;
use gleaner_world::Sun;

/// By elevation in degrees: the sun's irradiance, the zenith, the horizon, the afterglow, the skylight, and the exposure.
const HOURS: [(f32, [[f32; 3]; 5], f32); 6] = [
    (-12.0, [[0.0; 3], [0.001, 0.002, 0.006], [0.004, 0.006, 0.012], [0.0; 3], [0.006, 0.008, 0.016]], 1.6),
    (-3.0, [[0.0; 3], [0.008, 0.016, 0.05], [0.04, 0.04, 0.07], [0.3, 0.08, 0.02], [0.04, 0.05, 0.1]], 1.5),
    (0.0, [[0.5, 0.12, 0.02], [0.02, 0.04, 0.11], [0.11, 0.09, 0.14], [0.7, 0.2, 0.03], [0.07, 0.08, 0.14]], 1.4),
    (4.0, [[2.0, 0.8, 0.25], [0.04, 0.08, 0.22], [0.26, 0.23, 0.29], [0.9, 0.34, 0.06], [0.13, 0.15, 0.24]], 1.2),
    (12.0, [[3.6, 2.6, 1.5], [0.09, 0.2, 0.52], [0.5, 0.55, 0.66], [0.5, 0.25, 0.05], [0.25, 0.3, 0.43]], 0.9),
    (30.0, [[4.2, 3.8, 3.1], [0.13, 0.29, 0.72], [0.62, 0.74, 0.9], [0.0; 3], [0.34, 0.42, 0.58]], 0.72),
];
/// Of the land below the horizon.
const GROUND_ALBEDO: Vec3 = Vec3::new(0.187, 0.185, 0.143);

pub(crate) fn sky(sun: Sun, view_from_world: Mat3) -> Sky {
    let after = HOURS.partition_point(|hour| hour.0 < sun.elevation_degrees).clamp(1, HOURS.len() - 1);
    let (from, to) = (&HOURS[after - 1], &HOURS[after]);
    let share = ((sun.elevation_degrees - from.0) / (to.0 - from.0)).clamp(0.0, 1.0);
    let [sun_color, zenith, horizon, afterglow, skylight] =
        std::array::from_fn(|i| Vec3::from(from.1[i]).lerp(to.1[i].into(), share));
    Sky {
        sun_direction: (view_from_world * sun.direction()).into(),
        sun_color: sun_color.into(),
        zenith: zenith.into(),
        horizon: horizon.into(),
        afterglow: afterglow.into(),
        ground: (GROUND_ALBEDO * (skylight + sun_color * sun.direction().y.max(0.0) / std::f32::consts::PI)).into(),
        skylight: skylight.into(),
        exposure: from.2 + (to.2 - from.2) * share,
    }
}
