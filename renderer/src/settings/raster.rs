//! The choice of rasteriser.

use gleaner_gpu::DeviceInfo;

/// Which rasteriser draws the triangles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Raster {
    /// Small ones in compute, large ones in hardware, through mesh shaders where that is faster.
    #[default]
    Hybrid,
    /// All in hardware, through vertex shaders.
    Hardware,
    /// In compute, but for those that cross the near plane or are over 62 pixels long.
    Compute,
    /// All in hardware, through mesh shaders. It takes a device that has [those](crate::DeviceInfo::mesh_shaders).
    Mesh,
}

impl Raster {
    /// The choices that every device has.
    pub const ALL: &[Self] = &[Self::Hybrid, Self::Hardware, Self::Compute];

    /// Those that `device` has.
    pub fn available(device: &DeviceInfo) -> Vec<Self> {
        Self::ALL.iter().copied().chain(device.mesh_shaders.then_some(Self::Mesh)).collect()
    }

    /// As on the command line and in reports.
    pub fn name(self) -> &'static str {
        ["hybrid", "hardware", "compute", "mesh"][self as usize]
    }
}
