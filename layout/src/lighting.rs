//! Daylight, fog, and what shading needs to follow a point back in time.

use crate::residency::model::Affine;

shared! {
    /// Sets of materials that have a shading kernel each: untextured, with a base colour texture, and all.
    const MATERIAL_CLASSES: u32 = 3;
    /// An environment is held as it is, and then blurred for this many less one evenly rising roughnesses.
    const ENVIRONMENT_LEVELS: u32 = 6;
    ---
    /// Daylight. Colours are linear.
    struct Sky {
        /// In view space, towards the sun; or at night, towards the moon.
        sun_direction: [f32; 3],
        /// Towards the sun, even when that has set.
        glow_direction: [f32; 3],
        /// Its irradiance.
        sun_color: [f32; 3],
        zenith: [f32; 3],
        horizon: [f32; 3],
        /// What is added to the horizon on the sun's side.
        afterglow: [f32; 3],
        ground: [f32; 3],
        /// What a surface that faces up receives from the sky, over pi.
        skylight: [f32; 3],
        exposure: f32,
        /// From 0 to 1: how far the stars and the moon have come out.
        night: f32,
    }

    /// One equirectangular image among an environment's texels.
    struct EnvironmentLevel {
        first_texel: u32,
        /// It is half as high.
        width: u32,
    }

    /// The share of fog at view depth z is smoothstep(`near`, `far`, z) if `far` is above 0, else 1 − exp(−(`density` z)²).
    struct FogRecord {
        color: [f32; 3],
        density: f32,
        near: f32,
        far: f32,
    }

    /// An instance that has moved since the last frame. A point at `p` from its origin, along the world's axes, was at
    /// `before` × `p` from where the origin is now.
    struct Moved {
        before: Affine,
        slot: u32,
    }
}
