//! `gleaner render`

use anyhow::Result;
use gleaner::measure::Run;

use crate::cli::RenderArgs;
use crate::stage::Stage;
use crate::{output, report};

pub fn render(args: &RenderArgs) -> Result<()> {
    let (mut stage, mut renderer) = Stage::offscreen(&args.draw)?;
    let picture = renderer.capture(&mut stage.scene.world, &stage.camera, &stage.settings)?;
    super::warn_of_overflow(renderer.take_stats().last());
    if args.output.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("png")) {
        log::warn!("{}: it is written as a PNG file, whatever its name", args.output.display());
    }
    output::write_png(&args.output, &picture)?;
    if let Some(path) = &args.depth {
        output::write_npy(path, picture.size, 'f', picture.depths.iter().map(|depth| depth.to_le_bytes()))?;
    }
    if let Some(path) = &args.ids {
        output::write_npy(path, picture.size, 'u', picture.ids.iter().map(|id| id.to_le_bytes()))?;
    }
    for &[x, y] in &args.pick {
        anyhow::ensure!(x < picture.size[0] && y < picture.size[1], "pixel {x},{y} lies outside the picture");
        output::print(&format!("{x},{y}: {}\n", stage.identify(&mut renderer, [x, y])?.1))?;
    }
    if let Some(path) = &args.json {
        let run = Run::still(&mut renderer, &mut stage.scene.world, &stage.camera, &stage.settings, 1)?;
        output::write_json(path, &report::frames(&stage, &renderer, &run))?;
    }
    Ok(())
}
