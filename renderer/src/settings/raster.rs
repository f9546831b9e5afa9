//! The choice of rasteriser.

/// Which rasteriser draws the triangles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Raster {
    /// Small ones in compute, large ones in hardware.
    #[default]
    Hybrid,
    /// All in hardware.
    Hardware,
    /// In compute, but for those that cross the near plane or are over 62 pixels long.
    Compute,
}

impl Raster {
    /// Every choice.
    pub const ALL: &[Self] = &[Self::Hybrid, Self::Hardware, Self::Compute];

    /// As on the command line and in reports.
    pub fn name(self) -> &'static str {
        ["hybrid", "hardware", "compute"][self as usize]
    }
}
