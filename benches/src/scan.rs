//! One very large mesh: its size on disk, how cooking it scales with the cores, and what culling it costs from afar.

use std::f32::consts::{PI, TAU};
use std::time::Instant;

use anyhow::Result;
use fastrand::Rng;
use glam::{DVec3, Vec2, Vec3};
use gleaner::measure::{Run, Timing};
use gleaner::{
    Camera, Instance, Material, Mesh, Model, Renderer, Settings, TextureMap, TextureRole, Transform, Vertex, World,
};
use gleaner_assets::{Cooker, TextureOptions, procedural};

use crate::table::{heading, ms, row};

/// The mesh that the large one is compared with has this many times fewer triangles.
const SMALLER_BY: u32 = 100;
const TEXELS_A_SIDE: u32 = 4096;
/// The copies that are culled stand in a square, each this many pixels wide.
const COPIES_A_SIDE: u32 = 16;
const PIXELS: f64 = 60.0;
const FRAMES: usize = 30;

pub fn table(renderer: &mut Renderer, triangles: u32) -> Result<()> {
    heading(["Triangles", "Bytes each", "Cooked on 1 core", "On 2 cores", "Culled from afar"]);
    for triangles in [triangles / SMALLER_BY, triangles] {
        let mesh = scan(triangles)?;
        let cook_on = |threads: usize| -> Result<(Model, f64)> {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
            let started = Instant::now();
            let model = pool.install(|| Cooker::new(None, TextureOptions::PLAIN).cook(&mesh, 1));
            Ok((model, started.elapsed().as_secs_f64()))
        };
        let (_, alone) = cook_on(1)?;
        let (model, shared) = cook_on(2)?;
        let bytes = model.pieces().head.len() as u64 + model.pieces().body.length;
        let cells = [
            format!("{:.1}", bytes as f64 / mesh.triangle_count() as f64),
            format!("{alone:.1} s"),
            format!("{shared:.1} s ({:.2}×)", alone / shared),
            ms(culling_ms(renderer, model)?),
        ];
        row(&mesh.triangle_count().to_string(), cells);
    }
    Ok(())
}

/// A lumpy ball of radius 1. As in a scan, no vertex lies on a regular grid, and the surface and its normals are noisy.
fn scan(triangles: u32) -> Result<Mesh> {
    let rows = (triangles / 4).isqrt();
    let columns = 2 * rows;
    let mut material = Material::colored(Vec3::ONE);
    let texels = vec![[160, 150, 140, u8::MAX]; (TEXELS_A_SIDE * TEXELS_A_SIDE) as usize];
    material.set_texture(TextureRole::BaseColor, &TextureMap::from_rgba(TEXELS_A_SIDE, TEXELS_A_SIDE, texels)?);
    let mut mesh = Mesh::default();
    procedural::add_grid(&mut mesh, &material, [columns, rows], |column, row| {
        let mut random = Rng::with_seed(u64::from(row) << 32 | u64::from(column % columns));
        let mut jitter = || random.f32() - 0.5;
        let step = Vec2::new(jitter(), jitter()) * 0.6;
        let uv_of = |column: u32| {
            (Vec2::new(column as f32, row as f32 + 1.0) + step) / Vec2::new(columns as f32, rows as f32 + 2.0)
        };
        let place = uv_of(column % columns);
        let around = Vec2::from_angle(place.x * TAU) * (place.y * PI).sin();
        let way = Vec3::new(around.x, -(place.y * PI).cos(), around.y);
        let radius =
            1.0 + 0.05 * (way.x * 9.0).sin() * (way.y * 7.0 + way.z * 5.0).cos() + 0.3 * jitter() / rows as f32;
        let normal = (way + 0.2 * Vec3::new(jitter(), jitter(), jitter())).normalize();
        let mut vertex = Vertex::new(way * radius, normal);
        vertex.uv[0] = uv_of(column);
        vertex
    });
    Ok(mesh)
}

fn culling_ms(renderer: &mut Renderer, model: Model) -> Result<f64> {
    let settings = Settings::default();
    let mut world = World::new();
    let model = world.add_model("scan", model);
    let along = |place: u32| (f64::from(place) - f64::from(COPIES_A_SIDE - 1) / 2.0) * 2.2;
    for number in 0..COPIES_A_SIDE * COPIES_A_SIDE {
        let position = DVec3::new(along(number % COPIES_A_SIDE), along(number / COPIES_A_SIDE), 0.0);
        world.add(Instance::new(model, Transform::at(position), number + 1))?;
    }
    let focal = Camera::look_at(DVec3::Z, DVec3::ZERO).focal(settings.size[1]);
    let camera = Camera::look_at(DVec3::Z * 2.0 * f64::from(focal) / PIXELS, DVec3::ZERO);
    let run = Run::still(renderer, &mut world, &camera, &settings, FRAMES)?;
    let of_frame =
        |passes: &[(&str, f64)]| passes.iter().filter(|(name, _)| name.starts_with("cull")).map(|(_, ms)| ms).sum();
    Ok(Timing::of(run.stats.iter().map(|stats| of_frame(&stats.passes))).median)
}
