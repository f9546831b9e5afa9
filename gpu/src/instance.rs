//! The Vulkan instance, and the validation layers' messages.

use std::ffi::{CStr, c_void};
use std::sync::{Arc, Mutex, PoisonError};

use ash::{ext::debug_utils, vk};
use raw_window_handle::RawDisplayHandle;

use crate::error::{Error, Result};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

type FirstMessage = Mutex<Option<String>>;

struct Messenger {
    raw: vk::DebugUtilsMessengerEXT,
    functions: debug_utils::Instance,
}

pub(crate) struct Instance {
    pub entry: ash::Entry,
    pub raw: ash::Instance,
    /// Whether passes can be labelled for tools such as RenderDoc.
    pub has_labels: bool,
    messenger: Option<Messenger>,
    /// Boxed, because the messenger has its address.
    message: Box<FirstMessage>,
}

impl Instance {
    /// With a `display`, windows on it can be drawn to.
    pub fn new(validate: bool, display: Option<RawDisplayHandle>) -> Result<Arc<Self>> {
        let unsupported = |text: &str| Error::Unsupported(text.into());
        // SAFETY: this is the system's Vulkan loader, and `entry` keeps it loaded for as long as it is called.
        let entry =
            unsafe { ash::Entry::load() }.map_err(|_| unsupported("Vulkan is not installed: its loader is missing"))?;
        let mut extensions = match display {
            Some(display) => ash_window::enumerate_required_extensions(display)?.to_vec(),
            None => Vec::new(),
        };
        let application = vk::ApplicationInfo::default().engine_name(c"Gleaner").api_version(vk::API_VERSION_1_3);
        let layers = [VALIDATION_LAYER.as_ptr()];
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut features = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        // SAFETY: the loader is loaded.
        let offered = unsafe { entry.enumerate_instance_extension_properties(None) }?;
        let has_labels =
            validate || offered.iter().any(|offer| offer.extension_name_as_c_str() == Ok(debug_utils::NAME));
        extensions.extend(has_labels.then_some(debug_utils::NAME.as_ptr()));
        if validate {
            extensions.push(ash::ext::validation_features::NAME.as_ptr());
            info = info.enabled_layer_names(&layers).push_next(&mut features);
        }
        // SAFETY: everything that `info` points to outlives the call.
        let raw = match unsafe { entry.create_instance(&info.enabled_extension_names(&extensions), None) } {
            Err(vk::Result::ERROR_LAYER_NOT_PRESENT) => {
                Err(unsupported("the Vulkan validation layers are not installed, or cannot be loaded"))
            }
            Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => Err(unsupported("no Vulkan driver is installed")),
            Err(vk::Result::ERROR_EXTENSION_NOT_PRESENT) => {
                Err(unsupported("no Vulkan driver can draw to this display"))
            }
            other => other.map_err(Error::from),
        }?;
        let mut instance = Self { entry, raw, has_labels, messenger: None, message: Box::default() };
        if validate {
            use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind};
            let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
                .message_severity(Severity::WARNING | Severity::ERROR)
                .message_type(Kind::VALIDATION | Kind::PERFORMANCE)
                .pfn_user_callback(Some(on_message))
                .user_data(std::ptr::from_ref::<FirstMessage>(&instance.message).cast_mut().cast());
            let functions = debug_utils::Instance::new(&instance.entry, &instance.raw);
            // SAFETY: the extension is enabled, and the user data lives until the messenger is destroyed.
            let raw = unsafe { functions.create_debug_utils_messenger(&info, None) }?;
            instance.messenger = Some(Messenger { raw, functions });
        }
        Ok(Arc::new(instance))
    }

    /// Fails if the validation layers have said anything since the last call.
    pub fn check_messages(&self) -> Result<()> {
        let message = self.message.lock().unwrap_or_else(PoisonError::into_inner).take();
        message.map_or(Ok(()), |message| Err(Error::Validation(message)))
    }
}

unsafe extern "system" fn on_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT,
    first: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: Vulkan passes valid data.
    let text = unsafe { (*data).message_as_c_str() };
    // SAFETY: this is the `FirstMessage` that `Instance::new` registered.
    let first = unsafe { &*first.cast::<FirstMessage>() };
    let text = text.unwrap_or_default().to_string_lossy();
    first.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(|| text.into());
    vk::FALSE
}

impl Drop for Instance {
    fn drop(&mut self) {
        // Leaks are reported while the device is destroyed, when there is nobody left to return an error to.
        if let Err(error) = self.check_messages() {
            log::error!("{error}");
        }
        // SAFETY: all that was made from the instance holds an `Arc` of it, and so is gone.
        unsafe {
            if let Some(messenger) = &self.messenger {
                messenger.functions.destroy_debug_utils_messenger(messenger.raw, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}
