//! `gleaner render`

use anyhow::{Result, ensure};
use gleaner::measure::Run;

use crate::cli::RenderArgs;
use crate::output::{self, Outputs};
use crate::stage::Stage;
use crate::{report, terminal};

pub fn render(args: &RenderArgs) -> Result<()> {
    let mut outputs = Outputs::default();
    outputs.add("--output", &args.output)?;
    outputs.add("--depth", &args.depth)?;
    outputs.add("--ids", &args.ids)?;
    outputs.add("--json", &args.json)?;
    outputs.protect(args.draw.named_files())?;

    let (mut stage, mut renderer) = Stage::offscreen(&args.draw, &outputs)?;
    let picture = renderer.capture(&stage.scene.world, &stage.camera, &stage.settings)?;
    let last_frame = renderer.take_stats().pop();
    super::warn_of_overflow(last_frame.as_ref());
    super::warn_of_shortfall(last_frame.as_slice());
    if args.output.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("png")) {
        log::warn!("{}: it is written as a PNG file, whatever its name", args.output.display());
    }
    output::write_png(&args.output, &picture)?;
    if let Some(path) = &args.depth {
        output::write_depths(path, &picture)?;
    }
    if let Some(path) = &args.ids {
        output::write_ids(path, &picture)?;
    }
    let [width, height] = picture.size;
    for &[x, y] in &args.pick {
        ensure!(x < width && y < height, "pixel {x},{y} lies outside the picture");
        let picked = stage.identify(&mut renderer, [x, y])?;
        terminal::print(&format!("{x},{y}: {}\n", picked.description))?;
    }
    if let Some(path) = &args.json {
        let run = Run::still(&mut renderer, &mut stage.scene.world, &stage.camera, &stage.settings, 1)?;
        output::write_json(path, &report::frames(&stage, &renderer, &run))?;
    }
    Ok(())
}
