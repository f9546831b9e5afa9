//! The logical device, its queues and its allocator.

use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::vk;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};

use crate::adapter::{Adapter, Capabilities, DeviceInfo};
use crate::error::{Error, Result};
use crate::instance::Instance;
use crate::profile::Profile;
use crate::surface::Surface;

/// Memory is taken from the driver in blocks. A texture with its mips has four thirds of a power of two of bytes, and
/// a block of just a power of two would leave room for nearly one more unused.
const BLOCK_BYTES: u64 = 44 << 20;

/// Which device to open, and how.
#[derive(Clone, Copy, Debug, Default)]
pub struct DeviceOptions {
    /// An index into [`devices`](crate::devices). By default, the fastest kind of device that will do.
    pub index: Option<usize>,
    /// Runs under the validation layers, with synchronisation checks. With a surface, that has decided already.
    pub validate: bool,
    /// Fails as if the GPU had no more bytes than this.
    pub memory_limit: Option<u64>,
    /// Gives even a software driver a desktop GPU's [`Profile`], and has its one queue stand in for a transfer queue.
    pub desktop_profile: bool,
    /// Fills new memory with garbage where the CPU can see it, since a software driver's starts as zeros and a GPU's
    /// need not.
    pub garbage_in_new_memory: bool,
    /// Has the driver keep what [`Pipelines::statistics`](crate::Pipelines::statistics) asks for.
    pub keeps_statistics: bool,
}

/// An open device. Everything that is made from it keeps it alive.
pub struct Device {
    pub(crate) adapter: Adapter,
    pub(crate) raw: ash::Device,
    queue: Mutex<vk::Queue>,
    transfer_queue: Option<Mutex<vk::Queue>>,
    pub(crate) mesh_shaders: Option<ash::ext::mesh_shader::Device>,
    pub(crate) labels: Option<ash::ext::debug_utils::Device>,
    allocator: ManuallyDrop<Mutex<Allocator>>,
    pub(crate) allocated_bytes: AtomicU64,
    /// The most that the allocator has held at once.
    pub(crate) peak_bytes: AtomicU64,
    pub(crate) options: DeviceOptions,
    profile: Profile,
    pub(crate) instance: Arc<Instance>,
}

impl Device {
    /// With a `surface`, the device can show pictures there.
    pub fn open(options: DeviceOptions, surface: Option<&Surface>) -> Result<Arc<Self>> {
        let instance = match surface {
            Some(surface) => surface.instance.clone(),
            None => Instance::new(options.validate, None)?,
        };
        let adapter = Adapter::choose(&instance, surface, options.index)?;
        let bindless = adapter.capabilities.bindless;
        let core = vk::PhysicalDeviceFeatures::default()
            .shader_int64(true)
            .shader_sampled_image_array_dynamic_indexing(bindless)
            .texture_compression_bc(adapter.capabilities.block_compression)
            .full_draw_index_uint32(true)
            .shader_storage_image_extended_formats(true)
            .fragment_stores_and_atomics(true)
            .sampler_anisotropy(adapter.capabilities.anisotropy > 1.0);
        let mut v12 = vk::PhysicalDeviceVulkan12Features::default()
            .buffer_device_address(true)
            .shader_buffer_int64_atomics(true)
            .scalar_block_layout(true)
            .timeline_semaphore(true)
            .runtime_descriptor_array(bindless)
            .shader_sampled_image_array_non_uniform_indexing(bindless)
            .descriptor_binding_partially_bound(bindless)
            .descriptor_binding_sampled_image_update_after_bind(bindless)
            .descriptor_binding_update_unused_while_pending(bindless);
        let mut v13 = vk::PhysicalDeviceVulkan13Features::default().dynamic_rendering(true).synchronization2(true);
        let mut mesh = vk::PhysicalDeviceMeshShaderFeaturesEXT::default().mesh_shader(true);
        let mut statistics =
            vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default().pipeline_executable_info(true);
        let one_queue =
            |family| vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0]);
        let queues: Vec<_> =
            std::iter::once(adapter.queue_family).chain(adapter.transfer_family).map(one_queue).collect();
        let mut extensions: Vec<_> = surface.map(|_| ash::khr::swapchain::NAME.as_ptr()).into_iter().collect();
        let mut info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_features(&core)
            .push_next(&mut v12)
            .push_next(&mut v13);
        if adapter.info.mesh_shaders {
            extensions.push(ash::ext::mesh_shader::NAME.as_ptr());
            info = info.push_next(&mut mesh);
        }
        if options.keeps_statistics {
            if !adapter.has_statistics {
                return Err(Error::Unsupported(format!("{} tells nothing of its pipelines", adapter.info.name)));
            }
            extensions.push(ash::khr::pipeline_executable_properties::NAME.as_ptr());
            info = info.push_next(&mut statistics);
        }
        let info = info.enabled_extension_names(&extensions);
        // SAFETY: the adapter has every feature asked for, and the queue family.
        let raw = unsafe { instance.raw.create_device(adapter.raw, &info, None) }?;
        // SAFETY: that queue was just created.
        let queue = unsafe { raw.get_device_queue(adapter.queue_family, 0) };
        // SAFETY: likewise.
        let transfer_queue = adapter.transfer_family.map(|family| unsafe { raw.get_device_queue(family, 0) });
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.raw.clone(),
            device: raw.clone(),
            physical_device: adapter.raw,
            debug_settings: Default::default(),
            buffer_device_address: true,
            allocation_sizes: gpu_allocator::AllocationSizes::new(BLOCK_BYTES, BLOCK_BYTES),
        });
        // SAFETY: nothing has been made from the device.
        let allocator = allocator.inspect_err(|_| unsafe { raw.destroy_device(None) })?;
        let allocator = ManuallyDrop::new(Mutex::new(allocator));
        let Capabilities { is_software, subgroup_size, .. } = adapter.capabilities;
        let profile = match (is_software, options.desktop_profile) {
            (true, false) => Profile::software(subgroup_size),
            (true, true) => Profile::posing_as_desktop(subgroup_size),
            (false, _) => Profile::DESKTOP,
        };
        Ok(Arc::new(Self {
            mesh_shaders: adapter.info.mesh_shaders.then(|| ash::ext::mesh_shader::Device::new(&instance.raw, &raw)),
            adapter,
            labels: instance.has_labels.then(|| ash::ext::debug_utils::Device::new(&instance.raw, &raw)),
            raw,
            queue: Mutex::new(queue),
            transfer_queue: transfer_queue.map(Mutex::new),
            allocator,
            allocated_bytes: AtomicU64::new(0),
            peak_bytes: AtomicU64::new(0),
            options,
            profile,
            instance,
        }))
    }

    /// Its name, driver and kind.
    pub fn info(&self) -> &DeviceInfo {
        &self.adapter.info
    }

    /// What it can do beyond what every device can.
    pub fn capabilities(&self) -> &Capabilities {
        &self.adapter.capabilities
    }

    /// The choices that suit it.
    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    pub(crate) fn queue(&self) -> MutexGuard<'_, vk::Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The family of [`upload_queue`](Self::upload_queue), if uploads are to have a queue of their own.
    pub(crate) fn upload_family(&self) -> Option<u32> {
        self.adapter.transfer_family.or(self.options.desktop_profile.then_some(self.adapter.queue_family))
    }

    pub(crate) fn upload_queue(&self) -> MutexGuard<'_, vk::Queue> {
        self.transfer_queue.as_ref().unwrap_or(&self.queue).lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The families that share whatever is uploaded, if there are two.
    pub(crate) fn sharing_families(&self) -> Option<[u32; 2]> {
        self.adapter.transfer_family.map(|family| [self.adapter.queue_family, family])
    }

    pub(crate) fn allocator(&self) -> MutexGuard<'_, Allocator> {
        self.allocator.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Of all buffers and images that are alive, but for the upload ring, which is in host memory.
    pub fn allocated_bytes(&self) -> u64 {
        self.allocated_bytes.load(Ordering::Relaxed)
    }

    /// The most memory that has been taken from the driver at once, with the upload ring and all that was idle.
    pub fn peak_bytes(&self) -> u64 {
        self.peak_bytes.load(Ordering::Relaxed)
    }

    /// Waits for all that was submitted.
    pub fn wait_idle(&self) -> Result<()> {
        let _queue = self.queue();
        let _transfer_queue = self.transfer_queue.as_ref().map(Mutex::lock);
        // SAFETY: all of the device's queues are locked.
        Ok(unsafe { self.raw.device_wait_idle() }?)
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: all that was made from the device holds an `Arc` of it, and so is gone. The allocator goes first.
        unsafe {
            ManuallyDrop::drop(&mut self.allocator);
            self.raw.destroy_device(None);
        }
    }
}

/// A Vulkan object that is destroyed with this value.
pub(crate) struct Owned<T: Copy> {
    pub raw: T,
    pub device: Arc<Device>,
    destroy: Destroy<T>,
}

type Destroy<T> = unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks>);

impl<T: Copy> Owned<T> {
    /// `created` must come from `device`, and `destroy` be the function that destroys its kind.
    pub fn new(device: &Arc<Device>, created: ash::prelude::VkResult<T>, destroy: Destroy<T>) -> Result<Self> {
        Ok(Self { raw: created?, device: device.clone(), destroy })
    }
}

impl<T: Copy> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: the object is this device's, and no frame in flight uses it, since a frame keeps what it uses.
        unsafe { (self.destroy)(&self.device.raw, self.raw, None) }
    }
}
