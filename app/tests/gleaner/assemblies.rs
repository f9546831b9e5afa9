//! Models made of models.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};
use gleaner::{Mesh, Model, Renderer, World};

use crate::command_line::{RENDER, ids_across, map_folder};
use crate::support::*;

/// Three of `part`: one turned, one mirrored and one stretched.
fn trio(part: &Arc<Mesh>, spread: f32) -> Mesh {
    let mut mesh = Mesh::default();
    for (x, scale) in [(-1.0, Vec3::ONE), (0.0, Vec3::new(-1.0, 1.0, 1.0)), (1.0, Vec3::new(0.5, 2.0, 1.0))] {
        assert!(mesh.add_part(
            part,
            Affine3A::from_scale_rotation_translation(scale, Quat::from_rotation_z(x), Vec3::X * x * spread)
        ));
    }
    mesh
}

#[test]
fn an_assembly_draws_like_its_flattened_mesh_in_wind_and_is_culled_right() {
    let mut inner = trio(&Arc::new(boulder(10)), 3.0);
    inner.append(&cube(Vec3::Y * 3.0), Affine3A::IDENTITY);
    let nested = trio(&Arc::new(inner), 9.0);
    let mut random = fastrand::Rng::with_seed(2);
    let places: Vec<_> = (0..20)
        .map(|i| scaled(random_point(&mut random, 60.0).into(), [if i % 2 == 0 { 1.0 } else { -0.7 }; 3]))
        .collect();
    let cameras = [look([0.0, 9.0, 70.0], [0.0; 3]), look([20.0, 0.0, 0.0], [0.0; 3])];
    let [assembled, flat] = [nested.clone(), nested.flattened().into_owned()].map(|mesh| {
        let mut set = Set::of(mesh, places.clone());
        set.world.set_sway(set.groups[0].model, 1.0).unwrap();
        set.check_path(&cameras, &settings([160, 120], 1.0));
        [false, true]
            .map(|wind| set.check_path(&cameras, &with(&settings([160, 120], 0.0), |settings| settings.wind = wind)))
    });
    let [assembled_still, assembled_windy] = assembled;
    let [flat_still, flat_windy] = flat;
    for (assembled, flat) in assembled_still.iter().zip(&flat_still) {
        // A part's normals are rounded before it is turned, and the flat mesh's after, which tints a few pixels.
        let wrong = wrong_pixels(assembled, flat);
        assert!(covered(flat) > 500 && wrong * 30 < covered(flat), "{wrong} of {}", covered(flat));
    }
    for (assembled, flat) in assembled_windy.iter().zip(&flat_windy) {
        // An assembly's box, which the wind's height is measured in, is a little larger. So only outlines can agree.
        let other_ids = assembled.ids.iter().zip(&flat.ids).filter(|(own, other)| own != other).count();
        assert!(other_ids * 20 < covered(flat), "{other_ids} of {}", covered(flat));
    }
    let stats = Set::of(nested, [at([0.0; 3]), at([0.0, 0.0, 3990.0])])
        .count(&look([0.0, 0.0, 4030.0], [0.0; 3]), &settings([999, 999], 1.0));
    assert_eq!((stats.instances, stats.impostors), (2, 1));
}

#[test]
fn equal_parts_are_stored_once_across_assemblies() {
    let mut renderer = Renderer::new(&options()).unwrap();
    let mut world = World::new();
    let part_bytes = Model::cook(&boulder(150)).bytes();
    let bytes = [3.0, 3.0, 4.0, 5.0].map(|spread| {
        world.add_model("trio", Model::cook(&trio(&Arc::new(boulder(150)), spread)));
        for _ in 0..2 {
            renderer.settle(&world, &look([0.0; 3], [1.0; 3]), &settings([8, 8], 1.0)).unwrap();
        }
        renderer.gpu_bytes()
    });
    assert!(bytes[1] - bytes[0] < 100 && bytes[3] - bytes[0] < part_bytes, "{bytes:?} and {part_bytes}");
}

#[test]
fn riverhurst_is_4000_planks_and_48_trees_of_three_parts_in_two_draws() {
    let scene = demo("demo:riverhurst");
    let counts: Vec<u64> = scene.catalog().manifest.models.iter().map(|model| model.instances).collect();
    let parts = scene.world.model_table().entries().iter().flat_map(|entry| entry.regular.as_ref().unwrap().parts());
    let distinct: std::collections::BTreeSet<u128> = parts.map(|part| part.digest()).collect();
    assert_eq!((counts, distinct.len()), (vec![4000, 16, 16, 16, 1], 3));
    let camera = scene.camera(None, 2.0);
    let stats = count(&scene.world, &camera, &settings([240, 120], 1.0));
    assert!(stats.instances > 1500 && stats.draw_calls <= 2);
}

#[test]
fn a_config_assembles_models_whose_parts_share_an_id_and_refuses_a_cycle() {
    let folder = map_folder("pair");
    let config =
        "models.pair.parts = [{ model = 'sign', position = [-0.4, 0, 0], scale = [0.5, 1, 1] }, { model = 'half' }]
        models.half.parts = [{ model = 'sign', position = [0.4, 0, 0], scale = [0.5, 1, 1] }]";
    std::fs::write(folder.path().join("gleaner.toml"), config).unwrap();
    let output = succeed(&mut program(folder.path(), &format!("{RENDER} --pick 35,16")));
    assert_eq!(ids_across(&folder), [0, 1, 0, 3, 0, 3, 0, 2, 0]);
    assert!(output.stdout.starts_with(b"35,16: id 3, model \"pair\", at [0.38, "));
    std::fs::write(
        folder.path().join("gleaner.toml"),
        config.replacen("[{ model = 'sign', position = [0.4", "[{ model = 'pair', position = [0.4", 1),
    )
    .unwrap();
    fails_with(&mut program(folder.path(), "inspect map.json"), &["gleaner.toml", "a part of itself"]);
}

#[test]
fn a_gltf_nodes_name_is_kept() {
    let folder = map_folder("sign");
    let path = folder.path().join("models/sign/model.gltf");
    let mut gltf = read_json(&path);
    gltf["nodes"][0]["name"] = "To the mill".into();
    gltf["meshes"][0]["name"] = "arrow".into();
    std::fs::write(path, gltf.to_string()).unwrap();
    let output = succeed(&mut program(
        folder.path(),
        "render models/sign/model.gltf -o out.png --size 9x9 --pick 4,4 --pick 0,0",
    ));
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(
        text.starts_with("4,4: id 1, model \"arrow\", node \"To the mill\", at ") && text.ends_with("0,0: sky\n"),
        "{text}"
    );
}
