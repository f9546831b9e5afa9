//! The peak of device memory while many textures are loaded at once.
//!
//! The renderer counts its own buffers and images. The system's count of the process's memory checks that: a software
//! driver's device memory is in it, with all that the allocator and the driver add. On a GPU it has only the host's part.

use anyhow::{Result, ensure};
use glam::{DVec3, Vec2, Vec3};
use gleaner::{Camera, Instance, Material, Mesh, Model, Renderer, Settings, Transform, Vertex, World};
use gleaner::{TextureMap, TextureRole};

use crate::meters::{host_bytes, process_peak_during};
use crate::table::{heading, mebibytes, row};

/// Each texture is on a square of one metre, and the squares make a wall.
const SQUARES_A_SIDE: u32 = 8;
const TEXTURES: u32 = SQUARES_A_SIDE * SQUARES_A_SIDE;
const TEXELS_A_SIDE: u32 = 1024;
const TEXEL_BYTES: u64 = 4;
/// The mips add a third.
const TEXTURE_BYTES: u64 = (TEXELS_A_SIDE as u64).pow(2) * TEXEL_BYTES * 4 / 3;
/// Small, so that the frame's own buffers take little.
const PICTURE_SIZE: [u32; 2] = [320, 180];

pub fn table(renderer: &mut Renderer) -> Result<()> {
    let middle = DVec3::new(0.5, 0.5, 0.0) * f64::from(SQUARES_A_SIDE);
    let camera = Camera::look_at(middle + DVec3::Z * f64::from(SQUARES_A_SIDE), middle);
    let mut settings = Settings::default();
    settings.size = PICTURE_SIZE;

    // A first frame, with a texture of one texel, has the driver compile the shaders.
    let mut world = World::new();
    add_square(&mut world, TEXTURES, 1)?;
    renderer.settle(&world, &camera, &settings)?;
    for number in 0..TEXTURES {
        add_square(&mut world, number, TEXELS_A_SIDE)?;
    }

    let device_before = renderer.gpu_bytes();
    let process_before = host_bytes();
    let process_peak = process_peak_during(|| Ok(renderer.settle(&world, &camera, &settings)?))?;
    let device_peak = renderer.peak_gpu_bytes();
    let device_after = renderer.gpu_bytes();
    let process_after = host_bytes();
    let all_bytes = u64::from(TEXTURES) * TEXTURE_BYTES;
    ensure!(device_after >= device_before + all_bytes, "the device does not hold the textures at their full size");

    heading([&format!("{} of textures", mebibytes(all_bytes)), "Before", "Peak", "After", "Peak, less before"]);
    row(
        "Buffers and images, or at the peak all blocks of device memory",
        cells(device_before, device_peak, device_after),
    );
    row("The whole process, by the system's count", cells(process_before, process_peak, process_after));
    Ok(())
}

fn cells(before: u64, peak: u64, after: u64) -> [String; 4] {
    [before, peak, after, peak.saturating_sub(before)].map(mebibytes)
}

/// Its texture is noise, so that no two are equal and shared.
fn add_square(world: &mut World, number: u32, texels_a_side: u32) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(number.into());
    let texel = |_| [random.u8(..), random.u8(..), random.u8(..), u8::MAX];
    let texels = (0..texels_a_side * texels_a_side).map(texel).collect();
    let mut material = Material::colored(Vec3::ONE);
    material.set_texture(TextureRole::BaseColor, &TextureMap::from_rgba(texels_a_side, texels_a_side, texels)?);

    let vertices = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|corner| {
        let mut vertex = Vertex::new(corner.extend(0.0), Vec3::Z);
        vertex.uv[0] = corner;
        vertex
    });
    let mut mesh = Mesh::default();
    mesh.add(&material, &vertices, &[[0, 1, 2], [0, 2, 3]]);
    let model = world.add_model(format!("square {number}"), Model::cook(&mesh));
    let place = DVec3::new((number % SQUARES_A_SIDE).into(), (number / SQUARES_A_SIDE).into(), 0.0);
    world.add(Instance::new(model, Transform::at(place), number + 1))?;
    Ok(())
}
