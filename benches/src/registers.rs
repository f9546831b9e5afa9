//! What AMD's compiler makes of every pipeline. `./dev registers` runs this on RADV's device that only compiles.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use gleaner_gpu::{Device, DeviceOptions, Pipelines, ShaderStatistics};

use crate::table::{heading, row};

/// With this many vector registers, as many waves as the hardware can schedule are resident.
const MOST_CULLING_REGISTERS: u64 = 64;
/// The folders of the culling and raster kernels.
const CULLING_FOLDERS: [&str; 2] = ["visibility/", "shadows/"];

/// The most of each, over a pass's pipelines.
#[derive(Default)]
struct Worst {
    pipelines: u32,
    vector_registers: u64,
    spills: u64,
    instructions: u64,
}

pub fn table() -> Result<()> {
    let device = Device::open(DeviceOptions { keeps_statistics: true, ..DeviceOptions::default() }, None)?;
    println!("{} ({})\n", device.info().name, device.info().driver);
    let mut pipelines = Pipelines::new(&device, None)?;
    let mut passes: BTreeMap<&str, Worst> = BTreeMap::new();
    for named in gleaner_shaders::catalogue(&device) {
        let worst = passes.entry(named.pass).or_default();
        worst.pipelines += 1;
        for shader in pipelines.statistics(named.recipe)? {
            worst.vector_registers = worst.vector_registers.max(count(&shader, "VGPRs")?);
            worst.spills = worst.spills.max(count(&shader, "Spilled VGPRs")? + count(&shader, "Spilled SGPRs")?);
            worst.instructions = worst.instructions.max(count(&shader, "Instructions")?);
        }
    }

    heading(["Pass", "Pipelines", "Vector registers", "Spilled registers", "Instructions"]);
    for (pass, worst) in &passes {
        let cells = [worst.pipelines.into(), worst.vector_registers, worst.spills, worst.instructions];
        row(pass, cells.map(|cell| cell.to_string()));
    }
    let failing: Vec<&str> = passes.iter().filter(|(pass, worst)| !fits(pass, worst)).map(|(&pass, _)| pass).collect();
    ensure!(failing.is_empty(), "these spill, or take too many registers: {}", failing.join(", "));
    Ok(())
}

fn fits(pass: &str, worst: &Worst) -> bool {
    let is_culling = CULLING_FOLDERS.iter().any(|folder| pass.starts_with(folder));
    worst.spills == 0 && (!is_culling || worst.vector_registers <= MOST_CULLING_REGISTERS)
}

fn count(shader: &ShaderStatistics, name: &str) -> Result<u64> {
    let found = shader.counts.iter().find(|count| count.name == name);
    Ok(found.with_context(|| format!("the driver does not count {name}, as RADV does"))?.value)
}
