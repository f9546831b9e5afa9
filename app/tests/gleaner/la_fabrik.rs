//! The real map. It is not part of the project, so these tests are ignored unless they are asked for.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use gleaner::{LoadOptions, Raster, Scene, Streaming};
use gleaner_reference::Placed;
use gleaner_scenes::{Blueprint, Placement};
use serde_json::json;

use crate::support::*;

const CAMERAS: [[[f64; 3]; 2]; 2] = [[[-30.0, 5.0, -112.0], [10.0, 8.0, 2.0]], [[-20.0, 45.0, -175.0], [0.0; 3]]];

#[test]
#[ignore = "needs the La-Fabrik map, from GLEANER_TEST_DATA"]
fn inspect_counts_the_map() {
    let map = real_data("la-fabrik/map.json");
    let folder = tempfile::tempdir().unwrap();
    succeed(program(folder.path(), "inspect --json report.json").arg(map));
    let report = read_json(&folder.path().join("report.json"));
    assert_eq!((&report["instances"], &report["triangles"]), (&json!(2484), &json!(33_995_652)));
    let generator = report["models"].as_array().unwrap().iter().find(|model| model["name"] == "generateur").unwrap();
    assert_eq!((&generator["source_primitives"], &generator["merged_primitives"]), (&json!(3152), &json!(8)));
}

#[test]
#[ignore = "needs the La-Fabrik map, from GLEANER_TEST_DATA"]
fn the_map_agrees_with_a_ray_caster_and_culling_changes_nothing() {
    let map = real_data("la-fabrik/map.json");
    let mut options = LoadOptions::default();
    options.cache = None;
    let blueprint = Blueprint::read(&map, &options, &mut |_| {}).unwrap();
    let placed = |at: &Placement| Placed { mesh: &blueprint.models[at.model].mesh, transform: at.transform };
    let instances: Vec<Placed> = blueprint.placements.iter().map(placed).collect();
    let set = Set { world: Scene::load(&map, &options, |_| {}).unwrap().world, ..Set::default() };
    let cameras = CAMERAS.map(|[eye, target]| look(eye, target));
    for (camera, raster) in cameras.iter().zip([Raster::Hardware, Raster::Compute]) {
        let picture = set.draw(camera, &with(&settings([480, 270], 0.0), |settings| settings.raster = raster));
        let expected = gleaner_reference::cast(&instances, camera, [480, 270]);
        let ids = gleaner_reference::agreement(&picture, &expected).ids;
        println!("{raster:?}: {ids} of ids");
        assert!(ids > 0.99, "{raster:?}: {ids}");
    }
    set.check_path(&[cameras[0], cameras[0], cameras[1]], &settings([480, 270], 1.0));
}

const CONFIG: &str = include_str!("../../../examples/la-fabrik/gleaner.toml");
const PLANTS: [&str; 6] = ["champdeble", "champdesoja", "champsdetournesol", "buisson", "arbre", "sapin"];

/// Under `config`, with the real models or with none.
fn configured(map: &str, config: &str, with_models: bool) -> Blueprint {
    let map = real_data(map);
    let folder = tempfile::tempdir().unwrap();
    let mut options = LoadOptions::default();
    std::fs::write(folder.path().join("rules.toml"), config).unwrap();
    options.config = Some(folder.path().join("rules.toml"));
    options.models = Some(folder.path().into()).filter(|_| !with_models);
    Blueprint::read(&map, &options, &mut |_| {}).unwrap()
}

fn counts(blueprint: &Blueprint) -> BTreeMap<&str, usize> {
    blueprint.placements.iter().fold(BTreeMap::new(), |mut counts, placement| {
        *counts.entry(&blueprint.models[placement.model].name[..]).or_default() += 1;
        counts
    })
}

#[test]
#[ignore = "needs the La-Fabrik map, from GLEANER_TEST_DATA"]
fn the_example_config_yields_the_games_placements() {
    let map = configured("la-fabrik/map.json", CONFIG, true);
    let expected = "arbre 142 boiteauxlettres 33 buisson 312 champdeble 653 champdesoja 590 champsdetournesol 581 ecole 1 \
        eolienne 14 fermeverticale 1 generateur 1 immeuble1 21 lafabrik 1 maison1 12 panneauaffichage 1 panneauclassique 2 \
        panneaufleche 5 panneausolaire 20 parcebike 10 pylone 35 sapin 46 terrain 1 tuyauxlac 1";
    assert_eq!(
        counts(&map).iter().map(|(name, count)| format!("{name} {count}")).collect::<Vec<_>>().join(" "),
        expected
    );
    assert_eq!((map.placements.len(), &map.warnings[..]), (2483, &[][..]));
    // The aliases and the ignored names are for the raw export.
    let (idle, lints): (Vec<&String>, Vec<&String>) =
        map.lints.iter().partition(|lint| lint.ends_with("has that name"));
    assert_eq!(idle.len(), 15);
    assert_eq!(lints, ["a duplicate of \"boiteauxlettres\" at [102.9262, 0.9745, 20.2838] is dropped"]);

    let named =
        |name: &'static str| map.placements.iter().filter(|at| map.models[at.model].name == name).collect::<Vec<_>>();
    assert!(
        named("sapin")
            .iter()
            .any(|at| at.transform.position.xz() == DVec2::new(106.303, 41.3326) && at.transform.scale.x == 4.0)
    );
    let keyed: Vec<_> =
        map.placements.iter().filter_map(|at| Some((at.label.key.as_deref()?, at.transform.position.xz()))).collect();
    assert_eq!(keyed, [("repair:pylon", DVec2::new(-31.5396, 36.2489))]);
    let workshop = named("lafabrik")[0].transform;
    assert!(
        (workshop.rotation * Vec3::X).abs_diff_eq(Vec3::new(0.7446, 0.0, -0.6675), 0.001)
            && workshop.scale == Vec3::ONE
    );
}

#[test]
#[ignore = "needs the La-Fabrik map, from GLEANER_TEST_DATA"]
fn the_raw_export_needs_its_meshes_selected_and_loads_with_no_models() {
    let raw = configured("la-fabrik/map_raw.json", &CONFIG.replace("\"objects\"", "\"meshes\""), false);
    assert_eq!((raw.placements.len(), counts(&raw)["buisson"], counts(&raw)["arbre"]), (2520, 322, 145));
    let rules = "[nodes]\ndrop_duplicates = true";
    let unchanged = configured("la-fabrik/map_raw.json", rules, false);
    assert_eq!(
        (unchanged.placements.len(), counts(&unchanged).len(), counts(&unchanged).get("pylone")),
        (2485, 42, None)
    );
}

/// What the game loads of its plants within a radius of one spot in the fields.
struct InGame {
    radius: f64,
    chunk_count: usize,
    plant_count: usize,
}

const IN_GAME: [InGame; 5] = [
    InGame { radius: 10.0, chunk_count: 0, plant_count: 0 },
    InGame { radius: 20.0, chunk_count: 11, plant_count: 670 },
    InGame { radius: 35.0, chunk_count: 21, plant_count: 949 },
    InGame { radius: 45.0, chunk_count: 27, plant_count: 1113 },
    InGame { radius: 50.0, chunk_count: 31, plant_count: 1137 },
];

/// The game has a chunk for each model in each 35 m square, and measures to the mean of its instances. Gleaner
/// measures to bounds, so it must load as much as the game does and every plant in range, but not the whole map.
#[test]
#[ignore = "needs the La-Fabrik map, from GLEANER_TEST_DATA"]
fn streaming_loads_what_the_games_chunks_would_and_each_plant_in_range() {
    let map = configured("la-fabrik/map.json", CONFIG, true);
    let mut chunks = BTreeMap::<(usize, [i32; 2]), Vec<_>>::new();
    for (at, id) in map.placements.iter().zip(1..) {
        let place = at.transform.position.xz();
        chunks.entry((at.model, (place / 35.0).floor().as_ivec2().into())).or_default().push((id, place));
    }
    let unstreamed = ["lafabrik", "ecole", "fermeverticale", "generateur", "tuyauxlac", "terrain"];
    chunks.retain(|(model, _), _| !unstreamed.contains(&&map.models[*model].name[..]));
    assert_eq!(chunks.len(), 216);
    chunks.retain(|(model, _), _| PLANTS.contains(&&map.models[*model].name[..]));
    assert_eq!(chunks.len(), 130);

    let mut scene = scene_of(map, 1);
    let eye = DVec2::new(0.0, -40.0);
    for InGame { radius, chunk_count, plant_count } in IN_GAME {
        let centre =
            |members: &[(u32, DVec2)]| members.iter().map(|(_, place)| place).sum::<DVec2>() / members.len() as f64;
        let near: Vec<_> = chunks.values().filter(|members| centre(members).distance(eye) <= radius).collect();
        assert_eq!(near.len(), chunk_count);
        assert_eq!(near.iter().map(|members| members.len()).sum::<usize>(), plant_count);
        scene.settle(DVec3::new(eye.x, 0.0, eye.y), &Streaming::within(radius as f32), |_| {}).unwrap();
        let loaded: BTreeSet<u32> = scene.world.handles().map(|handle| scene.world.get(handle).unwrap().id).collect();
        assert!(chunks.values().flatten().all(|(id, place)| loaded.contains(id) || place.distance(eye) > radius));
        assert!(loaded.len() >= plant_count && loaded.len() < 2200, "{} within {radius} m", loaded.len());
    }

    for (family, count) in [("trees", 188), ("crops", 1824), ("vegetation", 2324), ("landmarks", 4)] {
        scene.world.set_family_hidden(family, true);
        let models = scene.world.model_table().entries().iter().zip(&scene.catalog().manifest.models);
        let hidden = models.filter(|(entry, _)| !scene.world.model_table().is_shown(entry));
        assert_eq!(hidden.map(|(_, facts)| facts.instances).sum::<u64>(), count);
        scene.world.set_family_hidden(family, false);
    }
}
