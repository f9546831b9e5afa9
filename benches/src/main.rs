//! The benchmark suite. Each command prints one of the tables of `docs/performance.md`.

mod city;
mod coverage;
mod cpu;
mod crowd;
mod effects;
mod flight;
mod groves;
mod growth;
mod horizon;
mod lamps;
mod landscape;
mod load;
mod map;
mod meters;
mod moving;
mod peers;
mod plumes;
mod registers;
mod scale;
mod scan;
mod speed;
mod table;
mod textures;
mod town_trials;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::{Parser, Subcommand};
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
    /// A hundred thousand walkers against the same crowd at rest
    Crowd,
    /// Ten thousand lamps against the hundred nearest
    Lamps,
    /// A flight over a packed world
    Flight(flight::FlightArgs),
    /// A landscape or a packed world to its horizon: first picture, memory, frames against the map's, and a flight
    Landscape(landscape::LandscapeArgs),
    /// The far field's coverage and colour against single instances, and its largest step on an approach
    Forest(horizon::ForestArgs),
    /// Generates and packs a city of distinct buildings
    PackCity(city::PackArgs),
    /// A flight through that city, within a memory budget
    City(city::FlightArgs),
    /// One very large mesh: bytes on disk, cooking on one core and two, and culling from afar
    Scan {
        #[arg(long, default_value = "20000000")]
        triangles: u32,
    },
    /// What plumes cost: by number, resolution and size
    Plumes,
    /// The peak of device memory while 341 MiB of textures are loaded
    Textures,
    /// Each pipeline's registers and spills, on AMD's RADV driver
    Registers,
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
    let started = Instant::now();
    match Cli::parse().command {
        Command::Speed(map) => speed::table(&mut announced_renderer()?, &Map::open(map)?),
        Command::Scale { map, tiles } => {
            // Each row makes a renderer of its own.
            announced_renderer()?;
            scale::table(&Map::open(map)?, &tiles)
        }
        Command::Load(map) => load::table(&mut announced_renderer()?, &Map::open(map)?),
        Command::Growth => growth::table(),
        Command::Open { file } => growth::open(file),
        Command::Effects(map) => effects::table(&mut announced_renderer()?, &Map::open(map)?),
        Command::Coverage { map, tiles } => coverage::table(&mut announced_renderer()?, &Map::open(map)?, &tiles),
        Command::Groves(plants) => groves::fidelity_table(&mut announced_renderer()?, &plants),
        Command::FlyAway(plants) => groves::fly_away_table(&mut announced_renderer()?, &plants),
        Command::Moving(map) => moving::table(&mut announced_renderer()?, &Map::open(map)?),
        Command::Crowd => crowd::table(&mut announced_renderer()?),
        Command::Lamps => lamps::table(&announced_renderer()?),
        Command::Flight(args) => flight::table(&mut announced_renderer()?, &args),
        Command::Landscape(args) => landscape::table(&mut announced_renderer()?, args, started),
        Command::Forest(args) => horizon::table(&mut announced_renderer()?, &args),
        Command::PackCity(args) => city::pack(&args),
        Command::City(args) => city::fly(&mut announced_renderer()?, &args, started),
        Command::Scan { triangles } => scan::table(&mut announced_renderer()?, triangles),
        Command::Plumes => plumes::tables(&mut announced_renderer()?),
        Command::Textures => textures::table(&mut announced_renderer()?),
        Command::Registers => registers::table(),
        Command::Cpu => {
            cpu::tables();
            Ok(())
        }
        Command::Peers { map, bevy } => peers::table(&mut announced_renderer()?, &Map::open(map)?, bevy),
    }
}

/// A renderer on the best device, whose name is printed above the table.
fn announced_renderer() -> Result<Renderer> {
    let renderer = Renderer::new(&RendererOptions::default())?;
    println!("{} ({})\n", renderer.device().name, renderer.device().driver);
    Ok(renderer)
}
