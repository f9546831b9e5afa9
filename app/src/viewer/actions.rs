//! What keys and buttons do.

use std::path::PathBuf;

use anyhow::Result;
use gleaner::{Diagram, World};
use winit::window::Fullscreen;

use super::hiding::hide_alike;
use super::input::Action;
use super::state::{Shown, Viewer};
use crate::camera_path::CameraPath;
use crate::{output, strategies};

impl Viewer {
    pub fn act(&mut self, action: Action) -> Result<()> {
        match action {
            Action::Panels => self.shows_panels ^= true,
            Action::Help => self.shows_help ^= true,
            Action::Quit => self.quits = true,
            Action::Fullscreen => {
                let is_windowed = self.window.fullscreen().is_none();
                self.window.set_fullscreen(is_windowed.then_some(Fullscreen::Borderless(None)));
            }
            Action::Record if self.recording.is_some() => self.stop_recording()?,
            _ => {
                if let Some(answer) = self.act_on_scene(action)? {
                    self.say(answer);
                }
            }
        }
        Ok(())
    }

    /// Returns what to say of it.
    fn act_on_scene(&mut self, action: Action) -> Result<Option<String>> {
        let Some(Shown { stage, pilot, picked, .. }) = &mut self.shown else { return Ok(None) };
        let world = &mut stage.scene.world;
        Ok(Some(match action {
            Action::NextCamera => {
                pilot.mode = pilot.mode.next();
                format!("Camera: {:?}", pilot.mode)
            }
            Action::Pick(pixel) => {
                let found = stage.identify(&mut self.renderer, pixel)?;
                *picked = found.model;
                format!("Picked {}", found.description)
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
                let names = strategies::names();
                let next = names.iter().position(|other| other == name).map_or(0, |place| (place + 1) % names.len());
                *name = names[next].into();
                // It is announced once it has been made.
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

/// In the working folder. A link has its name even if it leads nowhere.
fn unused_name(extension: &str) -> PathBuf {
    (1..u32::MAX)
        .map(|number| PathBuf::from(format!("gleaner-{number}.{extension}")))
        .find(|path| path.symlink_metadata().is_err())
        .unwrap_or_default()
}
