//! The benchmark suite. Each command prints one of the tables of `docs/performance.md`.

mod coverage;
mod cpu;
mod effects;
mod groves;
mod growth;
mod map;
mod peers;
mod plumes;
mod speed;
mod streaming;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, Subcommand};
use gleaner::measure::Run;
use gleaner::{Renderer, RendererOptions};

use groves::Plants;
use map::{Map, MapArgs};

/// Gleaner's benchmarks, at 1920 × 1080
#[derive(Parser)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// The default path against no culling, no LOD and hardware alone, and each pass's time
    Speed(MapArgs),
    /// Frame time, main-thread time and memory as the map is tiled
    Scale {
        #[command(flatten)]
        map: MapArgs,
        #[arg(long, value_delimiter = ',', default_value = "1,20,64")]
        tiles: Vec<u32>,
    },
    /// Time to load and to the first picture, with a cold model cache and a warm one
    Load(MapArgs),
    /// Load time and memory against the number of nodes in a file
    Growth,
    /// One row of growth
    #[command(hide = true)]
    Open { file: PathBuf },
    /// A frame with every effect against a plain one, and each pass's share
    Effects(MapArgs),
    /// Each plant's pixels as a share of those at full detail
    Coverage {
        #[command(flatten)]
        map: MapArgs,
        /// Above 1, only what is more than 400 m away is counted
        #[arg(long, value_delimiter = ',', default_value = "1")]
        tiles: Vec<u32>,
    },
    /// Coverage and colour of groves at four distances
    Groves(Plants),
    /// The largest step in coverage along a slow fly-away
    FlyAway(Plants),
    /// Bytes uploaded and main-thread time as more of a million instances move
    Moving(MapArgs),
    /// A flight over a packed world
    Flight(streaming::FlightArgs),
    /// What plumes cost: by number, resolution and size
    Plumes,
    /// The job graph against bare rayon, and range tracking
    Cpu,
    /// Time and plant coverage beside Bevy
    Peers {
        #[command(flatten)]
        map: MapArgs,
        /// The peer's program [default: built from benches/peers/bevy]
        #[arg(long)]
        bevy: Option<PathBuf>,
    },
}

fn main() -> Result<()> {
    let announced = || -> Result<Renderer> {
        renderer().inspect(|renderer| println!("{} ({})\n", renderer.device().name, renderer.device().driver))
    };
    match Cli::parse().command {
        Command::Growth => growth::table(),
        Command::Open { file } => growth::open(file),
        Command::Effects(map) => effects::table(&mut announced()?, &Map::open(map)?),
        Command::Speed(map) => speed::speed(&mut announced()?, &Map::open(map)?),
        Command::Scale { map, tiles } => announced().and_then(|_| speed::scale(&Map::open(map)?, &tiles)),
        Command::Load(map) => speed::load(&mut announced()?, &Map::open(map)?),
        Command::Coverage { map, tiles } => coverage::table(&mut announced()?, &Map::open(map)?, &tiles),
        Command::Groves(plants) => groves::fidelity(&mut announced()?, &plants),
        Command::FlyAway(plants) => groves::fly_away(&mut announced()?, &plants),
        Command::Moving(map) => streaming::moving(&mut announced()?, &Map::open(map)?),
        Command::Flight(flight) => streaming::flight(&mut announced()?, &flight),
        Command::Plumes => plumes::tables(&mut announced()?),
        Command::Cpu => cpu::tables(),
        Command::Peers { map, bevy } => peers::table(&mut announced()?, &Map::open(map)?, bevy),
    }
}

fn renderer() -> Result<Renderer> {
    Ok(Renderer::new(&RendererOptions::default())?)
}

/// Starts a Markdown table.
fn heading(cells: impl IntoIterator<Item = impl ToString>) {
    let cells: Vec<String> = cells.into_iter().map(|cell| cell.to_string()).collect();
    println!("| {} |\n|---{}|", cells.join(" | "), "|--:".repeat(cells.len() - 1));
}

fn row(name: &str, cells: impl IntoIterator<Item = String>) {
    println!("| {name} | {} |", cells.into_iter().collect::<Vec<_>>().join(" | "));
}

/// Three figures or more.
fn ms(value: f64) -> String {
    format!("{value:.*} ms", (2.0 - value.log10().floor()).clamp(0.0, 3.0) as usize)
}

/// The median, or 0 if the pass did not run.
fn pass_ms(run: &Run, name: &str) -> f64 {
    run.passes().iter().find(|pass| pass.0 == name).map_or(0.0, |pass| pass.1.median)
}
