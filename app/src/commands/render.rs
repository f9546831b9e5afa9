//! `gleaner render`

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use gleaner::Renderer;
use gleaner::measure::Run;

use super::shortfalls::warn_of_shortfalls;
use crate::camera_path::CameraPath;
use crate::cli::RenderArgs;
use crate::costs::FrameCosts;
use crate::output::{self, Numbered, Outputs};
use crate::stage::{OFFSCREEN_SIZE, Stage};
use crate::{report, terminal};

/// Where one frame goes.
struct FrameFiles {
    picture: PathBuf,
    depth: Option<PathBuf>,
    ids: Option<PathBuf>,
    normals: Option<PathBuf>,
}

impl FrameFiles {
    /// `frame` is its number, if it is one of a sequence.
    fn new(args: &RenderArgs, frame: Option<usize>) -> Result<Self> {
        let name = |option: &str, path: &Path| match frame {
            Some(frame) => Numbered::new(option, path).map(|numbered| numbered.of(frame)),
            None => Ok(path.into()),
        };
        let if_given = |option: &str, path: &Option<PathBuf>| path.as_ref().map(|path| name(option, path)).transpose();
        Ok(Self {
            picture: name("--output", &args.output)?,
            depth: if_given("--depth", &args.depth)?,
            ids: if_given("--ids", &args.ids)?,
            normals: if_given("--normals", &args.normals)?,
        })
    }

    fn add_to(&self, outputs: &mut Outputs) -> Result<()> {
        outputs.add("--output", &self.picture)?;
        outputs.add("--depth", &self.depth)?;
        outputs.add("--ids", &self.ids)?;
        outputs.add("--normals", &self.normals)
    }
}

pub fn render(args: &RenderArgs) -> Result<()> {
    let mut outputs = Outputs::default();
    let first = FrameFiles::new(args, args.camera_path.as_ref().map(|_| 0))?;
    first.add_to(&mut outputs)?;
    outputs.add("--json", &args.json)?;
    let mut inputs = args.draw.named_files();
    inputs.extend(args.camera_path.as_deref().and_then(CameraPath::file).map(PathBuf::from));
    outputs.protect(&inputs)?;
    let [width, height] = args.draw.size.unwrap_or(OFFSCREEN_SIZE);
    for &[x, y] in &args.pick {
        ensure!(x < width && y < height, "pixel {x},{y} lies outside the picture");
    }

    let (mut stage, mut renderer) = Stage::offscreen(&args.draw, &outputs)?;
    if args.output.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("png")) {
        log::warn!("{}: it is written as a PNG file, whatever its name", args.output.display());
    }
    stage.settings.count_models = args.json.is_some();
    if let Some(name) = &args.camera_path {
        let path = CameraPath::choose(name, &stage)?;
        let frames = args.frames.map_or(path.frames(), |frames| frames as usize);
        // How many there are may depend on the path's file.
        for frame in 1..frames {
            FrameFiles::new(args, Some(frame))?.add_to(&mut outputs)?;
        }
        outputs.protect(inputs.iter().chain(&stage.scene.catalog().files))?;
        draw_sequence(args, &mut stage, &mut renderer, &path, frames)?;
    } else {
        if stage.is_out_of_range() {
            stage.warn_of_range()?;
        }
        draw(&mut stage, &mut renderer, &first)?;
    }
    if let Some(path) = &args.json {
        // Anti-aliasing shifts each frame a little, and the pixels are to be those of the picture.
        let in_picture = FrameCosts::of_last_frame(&mut renderer, &stage.scene.world)?;
        let run = Run::still(&mut renderer, &mut stage.scene.world, &stage.camera, &stage.settings, 1)?;
        let models = FrameCosts::of_last_frame(&mut renderer, &stage.scene.world)?.with_pixels_of(&in_picture);
        output::write_json(path, &report::frames(&stage, &renderer, &run, &models))?;
    }
    for &[x, y] in &args.pick {
        let picked = stage.identify(&mut renderer, [x, y])?;
        terminal::print(&format!("{x},{y}: {}\n", picked.description))?;
    }
    Ok(())
}

fn draw_sequence(
    args: &RenderArgs,
    stage: &mut Stage,
    renderer: &mut Renderer,
    path: &CameraPath,
    frames: usize,
) -> Result<()> {
    let mut is_always_out_of_range = true;
    for frame in terminal::bar("frames", frames).wrap_iter(0..frames) {
        path.go_to(stage, frame, frames);
        stage.settle(|_| {})?;
        is_always_out_of_range &= stage.is_out_of_range();
        draw(stage, renderer, &FrameFiles::new(args, Some(frame))?)?;
    }
    if is_always_out_of_range { stage.warn_of_range() } else { Ok(()) }
}

fn draw(stage: &mut Stage, renderer: &mut Renderer, files: &FrameFiles) -> Result<()> {
    let picture = renderer.capture(&stage.scene.world, &stage.camera, &stage.settings)?;
    warn_of_shortfalls(stage, renderer.take_stats().pop().as_slice())?;
    output::write_png(&files.picture, &picture)?;
    if let Some(path) = &files.depth {
        output::write_depths(path, &picture)?;
    }
    if let Some(path) = &files.ids {
        output::write_ids(path, &picture)?;
    }
    if let Some(path) = &files.normals {
        output::write_normals(path, &picture, &renderer.last_normals()?)?;
    }
    Ok(())
}
