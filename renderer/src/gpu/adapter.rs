//! Physical devices: what each lacks, and which to use.

use std::ffi::CStr;

use ash::vk;

use super::{Instance, Surface};
use crate::error::OrFail;
use crate::{RenderError, Result};

/// A Vulkan device on this machine.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// As the driver gives it.
    pub name: String,
    /// The driver's name and version.
    pub driver: String,
    /// "discrete", "integrated", "virtual", "software" or "other".
    pub kind: &'static str,
    /// What Gleaner needs and the device lacks. It can be used if this is empty.
    pub missing: Vec<&'static str>,
}

/// The devices, in the order that [`RendererOptions::device`](crate::RendererOptions::device) counts them.
pub fn devices() -> Result<Vec<DeviceInfo>> {
    Ok(Adapter::all(&*Instance::new(false, None)?, None)?.into_iter().map(|adapter| adapter.info).collect())
}

/// The likely fastest first.
const KINDS: [(vk::PhysicalDeviceType, &str); 4] = [
    (vk::PhysicalDeviceType::DISCRETE_GPU, "discrete"),
    (vk::PhysicalDeviceType::INTEGRATED_GPU, "integrated"),
    (vk::PhysicalDeviceType::VIRTUAL_GPU, "virtual"),
    (vk::PhysicalDeviceType::CPU, "software"),
];

pub(crate) struct Adapter {
    pub info: DeviceInfo,
    pub(super) raw: vk::PhysicalDevice,
    pub(super) queue_family: u32,
    pub(super) timestamp_bits: u32,
    pub limits: vk::PhysicalDeviceLimits,
    pub subgroup_size: u32,
    /// Whether shaders can index a large array of textures.
    pub bindless: bool,
    /// Whether it samples BC formats.
    pub block_compression: bool,
    pub(super) full_indices: bool,
    /// 1 for none.
    pub(super) anisotropy: f32,
}

impl Adapter {
    pub fn choose(instance: &Instance, surface: Option<&Surface>, index: Option<usize>) -> Result<Self> {
        let mut all = Self::all(instance, surface)?;
        let chosen = pick(&all.iter().map(|adapter| &adapter.info).collect::<Vec<_>>(), index);
        Ok(all.swap_remove(chosen.map_err(RenderError::Unsupported)?))
    }

    pub fn is_software(&self) -> bool {
        self.info.kind == "software"
    }

    fn all(instance: &Instance, surface: Option<&Surface>) -> Result<Vec<Self>> {
        // SAFETY: the instance is alive.
        let devices = match unsafe { instance.raw.enumerate_physical_devices() } {
            // What the loader answers when every driver that it knows finds no hardware.
            Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
            other => other.or_fail()?,
        };
        Ok(devices.into_iter().map(|device| Self::describe(&instance.raw, device, surface)).collect())
    }

    fn describe(instance: &ash::Instance, raw: vk::PhysicalDevice, surface: Option<&Surface>) -> Self {
        // SAFETY: `raw` came from `instance`.
        let (properties, core, families) = unsafe {
            let families = instance.get_physical_device_queue_family_properties(raw);
            (instance.get_physical_device_properties(raw), instance.get_physical_device_features(raw), families)
        };
        let (mut v11, mut driver) =
            (vk::PhysicalDeviceVulkan11Properties::default(), vk::PhysicalDeviceDriverProperties::default());
        let (mut v12, mut v13) =
            (vk::PhysicalDeviceVulkan12Features::default(), vk::PhysicalDeviceVulkan13Features::default());
        let modern = properties.api_version >= vk::API_VERSION_1_3;
        if modern {
            let mut more_properties =
                vk::PhysicalDeviceProperties2::default().push_next(&mut v11).push_next(&mut driver);
            let mut more_features = vk::PhysicalDeviceFeatures2::default().push_next(&mut v12).push_next(&mut v13);
            // SAFETY: a Vulkan 1.3 device knows these structures.
            unsafe {
                instance.get_physical_device_properties2(raw, &mut more_properties);
                instance.get_physical_device_features2(raw, &mut more_features);
            }
        }
        let queue_family = (0..families.len()).find(|&family| {
            families[family].queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
                && families[family].timestamp_valid_bits > 0
                && surface.is_none_or(|surface| surface.accepts(raw, family as u32))
        });
        let subgroups = vk::SubgroupFeatureFlags::BALLOT | vk::SubgroupFeatureFlags::ARITHMETIC;
        let needs = [
            (v12.buffer_device_address != 0, "buffer device addresses"),
            (v12.shader_buffer_int64_atomics != 0 && core.shader_int64 != 0, "64-bit buffer atomics"),
            (v12.scalar_block_layout != 0, "scalar block layout"),
            (v13.dynamic_rendering != 0 && v13.synchronization2 != 0, "dynamic rendering with synchronization2"),
            (core.fragment_stores_and_atomics != 0, "atomics in fragment shaders"),
            (v11.subgroup_supported_operations.contains(subgroups), "subgroup ballots and arithmetic"),
            (properties.limits.sub_pixel_precision_bits >= 8, "8 bits of sub-pixel precision"),
            (queue_family.is_some(), "a queue that can draw, compute, keep time and reach the window if there is one"),
        ];
        let missing =
            if modern { needs.iter().filter(|need| !need.0).map(|need| need.1).collect() } else { vec!["Vulkan 1.3"] };
        let indexing = [
            v12.runtime_descriptor_array,
            v12.shader_sampled_image_array_non_uniform_indexing,
            v12.descriptor_binding_partially_bound,
            v12.descriptor_binding_sampled_image_update_after_bind,
            v12.descriptor_binding_update_unused_while_pending,
        ];
        let bindless = !indexing.contains(&vk::FALSE);
        let text = |text: Option<&CStr>| text.unwrap_or_default().to_string_lossy().into_owned();
        let driver =
            [driver.driver_name_as_c_str(), driver.driver_info_as_c_str()].map(|part| text(part.ok())).join(" ");
        Self {
            info: DeviceInfo {
                name: text(properties.device_name_as_c_str().ok()),
                driver: driver.trim().into(),
                kind: KINDS.iter().find(|kind| kind.0 == properties.device_type).map_or("other", |kind| kind.1),
                missing,
            },
            raw,
            queue_family: queue_family.unwrap_or(0) as u32,
            timestamp_bits: queue_family.map_or(64, |family| families[family].timestamp_valid_bits),
            limits: properties.limits,
            subgroup_size: v11.subgroup_size,
            bindless,
            block_compression: core.texture_compression_bc != 0,
            full_indices: core.full_draw_index_uint32 != 0,
            // With anisotropy on, lavapipe ignores a compute shader's gradients: Mesa 22.3 reads only mip 0, and
            // Mesa 26 blends in texels from far away.
            anisotropy: if bindless
                && core.sampler_anisotropy != 0
                && properties.device_type != vk::PhysicalDeviceType::CPU
            {
                properties.limits.max_sampler_anisotropy.min(4.0)
            } else {
                1.0
            },
        }
    }
}

/// The device asked for, or else the likely fastest that will do.
fn pick(all: &[&DeviceInfo], index: Option<usize>) -> std::result::Result<usize, String> {
    let rank = |info: &DeviceInfo| KINDS.iter().position(|kind| kind.1 == info.kind).unwrap_or(KINDS.len());
    let best = (0..all.len()).min_by_key(|&i| (!all[i].missing.is_empty(), rank(all[i])));
    let chosen = index.or(best).ok_or("this machine has no Vulkan device")?;
    match all.get(chosen) {
        None => Err(format!("there is no device {chosen}: this machine has {}, counted from 0", all.len())),
        Some(info) if info.missing.is_empty() => Ok(chosen),
        Some(info) => Err(format!("{} lacks {}", info.name, info.missing.join(", "))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_usable_device_is_picked_and_one_that_falls_short_is_named() {
        let device = |kind, missing| DeviceInfo { name: format!("a {kind} one"), driver: String::new(), kind, missing };
        let old = device("discrete", vec!["Vulkan 1.3", "atomics"]);
        let all = [&device("software", vec![]), &old, &device("integrated", vec![])];
        assert_eq!((pick(&all, None), pick(&all, Some(0))), (Ok(2), Ok(0)));
        assert_eq!(pick(&all, Some(1)).unwrap_err(), "a discrete one lacks Vulkan 1.3, atomics");
        assert_eq!(pick(&[&old], None), pick(&all, Some(1)));
        assert!(pick(&[], None).is_err());
    }
}
