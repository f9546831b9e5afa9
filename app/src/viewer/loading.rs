//! Loads a scene on a thread of its own, so that the window goes on drawing.

use std::sync::mpsc::{self, Receiver};
use std::thread::{self, JoinHandle};

use anyhow::{Result, anyhow};
use gleaner::Progress;

use crate::cli::DrawArgs;
use crate::output::Outputs;
use crate::quality::Quality;
use crate::stage::Stage;

/// What to load, and how.
#[derive(Clone)]
pub struct Request {
    pub args: DrawArgs,
    pub quality: Quality,
}

pub struct Loading {
    pub name: String,
    pub progress: Option<Progress>,
    /// It is the scene that is open, saved anew.
    pub is_reload: bool,
    reports: Receiver<Progress>,
    thread: JoinHandle<Result<Stage>>,
}

impl Loading {
    pub fn start(Request { args, quality }: Request, size: [u32; 2], is_reload: bool) -> Self {
        let name = args.scene.path.display().to_string();
        let (sender, reports) = mpsc::channel();
        let report = move |progress| _ = sender.send(progress);
        let thread = thread::spawn(move || {
            let mut stage = Stage::load(&args, quality, size, &Outputs::default(), report)?;
            if stage.is_out_of_range() {
                stage.warn_of_range()?;
            }
            Ok(stage)
        });
        Self { name, progress: None, is_reload, reports, thread }
    }

    pub fn has_ended(&mut self) -> bool {
        self.progress = self.reports.try_iter().last().or(self.progress);
        self.thread.is_finished()
    }

    pub fn result(self) -> Result<Stage> {
        self.thread.join().map_err(|_| anyhow!("{}: loading failed", self.name))?
    }
}
