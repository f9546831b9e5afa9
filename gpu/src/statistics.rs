//! What the driver's compiler says it made of a pipeline: registers, spills and the like.

use ash::vk;

use crate::adapter::text;
use crate::error::{Error, Result};
use crate::pipeline::Recipe;
use crate::pipelines::Pipelines;

/// One of the programs that a pipeline became.
#[derive(Clone, Debug)]
pub struct ShaderStatistics {
    /// As the driver names it, such as "Compute Shader".
    pub stage: String,
    /// Those of the driver's figures that are counts.
    pub counts: Vec<Statistic>,
}

/// A count that the driver has named.
#[derive(Clone, Debug)]
pub struct Statistic {
    /// Such as "VGPRs".
    pub name: String,
    /// How many.
    pub value: u64,
}

impl Pipelines {
    /// Compiles a pipeline, on a device that was opened to keep statistics.
    pub fn statistics(&mut self, recipe: Recipe) -> Result<Vec<ShaderStatistics>> {
        let device = self.layout.device.clone();
        if !device.options.keeps_statistics {
            return Err(Error::Unsupported("the device keeps no statistics".into()));
        }
        let pipeline = self.request(recipe).pipeline;
        self.await_requested()?;
        let functions = ash::khr::pipeline_executable_properties::Device::new(&device.instance.raw, &device.raw);
        let info = vk::PipelineInfoKHR::default().pipeline(pipeline.raw());
        // SAFETY: the extension is enabled.
        let programs = unsafe { functions.get_pipeline_executable_properties(&info) }?;
        let mut all = Vec::new();
        for (index, program) in (0..).zip(programs) {
            let info = vk::PipelineExecutableInfoKHR::default().pipeline(pipeline.raw()).executable_index(index);
            // SAFETY: the pipeline was made to capture them.
            let figures = unsafe { functions.get_pipeline_executable_statistics(&info) }?;
            let counts = figures.iter().filter_map(as_count).collect();
            all.push(ShaderStatistics { stage: text(program.name_as_c_str().ok()), counts });
        }
        Ok(all)
    }
}

fn as_count(figure: &vk::PipelineExecutableStatisticKHR) -> Option<Statistic> {
    if figure.format != vk::PipelineExecutableStatisticFormatKHR::UINT64 {
        return None;
    }
    // SAFETY: the format says which field of the union holds the value.
    let value = unsafe { figure.value.u64 };
    Some(Statistic { name: text(figure.name_as_c_str().ok()), value })
}
