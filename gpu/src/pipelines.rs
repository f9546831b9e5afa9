//! A device's pipelines, which all share one layout, and are compiled on the job graph.

use std::path::PathBuf;
use std::sync::{Arc, PoisonError, RwLock, Weak};

use ash::vk;
use gleaner_jobs::Jobs;
use rustc_hash::FxHashMap;

use crate::descriptors::SetLayout;
use crate::device::{Device, Owned};
use crate::error::Result;
use crate::pipeline::{Code, Compiler, Constants, Output, Pipeline, Recipe, Shaders};
use crate::pipeline_cache::PipelineCache;
use crate::sampler::{Sampler, SamplerOptions, Wrap};

/// The most that one indexed draw can be told, besides its pass's parameters.
pub(crate) const PUSH_CONSTANT_BYTES: usize = 16;

/// Of the job for a pipeline that a frame is about to use. One that is only compiled ahead has 0.
const URGENT: i64 = 1;

/// A [`Recipe`] that does not keep its code alive.
#[derive(Debug, PartialEq, Eq, Hash)]
enum Key {
    Compute { code: usize, constants: Constants },
    Graphics { geometry: usize, fragment: usize, output: Output, constants: Constants },
}

impl Key {
    fn of(recipe: &Recipe) -> Self {
        let constants = recipe.constants;
        match &recipe.shaders {
            Shaders::Compute(code) => Self::Compute { code: code.identity(), constants },
            Shaders::Graphics { geometry, fragment, output, .. } => Self::Graphics {
                geometry: geometry.identity(),
                fragment: fragment.identity(),
                output: *output,
                constants,
            },
        }
    }
}

/// Of its stages, those that were compiled while the program ran.
fn compiled_code(shaders: &Shaders) -> Vec<Weak<[u32]>> {
    let stages = match shaders {
        Shaders::Compute(code) => vec![code],
        Shaders::Graphics { geometry, fragment, .. } => vec![geometry, fragment],
    };
    let compiled = |code: &Code| match code {
        Code::BuiltIn(_) => None,
        Code::Compiled(words) => Some(Arc::downgrade(words)),
    };
    stages.into_iter().filter_map(compiled).collect()
}

struct Known {
    pipeline: Arc<Pipeline>,
    /// Holding these keeps other code from taking their addresses.
    compiled_code: Vec<Weak<[u32]>>,
}

/// A device's pipelines, and the layouts that they share.
pub struct Pipelines {
    known: FxHashMap<Key, Known>,
    /// Those that the frame being recorded uses, and that may not have compiled yet.
    awaited: Vec<Awaited>,
    jobs: Jobs,
    /// A job holds the lock while it compiles, and finds nothing once this value has been dropped.
    compiler: Arc<RwLock<Option<Compiler>>>,
    pub(crate) layout: Arc<Owned<vk::PipelineLayout>>,
    pub(crate) parameter_layout: SetLayout,
    pub(crate) texture_layout: SetLayout,
    pub(crate) image_layout: SetLayout,
    pub(crate) storage_image_layout: SetLayout,
    /// For a texture or a volume that a pass names.
    pub(crate) repeating_sampler: Arc<Sampler>,
    /// For an image that the frame works in.
    pub(crate) clamping_sampler: Arc<Sampler>,
}

struct Awaited {
    pipeline: Arc<Pipeline>,
    recipe: Recipe,
}

/// A pipeline that a pass has asked for.
pub(crate) struct Requested {
    pub pipeline: Arc<Pipeline>,
    /// Whether it was still to be compiled.
    pub is_new: bool,
}

impl Pipelines {
    /// The driver's compiled pipelines are kept in `cache_file` from one run to the next.
    pub fn new(device: &Arc<Device>, cache_file: Option<PathBuf>) -> Result<Self> {
        let parameter_layout = SetLayout::for_parameters(device)?;
        let texture_layout = SetLayout::for_textures(device)?;
        let image_layout = SetLayout::for_images(device)?;
        let storage_image_layout = SetLayout::for_storage_images(device)?;
        let sets = [&parameter_layout, &texture_layout, &image_layout, &storage_image_layout].map(|set| set.handle.raw);
        let push_constants = [vk::PushConstantRange {
            stage_flags: vk::ShaderStageFlags::VERTEX,
            offset: 0,
            size: PUSH_CONSTANT_BYTES as u32,
        }];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&push_constants);
        // SAFETY: the set layouts are alive, and the push constants are within the 128 bytes that every device has.
        let created = unsafe { device.raw.create_pipeline_layout(&info, None) };
        let layout = Arc::new(Owned::new(device, created, ash::Device::destroy_pipeline_layout)?);
        let compiler = Compiler { layout: layout.clone(), cache: PipelineCache::open(device, cache_file)? };
        let clamping = SamplerOptions { wrap: [Wrap::Clamp; 2], ..SamplerOptions::default() };
        Ok(Self {
            known: FxHashMap::default(),
            awaited: Vec::new(),
            jobs: Jobs::new(),
            compiler: Arc::new(RwLock::new(Some(compiler))),
            layout,
            parameter_layout,
            texture_layout,
            image_layout,
            storage_image_layout,
            repeating_sampler: Arc::new(Sampler::new(device, SamplerOptions::default())?),
            clamping_sampler: Arc::new(Sampler::new(device, clamping)?),
        })
    }

    /// Has the job graph compile these, whenever no frame is waiting for another.
    pub fn compile_ahead(&mut self, recipes: impl Iterator<Item = Recipe>) {
        for recipe in recipes {
            let pipeline = self.find(&recipe);
            self.spawn(&pipeline, recipe, 0);
        }
    }

    /// How many pipelines have been asked for, and are still in use.
    pub fn known_count(&self) -> usize {
        self.known.len()
    }

    /// It can be bound after [`await_requested`](Self::await_requested).
    pub(crate) fn request(&mut self, recipe: Recipe) -> Requested {
        let pipeline = self.find(&recipe);
        let is_new = !pipeline.is_compiled();
        if is_new {
            self.spawn(&pipeline, recipe.clone(), URGENT);
        }
        self.awaited.push(Awaited { pipeline: pipeline.clone(), recipe });
        Requested { pipeline, is_new }
    }

    /// Compiles on this thread what no job has started on, and waits for the rest.
    pub(crate) fn await_requested(&mut self) -> Result<()> {
        let compiler = self.compiler.read().unwrap_or_else(PoisonError::into_inner);
        let compiler = compiler.as_ref().expect("the compiler goes only with this value");
        // Jobs start from the first, so this starts from the last.
        for Awaited { pipeline, recipe } in self.awaited.drain(..).rev() {
            if let Err(error) = pipeline.compiled(compiler, &recipe) {
                // The cause may pass, as a lack of memory does.
                self.known.remove(&Key::of(&recipe));
                return Err(error);
            }
        }
        Ok(())
    }

    fn find(&mut self, recipe: &Recipe) -> Arc<Pipeline> {
        let key = Key::of(recipe);
        if let Some(known) = self.known.get(&key) {
            return known.pipeline.clone();
        }
        self.known.retain(|_, known| known.compiled_code.iter().all(|code| code.strong_count() > 0));
        let pipeline = Arc::new(Pipeline::default());
        self.known.insert(key, Known { pipeline: pipeline.clone(), compiled_code: compiled_code(&recipe.shaders) });
        pipeline
    }

    fn spawn(&self, pipeline: &Arc<Pipeline>, recipe: Recipe, priority: i64) {
        let compiler = self.compiler.clone();
        let pipeline = Arc::downgrade(pipeline);
        self.jobs.job("compile a pipeline").priority(priority).spawn(move |_| {
            if let Some(compiler) = &*compiler.read().unwrap_or_else(PoisonError::into_inner)
                && let Some(pipeline) = pipeline.upgrade()
            {
                // The pipeline keeps a failure for the frame that needs it.
                let _ = pipeline.compiled(compiler, &recipe);
            }
            Ok(())
        });
    }
}

impl Drop for Pipelines {
    /// Waits for the jobs that are in the driver, so that none is when the process ends.
    fn drop(&mut self) {
        self.compiler.write().unwrap_or_else(PoisonError::into_inner).take();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn graphics_pipelines_differ_by_either_shader_their_output_and_their_constants() {
        let first = Code::Compiled([1].into());
        let second = Code::Compiled([2].into());
        let key = |geometry: &Code, fragment: &Code, output, constant| {
            let shaders =
                Shaders::Graphics { geometry: geometry.clone(), is_mesh: false, fragment: fragment.clone(), output };
            Key::of(&Recipe { shaders, constants: [constant; _] })
        };
        let plain = key(&first, &first, Output::Buffers, 0);
        assert_eq!(plain, key(&first, &first, Output::Buffers, 0));
        assert_ne!(plain, key(&second, &first, Output::Buffers, 0));
        assert_ne!(plain, key(&first, &second, Output::Buffers, 0));
        assert_ne!(plain, key(&first, &first, Output::Blended, 0));
        assert_ne!(plain, key(&first, &first, Output::Buffers, 1));
    }
}
