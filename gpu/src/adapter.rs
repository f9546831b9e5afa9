//! Physical devices: what each can do, what it lacks, and which to use.

use std::ffi::CStr;

use ash::vk;

use crate::error::{Error, Result};
use crate::instance::Instance;
use crate::surface::Surface;

/// The size of the bindless array. Devices with descriptor indexing allow at least 500,000.
const BINDLESS_TEXTURES: u32 = 65_536;
/// A device that shares the computer's memory is given no more of it than this, unless more is asked for.
const MOST_SHARED_BYTES: u64 = 2 << 30;
/// A mip that is uploaded in parts is cut at multiples of this many rows of texels or blocks.
pub(crate) const BAND_ROWS: u32 = 16;
/// The kinds of device, the likely fastest first.
const KINDS: [&str; 5] = ["discrete", "integrated", "virtual", "software", "other"];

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
    /// Whether it has mesh shaders.
    pub mesh_shaders: bool,
    /// Its largest heap of memory.
    pub memory_bytes: u64,
}

impl DeviceInfo {
    /// What a world's instances, models and textures may take by default: half of its memory.
    pub fn default_memory_budget(&self) -> u64 {
        let half = self.memory_bytes / 2;
        if self.kind == "discrete" { half } else { half.min(MOST_SHARED_BYTES) }
    }
}

/// What differs between devices that can all be used.
#[derive(Clone, Copy, Debug)]
pub struct Capabilities {
    /// Whether it runs on the CPU, as lavapipe does.
    pub is_software: bool,
    /// Invocations that run in step.
    pub subgroup_size: u32,
    /// Whether shaders can index a large array of textures. If not, they read texels from a buffer.
    pub bindless: bool,
    /// Whether it samples BC formats.
    pub block_compression: bool,
    /// The size of that array.
    pub most_textures: u32,
    /// The most that texture filtering allows for, or 1.
    pub anisotropy: f32,
    /// The longest side of a texture, in texels.
    pub longest_texture_side: u32,
    /// The longest side of a viewport, in pixels.
    pub longest_viewport_side: u32,
    /// The longest side of what is drawn into, in pixels.
    pub longest_target_side: u32,
    /// No buffer can be larger.
    pub largest_buffer_bytes: u64,
}

/// The devices, in the order that [`DeviceOptions::index`](crate::DeviceOptions::index) counts them.
pub fn devices() -> Result<Vec<DeviceInfo>> {
    let instance = Instance::new(false, None)?;
    Ok(Adapter::all(&instance, None)?.into_iter().map(|adapter| adapter.info).collect())
}

pub(crate) struct Adapter {
    pub info: DeviceInfo,
    pub capabilities: Capabilities,
    pub raw: vk::PhysicalDevice,
    pub limits: vk::PhysicalDeviceLimits,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    pub queue_family: u32,
    pub timestamp_bits: u32,
    /// A family of queues that only copy, if the device has one.
    pub transfer_family: Option<u32>,
    /// Whether the driver tells what it made of a pipeline.
    pub has_statistics: bool,
}

impl Adapter {
    pub fn choose(instance: &Instance, surface: Option<&Surface>, index: Option<usize>) -> Result<Self> {
        let mut all = Self::all(instance, surface)?;
        let infos: Vec<&DeviceInfo> = all.iter().map(|adapter| &adapter.info).collect();
        let chosen = pick(&infos, index).map_err(Error::Unsupported)?;
        Ok(all.swap_remove(chosen))
    }

    fn all(instance: &Instance, surface: Option<&Surface>) -> Result<Vec<Self>> {
        // SAFETY: the instance is alive.
        let devices = match unsafe { instance.raw.enumerate_physical_devices() } {
            // What the loader answers when every driver that it knows finds no hardware.
            Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
            other => other?,
        };
        Ok(devices.into_iter().map(|device| Self::describe(&instance.raw, device, surface)).collect())
    }

    fn describe(instance: &ash::Instance, raw: vk::PhysicalDevice, surface: Option<&Surface>) -> Self {
        let report = DriverReport::ask(instance, raw);
        let limits = report.properties.limits;
        let queue_family = (0..report.families.len()).find(|&index| {
            let family = &report.families[index];
            family.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
                && family.timestamp_valid_bits > 0
                && surface.is_none_or(|surface| surface.accepts(raw, index as u32))
        });
        let is_software = report.properties.device_type == vk::PhysicalDeviceType::CPU;
        let bindless = report.has_descriptor_indexing();
        // With anisotropy on, lavapipe ignores a compute shader's gradients: Mesa 22.3 reads only mip 0, and Mesa 26
        // blends in texels from far away.
        let has_anisotropy = bindless && report.core.sampler_anisotropy != 0 && !is_software;
        let heaps = report.memory.memory_heaps_as_slice().iter();
        let own_heaps = heaps.filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
        let driver_name = text(report.driver.driver_name_as_c_str().ok());
        let driver_version = text(report.driver.driver_info_as_c_str().ok());
        Self {
            info: DeviceInfo {
                name: text(report.properties.device_name_as_c_str().ok()),
                driver: format!("{driver_name} {driver_version}").trim().into(),
                kind: kind_name(report.properties.device_type),
                missing: report.missing(queue_family.is_some()),
                mesh_shaders: report.mesh.mesh_shader != 0,
                memory_bytes: own_heaps.map(|heap| heap.size).max().unwrap_or(0),
            },
            capabilities: Capabilities {
                is_software,
                subgroup_size: report.v11.subgroup_size,
                bindless,
                block_compression: report.core.texture_compression_bc != 0,
                most_textures: if bindless { BINDLESS_TEXTURES } else { 0 },
                anisotropy: if has_anisotropy { limits.max_sampler_anisotropy.min(4.0) } else { 1.0 },
                longest_texture_side: limits.max_image_dimension2_d,
                longest_viewport_side: limits.max_viewport_dimensions[0].min(limits.max_viewport_dimensions[1]),
                longest_target_side: limits.max_framebuffer_width.min(limits.max_framebuffer_height),
                largest_buffer_bytes: report.v11.max_memory_allocation_size.min(report.v13_limits.max_buffer_size),
            },
            raw,
            limits,
            memory: report.memory,
            queue_family: queue_family.unwrap_or(0) as u32,
            timestamp_bits: queue_family.map_or(64, |index| report.families[index].timestamp_valid_bits),
            transfer_family: report.families.iter().position(only_copies).map(|index| index as u32),
            has_statistics: report.has_extension(ash::khr::pipeline_executable_properties::NAME),
        }
    }
}

/// What a driver says of a device. The parts that need Vulkan 1.3 are empty if it is older.
#[derive(Default)]
struct DriverReport {
    properties: vk::PhysicalDeviceProperties,
    core: vk::PhysicalDeviceFeatures,
    memory: vk::PhysicalDeviceMemoryProperties,
    families: Vec<vk::QueueFamilyProperties>,
    extensions: Vec<vk::ExtensionProperties>,
    driver: vk::PhysicalDeviceDriverProperties<'static>,
    v11: vk::PhysicalDeviceVulkan11Properties<'static>,
    v13_limits: vk::PhysicalDeviceVulkan13Properties<'static>,
    v12: vk::PhysicalDeviceVulkan12Features<'static>,
    v13: vk::PhysicalDeviceVulkan13Features<'static>,
    mesh: vk::PhysicalDeviceMeshShaderFeaturesEXT<'static>,
}

impl DriverReport {
    fn ask(instance: &ash::Instance, device: vk::PhysicalDevice) -> Self {
        // SAFETY: `device` came from `instance`.
        let mut report = unsafe {
            Self {
                properties: instance.get_physical_device_properties(device),
                core: instance.get_physical_device_features(device),
                memory: instance.get_physical_device_memory_properties(device),
                families: instance.get_physical_device_queue_family_properties(device),
                extensions: instance.enumerate_device_extension_properties(device).unwrap_or_default(),
                ..Self::default()
            }
        };
        let has_mesh_extension = report.has_extension(ash::ext::mesh_shader::NAME);
        if report.is_modern() {
            let mut properties = vk::PhysicalDeviceProperties2::default()
                .push_next(&mut report.v11)
                .push_next(&mut report.v13_limits)
                .push_next(&mut report.driver);
            let mut features =
                vk::PhysicalDeviceFeatures2::default().push_next(&mut report.v12).push_next(&mut report.v13);
            if has_mesh_extension {
                features = features.push_next(&mut report.mesh);
            }
            // SAFETY: a Vulkan 1.3 device with those extensions knows these structures.
            unsafe {
                instance.get_physical_device_properties2(device, &mut properties);
                instance.get_physical_device_features2(device, &mut features);
            }
        }
        report
    }

    fn is_modern(&self) -> bool {
        self.properties.api_version >= vk::API_VERSION_1_3
    }

    fn has_extension(&self, name: &CStr) -> bool {
        self.extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
    }

    fn has_descriptor_indexing(&self) -> bool {
        let features = [
            self.core.shader_sampled_image_array_dynamic_indexing,
            self.v12.runtime_descriptor_array,
            self.v12.shader_sampled_image_array_non_uniform_indexing,
            self.v12.descriptor_binding_partially_bound,
            self.v12.descriptor_binding_sampled_image_update_after_bind,
            self.v12.descriptor_binding_update_unused_while_pending,
        ];
        !features.contains(&vk::FALSE)
    }

    fn missing(&self, has_queue: bool) -> Vec<&'static str> {
        if !self.is_modern() {
            return vec!["Vulkan 1.3"];
        }
        let Self { core, v11, v12, v13, .. } = self;
        let subgroups = vk::SubgroupFeatureFlags::BALLOT | vk::SubgroupFeatureFlags::ARITHMETIC;
        let mut missing = Vec::new();
        let mut need = |name: &'static str, present: bool| missing.extend((!present).then_some(name));
        need("buffer device addresses", v12.buffer_device_address != 0);
        need("64-bit buffer atomics", v12.shader_buffer_int64_atomics != 0 && core.shader_int64 != 0);
        need("scalar block layout", v12.scalar_block_layout != 0);
        need("dynamic rendering with synchronization2", v13.dynamic_rendering != 0 && v13.synchronization2 != 0);
        need("32-bit indices", core.full_draw_index_uint32 != 0);
        need("extended formats for storage images", core.shader_storage_image_extended_formats != 0);
        need("atomics in fragment shaders", core.fragment_stores_and_atomics != 0);
        need("subgroup ballots and arithmetic", v11.subgroup_supported_operations.contains(subgroups));
        need("8 bits of sub-pixel precision", self.properties.limits.sub_pixel_precision_bits >= 8);
        need("a queue that can draw, compute, keep time and reach the window if there is one", has_queue);
        missing
    }
}

/// Whether these are a GPU's copy engines, and can copy a mip in bands of [`BAND_ROWS`].
fn only_copies(family: &vk::QueueFamilyProperties) -> bool {
    let flags = family.queue_flags;
    flags.contains(vk::QueueFlags::TRANSFER)
        && !flags.intersects(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
        && BAND_ROWS.is_multiple_of(family.min_image_transfer_granularity.height)
}

pub(crate) fn text(text: Option<&CStr>) -> String {
    text.unwrap_or_default().to_string_lossy().into_owned()
}

fn kind_name(kind: vk::PhysicalDeviceType) -> &'static str {
    match kind {
        vk::PhysicalDeviceType::DISCRETE_GPU => "discrete",
        vk::PhysicalDeviceType::INTEGRATED_GPU => "integrated",
        vk::PhysicalDeviceType::VIRTUAL_GPU => "virtual",
        vk::PhysicalDeviceType::CPU => "software",
        _ => "other",
    }
}

/// The device asked for, or else the likely fastest that will do.
fn pick(all: &[&DeviceInfo], index: Option<usize>) -> std::result::Result<usize, String> {
    let rank = |info: &DeviceInfo| KINDS.iter().position(|&kind| kind == info.kind);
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
        let device = |kind, missing| DeviceInfo {
            memory_bytes: 0,
            name: format!("a {kind} one"),
            driver: String::new(),
            kind,
            missing,
            mesh_shaders: false,
        };
        let old = device("discrete", vec!["Vulkan 1.3", "atomics"]);
        let all = [&device("software", vec![]), &old, &device("integrated", vec![])];
        assert_eq!(pick(&all, None), Ok(2));
        assert_eq!(pick(&all, Some(0)), Ok(0));
        assert_eq!(pick(&all, Some(1)).unwrap_err(), "a discrete one lacks Vulkan 1.3, atomics");
        assert_eq!(pick(&[&old], None), pick(&all, Some(1)));
        assert!(pick(&[], None).is_err());
    }

    #[test]
    fn uploads_go_to_a_family_that_only_copies_and_can_copy_parts_of_images() {
        use vk::QueueFlags as Flags;
        let family = |queue_flags, side| vk::QueueFamilyProperties {
            queue_flags,
            min_image_transfer_granularity: vk::Extent3D { width: side, height: side, depth: side },
            ..Default::default()
        };
        assert!(only_copies(&family(Flags::TRANSFER | Flags::SPARSE_BINDING, 1)));
        assert!(only_copies(&family(Flags::TRANSFER, 16)));
        assert!(!only_copies(&family(Flags::TRANSFER, 0)));
        assert!(!only_copies(&family(Flags::TRANSFER | Flags::COMPUTE, 1)));
    }

    #[test]
    fn a_device_without_64_bit_atomics_is_told_just_that() {
        let instance = Instance::new(false, None).unwrap();
        let adapter = Adapter::choose(&instance, None, None).unwrap();
        let mut report = DriverReport::ask(&instance.raw, adapter.raw);
        report.v12.shader_buffer_int64_atomics = vk::FALSE;
        let info = DeviceInfo { name: "Laptop graphics".into(), missing: report.missing(true), ..adapter.info };
        assert_eq!(pick(&[&info], None).unwrap_err(), "Laptop graphics lacks 64-bit buffer atomics");
    }
}
