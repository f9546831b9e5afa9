//! Holds a run to the budget in its scene's config.

use gleaner_scenes::CountLimits;

use crate::costs::{Cost, PathCosts};
use crate::stage::Stage;
use crate::terminal::grouped;

/// A warning for each model that has a budget and is not in the scene.
pub fn idle_limits(stage: &Stage) -> Vec<String> {
    let manifest = &stage.scene.catalog().manifest;
    let names = manifest.budget().into_iter().flat_map(|budget| budget.models.keys());
    let idle = names.filter(|&name| manifest.models.iter().all(|model| model.name != *name));
    let scene = stage.args.scene.path.display();
    idle.map(|name| format!("{scene}: \"{name}\" has a budget, but no model has that name")).collect()
}

/// Each limit that the run is over, in words.
pub fn excesses(stage: &Stage, counts: &PathCosts, frame_ms: f64, gpu_bytes: u64) -> Vec<String> {
    let Some(budget) = stage.scene.catalog().manifest.budget() else { return Vec::new() };
    let mut excesses = over_limits("the scene", counts.total.most, budget.limits());
    for (name, &limits) in &budget.models {
        let most = counts.model(name).map(|model| model.counts.most).unwrap_or_default();
        excesses.extend(over_limits(&format!("\"{name}\""), most, limits));
    }
    if let Some(allowed) = budget.frame_ms.filter(|&allowed| frame_ms > allowed.into()) {
        excesses.push(format!("the median frame takes {frame_ms:.2} ms, and {allowed} are allowed"));
    }
    let mebibytes = gpu_bytes.div_ceil(1 << 20);
    if let Some(allowed) = budget.gpu_memory_mib.filter(|&allowed| mebibytes > allowed) {
        excesses.push(format!("it takes {mebibytes} MiB of the GPU's memory, and {allowed} are allowed"));
    }
    excesses
}

fn over_limits(subject: &str, most: Cost, limits: CountLimits) -> Vec<String> {
    let over = |kind: &str, count: u64, limit: Option<u64>| {
        let allowed = grouped(limit.filter(|&allowed| count > allowed)?);
        Some(format!("{subject} draws {} {kind} in one frame, and {allowed} are allowed", grouped(count)))
    };
    let excesses = [
        over("instances", most.instances, limits.instances),
        over("triangles", most.triangles, limits.triangles),
        over("shadow triangles", most.shadow_triangles, limits.shadow_triangles),
    ];
    excesses.into_iter().flatten().collect()
}
