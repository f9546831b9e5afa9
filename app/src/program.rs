//! The program, as a function.

use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};

use crate::cli::{Cli, Command};
use crate::{Strategy, commands, culling, output, terminal, viewer};

/// Runs the `gleaner` program on this process's arguments. `--strategy` and the viewer then offer `strategies` by name,
/// besides those that are built in. Call it once, from `main`.
pub fn run(strategies: Vec<Strategy>) -> ExitCode {
    culling::offer(strategies);
    let cli = Cli::parse();
    let command = cli.command.unwrap_or(Command::View(cli.view));
    if command.has_list_where_one_belongs() {
        Cli::command()
            .error(ErrorKind::TooManyValues, "only bench and verify take a list for --strategy or --tile")
            .exit();
    }
    terminal::start_logging();
    command.culling().into_iter().for_each(culling::warn_of_surprises);
    let result = match command {
        Command::View(args) => viewer::run(&args),
        Command::Render(args) => commands::render(&args),
        Command::Bench(args) => commands::bench(&args),
        Command::Verify(args) => commands::verify(&args),
        Command::Compare(args) => commands::compare(&args),
        Command::Inspect(args) => commands::inspect(&args),
        Command::Pack(args) => commands::pack(&args),
        Command::Devices => commands::devices(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "gleaner", &mut script);
            output::print(&String::from_utf8_lossy(&script))
        }
    };
    result.inspect_err(|error| log::error!("{error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
