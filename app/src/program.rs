//! The program, as a function.

use std::process::ExitCode;

use anyhow::Result;
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use gleaner::Strategy;

use crate::cli::{Cli, Command};
use crate::{commands, strategies, terminal};

/// Runs the `gleaner` program on this process's arguments. `--strategy` and the viewer then offer `strategies` by name,
/// besides those that are built in. Call it once, from `main`.
///
/// It needs the cargo feature `cli`, and for a window also `viewer`. Both are on by default.
pub fn run(strategies: Vec<Strategy>) -> ExitCode {
    strategies::offer(strategies);
    let cli = Cli::parse();
    let command = cli.command.unwrap_or(Command::View(cli.view));
    if command.has_list_where_one_belongs() {
        let message = "only bench and verify take a list for --strategy or --tile";
        Cli::command().error(ErrorKind::TooManyValues, message).exit();
    }
    terminal::start_logging();
    if let Some(culling) = command.culling() {
        culling.warn_of_surprises();
    }
    match execute(&command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            log::error!("{error:#}");
            ExitCode::FAILURE
        }
    }
}

fn execute(command: &Command) -> Result<()> {
    match command {
        #[cfg(feature = "viewer")]
        Command::View(args) => crate::viewer::run(args),
        #[cfg(not(feature = "viewer"))]
        Command::View(_) => anyhow::bail!("this program was built without the feature `viewer`; try `gleaner render`"),
        Command::Render(args) => commands::render(args),
        Command::Bench(args) => commands::bench(args),
        Command::Verify(args) => commands::verify(args),
        Command::Compare(args) => commands::compare(args),
        Command::Inspect(args) => commands::inspect(args),
        Command::Pack(args) => commands::pack(args),
        Command::Selftest(args) => commands::selftest(args),
        Command::Devices => commands::devices(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "gleaner", &mut script);
            terminal::print(&String::from_utf8_lossy(&script))
        }
    }
}
