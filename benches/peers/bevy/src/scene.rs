//! Puts the map, the light and the camera into Bevy's world.
//!
//! - Instances share mesh handles, so that Bevy batches them, and equal materials share one handle across models,
//!   because the meshlet renderer shades with a full-screen draw for each material.
//! - Standard meshes hold only positions and normals, with 16-bit indices where those suffice.
//! - One directional light without shadows, and ambient light. Nothing needs light clusters, so they are off.
//! - No MSAA, HDR target, tone mapping or dither. Bloom and anti-aliasing passes are not even compiled in.

use bevy::asset::RenderAssetUsages;
use bevy::camera::RenderTarget;
use bevy::core_pipeline::prepass::DepthPrepass;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::light::cluster::ClusterConfig;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::pbr::experimental::meshlet::{
    MESHLET_DEFAULT_VERTEX_POSITION_QUANTIZATION_FACTOR, MeshletMesh, MeshletMesh3d,
};
use bevy::prelude::*;
use bevy::render::occlusion_culling::OcclusionCulling;
use bevy::render::render_resource::Face;

use crate::Result;
use crate::args::{Mode, Viewpoint};
use crate::map::Map;
use crate::model::{Part, Surface};

#[derive(Component)]
struct Plant;

pub fn spawn_map(world: &mut World, map: &Map, mode: Mode, plants: &[String]) -> Result<()> {
    let mut materials = Vec::new();
    for model in &map.models {
        for part in &model.parts {
            let material = MeshMaterial3d(shared_material(world, &mut materials, part.surface));
            let instances = model.placements.iter().map(|&transform| (transform, material.clone()));
            let entities = match mode {
                Mode::Standard => {
                    let mesh = Mesh3d(world.add_asset(mesh(part)));
                    spawn_instances(world, mesh, instances)
                }
                Mode::Meshlet => {
                    let meshlets = meshlets(part).map_err(|error| format!("{}: {error}", model.name))?;
                    let mesh = MeshletMesh3d(world.add_asset(meshlets));
                    spawn_instances(world, mesh, instances)
                }
            };
            if plants.contains(&model.name) {
                world.insert_batch(entities.into_iter().map(|entity| (entity, Plant)));
            }
        }
    }
    Ok(())
}

pub fn spawn_light(world: &mut World) {
    world.insert_resource(ClearColor(Color::srgb(0.6, 0.75, 0.9)));
    world.insert_resource(GlobalAmbientLight { brightness: 400.0, ..default() });
    world.spawn((
        DirectionalLight { illuminance: 3000.0, shadow_maps_enabled: false, ..default() },
        Transform::from_xyz(70.0, 45.0, 35.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
}

/// Makes a new camera each time, so that no state of one variant's view lingers into the next.
pub fn replace_camera(world: &mut World, target: RenderTarget, viewpoint: Viewpoint, fov: f32, occlusion: bool) {
    despawn_all::<Camera>(world);
    let (eye, focus) = viewpoint.eye_and_target();
    let mut camera = world.spawn((
        Camera3d::default(),
        target,
        // The projection is infinite, but Bevy would still cull whatever lies beyond the default of 1 km.
        Projection::Perspective(PerspectiveProjection { fov: fov.to_radians(), far: 1e6, ..default() }),
        Transform::from_translation(eye).looking_at(focus, Vec3::Y),
        Msaa::Off,
        Tonemapping::None,
        DebandDither::Disabled,
        ClusterConfig::None,
    ));
    if occlusion {
        camera.insert((DepthPrepass, OcclusionCulling));
    }
}

/// Despawns them, because the meshlet renderer rasterises an entity whatever its `Visibility`.
pub fn remove_plants(world: &mut World) {
    despawn_all::<Plant>(world);
}

fn despawn_all<C: Component>(world: &mut World) {
    let entities: Vec<_> = world.query_filtered::<Entity, With<C>>().iter(world).collect();
    for entity in entities {
        world.despawn(entity);
    }
}

fn spawn_instances(
    world: &mut World,
    mesh: impl Component + Clone,
    instances: impl Iterator<Item = impl Bundle>,
) -> Vec<Entity> {
    instances.map(|instance| world.spawn((mesh.clone(), instance)).id()).collect()
}

fn shared_material(
    world: &mut World,
    known: &mut Vec<(Surface, Handle<StandardMaterial>)>,
    surface: Surface,
) -> Handle<StandardMaterial> {
    if let Some((_, handle)) = known.iter().find(|(other, _)| *other == surface) {
        return handle.clone();
    }
    let handle = world.add_asset(StandardMaterial {
        base_color: LinearRgba::from_f32_array(surface.colour).into(),
        metallic: surface.metallic,
        perceptual_roughness: surface.roughness,
        double_sided: surface.double_sided,
        cull_mode: (!surface.double_sided).then_some(Face::Back),
        ..default()
    });
    known.push((surface, handle.clone()));
    handle
}

fn mesh(part: &Part) -> Mesh {
    let short_indices: Option<Vec<u16>> = part.indices.iter().map(|&index| index.try_into().ok()).collect();
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, part.positions.clone())
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, part.normals.clone())
        .with_inserted_indices(short_indices.map_or_else(|| Indices::U32(part.indices.clone()), Indices::U16))
}

fn meshlets(part: &Part) -> Result<MeshletMesh> {
    // The builder insists on texture coordinates.
    let mesh = mesh(part).with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, vec![Vec2::ZERO; part.positions.len()]);
    Ok(MeshletMesh::from_mesh(&mesh, MESHLET_DEFAULT_VERTEX_POSITION_QUANTIZATION_FACTOR)?)
}
