//! Plumes: tiers, order, uploads and the picture.

use std::f32::consts::FRAC_PI_2;

use glam::{DVec3, Quat, Vec3};
use gleaner::{
    Camera, Hook, Material, Mount, Picture, Plume, PlumeSettings, RenderError, Settings, Sun, Transform, World,
};

use crate::support::*;

/// The default jet's.
const LENGTH: f64 = 29.23;

/// Blowing along +X.
fn sideways(position: [f64; 3]) -> Mount {
    Mount::at(Transform { rotation: Quat::from_rotation_y(FRAC_PI_2), ..at(position) })
}

fn at_night(mut world: World, plume: Option<Plume>) -> World {
    world.set_sun(Sun::at(0.0, -20.0)).unwrap();
    plume.map(|plume| world.add_nozzle(sideways([0.0; 3]), plume, 1.1).unwrap());
    world
}

/// 20 pixels a metre, with the nozzle at column 20 of row 40.
fn side_view(world: &World, change: impl FnOnce(&mut Settings)) -> Picture {
    let mut camera = look([7.0, 0.0, 100.0], [7.0, 0.0, 0.0]);
    camera.fov_degrees = 2.0 * 0.02f32.atan().to_degrees();
    draw(world, &camera, &with(&settings([320, 80], 1.0), change))
}

fn ahead() -> Camera {
    look([0.0; 3], [0.0, 0.0, -1.0])
}

#[test]
fn tiers_follow_the_distance_and_add_up_to_the_nozzles() {
    let mut world = World::new();
    for z in [-900.0, -901.0, -3000.0, -3001.0, -25_000.0, -26_000.0, 40.0] {
        world.add_nozzle(sideways([0.0, 0.0, z]), Plume::default(), 1.1).unwrap();
    }
    let stats = count(&world, &ahead(), &settings([64, 64], 1.0));
    assert_eq!([stats.plumes.near, stats.plumes.mid, stats.plumes.far, stats.plumes.culled], [1, 2, 2, 2]);
}

#[test]
fn steps_are_shared_by_area_and_custom_qualities_are_held() {
    let world = at_night(World::new(), Some(Plume::default()));
    let hull: f32 = world.snapshot(0.0).jets().values()[0].hull.iter().sum();
    let steps = [0.1, 1.19, 10.0].map(|covered: f64| {
        let distance = (LENGTH * f64::from(hull) / covered).sqrt() / (2.0 * 30f64.to_radians().tan());
        let mut renderer = renderer();
        renderer.settle(&world, &look([5.0, 0.0, distance], [5.0, 0.0, 0.0]), &settings([8, 8], 1.0)).unwrap();
        let (_, verdict) = renderer.plume_order().unwrap()[0];
        verdict.steps
    });
    assert_eq!(steps, [64, 32, 24]);
    let mut custom = PlumeSettings::default();
    custom.near_steps = 10;
    custom.octaves = 5;
    assert_eq!((custom.held().mid_steps, custom.held().octaves), (10, 3));
    assert_eq!(PlumeSettings::of_quality("high"), Some(PlumeSettings::default()));
}

#[test]
fn an_order_within_two_percent_is_kept_and_a_new_one_uploads_nothing() {
    let mut world = World::new();
    let mut renderer = renderer();
    let settings = settings([8, 8], 1.0);
    // Each points away from the eye, so that its key is its nozzle's distance. The eye moves along x.
    let upwards =
        |x: f64, y: f64| Mount::at(Transform { rotation: Quat::from_rotation_x(-FRAC_PI_2), ..at([x, y, 0.0]) });
    let nozzles =
        [(-100.0, 0.0), (100.0, 0.0)].map(|(x, y)| world.add_nozzle(upwards(x, y), Plume::default(), 1.1).unwrap());
    let mut frame = |world: &mut World, x: f64| {
        renderer.draw(world, &look([x, 0.0, 0.0], [x, 0.0, -1.0]), &settings).unwrap();
        let order: Vec<u32> = renderer.plume_order().unwrap().iter().map(|&(slot, _)| slot).collect();
        (order, renderer.take_stats().pop().unwrap().instance_upload_bytes)
    };
    let (order, _) = frame(&mut world, 0.0);
    assert_eq!(order, [0, 1]);
    assert_eq!([-0.94, -1.04].map(|x| frame(&mut world, x)), [(vec![0, 1], 0), (vec![1, 0], 0)]);
    world.add_nozzle(upwards(0.0, 50.0), Plume::default(), 1.1).unwrap();
    let (order, _) = frame(&mut world, 1.0);
    assert_eq!(order, [0, 1, 2]);
    // Only neighbours are compared.
    world.move_nozzle(nozzles[1], upwards(101.5, 0.0)).unwrap();
    assert_eq!(frame(&mut world, 0.0), (vec![0, 1, 2], 40));
    // A settled picture does not depend on the frames before it.
    renderer.settle(&world, &look([0.0; 3], [0.0, 0.0, -1.0]), &settings).unwrap();
    assert_eq!(renderer.plume_order().unwrap().iter().map(|&(slot, _)| slot).collect::<Vec<_>>(), [1, 0, 2]);
}

#[test]
fn a_forced_sort_equals_the_cpus_from_one_nozzle_to_a_hundred_thousand() {
    let mut world = World::new();
    let mut random = fastrand::Rng::with_seed(1);
    let mut places = Vec::<DVec3>::new();
    let settings = with(&settings([8, 8], 1.0), |settings| {
        settings.plumes.always_sort = true;
        settings.plumes.least_screen_share = 0.01;
    });
    for count in [1, 2, 16, 17, 255, 257, 1025, 4097, 65_537, 100_000] {
        while places.len() < count {
            let tie = places.last().filter(|_| random.u32(..8) == 0).copied();
            places.push(tie.unwrap_or_else(|| random_point(&mut random, 20_000.0)));
            world.add_nozzle(sideways(places[places.len() - 1].into()), Plume::default(), 1.1).unwrap();
        }
        let mut renderer = renderer();
        renderer.settle(&world, &ahead(), &settings).unwrap();
        let order = renderer.plume_order().unwrap();
        let mut sorted = order.clone();
        sorted.sort_by(|(slot, verdict), (other_slot, other)| {
            other.key.total_cmp(&verdict.key).then(slot.cmp(other_slot))
        });
        sorted.dedup_by_key(|&mut (slot, _)| slot);
        assert!(order.len() == count && order == sorted, "{count} nozzles");
        for (slot, verdict) in order {
            let place = places[slot as usize];
            let key = place.with_x(0f64.clamp(place.x, place.x + LENGTH)).length();
            assert!((f64::from(verdict.key) - key).abs() < 0.05, "{verdict:?} at {place}");
        }
    }
}

#[test]
fn a_thousand_still_nozzles_take_one_draw_and_upload_nothing() {
    let mut world = World::new();
    let bare = count_steadily(&world, &ahead(), &settings([32, 32], 1.0)).draw_calls;
    let presets = Plume::PRESETS.iter().cycle().map(|name| Plume::preset(name).unwrap());
    for (row, plume) in (0..1000).zip(presets) {
        world.add_nozzle(sideways([0.0, f64::from(row), -2000.0]), plume, 1.1).unwrap();
    }
    let mut renderer = renderer();
    for time in 0..3 {
        let settings = with(&settings([32, 32], 1.0), |settings| settings.time = time.into());
        renderer.draw(&world, &ahead(), &settings).unwrap();
    }
    renderer.finish().unwrap();
    let stats = renderer.take_stats().pop().unwrap();
    assert!(stats.draw_calls <= bare + 2 && stats.draw_calls <= 3);
    assert_eq!((stats.plumes.mid, stats.instance_upload_bytes, stats.plumes.sorted), (1000, 0, false));
}

#[test]
fn a_throttle_is_63_percent_there_after_a_quarter_second_and_is_held_to_its_range() {
    let mut world = World::new();
    let nozzles =
        [f32::NAN, -3.0, 9.0].map(|throttle| world.add_nozzle(sideways([0.0; 3]), Plume::default(), throttle).unwrap());
    assert_eq!(nozzles.map(|nozzle| world.throttle(nozzle).unwrap()), [0.0, 0.0, 1.1]);
    world.snapshot(0.0);
    world.set_throttle(nozzles[0], 1.0).unwrap();
    for frame in 1..=5 {
        world.snapshot(0.05 * f64::from(frame));
    }
    assert!((world.throttle(nozzles[0]).unwrap() - 0.632).abs() < 1e-3);
    for frame in 1..40 {
        world.snapshot(frame.into());
    }
    assert_eq!(world.throttle(nozzles[0]), Ok(1.0));
}

#[test]
fn the_plume_starts_at_the_lip_and_its_diamonds_stand_still() {
    let world = at_night(World::new(), Some(Plume::default()));
    let sky = side_view(&at_night(World::new(), None), |_| {});
    for (time, half) in [(0.0, false), (0.37, false), (1000.2, true)] {
        let picture = side_view(&world, |settings| {
            settings.time = time;
            settings.plumes.half_resolution = half;
        });
        let lit = differing(&picture, &sky, 30);
        assert!((18..=21).contains(&lit.iter().map(|pixel| pixel[0]).min().unwrap()));
        assert!((19..=24).contains(&lit.iter().filter(|pixel| pixel[0] == 22).count()), "not as wide as the lip");
        // The disks are at 1.47 m and then every 1.84 m, and each diamond is brightest a third of a metre on.
        let on_axis = |metres: f32| brightness(picture.colors[40 * 320 + 20 + (metres * 20.0) as usize]);
        let diamonds = [1.8, 3.64, 5.48].map(on_axis);
        let gaps = [1.1, 2.95, 4.8].map(on_axis);
        assert!(
            diamonds.is_sorted_by(|a, b| a >= b) && diamonds.iter().zip(gaps).all(|(a, b)| *a > b + 10),
            "{diamonds:?} {gaps:?}"
        );
    }
}

#[test]
fn a_wall_hides_the_part_of_a_plume_that_is_behind_it() {
    for (half, clip) in [(false, true), (true, true), (false, false)] {
        for (wall_x, lit_from) in [(0.0, None), (-45.0, Some(128))] {
            let wall = || Set::of(quad(&Material::colored(Vec3::ONE)), [scaled([wall_x, 0.0, 15.0], [101.4; 3])]).world;
            let [with_plume, without] = [Some(Plume::default()), None].map(|plume| {
                side_view(&at_night(wall(), plume), |settings| {
                    settings.plumes.half_resolution = half;
                    settings.plumes.clip_to_depth = clip;
                })
            });
            let first_sky = without.ids.iter().position(|&id| id == 0).map(|column| column as u32);
            let first_lit = differing(&with_plume, &without, 1).iter().map(|pixel| pixel[0]).min();
            assert!(
                first_lit == first_sky && first_lit.is_some() == lit_from.is_some(),
                "{first_lit:?} {first_sky:?} {half} {clip}"
            );
        }
    }
}

#[test]
fn haze_moves_the_background_but_by_no_more_than_its_limit() {
    let mut plume = Plume::default();
    plume.exposure = 0.0;
    plume.soot = 0.0;
    plume.refraction = 10.0;
    let mut lamp = Material::colored(Vec3::ZERO);
    lamp.emissive = Vec3::splat(0.5);
    // The lamp's edge runs down the middle of the picture, and a black wall hides the stars.
    let set = Set::of(quad(&lamp), [scaled([-45.0, 0.0, -20.0], [100.0; 3])])
        .and(quad(&Material::colored(Vec3::ZERO)), [scaled([0.0, 0.0, -21.0], [100.0; 3])]);
    let world = at_night(set.world, Some(plume));
    let [hazy, clear] = [true, false].map(|haze| {
        let settings = with(&settings([64, 1080], 1.0), |settings| settings.plumes.haze = haze);
        draw(&world, &look([5.0, 0.0, 9.0], [5.0, 0.0, 0.0]), &settings)
    });
    let moved: Vec<f32> =
        differing(&hazy, &clear, 6).iter().map(|pixel| (pixel[0] as f32 + 0.5 - 32.0).abs()).collect();
    assert!(moved.iter().any(|&pixels| pixels > 4.0) && moved.iter().all(|&pixels| pixels <= 6.5), "{moved:?}");
}

#[test]
fn each_speed_up_leaves_the_picture_much_as_it_is() {
    let world = at_night(World::new(), Plume::preset("afterburner"));
    let usual = side_view(&world, |_| {});
    let changes: [fn(&mut Settings); 5] = [
        |settings| settings.plumes.skip_empty = false,
        |settings| settings.plumes.early_exit = false,
        |settings| settings.plumes.share_steps = false,
        |settings| settings.plumes.baked_noise = false,
        |settings| settings.plumes.detail_distance = 0.0,
    ];
    let total = |picture: &Picture| picture.colors.iter().map(|&color| brightness(color)).sum::<u32>() as f32;
    assert!(changes.iter().all(|change| (total(&side_view(&world, change)) / total(&usual) - 1.0).abs() < 0.05));
    assert!(
        (0.6..1.4)
            .contains(&(total(&side_view(&world, |settings| settings.plumes.cheap_distance = 0.0)) / total(&usual)))
    );
}

#[test]
fn a_nozzle_follows_its_instance_and_hides_and_goes_with_it() {
    let mut set = Set::of(cube(Vec3::Y * 99.0), [at([900.0, 0.0, 0.0])]);
    let mut world = at_night(std::mem::take(&mut set.world), None);
    let jet = set.handles[0];
    let model = set.groups[0].model;
    let sky = side_view(&world, |_| {});
    let nozzle = world.add_nozzle(Mount::on(jet, at([0.0, 0.0, 2.0])), Plume::default(), 1.1).unwrap();
    world.set_transform(jet, sideways([-2.0, 0.0, 0.0]).transform).unwrap();
    let expected = side_view(&at_night(World::new(), Some(Plume::default())), |_| {});
    assert!(differing(&side_view(&world, |_| {}), &expected, 20).len() < 10);
    world.set_model_hidden(model, true).unwrap();
    assert!(differing(&side_view(&world, |_| {}), &sky, 1).is_empty());
    world.set_model_hidden(model, false).and_then(|()| world.set_hidden(jet, true)).unwrap();
    assert!(differing(&side_view(&world, |_| {}), &sky, 1).is_empty());
    world.remove(jet).unwrap();
    assert!(world.set_throttle(nozzle, 1.0).is_err() && side_view(&world, |_| {}) == sky);
}

#[test]
fn a_hook_alters_the_gas_and_its_nans_and_errors_are_contained() {
    let hooked = |body: &str| {
        let mut plume = Plume::default();
        plume.hook =
            Some(Hook::new("gas.glsl", &format!("void alter(PlumePoint point, inout Gas gas) {{\n{body}\n}}")));
        at_night(World::new(), Some(plume))
    };
    // The far half gives off NaN, which must draw as nothing and not as black or white.
    let picture = side_view(
        &hooked(
            "gas.emission *= point.position.z < 4.0 ? vec3(0, 0, 9) : vec3(uintBitsToFloat(0x7fc00000u + uint(point.time)));",
        ),
        |_| {},
    );
    let [red, _, blue, _] = picture.colors[40 * 320 + 56];
    let far = picture.colors[40 * 320 + 160];
    assert!(blue > 150 && red < 40 && (1..80).contains(&brightness(far)), "{red} {blue} {far:?}");
    let error = renderer().capture(&hooked("gas.colour = 1;"), &ahead(), &settings([8, 8], 1.0)).unwrap_err();
    assert!(
        matches!(&error, RenderError::Shader(text) if text.starts_with("gas.glsl:2: ") && text.contains("colour")),
        "{error}"
    );
}

#[test]
fn the_squadron_has_every_preset_and_moving_jets_in_every_tier() {
    let mut scene = demo("demo:squadron");
    assert!(Plume::PRESETS.iter().all(|preset| scene.world.models().any(|(_, name)| name == *preset)));
    let camera = scene.camera(None, 2.0);
    let mut renderer = renderer();
    for time in [0.0, 7.0] {
        scene.animate(time).unwrap();
        renderer.settle(&scene.world, &camera, &settings([96, 48], 1.0)).unwrap();
        let stats = renderer.take_stats().pop().unwrap();
        let tiers = [stats.plumes.near, stats.plumes.mid, stats.plumes.far, stats.plumes.culled];
        assert!(
            tiers.iter().sum::<u32>() == 49 && !tiers[..3].contains(&0) && stats.instance_upload_bytes > 49 * 40,
            "{tiers:?}"
        );
    }
}
