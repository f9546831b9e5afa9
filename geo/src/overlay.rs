//! Images that lie over a terrain.

use glam::DVec2;

/// The colours of the ground.
#[derive(Debug)]
pub struct Drape {}

impl Drape {
    /// How long a side of its texels is on the ground.
    pub fn texel_metres(&self) -> f64 {
        unimplemented!()
    }

    /// The sRGB colours of a square picture of `side` texels, row after row from the north. The centre of the first
    /// texel is at `corners[0]`, and that of the last at `corners[1]`. Each is filtered over its own size.
    pub fn resample(&self, _corners: [DVec2; 2], _side: u32) -> Vec<[u8; 4]> {
        unimplemented!()
    }
}

/// Where plants may grow.
#[derive(Debug)]
pub struct Mask {}

impl Mask {
    /// From 0 to 1. It is the same on every machine.
    pub fn density_at(&self, _place: DVec2) -> f32 {
        unimplemented!()
    }
}
