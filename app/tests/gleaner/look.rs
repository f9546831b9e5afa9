//! Exposure, tone maps, haze, the night sky, environments, and glTF's glass, lacquer and specular.

use std::f32::consts::PI;

use glam::{DVec3, Vec3};
use gleaner::{Camera, Finish, Look, Material, Moon, Settings, Sun, ToneMap, World, load_environment};

use crate::command_line::{RENDER, map_folder};
use crate::light_meter::{FLOOR, dark_floor, darken, environment, hdr_file, linear_middle, matt, radiance_at};
use crate::support::*;

fn change_look(world: &mut World, change: impl FnOnce(&mut Look)) {
    let mut look = world.look();
    change(&mut look);
    world.set_look(look).unwrap();
}

fn one_pixel() -> Settings {
    settings([1, 1], 1.0)
}

fn ahead() -> Camera {
    look([0.0, 0.0, 2.0], [0.0; 3])
}

fn down() -> Camera {
    look([0.0, 1.0, 0.1], [0.0; 3])
}

/// In the dark, it fills the view of [`ahead`].
fn glowing_wall(radiance: Vec3) -> Set {
    let mut material = matt(Vec3::ZERO);
    material.emissive = radiance;
    let mut set = Set::of(quad(&material), [scaled([0.0, 0.0, -1.0], [50.0; 3])]);
    darken(&mut set.world);
    set
}

#[track_caller]
fn assert_near(value: Vec3, expected: Vec3, share: f32) {
    assert!(value.abs_diff_eq(expected, share * expected.max_element()), "{value}, against {expected}");
}

#[test]
fn each_stop_of_exposure_doubles_the_light() {
    let mut set = glowing_wall(Vec3::splat(0.2));
    for (stops, expected) in [(-1.0, 0.1), (0.0, 0.2), (2.0, 0.8)] {
        change_look(&mut set.world, |look| look.exposure = stops);
        assert_near(linear_middle(&set.draw(&ahead(), &one_pixel())), Vec3::splat(expected), 0.02);
    }
}

#[test]
fn automatic_exposure_evens_out_a_thousandfold_and_takes_its_time() {
    let [dim, bright] = [0.01, 10.0].map(|radiance| {
        let mut set = glowing_wall(Vec3::splat(radiance));
        change_look(&mut set.world, |look| look.auto_exposure = true);
        set
    });
    let [dim_grey, bright_grey] = [&dim, &bright].map(|set| linear_middle(&set.draw(&ahead(), &one_pixel())).x);
    assert!(0.07 < dim_grey && dim_grey < bright_grey && bright_grey < 0.5, "{dim_grey} and {bright_grey}");

    // The eye comes out of the dark.
    let mut renderer = renderer();
    renderer.settle(&bright.world, &look([0.0, 0.0, 2.0], [0.0, 0.0, 9.0]), &one_pixel()).unwrap();
    let [at_once, later] = [0.05, 10.0].map(|time| {
        renderer.draw(&bright.world, &ahead(), &with(&one_pixel(), |settings| settings.time = time)).unwrap();
        linear_middle(&renderer.last_picture(&bright.world).unwrap()).x
    });
    assert!(at_once > 0.9 && (later - bright_grey).abs() < 0.01, "{at_once}, then {later}");
}

#[test]
fn the_neutral_tone_map_keeps_a_base_colour_and_whitens_a_highlight() {
    // The first has a dielectric's 4% of gloss. The second is worked out by hand from Khronos's equations.
    let cases = [
        (Vec3::new(0.64, 0.34, 0.14), Vec3::new(0.6, 0.3, 0.1)),
        (Vec3::new(4.0, 1.0, 0.0), Vec3::new(0.983, 0.476, 0.306)),
    ];
    for (radiance, expected) in cases {
        let mut set = glowing_wall(radiance);
        change_look(&mut set.world, |look| look.tone_map = ToneMap::Neutral);
        assert_near(linear_middle(&set.draw(&ahead(), &one_pixel())), expected, 0.01);
    }
}

#[test]
fn haze_pales_what_is_far_by_its_factor() {
    let mut set = Set::of(quad(&matt(Vec3::ZERO)), [scaled([0.0, 0.0, -100.0], [50.0; 3])]);
    let settings = with(&one_pixel(), |settings| settings.atmosphere = true);
    let [clear, usual, thick] = [0.0, 1.0, 2.0].map(|haze| {
        change_look(&mut set.world, |look| look.haze = haze);
        radiance_at(&mut set.world, &ahead(), &settings).y
    });
    assert!(clear == 0.0 && usual > 0.0 && (1.8..2.02).contains(&(thick / usual)), "{clear}, {usual} and {thick}");
}

#[test]
fn at_night_the_moon_shows_among_stars_and_casts_shadows() {
    let mut set = Set::of(quad(&matt(Vec3::ONE)), [FLOOR]).and(cube(Vec3::ZERO), [at([3.0, 3.0, 0.0])]);
    set.world.set_sun(Sun::at(0.0, -30.0)).unwrap();
    set.world.set_moon(Moon::at(0.0, 45.0)).unwrap();
    let sky = set.draw(&look([0.0, 9.0, 0.0], [1.0, 10.0, 0.0]), &settings([201, 201], 1.0));
    let stars = sky.colors.iter().filter(|&&color| (50..300).contains(&brightness(color))).count();
    assert!(linear_middle(&sky).x > 0.4 && (3..2000).contains(&stars), "{} and {stars}", linear_middle(&sky));

    let shadowed = with(&one_pixel(), |settings| settings.shadow_size = 256);
    let [shade, moonlit] = [&shadowed, &one_pixel()].map(|settings| radiance_at(&mut set.world, &down(), settings).z);
    assert!(moonlit > 1.5 * shade && shade > 0.0, "{shade} and {moonlit}");
}

#[test]
fn an_environment_is_the_background_and_lights_the_floor_as_its_integral_says() {
    let mut set = dark_floor();
    // Its left half, towards -Z, is red. Its right half is blue.
    set.world.set_environment(Some(environment(|column, _| if column < 32 { Vec3::X } else { Vec3::Z * 0.5 })));
    assert_near(radiance_at(&mut set.world, &look([0.0, 1.0, 0.0], [0.0, 2.0, -3.0]), &one_pixel()), Vec3::X, 0.02);
    assert_near(radiance_at(&mut set.world, &down(), &one_pixel()), Vec3::new(0.5, 0.0, 0.25), 0.03);
}

#[test]
fn an_environments_sun_casts_shadows() {
    let mut set = dark_floor().and(cube(Vec3::ZERO), [scaled([3.0, 3.0, 0.0], [2.0; 3])]);
    let texel = |column, row| Vec3::splat(if (column, row) == (32, 8) { 500.0 } else { 0.1 });
    set.world.set_environment(Some(environment(texel)));
    let shadowed = with(&one_pixel(), |settings| settings.shadow_size = 256);
    let [shade, sunlit] = [&shadowed, &one_pixel()].map(|settings| radiance_at(&mut set.world, &down(), settings).x);
    let polar_angle = 8.5 / 32.0 * PI;
    let from_sun = 500.0 * polar_angle.sin() * (PI / 32.0).powi(2) * polar_angle.cos() / PI;
    assert!(shade < 0.13 && (sunlit / (0.1 + from_sun) - 1.0).abs() < 0.02, "{shade} and {sunlit}");
}

#[test]
#[ignore = "needs a real environment, from GLEANER_TEST_DATA"]
fn a_real_environment_matches_a_cpu_evaluation() {
    let expected = read_json(&real_data("lights/expected.json"));
    let facts = &expected["files"]["venice_sunset_1k.hdr"];
    let vector = |value: &serde_json::Value| serde_json::from_value::<Vec3>(value.clone()).unwrap();
    let mut set = dark_floor();
    set.world.set_environment(Some(load_environment(real_data("lights/venice_sunset_1k.hdr")).unwrap()));
    let irradiance = radiance_at(&mut set.world, &down(), &one_pixel()) * PI;
    println!("{irradiance}, against {}", facts["irradiance_facing_up"]);
    assert_near(irradiance, vector(&facts["irradiance_facing_up"]), 0.02);
    set.world.remove(set.handles[0]).unwrap();
    for sample in facts["samples"].as_array().unwrap() {
        let [polar, turn] = ["row", "col"].map(|key| (sample[key].as_f64().unwrap() + 0.5) / 512.0 * f64::from(PI));
        let way = DVec3::new(-turn.cos() * polar.sin(), polar.cos(), -turn.sin() * polar.sin());
        assert_near(
            radiance_at(&mut set.world, &Camera::look_at(DVec3::ZERO, way), &one_pixel()),
            vector(&sample["rgb"]),
            0.02,
        );
    }
}

fn finished(color: Vec3, change: impl FnOnce(&mut Finish)) -> Material {
    let mut material = Material::colored(color);
    material.roughness = 0.1;
    change(&mut material.finish);
    material
}

#[test]
fn glass_tints_what_is_behind_it_and_passes_less_at_a_slant() {
    let tint = Vec3::new(0.9, 0.5, 0.1);
    let mut set =
        glowing_wall(Vec3::ONE).and(quad(&finished(tint, |finish| finish.transmission = 1.0)), [at([0.0; 3])]);
    assert_near(radiance_at(&mut set.world, &ahead(), &one_pixel()), tint * 0.96, 0.02);
    let slanting = radiance_at(&mut set.world, &look([2.0, 0.0, 0.3], [0.0; 3]), &one_pixel());
    assert!((0.3..0.6).contains(&(slanting.x / tint.x)), "{slanting}");
}

#[test]
fn specular_the_index_of_refraction_and_a_clearcoat_set_what_a_black_surface_mirrors() {
    let white = environment(|_, _| Vec3::ONE);
    let mirrored = |change: fn(&mut Finish)| {
        let mut set = Set::of(quad(&finished(Vec3::ZERO, change)), [at([0.0; 3])]);
        set.world.set_environment(Some(white.clone()));
        radiance_at(&mut set.world, &ahead(), &one_pixel())
    };
    assert_near(mirrored(|_| {}), Vec3::splat(0.04), 0.02);
    assert_near(mirrored(|finish| finish.specular = 0.5), Vec3::splat(0.02), 0.02);
    assert_near(mirrored(|finish| finish.specular_color = Vec3::X), Vec3::X * 0.04, 0.02);
    assert_near(mirrored(|finish| finish.ior = 3.0), Vec3::splat(0.25), 0.02);
    assert_near(mirrored(|finish| finish.clearcoat = 1.0), Vec3::splat(0.04 + 0.96 * 0.04), 0.02);
}

#[test]
fn the_options_reach_the_report_and_an_environment_is_packed() {
    let folder = map_folder("sign");
    let folder = folder.path();
    std::fs::write(folder.join("sky.hdr"), hdr_file(8, 4, |column, _| Vec3::X * column as f32 / 8.0)).unwrap();
    let render = |arguments: &str| {
        succeed(&mut program(folder, &format!("{arguments} --plain --json report.json")));
        image::open(folder.join("out.png")).unwrap()
    };
    let by_options = render(&format!("{RENDER} --environment sky.hdr --exposure -1 --haze 3 --tone-map neutral"));
    let reported = &read_json(&folder.join("report.json"))["settings"];
    assert!(reported["exposure"] == -1.0 && reported["haze"] == 3.0 && reported["tone_map"] == "neutral", "{reported}");

    let config = "look = { environment = 'sky.hdr', exposure = -1, tone_map = 'neutral' }";
    std::fs::write(folder.join("gleaner.toml"), config).unwrap();
    succeed(&mut program(folder, "pack map.json -o map.gworld"));
    std::fs::remove_file(folder.join("sky.hdr")).unwrap();
    assert!(render(&RENDER.replace("map.json", "map.gworld")) == by_options);
}

#[test]
fn a_bad_environment_is_refused_with_its_name_and_the_cause() {
    let folder = map_folder("sign");
    let whole = hdr_file(16, 8, |column, _| Vec3::splat(column as f32));
    for (bytes, cause) in [
        (b"a text".to_vec(), "not a Radiance"),
        (whole[..whole.len() - 9].to_vec(), "not a Radiance"),
        (hdr_file(8, 8, |_, _| Vec3::ONE), "twice as wide"),
        (b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 20000 +X 40000\n".to_vec(), "texels along a side"),
    ] {
        std::fs::write(folder.path().join("sky.hdr"), bytes).unwrap();
        fails_with(&mut program(folder.path(), &format!("{RENDER} --environment sky.hdr")), &["sky.hdr", cause]);
    }
}
