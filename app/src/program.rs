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
    exit_code(execute(&command))
}

/// Opens the viewer on this process's arguments, which are those of `gleaner view`, and runs `game` in it. Call it
/// once, from `main`. The scene is `default_scene` unless the arguments name one.
///
/// The panels start hidden. While they are, clicks and the viewer's keys are the game's, but for those that move the
/// camera, Tab, F11 and Esc. It needs the cargo feature `viewer`.
#[cfg(feature = "viewer")]
pub fn play(default_scene: &'static str, game: impl crate::game::Game + 'static) -> ExitCode {
    use clap::{Args, FromArgMatches};

    use crate::cli::ViewArgs;

    let parser = ViewArgs::augment_args(clap::Command::new("game"));
    let matches = parser.mut_arg("path", |scene| scene.default_value(default_scene)).get_matches();
    let args = ViewArgs::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    strategies::offer(Vec::new());
    terminal::start_logging();
    exit_code(crate::viewer::run(&args, Some(Box::new(game))))
}

fn exit_code(result: Result<()>) -> ExitCode {
    match result {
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
        Command::View(args) => crate::viewer::run(args, None),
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
