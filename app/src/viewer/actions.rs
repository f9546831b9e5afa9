//! What keys and buttons do.

use std::path::PathBuf;

use anyhow::Result;
use gleaner::{Diagram, ModelId, World};
use winit::window::Fullscreen;

use super::input::Action;
use super::pilot::Mode;
use super::state::{Shown, Viewer};
use crate::camera_path::CameraPath;
use crate::{culling, output};

impl Viewer {
    pub fn act(&mut self, action: Action) -> Result<()> {
        match action {
            Action::Panels => self.shows_panels ^= true,
            Action::Help => self.shows_help ^= true,
            Action::Quit => self.quits = true,
            Action::Fullscreen => {
                self.window.set_fullscreen(self.window.fullscreen().xor(Some(Fullscreen::Borderless(None))))
            }
            Action::Record if self.recording.is_some() => self.stop_recording()?,
            _ => self.act_on_scene(action)?.into_iter().for_each(|said| self.say(said)),
        }
        Ok(())
    }

    /// Returns what to say of it.
    fn act_on_scene(&mut self, action: Action) -> Result<Option<String>> {
        let Some(Shown { stage, pilot, picked, .. }) = &mut self.shown else { return Ok(None) };
        let world = &mut stage.scene.world;
        Ok(Some(match action {
            Action::NextCamera => {
                pilot.mode = [Mode::Orbit, Mode::Walk, Mode::Fly][pilot.mode as usize];
                format!("Camera: {:?}", pilot.mode)
            }
            Action::Pick(pixel) => {
                let (model, words) = stage.identify(&mut self.renderer, pixel)?;
                *picked = model;
                format!("Picked {words}")
            }
            Action::HidePicked => {
                let Some(model) = *picked else { return Ok(Some("Click an object first".into())) };
                let family = world.families(model)?.first().cloned();
                match &family {
                    Some(family) => world.set_family_hidden(family, true),
                    None => world.set_model_hidden(model, true)?,
                }
                format!("Hid {}", family.as_deref().unwrap_or(world.model_name(model)?))
            }
            Action::ShowAll => {
                hide_alike(&World::new(), world)?;
                "Showing everything".into()
            }
            Action::Preset(preset) => {
                stage.quality.preset = preset;
                format!("Preset: {}", preset.name())
            }
            Action::NextView => {
                let show = &mut stage.args.look.show;
                *show = Diagram::ALL.get(show.map_or(0, |diagram| diagram as usize + 1)).copied();
                format!("View: {}", show.map_or("picture", Diagram::name))
            }
            Action::NextStrategy => {
                let name = &mut stage.args.cull.strategy[0];
                let all = || culling::all().map(|strategy| strategy.name());
                *name = all().skip_while(|other| other != name).skip(1).chain(all()).next().unwrap_or_default().into();
                return Ok(None);
            }
            Action::Freeze => {
                stage.settings.freeze_culling ^= true;
                format!("Culling is {}", if stage.settings.freeze_culling { "frozen" } else { "live" })
            }
            Action::Record => {
                self.recording.insert(CameraPath::empty()).add(stage.settings.time, &stage.camera);
                "Recording a camera path; R ends it".into()
            }
            Action::Screenshot => {
                self.renderer.canvas().vertices.clear();
                self.renderer.draw(world, &stage.camera, &stage.settings)?;
                let file = unused_name("png");
                output::write_png(&file, &self.renderer.last_picture(world)?)?;
                format!("Saved {}", file.display())
            }
            Action::Panels | Action::Help | Action::Quit | Action::Fullscreen => return Ok(None),
        }))
    }

    /// Writes the path that is being recorded, if one is.
    pub fn stop_recording(&mut self) -> Result<()> {
        let Some(path) = &self.recording else { return Ok(()) };
        let file = unused_name("path.json");
        output::write_json(&file, &serde_json::to_value(path)?)?;
        self.recording = None;
        self.say(format!("Saved {}, for `gleaner bench --path`", file.display()));
        Ok(())
    }
}

/// In the working folder.
fn unused_name(extension: &str) -> PathBuf {
    (1..u32::MAX)
        .map(|number| PathBuf::from(format!("gleaner-{number}.{extension}")))
        .find(|path| !path.exists())
        .unwrap_or_default()
}

/// Hides the families and models of `world` whose namesakes are hidden in `pattern`, and shows the others.
pub fn hide_alike(pattern: &World, world: &mut World) -> Result<()> {
    let table = pattern.model_table();
    let hidden: Vec<&str> =
        pattern.models().filter(|&(model, _)| table.is_hidden(model)).map(|(_, name)| name).collect();
    let models: Vec<(ModelId, bool)> = world.models().map(|(model, name)| (model, hidden.contains(&name))).collect();
    for (model, hidden) in models {
        world.set_model_hidden(model, hidden)?;
        for family in world.families(model)?.to_vec() {
            world.set_family_hidden(&family, !table.is_family_shown(&family));
        }
    }
    Ok(())
}
