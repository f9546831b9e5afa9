//! The arena, and what it is made with: hooks, fires and picking.

use std::collections::BTreeSet;

use glam::{DVec3, Vec3};
use gleaner::{Hook, Material, Mesh, Mount, RenderError, Sun, World};
use gleaner_scenes::Blueprint;

use crate::support::*;

#[test]
fn the_arena_has_846_objects_in_22_groups() {
    let arena = Blueprint::read("demo:arena".as_ref(), &Default::default(), &mut |_| {}).unwrap();
    let of = |model: usize| arena.placements.iter().filter(move |at| at.model == model);
    let mut counts: Vec<usize> = (0..arena.models.len()).map(|model| of(model).count()).collect();
    counts.sort_unstable();
    assert_eq!(counts, [1, 1, 1, 1, 4, 4, 4, 4, 4, 6, 12, 12, 12, 12, 24, 32, 32, 32, 36, 36, 288, 288]);
    assert_eq!(arena.placements.iter().map(|at| arena.models[at.model].mesh.triangle_count()).sum::<u64>(), 10_800);
    let places = |name: &str| -> Vec<[i32; 2]> {
        let model = arena.models.iter().position(|model| model.name == name).unwrap();
        of(model).map(|at| [at.transform.position.x as i32, at.transform.position.z as i32]).collect()
    };
    assert_eq!(places("arena floor"), [[70, 92], [94, 92], [70, 120], [94, 120], [70, 148], [94, 148]]);
    assert!(places("fence post").chunks(48).all(|posts| posts.iter().collect::<BTreeSet<_>>().len() == 44));
}

#[test]
fn rays_and_pixels_pick_floors_and_pillars_by_name() {
    let scene = demo("demo:arena");
    let mut renderer = renderer();
    let mut down = |x: f64, z: f64| {
        let hit = renderer.pick_ray(&scene.world, DVec3::new(x, 50.0, z), DVec3::NEG_Y).unwrap()?;
        Some((scene.label(hit.id).unwrap().key?.to_string(), (hit.position.y * 100.0).round() / 100.0))
    };
    let picks = [down(94.0, 120.0), down(62.0, 102.0), down(102.0, 138.0), down(82.0, 92.0)];
    let expected =
        [Some(("arena-floor:4", 0.42)), Some(("forfeit_pillar_1_sw", 1.6)), Some(("forfeit_pillar_6_ne", 1.6)), None];
    assert_eq!(picks, expected.map(|pick| pick.map(|(key, y)| (key.to_string(), y))));

    let camera = scene.camera(None, 1.5);
    let settings = settings([96, 64], 1.0);
    let picture = renderer.capture(&scene.world, &camera, &settings).unwrap();
    for index in (0..96 * 64).step_by(131) {
        let hit = renderer.pick(&scene.world, &camera, &settings, [index % 96, index / 96]).unwrap();
        assert_eq!(hit.map_or(0, |hit| scene.world.get(hit.instance).unwrap().id), picture.ids[index as usize]);
    }
}

#[test]
fn time_changes_the_glow_and_the_fire_within_ten_draws_and_uploads_nothing() {
    let mut scene = demo("demo:arena");
    let mut renderer = renderer();
    let camera = look([85.0, 90.0, 230.0], [85.0, 0.0, 110.0]);
    let [before, after] = [0.0, 0.2].map(|time| {
        scene.animate(time).unwrap();
        renderer
            .capture(&scene.world, &camera, &with(&settings([480, 320], 1.0), |settings| settings.time = time))
            .unwrap()
    });
    let stats = renderer.take_stats().pop().unwrap();
    assert_eq!((stats.draw_calls, stats.instance_upload_bytes, stats.fires), (3, 0, 28));
    assert!(before.ids == after.ids && before.colors != after.colors);
}

fn hooked(hook: Option<Hook>, change: impl FnOnce(&mut Material)) -> Mesh {
    let mut material = Material::colored(Vec3::ZERO);
    material.hook = hook;
    change(&mut material);
    let mut mesh = Mesh::default();
    gleaner_assets::procedural::add_box(&mut mesh, &material, Vec3::ZERO, Vec3::splat(2.0));
    mesh
}

/// Straight down on a point of a cube's top, with pixels of a millimetre or so.
fn top_color(set: &mut Set, x: f64, z: f64, time: f64) -> [u8; 4] {
    set.draw(&look([x, 1.02, z], [x, 0.0, z]), &with(&settings([9, 9], 1.0), |settings| settings.time = time)).colors
        [40]
}

#[test]
fn paving_has_its_joint_colour_up_close_and_is_even_from_afar() {
    let mut paved = Set::of(hooked(Hook::built_in("paving"), |_| {}), [scaled([72.0, 0.0, 90.0], [400.0, 1.0, 400.0])]);
    let joint = hooked(None, |material| {
        material.base_color = glam::vec4(0.4, 0.32, 0.22, 1.0);
        material.roughness = 0.9;
    });
    let expected = top_color(&mut Set::of(joint, [at([72.0, 0.0, 90.0])]), 72.0, 90.0, 0.0);
    assert!(
        top_color(&mut paved, 72.0, 90.0, 0.0) == expected
            && brightness(top_color(&mut paved, 72.6, 90.6, 0.0)) > brightness(expected) + 30
    );
    let far = paved.draw(&look([72.0, 100.0, 90.0], [72.0, 0.0, 90.0]), &settings([32, 32], 1.0));
    assert!(far.colors.chunks(32).all(|row| row.windows(2).all(|pair| pair[0][0].abs_diff(pair[1][0]) <= 1)));
}

#[test]
fn a_brazier_flickers_within_its_range_and_only_on_top() {
    let lamp = |hook: Option<Hook>, glow: f32| {
        let mut set = Set::of(hooked(hook, |material| material.emissive = Vec3::splat(glow)), [at([0.0; 3])]);
        set.world.set_sun(Sun::at(0.0, -20.0)).unwrap();
        set
    };
    let [least, most] = [0.37, 0.88].map(|share| top_color(&mut lamp(None, 0.3 * share), 0.0, 0.0, 0.0)[0]);
    let mut brazier = lamp(Hook::built_in("brazier"), 0.3);
    let reds: BTreeSet<u8> =
        (0..40).map(|step| top_color(&mut brazier, 0.0, 0.0, 0.043 * f64::from(step))[0]).collect();
    assert!(reds.len() > 15 && reds.iter().all(|red| (least..=most).contains(red)), "{reds:?}");
    assert!(brazier.draw(&look([0.0, 0.0, 2.0], [0.0; 3]), &settings([9, 9], 1.0)).colors[40][0] < 10);
}

#[test]
fn two_hooks_may_share_names_and_a_faulty_one_is_named() {
    let glow = |color: &str| {
        let source = format!(
            "const vec3 light = vec3({color});\nvec3 tint() {{ return light; }}\nvoid paint(Point p, inout Surface s) {{ s.emissive = tint(); }}"
        );
        hooked(Some(Hook::new("glow", &source)), |_| {})
    };
    let mut set = Set::of(glow("9, 0, 0"), [at([0.0; 3])]).and(glow("0, 9, 0"), [at([5.0, 0.0, 0.0])]);
    assert_eq!(
        [0.0, 5.0].map(|x| top_color(&mut set, x, 0.0, 0.0).map(|channel| channel > 200)),
        [[true, false, false, true], [false, true, false, true]]
    );
    for (source, start) in
        [("float f;", "bad.glsl: this hook must define `void paint("), ("\n\nvoid paint(int x) { y; }", "bad.glsl:3: ")]
    {
        let set = Set::of(hooked(Some(Hook::new("bad.glsl", source)), |_| {}), [at([0.0; 3])]);
        let error = renderer().capture(&set.world, &look([0.0; 3], [1.0; 3]), &settings([8, 8], 1.0)).unwrap_err();
        assert!(matches!(&error, RenderError::Shader(text) if text.starts_with(start)), "{error}");
    }
}

#[test]
fn a_flame_stays_within_its_bounds_is_hidden_by_a_wall_and_is_culled_with_its_emitter() {
    let mut world = World::new();
    world.set_sun(Sun::at(0.0, -20.0)).unwrap();
    // 100 pixels a metre, with the fire's foot at column 50 of row 80.
    let mut camera = look([0.0, 0.3, 50.0], [0.0, 0.3, 0.0]);
    camera.fov_degrees = 2.0 * 0.01f32.atan().to_degrees();
    let at_time = |time: f64| with(&settings([100, 100], 1.0), |settings| settings.time = time);
    let sky = draw(&world, &camera, &at_time(0.0));
    for i in 0..40 {
        world.add_fire(Mount::at(at([f64::from(i) * 9.0, 0.0, 0.0]))).unwrap();
    }
    for step in 0..12 {
        let (picture, stats) = draw_counting(&world, &camera, &at_time(0.31 * f64::from(step)));
        let lit = differing(&picture, &sky, 4);
        // A centre is within 6 cm sideways and 60 cm up, and a particle at most 16 cm by 29.
        assert!(
            stats.fires == 1
                && lit.len() > 300
                && lit.iter().all(|[x, y]| x.abs_diff(50) <= 14 && (18..=92).contains(y))
        );
        assert!(picture.colors.iter().any(|color| color[0] > 220 && color[1] > 180), "no yellow-white heart");
    }
    let mut walled = Set::of(quad(&Material::colored(Vec3::ONE)), [scaled([0.0, 0.0, 1.0], [9.0; 3])]);
    let bare = walled.draw(&camera, &at_time(0.0));
    walled.world.add_fire(Mount::at(at([0.0; 3]))).unwrap();
    assert!(differing(&walled.draw(&camera, &at_time(0.0)), &bare, 1).is_empty());
}
