//! `gleaner bench`

use std::fmt::Write;

use anyhow::Result;
use gleaner::measure::{Movers, Run, TIME_STEP, Timing};
use gleaner::{PlumeCounts, Renderer};

use crate::camera_path::CameraPath;
use crate::cli::BenchArgs;
use crate::output::{self, grouped};
use crate::report;
use crate::stage::Stage;

pub fn bench(args: &BenchArgs) -> Result<()> {
    let mut stage = Stage::offscreen(&args.draw)?;
    let mut renderer = Renderer::new(&args.draw.renderer_options())?;
    let path = CameraPath::choose(&args.camera_path, &stage)?;
    let frames = args.frames.map_or(path.frames(), |frames| frames as usize);
    stage.camera = path.camera(0, frames);
    stage.settle(|_| {})?;
    let mut movers = Movers::choose(&stage.scene.world, args.moving)?;
    let run = Run::of(&mut renderer, &mut stage, frames, |stage, frame| {
        stage.camera = path.camera(frame.saturating_sub(1), frames);
        stage.settings.time = f64::from(args.draw.time) + frame as f64 * TIME_STEP;
        stage.advance()?;
        movers.step(&mut stage.scene.world)?;
        anyhow::Ok((&mut stage.scene.world, stage.camera, stage.settings.clone()))
    })?;
    super::warn_of_overflow(run.stats.iter().rfind(|stats| stats.overflow));

    let ([width, height], device, last) = (stage.settings.size, renderer.device(), run.last());
    let mut text = format!("{} ({}), {width}x{height}, {} frames\n\n", device.name, device.driver, frames);
    writeln!(text, "{:20}{:>10}{:>10}{:>10}", "milliseconds", "median", "p99", "max")?;
    let totals = [("frame", run.frame()), ("main thread", run.cpu()), ("GPU", run.gpu())];
    let passes = run.passes().into_iter().map(|(name, timing)| (format!("  {name}"), timing));
    for (name, Timing { median, p99, max }) in
        totals.map(|(name, timing)| (name.into(), timing)).into_iter().chain(passes)
    {
        writeln!(text, "{name:20}{median:10.3}{p99:10.3}{max:10.3}")?;
    }
    let counts =
        [last.instances, stage.scene.instance_count(), last.impostors, last.triangles, stage.scene.triangle_count()];
    let [instances, all_instances, impostors, triangles, all_triangles] = counts.map(grouped);
    writeln!(text, "\ndrew {instances} of {all_instances} instances ({impostors} as impostors)")?;
    writeln!(text, "drew {triangles} of {all_triangles} triangles, in {} draw calls", last.draw_calls)?;
    writeln!(text, "uploaded {} bytes of instances", grouped(last.instance_upload_bytes))?;
    let PlumeCounts { near, mid, far, culled, .. } = last.plumes;
    if near + mid + far + culled > 0 {
        writeln!(text, "plumes: {near} near, {mid} mid, {far} far, {culled} culled")?;
    }
    output::print(&text)?;
    let mut report = report::frames(&stage, &renderer, &run);
    report["settings"]["moving"] = report::as_typed(args.moving);
    report["settings"]["path"] = args.camera_path.to_string_lossy().into();
    args.json.iter().try_for_each(|path| output::write_json(path, &report))
}
