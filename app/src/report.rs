//! The reports that `render`, `bench` and `verify` write. Keys may be added, but never renamed.

use std::collections::HashSet;

use gleaner::measure::Run;
use gleaner::{Camera, Diagram, FrameStats, PlumeCounts, Renderer};
use serde_json::{Map, Value, json};

use crate::costs::FrameCosts;
use crate::stage::Stage;

/// What was drawn, and with what.
pub fn heading(Stage { scene, camera, settings, quality, args, warnings, .. }: &Stage, renderer: &Renderer) -> Value {
    let sun = scene.world.sun();
    let look = scene.world.look();
    let cull_params: Map<String, Value> =
        args.cull.cull_param.iter().map(|(name, value)| (name.clone(), as_typed(*value))).collect();
    json!({
        "schema": 1,
        "device": renderer.device().name,
        "driver": renderer.device().driver,
        "scene": args.scene.path.to_string_lossy(),
        "warnings": warnings,
        "settings": {
            "size": settings.size,
            "fov": as_typed(camera.fov_degrees),
            "camera": eye_and_target(camera),
            "tile": args.scene.tile[0],
            "preset": quality.preset.name(),
            "view_distance": as_typed(settings.view_distance),
            "far_field": args.far_field,
            "lod_error": as_typed(settings.lod_error_pixels),
            "strategy": settings.strategy.name(),
            "cull_off": args.cull.cull_off,
            "cull_params": cull_params,
            "textures": args.textures,
            "max_texture_size": args.max_texture_size,
            "raster": settings.raster.name(),
            "config": args.scene.config.as_ref().map(|path| path.to_string_lossy()),
            "fog": settings.fog,
            "debug_camera": args.debug_camera,
            "light_by_chunk": args.low_detail_by_chunk,
            "memory_budget": args.memory_budget,
            "upload_budget": args.upload_budget,
            "plumes": {
                "near_steps": settings.plumes.near_steps,
                "mid_steps": settings.plumes.mid_steps,
                "octaves": settings.plumes.octaves,
                "half_resolution": settings.plumes.half_resolution,
                "off": args.plumes.plume_off,
            },
            "plain": args.look.plain,
            "off": quality.off,
            "sun": ([sun.azimuth_degrees, sun.elevation_degrees].map(as_typed)),
            "environment": args.look.environment.as_ref().map(|path| path.to_string_lossy()),
            "exposure": as_typed(look.exposure),
            "auto_exposure": look.auto_exposure,
            "tone_map": look.tone_map.name(),
            "haze": as_typed(look.haze),
            "render_scale": as_typed(settings.render_scale),
            "shadow_size": settings.shadow_size,
            "shadow_distance": as_typed(settings.shadow_distance),
            "show": settings.diagram.map(Diagram::name),
            "hide": args.hide,
            "time": as_typed(args.time),
            "validate": args.validate,
        },
    })
}

/// As `--camera` takes them.
pub fn eye_and_target(camera: &Camera) -> Vec<f64> {
    [camera.eye.to_array(), camera.target.to_array()].concat()
}

/// The options that put the camera there.
pub fn camera_options(camera: &Camera) -> String {
    let numbers: Vec<String> = eye_and_target(camera).iter().map(|&value| (value as f32).to_string()).collect();
    format!("--camera {} --fov {}", numbers.join(","), camera.fov_degrees)
}

/// The names in these `passes` objects, each once, in the order in which they first occur.
pub fn pass_names<'a>(passes: impl Iterator<Item = &'a Map<String, Value>>) -> Vec<&'a str> {
    let mut seen = HashSet::new();
    passes.flat_map(Map::keys).map(String::as_str).filter(|&name| seen.insert(name)).collect()
}

/// The keys of both objects.
pub fn joined(mut first: Value, second: Value) -> Value {
    if let (Some(first), Value::Object(second)) = (first.as_object_mut(), second) {
        first.extend(second);
    }
    first
}

/// One run's report as it is. For several, the first one's, with all of them under `runs`.
pub fn of_runs(runs: Vec<Value>) -> Value {
    let mut report = runs[0].clone();
    if runs.len() > 1 {
        report["runs"] = runs.into();
    }
    report
}

/// Each frame's figures.
pub fn samples(run: &Run) -> Vec<Value> {
    let sample = |(frame_ms, stats): (&f64, &FrameStats)| {
        json!({
            "frame_ms": frame_ms,
            "gpu_ms": stats.gpu_ms,
            "cpu_ms": stats.cpu_ms,
            "instances": stats.instances,
            "triangles": stats.triangles,
            "shadow_triangles": stats.shadow_triangles,
            "draw_calls": stats.draw_calls,
            "instance_upload_bytes": stats.instance_upload_bytes,
            "overflow": stats.overflow,
            "missing": stats.missing,
            "passes": stats.passes.iter().map(|&(name, ms)| (name.into(), json!(ms))).collect::<Map<_, _>>(),
        })
    };
    run.frame_ms.iter().zip(&run.stats).map(sample).collect()
}

/// The report of `render`, which `bench` adds to.
pub fn frames(stage: &Stage, renderer: &Renderer, run: &Run, models: &FrameCosts) -> Value {
    let scene = &stage.scene;
    let last = run.last();
    let PlumeCounts { near, mid, far, culled, .. } = last.plumes;
    let residency = || run.stats.iter().map(|stats| stats.residency);
    let figures = json!({
        "frames": run.frame_ms.len(),
        "frame_ms": run.frame(),
        "gpu_ms": run.gpu(),
        "cpu_ms": run.cpu(),
        "passes": run.passes().into_iter().map(|(name, timing)| (name.into(), json!(timing))).collect::<Map<_, _>>(),
        "instances": {
            "total": scene.instance_count(),
            "resident": scene.world.instance_count(),
            "drawn": last.instances,
            "impostors": last.impostors,
        },
        "clusters": {"drawn": last.clusters},
        "triangles": {"total": scene.triangle_count(), "drawn": last.triangles},
        "shadows": {"triangles": last.shadow_triangles},
        "models": models,
        "draw_calls": last.draw_calls,
        "barriers": last.barriers,
        "instance_upload_bytes": last.instance_upload_bytes,
        "overflow": run.overflowed(),
        "plumes": {"nozzles": near + mid + far + culled, "near": near, "mid": mid, "far": far, "culled": culled},
        "fires": {"total": scene.world.fire_count(), "drawn": last.fires},
        "lights": {"total": last.lights.total, "drawn": last.lights.drawn, "shadowed": last.lights.shadowed},
        "streaming": {
            "missing": run.missing(),
            "frames_behind": run.stats.iter().filter(|stats| stats.missing > 0).count(),
            "paged": residency().any(|frame| frame.is_paged),
            "forced_error_pixels": as_typed(residency().map(|frame| frame.shortfall.error_pixels).fold(0.0, f32::max)),
            "lacks_impostors": residency().any(|frame| frame.shortfall.lacks_impostors),
            "dropped_mips": residency().map(|frame| frame.shortfall.dropped_mips).max(),
        },
        "memory": {
            "instance_bytes": last.residency.instance_bytes,
            "geometry_bytes": last.residency.geometry_bytes,
            "texture_bytes": last.residency.texture_bytes,
            "horizon_metres": scene.memory_horizon(),
            "gpu_bytes": renderer.gpu_bytes(),
            "host_bytes": memory_stats::memory_stats().map(|memory| memory.physical_mem),
        },
    });
    joined(heading(stage, renderer), figures)
}

/// 0.1 stays 0.1 instead of showing a float's rounding. Infinity becomes null.
pub fn as_typed(value: f32) -> Value {
    value.to_string().parse::<f64>().ok().into()
}
