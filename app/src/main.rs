//! The `gleaner` program.
#![recursion_limit = "256"]

mod camera_path;
mod cli;
mod commands;
mod output;
mod quality;
mod report;
mod stage;
mod terminal;
mod viewer;
mod watch;

use std::process::ExitCode;

use clap::Parser;

use cli::{Cli, Command};

fn main() -> ExitCode {
    let cli = Cli::parse();
    terminal::start_logging();
    let result = match cli.command.unwrap_or(Command::View(cli.view)) {
        Command::View(args) => viewer::run(&args),
        Command::Render(args) => commands::render(&args),
        Command::Bench(args) => commands::bench(&args),
        Command::Inspect(args) => commands::inspect(&args),
        Command::Pack(args) => commands::pack(&args),
        Command::Devices => commands::devices(),
    };
    result.inspect_err(|error| log::error!("{error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
