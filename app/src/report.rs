//! The report that `render` and `bench` write. Keys may be added, but never renamed.

use gleaner::measure::Run;
use gleaner::{Diagram, PlumeCounts, Renderer};
use serde_json::{Map, Value, json};

use crate::stage::Stage;

pub fn frames(Stage { scene, camera, settings, quality, args, .. }: &Stage, renderer: &Renderer, run: &Run) -> Value {
    let (last, sun) = (run.last(), scene.world.sun());
    let PlumeCounts { near, mid, far, culled, .. } = last.plumes;
    json!({
        "schema": 1,
        "device": renderer.device().name,
        "driver": renderer.device().driver,
        "scene": args.scene.path.to_string_lossy(),
        "settings": {
            "size": settings.size,
            "fov": as_typed(camera.fov_degrees),
            "camera": ([camera.eye.to_array(), camera.target.to_array()].concat()),
            "tile": args.scene.tile,
            "preset": quality.preset.name(),
            "view_distance": as_typed(settings.view_distance),
            "lod_error": as_typed(settings.lod_error_pixels),
            "strategy": settings.strategy.name(),
            "raster": settings.raster.name(),
            "config": args.scene.config.as_ref().map(|path| path.to_string_lossy()),
            "fog": settings.fog,
            "debug_camera": args.debug_camera,
            "light_by_chunk": args.light_by_chunk,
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
            "render_scale": as_typed(settings.render_scale),
            "shadow_size": settings.shadow_size,
            "shadow_distance": as_typed(settings.shadow_distance),
            "show": settings.diagram.map(Diagram::name),
            "hide": args.hide,
            "time": as_typed(args.time),
            "validate": args.validate,
        },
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
        "draw_calls": last.draw_calls,
        "instance_upload_bytes": last.instance_upload_bytes,
        "overflow": run.overflowed(),
        "plumes": {"nozzles": near + mid + far + culled, "near": near, "mid": mid, "far": far, "culled": culled},
        "fires": {"total": scene.world.effects().fires.count(), "drawn": last.fires},
        "memory": {
            "horizon_metres": scene.memory_horizon(),
            "gpu_bytes": renderer.gpu_bytes(),
            "host_bytes": memory_stats::memory_stats().map(|memory| memory.physical_mem),
        },
    })
}

/// 0.1 stays 0.1 instead of showing a float's rounding. Infinity becomes null.
pub fn as_typed(value: f32) -> Value {
    value.to_string().parse::<f64>().ok().into()
}
