//! How an image is filtered.

use std::sync::Arc;

use ash::vk;

use crate::device::{Device, Owned};
use crate::error::Result;

/// What lies beyond an image's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The image again.
    #[default]
    Repeat,
    /// The edge's texels.
    Clamp,
    /// The image's mirror image.
    Mirror,
}

/// The default is trilinear, and repeats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SamplerOptions {
    /// Along u and along v.
    pub wrap: [Wrap; 2],
    /// Magnifies without blending.
    pub nearest: bool,
    /// Uses the device's anisotropic filter, if it has one that works.
    pub anisotropic: bool,
}

/// A Vulkan sampler.
pub struct Sampler(pub(crate) Owned<vk::Sampler>);

impl Sampler {
    /// Makes one.
    pub fn new(device: &Arc<Device>, options: SamplerOptions) -> Result<Self> {
        let [u, v] = options.wrap.map(|wrap| match wrap {
            Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
            Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
            Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        });
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(if options.nearest { vk::Filter::NEAREST } else { vk::Filter::LINEAR })
            .min_filter(vk::Filter::LINEAR)
            .mipmap_mode(vk::SamplerMipmapMode::LINEAR)
            .address_mode_u(u)
            .address_mode_v(v)
            .anisotropy_enable(device.capabilities().anisotropy > 1.0 && options.anisotropic)
            .max_anisotropy(device.capabilities().anisotropy)
            .max_lod(vk::LOD_CLAMP_NONE);
        // SAFETY: anisotropy is asked for only if it was enabled.
        let created = unsafe { device.raw.create_sampler(&info, None) };
        Owned::new(device, created, ash::Device::destroy_sampler).map(Self)
    }
}
