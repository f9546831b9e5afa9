//! Builds a world from memory, edits it, and draws it to `orchard.png`.

use gleaner::glam::{DVec3, Quat, Vec3, vec3};
use gleaner::{Camera, Instance, Material, Mesh, Model, Renderer, Settings, Transform, Vertex, World};

/// A pyramid with a square base, standing on the origin.
fn pyramid(color: Vec3, half_width: f32, height: f32) -> Model {
    let base = [(-1.0, 1.0), (1.0, 1.0), (1.0, -1.0), (-1.0, -1.0)].map(|(x, z)| vec3(x, 0.0, z) * half_width);
    let corners = base.into_iter().chain([Vec3::Y * height]);
    let vertices: Vec<Vertex> = corners.map(|corner| Vertex::new(corner, Vec3::ZERO)).collect();
    let mut mesh = Mesh::default();
    mesh.add(&Material::colored(color), &vertices, &[[0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4]]);
    Model::cook(&mesh)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::new();
    let ground = world.add_model("ground", pyramid(vec3(0.3, 0.25, 0.1), 900.0, 0.1));
    let tree = world.add_model("tree", pyramid(vec3(0.05, 0.3, 0.05), 1.0, 5.0));
    world.add(Instance::new(ground, Transform::at(DVec3::ZERO), 1))?;

    // 90,000 trees, whose ids count from 2.
    let place = |i: u32| DVec3::new(f64::from(i % 300) - 150.0, 0.0, f64::from(i / 300) - 150.0) * 5.0;
    let rows: Vec<Instance> = (0..90_000).map(|i| Instance::new(tree, Transform::at(place(i)), i + 2)).collect();
    let trees = world.add_all(&rows)?;

    let mut renderer = Renderer::new(&Default::default())?;
    let camera = Camera::look_at(DVec3::new(0.0, 25.0, 60.0), DVec3::ZERO);
    let settings = Settings::default();
    renderer.draw(&world, &camera, &settings)?;

    // Only these three changes are uploaded.
    let giant =
        Transform { rotation: Quat::from_rotation_y(0.5), scale: Vec3::splat(6.0), ..Transform::at(DVec3::ZERO) };
    world.set_transform(trees[0], giant)?;
    world.set_hidden(trees[1], true)?;
    world.remove(trees[2])?;

    let picture = renderer.capture(&world, &camera, &settings)?;
    let bytes = renderer.take_stats().iter().skip(1).map(|frame| frame.instance_upload_bytes).sum::<u64>();
    let [width, height] = picture.size;
    println!("{bytes} bytes uploaded; id {} is in the middle", picture.ids[((height + 1) * width / 2) as usize]);
    image::save_buffer("orchard.png", picture.colors.as_flattened(), width, height, image::ColorType::Rgba8)?;
    Ok(())
}
