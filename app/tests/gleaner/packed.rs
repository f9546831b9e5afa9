//! Packed worlds: whole, damaged and old.

use std::path::Path;

use gleaner::{LoadOptions, Picture, Scene};

use crate::command_line::map_folder;
use crate::support::*;

fn load(path: &Path, tile: u32) -> Result<Scene, String> {
    let mut options = LoadOptions::default();
    options.cache = None;
    options.tile = tile;
    Scene::load(path, &options, |_| {}).map_err(|error| error.to_string())
}

fn draw(scene: &mut Scene) -> Picture {
    let settings = with(&settings([160, 120], 1.0), |settings| {
        settings.wind = true;
        settings.fog = true;
        settings.time = 1.0;
        settings.regular_distance = 5.0;
    });
    scene.animate(1.0).unwrap();
    let camera = scene.camera(None, 4.0 / 3.0);
    renderer().capture(&scene.world, &camera, &settings).unwrap()
}

/// `stored/garden` is a map that uses all that the formats can hold, and `garden-N.gworld` was packed from it
/// in version N.
fn stored(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored").join(name)
}

#[test]
fn a_file_of_each_version_an_upgraded_one_and_a_new_one_all_open_whole() {
    let folder = tempfile::tempdir().unwrap();
    succeed(program(folder.path(), "pack -o new.GWORLD").arg(stored("garden/map.json")));
    succeed(program(folder.path(), "pack -o upgraded.gworld").arg(stored("garden-1.gworld")));
    succeed(&mut program(folder.path(), "pack upgraded.gworld -o again.gworld"));
    assert_eq!(std::fs::read(folder.path().join("upgraded.gworld")).unwrap()[8], 2);
    let new = ["new.GWORLD", "upgraded.gworld", "again.gworld"].map(|name| folder.path().join(name));
    let mut source = load(&stored("garden/map.json"), 1).unwrap();
    let expected = draw(&mut source);
    assert!((1..=4).all(|id| pixels_of(&expected, id) > 20));
    for path in [stored("garden-1.gworld"), stored("garden-2.gworld")].into_iter().chain(new) {
        let mut scene = load(&path, 1).unwrap();
        assert!(draw(&mut scene) == expected && scene.warnings.is_empty());
        assert_eq!(
            (scene.instance_count(), scene.triangle_count(), scene.bounds()),
            (5, source.triangle_count(), source.bounds())
        );
        assert_eq!((scene.world.wind(), scene.world.fog()), (source.world.wind(), source.world.fog()));
        assert_eq!(scene.label(2).unwrap().key.as_deref(), Some("gate"));
        let (first_model, _) = scene.world.models().next().unwrap();
        assert_eq!(scene.world.families(first_model).unwrap(), ["vegetation"]);
    }
}

#[test]
fn every_tile_is_stored_in_at_most_32_bytes_an_instance() {
    let folder = map_folder("sign");
    succeed(&mut program(folder.path(), "pack map.json --tile 201 -o tiles.gworld"));
    let path = folder.path().join("tiles.gworld");
    assert!((28 * 3 * 201 * 201..32 * 3 * 201 * 201).contains(&std::fs::metadata(&path).unwrap().len()));
    let [packed, tiled] = [load(&path, 1), load(&folder.path().join("map.json"), 201)].map(|scene| {
        let world = scene.unwrap().world;
        let mut all: Vec<_> =
            world.handles().map(|handle| world.get(handle).unwrap()).map(|it| (it.id, it.transform)).collect();
        all.sort_by_key(|&(id, _)| id);
        all
    });
    assert!(packed == tiled && packed.iter().map(|&(id, _)| id).eq(1..=3 * 201 * 201));
}

#[test]
fn any_cut_or_changed_byte_gives_an_error_or_skips_one_chunk_with_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    let good = std::fs::read(stored("garden-1.gworld")).unwrap();
    let path = folder.path().join("bad.gworld");
    let open = |bytes: &[u8]| {
        std::fs::write(&path, bytes).unwrap();
        load(&path, 1).and_then(|scene| scene.label(1).map(|_| scene).map_err(|error| error.to_string()))
    };
    for length in (0..60).chain((60..good.len()).step_by(97)) {
        assert!(open(&good[..length]).unwrap_err().contains("bad.gworld: the file is cut short"));
    }
    assert!(open(&[&good[..8], &[99], &good[9..]].concat()).unwrap_err().contains("version 99, from a newer Gleaner"));
    let mut skipped = 0;
    for place in (0..40).chain((40..good.len()).step_by(37)) {
        let mut bytes = good.clone();
        bytes[place] ^= 0x10;
        match open(&bytes) {
            Err(error) => assert!(error.contains("bad.gworld: "), "{error}"),
            Ok(scene) => {
                assert!(
                    matches!(&scene.warnings[..], [warning] if warning.contains("bad.gworld: a chunk of")),
                    "byte {place}"
                );
                assert!((2..5).contains(&scene.world.instance_count()));
                skipped += 1;
            }
        }
    }
    assert!(skipped > 2);
}

#[test]
fn a_packed_world_must_have_its_extension() {
    let folder = map_folder("sign");
    fails_with(&mut program(folder.path(), "pack map.json -o map.json"), &["must end in .gworld"]);
}

#[test]
fn several_scenes_pack_as_one_and_keep_their_names_in_every_tile() {
    let folder = map_folder("sign");
    succeed(program(folder.path(), "pack --tile 2 -o gardens.gworld").arg(stored("garden-1.gworld")));
    succeed(&mut program(folder.path(), "pack map.json gardens.gworld --tile 2 -o both.gworld"));
    let gardens = load(&folder.path().join("gardens.gworld"), 1).unwrap();
    let both = load(&folder.path().join("both.gworld"), 1).unwrap();
    let name_of = |scene: &Scene, id: u32| {
        let instance = scene.world.handles().map(|handle| scene.world.get(handle).unwrap()).find(|it| it.id == id);
        scene.world.model_name(instance.unwrap().model).unwrap().to_owned()
    };
    assert_eq!(both.world.instance_count(), 4 * (3 + 20));
    assert_eq!(both.world.fire_count(), 4 * gardens.world.fire_count());
    assert_eq!(both.world.wind(), gardens.world.wind());
    for tile in 0..4 {
        assert_eq!(name_of(&both, 23 * tile + 1), "sign");
        for id in 1..=20 {
            assert_eq!(name_of(&both, 23 * tile + 3 + id), name_of(&gardens, id));
            assert_eq!(both.label(23 * tile + 3 + id).unwrap(), gardens.label(id).unwrap());
        }
    }
    fails_with(&mut program(folder.path(), "pack map.json gardens.gworld -o gardens.gworld"), &["gardens.gworld"]);
}

#[test]
fn a_map_whose_models_are_too_many_to_hold_draws_and_packs_the_same() {
    let folder = map_folder("sign");
    let map = folder.path().join("map.json");
    let mut options = LoadOptions::default();
    options.cache = None;
    options.held_model_bytes = 0;
    let packed = folder.path().join("shelved.gworld");
    gleaner::pack(&map, &options, &packed, |_| {}).unwrap();
    let expected = draw(&mut load(&map, 1).unwrap());
    assert!(covered(&expected) > 100 && draw(&mut load(&packed, 1).unwrap()) == expected);
    assert!(draw(&mut Scene::load(&map, &options, |_| {}).unwrap()) == expected);
    // It is read when it is needed, and not before.
    let mut scene = Scene::open(&map, &options, |_| {}).unwrap();
    std::fs::remove_dir_all(folder.path().join("models/sign")).unwrap();
    let error = scene.settle(Default::default(), &Default::default(), |_| {}).unwrap_err();
    assert!(error.to_string().contains("sign: no model.glb"), "{error}");
}
