//! Point and spot lights: their formula, their clusters, their shadows, and where they come from.

use std::f32::consts::PI;

use fastrand::Rng;
use glam::{DVec3, Quat, Vec3, Vec4};
use gleaner::{
    Camera, Cone, Instance, Light, LoadOptions, Material, Model, Mount, Picture, Plume, Scene, Settings, Transform,
    World, WorldError,
};
use gleaner_assets::procedural::Plant;
use serde_json::{Value, json};

use crate::command_line::{RENDER, map_folder};
use crate::light_meter::{FLOOR, LUX_PER_UNIT, dark_floor, darken, matt, radiance_at};
use crate::references::sets;
use crate::support::*;

/// What falls on the white floor at `point`.
fn lux_at(world: &mut World, point: DVec3, settings: &Settings) -> Vec3 {
    radiance_at(world, &Camera::look_at(point + DVec3::new(0.0, 0.3, 0.1), point), settings) * PI * LUX_PER_UNIT
}

#[track_caller]
fn assert_within_two_percent(lux: Vec3, expected: Vec3) {
    // A picture has bytes, so a faint channel is known only to a share of the brightest.
    let allowed = (0.02 * expected).max(Vec3::splat(0.001 * expected.max_element() + 1e-3));
    println!("{lux} lux, against {expected}");
    assert!((lux - expected).abs().cmple(allowed).all(), "{lux} lux, against {expected}");
}

/// With any LOD error, lamps would be too small in such a picture, and fade.
fn one_pixel() -> Settings {
    settings([1, 1], 0.0)
}

fn with_shadows(settings: &Settings) -> Settings {
    with(settings, |settings| settings.shadow_size = 256)
}

fn pointing_down(position: [f64; 3]) -> Transform {
    Transform { rotation: Quat::from_rotation_arc(Vec3::Z, Vec3::NEG_Y), ..at(position) }
}

fn ranged(mut light: Light, range: f32) -> Light {
    light.range = Some(range);
    light
}

#[test]
fn the_light_on_a_plane_follows_the_specifications_formula() {
    let color = Vec3::new(1.0, 0.7, 0.5);
    let cone = Cone { inner: 0.3, outer: 0.9 };
    let point = Light::point(color, 300.0);
    for light in [point, ranged(point, 5.0), ranged(Light::spot(color, 300.0, cone), 9.0)] {
        let mut set = dark_floor();
        set.world.add_light(Mount::at(pointing_down([0.0, 2.0, 0.0])), light).unwrap();
        for aside in [0.0f32, 1.0, 2.0, 4.0, 6.0] {
            let distance = aside.hypot(2.0);
            let cosine = 2.0 / distance;
            let window = light.range.map_or(1.0, |range| (1.0 - (distance / range).powi(4)).max(0.0));
            let ramp = light.cone.map_or(1.0, |Cone { inner, outer }| {
                ((cosine - outer.cos()) / (inner.cos() - outer.cos())).clamp(0.0, 1.0)
            });
            let expected = color * 300.0 * cosine * window * ramp * ramp / (distance * distance);
            let lux = lux_at(&mut set.world, DVec3::X * f64::from(aside), &with_shadows(&one_pixel()));
            assert_within_two_percent(lux, expected);
        }
    }
}

#[test]
#[ignore = "needs glTF files with lights, from GLEANER_TEST_DATA"]
fn the_lights_of_real_files_match_a_cpu_evaluation() {
    let expected = read_json(&real_data("lights/expected.json"));
    let vector = |value: &Value| serde_json::from_value::<DVec3>(value.clone()).unwrap();
    let files = expected["files"].as_object().unwrap();
    for (file, facts) in files.iter().filter(|(file, _)| file.ends_with(".gltf")) {
        let path = real_data(&format!("lights/{file}"));
        let lights = facts["lights"].as_array().unwrap();
        let (suns, lamps): (Vec<&Value>, Vec<&Value>) = lights.iter().partition(|light| light["type"] == "directional");
        let read = gleaner_assets::model_file::load(&path, &[]).unwrap().lights;
        assert_eq!(read.len(), lamps.len(), "{file}");
        for (placed, lamp) in read.iter().zip(&lamps) {
            assert!(placed.position.abs_diff_eq(vector(&lamp["position"]), 1e-4), "{file}: {placed:?}");
            assert!(placed.direction.as_dvec3().abs_diff_eq(vector(&lamp["direction"]), 1e-4), "{file}: {placed:?}");
            assert!(placed.light.color.as_dvec3().abs_diff_eq(vector(&lamp["color"]), 1e-4), "{file}: {placed:?}");
            assert_eq!(lamp["intensity"].as_f64(), Some(placed.light.intensity.into()), "{file}");
            assert_eq!(lamp["range"].as_f64(), placed.light.range.map(f64::from), "{file}");
            let outer = placed.light.cone.map_or(0.0, |cone| f64::from(cone.outer));
            assert!((outer - lamp["outer"].as_f64().unwrap_or(0.0)).abs() < 1e-4, "{file}: {placed:?}");
        }

        let mut scene = Scene::load(&path, &LoadOptions::default(), |_| {}).unwrap();
        let [min, max] = scene.bounds();
        assert!(min.abs_diff_eq(vector(&facts["min"]), 1e-3) && max.abs_diff_eq(vector(&facts["max"]), 1e-3), "{file}");
        assert_eq!(facts["triangles"], scene.triangle_count(), "{file}");
        if let Some(sun) = suns.first() {
            assert!(scene.world.sun().direction().as_dvec3().abs_diff_eq(-vector(&sun["direction"]), 1e-4), "{file}");
            continue;
        }
        // A white floor takes the place of the file's own.
        let world = &mut scene.world;
        world.remove_all(&world.handles().collect::<Vec<_>>()).unwrap();
        let floor = world.add_model("floor", Model::cook(&quad(&matt(Vec3::ONE))));
        world.add(Instance::new(floor, FLOOR, 1)).unwrap();
        darken(world);
        for sample in facts["floor_illuminance"].as_array().unwrap() {
            let lux = lux_at(world, vector(&sample["point"]), &one_pixel());
            assert_within_two_percent(lux, vector(&sample["lux_rgb"]).as_vec3());
        }
    }
}

fn pane() -> Material {
    let mut material = Material::colored(Vec3::ONE);
    material.base_color = Vec4::splat(0.5);
    material.blend = true;
    material.double_sided = true;
    material
}

#[test]
fn clustered_shading_equals_shading_with_every_light() {
    let random = &mut Rng::with_seed(4);
    let set = Set::random(random, 200);
    let panes = Vec::from_iter(
        (0..30).map(|_| Transform { scale: Vec3::splat(5.0), ..Transform::at(random_point(random, 30.0)) }),
    );
    let mut set = set.and(quad(&pane()), panes);
    darken(&mut set.world);
    for index in 0..300 {
        let color = Vec3::new(random.f32(), random.f32(), random.f32());
        let mut light = ranged(Light::point(color, 2000.0), 2.0 + 12.0 * random.f32());
        light.cone = (index % 2 == 0).then(|| Cone { inner: 0.1, outer: 0.15 + 1.4 * random.f32() });
        let rotation = Quat::from_array([(); 4].map(|()| random.f32() - 0.5)).normalize();
        let transform = Transform { rotation, ..Transform::at(random_point(random, 40.0)) };
        set.world.add_light(Mount::at(transform), light).unwrap();
    }
    // The size ends within a tile, and spans two zones each way.
    let clustered = with_shadows(&settings([163, 131], 1.0));
    let with_every_light = with(&clustered, |settings| settings.cull_lights = false);
    for fov_degrees in [25.0, 60.0, 130.0] {
        let mut camera = Camera::look_at(random_point(random, 30.0), random_point(random, 10.0));
        camera.fov_degrees = fov_degrees;
        let (picture, stats) = set.draw_counting(&camera, &clustered);
        let lit = picture.colors.iter().filter(|&&color| brightness(color) > 30).count();
        assert!(lit > 1000 && stats.lights.total == 300 && stats.lights.drawn < 300, "{lit} pixels, {stats:?}");
        assert_eq!(differing(&picture, &set.draw(&camera, &with_every_light), 0).len(), 0, "{camera:?}");
    }
}

fn total_brightness(picture: &Picture) -> u32 {
    picture.colors.iter().map(|&color| brightness(color)).sum()
}

#[test]
fn a_lamp_lights_blended_surfaces_and_impostors() {
    let blended = Set::of(quad(&pane()), [scaled([0.0, 4.0, 0.0], [8.0; 3])]);
    let tree = Set::of(Plant::Tree.mesh(), [at([0.0; 3])]);
    for (mut set, impostors) in [(blended, 0), (tree, 1)] {
        darken(&mut set.world);
        set.world.add_light(Mount::at(at([0.0, 6.0, 15.0])), Light::point(Vec3::ONE, 50_000.0)).unwrap();
        let camera = look([0.0, 4.0, 90.0], [0.0, 4.0, 0.0]);
        let lit = settings([64, 64], 1.0);
        let (picture, stats) = set.draw_counting(&camera, &lit);
        assert!(total_brightness(&picture) > 500 && stats.impostors == impostors, "{stats:?}");
        assert_eq!(total_brightness(&set.draw(&camera, &with(&lit, |settings| settings.lamps = false))), 0);
    }
}

#[test]
fn a_caster_shadows_a_lamp_from_every_side_unless_the_lamp_has_no_shadows() {
    let mut light = ranged(Light::point(Vec3::ONE, 300.0), 12.0);
    let lamp = DVec3::Y * 2.0;
    for point in
        [DVec3::X * 5.0, DVec3::X * -5.0, DVec3::Z * 5.0, DVec3::Z * -5.0, DVec3::ZERO, DVec3::new(2.0, 0.0, 2.0)]
    {
        let mut set = dark_floor().and(cube(Vec3::ZERO), [scaled(lamp.midpoint(point).into(), [0.5; 3])]);
        light.shadows = true;
        let handle = set.world.add_light(Mount::at(Transform::at(lamp)), light).unwrap();
        assert_eq!(lux_at(&mut set.world, point, &with_shadows(&one_pixel())), Vec3::ZERO, "at {point}");
        light.shadows = false;
        set.world.set_light(handle, light).unwrap();
        assert!(lux_at(&mut set.world, point, &with_shadows(&one_pixel())).x > 3.0, "at {point}");
    }
}

#[test]
fn shadows_are_kept_while_nothing_moves_and_drawn_again_where_something_does() {
    let posts = (0..20).map(|index| scaled([f64::from(index) * 3.0 - 30.0, 0.5, 1.0], [0.4, 1.0, 0.4]));
    let mut set = dark_floor().and(cube(Vec3::ZERO), posts);
    for index in 0..20 {
        let mount = Mount::at(at([f64::from(index) * 3.0 - 30.0, 2.0, 0.0]));
        set.world.add_light(mount, ranged(Light::point(Vec3::ONE, 500.0), 5.0)).unwrap();
    }
    let camera = look([0.0, 10.0, 20.0], [0.0; 3]);
    let shadowed = with_shadows(&settings([160, 48], 1.0));
    let mut renderer = renderer();
    let mut next_frame = |world: &World, settings: &Settings| {
        renderer.draw(world, &camera, settings).unwrap();
        let picture = renderer.last_picture(world).unwrap();
        renderer.finish().unwrap();
        (picture, renderer.take_stats().pop().unwrap())
    };
    let (before, first) = next_frame(&set.world, &shadowed);
    assert_eq!([first.lights.drawn, first.lights.shadowed], [20, 16]);
    let (_, still) = next_frame(&set.world, &shadowed);
    assert_eq!([still.shadow_triangles, still.instance_upload_bytes], [0, 0]);

    set.world.set_transform(set.handles[11], scaled([0.6, 0.5, 1.0], [0.4, 1.0, 0.4])).unwrap();
    let (after, moved) = next_frame(&set.world, &shadowed);
    assert!((1..first.shadow_triangles / 2).contains(&moved.shadow_triangles), "{moved:?} after {first:?}");
    let (afresh, _) = next_frame(&set.world, &with(&shadowed, |settings| settings.keep_shadows = false));
    assert!(after == afresh && after != before);
}

#[test]
fn from_ever_farther_away_a_shadow_and_then_its_light_fade_without_a_jump() {
    let mut set = dark_floor().and(cube(Vec3::ZERO), [scaled([1.0, 1.0, 0.0], [0.8; 3])]);
    set.world.add_light(Mount::at(at([0.0, 2.0, 0.0])), ranged(Light::point(Vec3::ONE, 1500.0), 6.0)).unwrap();
    let settings = with_shadows(&settings([65, 65], 0.5));
    let mut renderer = renderer();
    let mut greys = Vec::new();
    for step in 0..80 {
        let height = 30.0 * 1.035f64.powi(step);
        let picture = renderer.capture(&set.world, &look([2.0, height, 0.01 * height], [2.0, 0.0, 0.0]), &settings);
        greys.push(crate::light_meter::linear_middle(&picture.unwrap()).x);
    }
    let brightest = greys.iter().copied().fold(0.0, f32::max);
    assert!(greys[0] == 0.0 && brightest > 0.2 && greys[79] == 0.0, "{greys:?}");
    assert!(greys.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.15 * brightest), "{greys:?}");
    assert_eq!(renderer.take_stats().pop().unwrap().lights.drawn, 0);
}

#[test]
fn a_lamp_moves_hides_and_goes_with_its_instance() {
    let mut set = dark_floor().and(cube(Vec3::ZERO), [at([0.0, 4.0, 0.0])]);
    let post = set.handles[1];
    let light = ranged(Light::point(Vec3::ONE, 400.0), 20.0);
    let handle = set.world.add_light(Mount::on(post, at([0.0, -2.0, 0.0])), light).unwrap();
    let world = &mut set.world;
    assert_within_two_percent(lux_at(world, DVec3::ZERO, &one_pixel()), Vec3::splat(100.0));
    world.set_transforms(&[(post, at([0.0, 6.0, 0.0]))]).unwrap();
    assert_within_two_percent(lux_at(world, DVec3::ZERO, &one_pixel()), Vec3::splat(25.0));
    world.set_hidden(post, true).unwrap();
    assert_eq!(lux_at(world, DVec3::ZERO, &one_pixel()), Vec3::ZERO);
    assert_eq!(world.set_light(handle, ranged(light, f32::NAN)), Err(WorldError::OutOfRange("a light's range")));
    world.remove(post).unwrap();
    assert_eq!((world.light_count(), world.remove_light(handle)), (0, Err(WorldError::NoSuchInstance)));
}

#[test]
fn fires_and_plumes_light_what_is_near_them() {
    let mut fire = dark_floor();
    fire.world.add_fire(Mount::at(at([0.0, 1.0, -3.0]))).unwrap();
    let mut rocket = dark_floor();
    let mount = Mount::at(at([4.0, 3.0, -6.0]));
    rocket.world.add_nozzle(mount, Plume::preset("rocket_kerolox").unwrap(), 1.0).unwrap();
    for mut set in [fire, rocket] {
        let lux = lux_at(&mut set.world, DVec3::ZERO, &with(&one_pixel(), |settings| settings.firelight = true));
        assert!(lux.x > 1.0 && lux.x > 2.0 * lux.z, "{lux}");
        assert_eq!(lux_at(&mut set.world, DVec3::ZERO, &one_pixel()), Vec3::ZERO);
    }
}

#[test]
fn lights_of_a_config_and_of_a_models_file_are_reported_and_packed() {
    let folder = map_folder("sign");
    let folder = folder.path();
    let model_path = folder.join("models/sign/model.gltf");
    let mut model = read_json(&model_path);
    model["extensions"] = json!({"KHR_lights_punctual": {"lights": [{"type": "spot", "intensity": 90, "spot": {}}]}});
    model["scenes"][0]["nodes"] = json!([0, 1]);
    let lamp = json!({"translation": [0, 0, 1], "extensions": {"KHR_lights_punctual": {"light": 0}}});
    model["nodes"].as_array_mut().unwrap().push(lamp);
    std::fs::write(&model_path, model.to_string()).unwrap();
    let config = "sun.elevation = -20
        moon.elevation = 50
        look = { exposure = 1, tone_map = 'neutral', haze = 2 }
        lights = [{ position = [0, 0, 900], intensity = 5, range = 3 }]
        models.sign.lights = [{ position = [0, 1, 1], intensity = 40, color = '#ff0000', range = 4 }]";
    std::fs::write(folder.join("gleaner.toml"), config).unwrap();

    let render = |arguments: &str| {
        succeed(&mut program(folder, &format!("{arguments} --plain --json report.json")));
        let lights = read_json(&folder.join("report.json"))["lights"].clone();
        (image::open(folder.join("out.png")).unwrap(), [lights["total"].clone(), lights["drawn"].clone()])
    };
    let (picture, counts) = render(RENDER);
    assert_eq!(counts, [7, 6]);
    succeed(&mut program(folder, "pack map.json -o map.gworld"));
    assert!(render(&RENDER.replace("map.json", "map.gworld")) == (picture.clone(), counts));
    let (unlit, counts) = render(&format!("{RENDER} --off lamps"));
    assert!(unlit != picture && counts == [0, 0]);
}

#[test]
fn a_frame_without_lights_has_none_of_their_passes() {
    let stats = sets::yard().count(&sets::camera(), &with(&Settings::full(), |settings| settings.size = [16, 16]));
    assert!(stats.passes.len() > 5 && stats.passes.iter().all(|(name, _)| !name.starts_with("light")), "{stats:?}");
}
