//! Landscapes, from their files to a blueprint.

use std::path::PathBuf;

use glam::{DVec2, DVec3};
use gleaner_assets::Bounds;

use crate::blueprint::Blueprint;
use crate::options::LoadOptions;

/// 20 m square, and rising from 100 m in the west to 120 m in the east.
const RAMP: &str = "ncols 3 nrows 3 xllcenter 990 yllcenter 1990 cellsize 10  100 110 120 100 110 120 100 110 120";
const ON_RAMP: &str = "terrain.heightmap = 'ramp.asc'\n";
/// One triangle, from y = −1 to y = 1.
const POST: &str = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
                   "min": [0, -1, 0], "max": [1, 1, 0]}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "buffers": [{"byteLength": 36,
                 "uri": "data:application/octet-stream;base64,AAAAAAAAgL8AAAAAAACAPwAAgL8AAAAAAAAAAAAAgD8AAAAA"}]}"#;
const TREES: &str = "x,y,species,tall\n1000,2000,Oak,8\n1005,2005,post,\n1014,2000,elm,4\n";

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        std::fs::create_dir_all(folder.path("models/post")).unwrap();
        for (name, text) in
            [("ramp.asc", RAMP), ("pole.gltf", POST), ("models/post/model.gltf", POST), ("trees.csv", TREES)]
        {
            folder.write(name, text);
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) -> PathBuf {
        std::fs::write(self.path(name), text).unwrap();
        self.path(name)
    }

    fn open(&self, scene: &str, config: Option<&str>) -> Result<Blueprint, String> {
        let options =
            LoadOptions { config: config.map(|text| self.write("rules.toml", text)), ..LoadOptions::default() };
        Blueprint::read(&self.path(scene), &options, &mut |_| {}).map_err(|error| error.to_string())
    }

    fn open_config(&self, text: &str) -> Result<Blueprint, String> {
        self.write("hills.toml", text);
        self.open("hills.toml", None)
    }
}

fn positions(blueprint: &Blueprint) -> Vec<[f64; 3]> {
    let rounded = |position: DVec3| ((position * 1000.0).round() / 1000.0).to_array();
    blueprint.placements.iter().map(|placement| rounded(placement.transform.position)).collect()
}

#[test]
fn a_bare_heightmap_is_a_terrain_with_no_node_and_no_message() {
    let folder = Folder::new();
    let blueprint = folder.open("ramp.asc", None).unwrap();
    assert_eq!([blueprint.placements.len(), blueprint.warnings.len(), blueprint.lints.len()], [0; 3]);
    assert!(blueprint.files.contains(&folder.path("ramp.asc")));
    let landscape = blueprint.landscape.unwrap();
    assert_eq!(landscape.heightfield.range(), [100.0, 120.0]);
    let model = &blueprint.models[landscape.terrain.unwrap().model];
    assert_eq!(model.name, "terrain");
    assert_eq!(model.families, ["terrain"]);
}

#[test]
fn a_bare_table_is_a_wood_around_the_origin() {
    let blueprint = Folder::new().open("trees.csv", None).unwrap();
    assert_eq!(blueprint.models[0].name, "demo:broadleaf");
    assert_eq!(positions(&blueprint), [[-7.0, 0.0, 2.5], [-2.0, 0.0, -2.5], [7.0, 0.0, 2.5]]);
    assert_ne!(blueprint.placements[0].transform.rotation, blueprint.placements[1].transform.rotation);
    assert!(blueprint.landscape.is_none());
}

#[test]
fn rows_get_their_models_and_heights_and_stand_on_the_terrain() {
    let folder = Folder::new();
    let table = "[[table]]\nfile = 'trees.csv'\nmodel_column = 'species'\nheight = 'tall'\n";
    let config = format!("{ON_RAMP}aliases.oak = 'demo:bush'\nmodels.pole.scale = 3\nmodels.post.scale = 5\n{table}");
    let blueprint = folder.open_config(&format!("{config}model = 'pole.gltf'")).unwrap();
    let model_of = |row: usize| &blueprint.models[blueprint.placements[row].model];
    let scale_of = |row: usize| blueprint.placements[row].transform.scale.y;
    assert_eq!([0, 1, 2].map(|row| model_of(row).name.as_str()), ["demo:bush", "post", "pole.gltf"]);
    assert!((Bounds::of(model_of(0).mesh.positions()).max.y * scale_of(0) - 8.0).abs() < 1e-4);
    assert_eq!([scale_of(1), scale_of(2)], [5.0, 2.0]);
    assert_eq!(positions(&blueprint), [[0.0, 110.0, 0.0], [5.0, 120.0, -5.0], [14.0, 122.0, 0.0]]);
    assert!(
        matches!(&blueprint.warnings[..], [warning] if warning.contains("own size") && warning.ends_with("line 3"))
    );
    assert_eq!(blueprint.lints, [""; 0]);
    for name in ["hills.toml", "trees.csv", "pole.gltf", "models/post/model.gltf"] {
        assert!(blueprint.files.contains(&folder.path(name)), "{name}");
    }

    let without_fallback = folder.open_config(&config).unwrap();
    assert_eq!(without_fallback.placements.len(), 2);
    assert!(without_fallback.warnings.iter().any(|warning| warning.ends_with("can give: line 4 (\"elm\")")));
}

#[test]
fn scatter_rules_take_in_the_rules_of_their_models() {
    let folder = Folder::new();
    let rules = "models.grass = { scale = 2, view_distance = 80 }
        scatter = [
            { model = 'demo:grass', per_hectare = 50, scale = [0.5, 1.5], slope = [0, 35], elevation = [105, inf] },
            { model = 'post', per_hectare = 1, mask = 'ramp.asc' },
            { model = 'post', per_hectare = 1, seed = 77 },
        ]
        terrain.layer = [{ color = '#ffffff', elevation = [115, inf] }]";
    let blueprint = folder.open_config(&format!("{ON_RAMP}{rules}")).unwrap();
    assert_eq!([blueprint.warnings, blueprint.lints], [[""; 0]; 2]);
    let landscape = blueprint.landscape.unwrap();
    let [grass, masked, seeded] = &landscape.rules[..] else { panic!("{:?}", landscape.rules) };
    assert_eq!([grass.scale, grass.slope_degrees, grass.elevation], [[1.0, 3.0], [0.0, 35.0], [105.0, f32::INFINITY]]);
    assert_eq!([grass.foot_height, masked.foot_height], [0.0, -1.0]);
    assert_eq!([grass.seed, masked.seed, seeded.seed], [1, 2, 77]);
    assert_eq!(masked.mask.as_ref().unwrap().density_at(DVec2::ZERO), 1.0);
    assert_eq!(masked.model, seeded.model);
    assert_eq!(blueprint.models[grass.model].view_distance, Some(80.0));
    assert_eq!(blueprint.models[grass.model].families, ["vegetation", "grass"]);
    assert_eq!(landscape.terrain.unwrap().layers[0].elevation, [115.0, f32::INFINITY]);
}

#[test]
fn a_scattered_model_with_a_light_gets_a_warning() {
    let config = "scatter = [{ model = 'post', per_hectare = 1 }]\nmodels.post.lights = [{ intensity = 9 }]";
    let warnings = Folder::new().open_config(config).unwrap().warnings;
    assert_eq!(warnings, ["\"post\" has no lights, fires, plumes or motion where it is scattered"]);
}

#[test]
fn without_a_terrain_rules_cover_the_tables_or_a_square_kilometre() {
    let folder = Folder::new();
    let scatter = "scatter = [{ model = 'post', per_hectare = 1 }]\n";
    let table = "table = [{ file = 'trees.csv', model = 'post' }]\n";
    for (config, half_extent) in [(scatter.into(), [500.0; 2]), (format!("{scatter}{table}"), [7.0, 2.5])] {
        let blueprint = folder.open_config(&config).unwrap();
        assert_eq!(blueprint.warnings, [""; 0]);
        assert!(positions(&blueprint).iter().all(|position| position[1] == 1.0));
        let landscape = blueprint.landscape.unwrap();
        assert!(landscape.terrain.is_none());
        assert_eq!(landscape.heightfield.half_extent().to_array(), half_extent);
    }
}

#[test]
fn the_nodes_of_a_gltf_file_or_a_map_snap_to_a_configs_heightmap() {
    let folder = Folder::new();
    assert_eq!(positions(&folder.open("pole.gltf", Some(ON_RAMP)).unwrap()), [[0.0, 111.0, 0.0]]);

    let node = |x| {
        format!(
            r#"{{"name": "post", "type": "Object3D", "position": [{x}, 7, 0], "rotation": [0, 0, 0], "scale": [1, 1, 1]}}"#
        )
    };
    folder.write("map.json", &format!("[{}, {}]", node(-10), node(50)));
    let blueprint = folder.open("map.json", Some(ON_RAMP)).unwrap();
    assert_eq!(positions(&blueprint), [[-10.0, 101.0, 0.0], [50.0, 7.0, 0.0]]);
    assert!(matches!(&blueprint.warnings[..], [warning] if warning.ends_with("no ground there: 1")));
}

#[test]
fn a_landscape_that_cannot_be_used_says_why() {
    let folder = Folder::new();
    let layers = "[[terrain.layer]]\ncolor = '#000000'\n".repeat(9);
    for (config, cause) in [
        ("sun.azimuth = 3", "not a scene"),
        ("terrain.cell_size = 3", "needs a `heightmap` or a `model`"),
        ("terrain.heightmap = 'absent.tif'", "absent.tif: "),
        ("terrain.hightmap = 'ramp.asc'", "did you mean `heightmap`?"),
        ("terrain = { model = 'ground', heightmap = 'ramp.asc' }", "takes no `heightmap`"),
        ("terrain.cell_size = [1, nan]", "`cell_size` must be above 0"),
        ("terrain.height_range = [9, 3]", "`height_range` must rise"),
        ("terrain.crs = 'EPSG:1'", "not a known coordinate system"),
        (&layers, "the limit is 8"),
        ("table = [{ file = 'trees.csv' }]", "needs a `model`"),
        ("table = [{ file = 'trees.csv', model = 'post', east = 'x' }]", "both `east` and `north`"),
        ("table = [{ file = 'trees.csv', model_column = 'tall' }]", "3 rows are left out for want of a model"),
        ("scatter = [{ model = 'post', per_hectare = -1 }]", "from 0 to a million"),
        ("scatter = [{ model = 'post', per_hectare = 2e6 }]", "from 0 to a million"),
        ("scatter = [{ model = 'post', per_hectare = 1, slope = [40, 10] }]", "slopes must rise"),
        ("scatter = [{ model = 'post', per_hectare = 1, elevation = [nan, 1] }]", "elevations must rise"),
        ("scatter = [{ model = 'post', per_hectare = 1, scale = 0 }]", "scales must rise"),
        ("scatter = [{ model = 'demo:palm', per_hectare = 1 }]", "the built-in ones are demo:fir"),
        ("scatter = [{ model = 'fir', per_hectare = 1 }]", "the model \"fir\" is not a folder in"),
        ("models.post.view_distance = 0", "above 0"),
    ] {
        let error = folder.open_config(config).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}
