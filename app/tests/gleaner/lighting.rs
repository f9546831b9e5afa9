//! Shadows, blending and anti-aliasing.

use glam::{Vec3, Vec4};
use gleaner::{LoadOptions, Material, Mesh, Picture, Scene, Settings, Sun};
use gleaner_assets::{Encoding, procedural};

use crate::materials::slot;
use crate::support::*;

fn middle(picture: &Picture) -> [u8; 4] {
    picture.colors[(picture.size[1] / 2 * picture.size[0] + picture.size[0] / 2) as usize]
}

fn shadowed(size: [u32; 2]) -> Settings {
    with(&settings(size, 1.0), |settings| {
        settings.shadow_size = 512;
        settings.shadow_distance = 60.0;
    })
}

/// Ground at y = 0, with id 1.
fn ground(sun: Sun) -> Set {
    let mut set = Set::of(cube(Vec3::ZERO), [scaled([0.0, -0.5, 0.0], [200.0, 1.0, 200.0])]);
    set.world.set_sun(sun).unwrap();
    set
}

fn glass(color: Vec4) -> Material {
    let mut material = Material::colored(Vec3::ZERO);
    material.base_color = color;
    material.blend = true;
    material.unlit = true;
    material.double_sided = true;
    material
}

#[test]
fn a_shadow_stays_when_its_caster_is_behind_the_camera_or_behind_a_wall() {
    // The sun is low in the +Z, so the pillar's shadow lies along the Z axis, through the origin.
    let pillar = scaled([0.0, 10.0, 20.0], [2.0, 20.0, 2.0]);
    let wall = scaled([6.0, 10.0, 8.0], [6.0, 20.0, 0.2]);
    for (eye, in_frustum) in [([0.0, 3.0, 6.0], false), ([12.0, 3.0, -4.0], true)] {
        let mut set = ground(Sun::at(90.0, 15.0)).and(cube(Vec3::ZERO), [pillar, wall]);
        let mut camera = look(eye, [0.0; 3]);
        camera.fov_degrees = 100.0;
        let shaded = set.draw(&camera, &shadowed([129, 65]));
        assert_eq!((pixels_of(&shaded, 2), pixels_of(&shaded, 3) > 0), (0, in_frustum));
        set.world.remove(set.handles[1]).unwrap();
        let lit = set.draw(&camera, &shadowed([129, 65]));
        assert!(brightness(middle(&shaded)) + 40 < brightness(middle(&lit)), "from {eye:?}");
    }
}

#[test]
fn open_ground_does_not_shadow_itself_under_any_sun() {
    for elevation in [3.0, 20.0, 90.0] {
        let set = ground(Sun::at(30.0, elevation));
        let camera = look([0.0, 1.7, 0.0], [9.0, 0.0, 4.0]);
        let [plain, shaded] =
            [settings([96, 64], 1.0), shadowed([96, 64])].map(|settings| set.draw(&camera, &settings));
        assert!(covered(&plain) > 3000 && differing(&plain, &shaded, 1).is_empty(), "at {elevation}°");
    }
}

#[test]
fn the_sun_shines_through_the_holes_of_an_alpha_tested_leaf() {
    let mut leaf = Material::colored(Vec3::ONE);
    leaf.alpha_cutoff = Some(0.5);
    leaf.textures[0] = slot(64, Encoding::cutout(0.5, 1.0), |x, _| [255, 255, 255, if x < 32 { 255 } else { 0 }]);
    let set = ground(Sun::at(90.0, 45.0)).and(quad(&leaf), [scaled([0.0, 10.0, 10.0], [8.0; 3])]);
    let [under_leaf, under_hole, open] = [-2.0, 2.0, 9.0]
        .map(|x| brightness(middle(&set.draw(&look([x, 3.0, 3.0], [x, 0.0, 0.0]), &shadowed([33, 33])))));
    assert!(under_leaf + 60 < open && under_hole.abs_diff(open) < 4, "{under_leaf}, {under_hole}, {open}");
}

#[test]
fn concentric_glass_cubes_are_steady_with_the_outer_one_on_top() {
    let glass_cube = |color: Vec4, side: f32| {
        let mut mesh = Mesh::default();
        procedural::add_box(&mut mesh, &glass(color), Vec3::ZERO, Vec3::splat(side));
        mesh
    };
    let cubes = [glass_cube(Vec4::new(0.5, 0.0, 0.0, 0.7), 2.0), glass_cube(Vec4::new(0.0, 0.5, 0.0, 0.7), 1.0)];
    let pictures = [[0, 1], [1, 0]].map(|order| {
        let set = order.iter().fold(Set::default(), |set, &i| set.and(cubes[i].clone(), [at([0.0; 3])]));
        [(); 5].map(|()| set.draw(&look([1.0, 0.7, 4.0], [0.0; 3]), &settings([65, 65], 1.0)))
    });
    assert!(pictures.as_flattened().iter().all(|picture| picture.colors == pictures[0][0].colors));
    let [red, green, blue, _] = middle(&pictures[0][0]);
    assert!(red > green + 20 && green > blue + 20, "{red}, {green}, {blue}");
}

#[test]
fn of_two_panes_that_share_an_origin_the_nearer_is_on_top_from_either_side() {
    let pane = |color: Vec4, z: f32| {
        let mut mesh = Mesh::default();
        mesh.append(&quad(&glass(color)), glam::Affine3A::from_translation(Vec3::Z * z));
        mesh
    };
    let set = Set::of(pane(Vec4::new(0.5, 0.0, 0.0, 0.7), 0.2), [at([0.0; 3])])
        .and(pane(Vec4::new(0.0, 0.5, 0.0, 0.7), -0.2), [at([0.0; 3])]);
    let [front, back] = [2.0, -2.0].map(|z| middle(&set.draw(&look([0.0, 0.0, z], [0.0; 3]), &settings([9, 9], 1.0))));
    assert!(front[0] > front[1] + 20 && back[1] > back[0] + 20, "{front:?}, {back:?}");
}

#[test]
fn a_stack_of_panes_too_deep_to_walk_is_cut_short_and_reported() {
    let pane = quad(&glass(Vec4::new(0.5, 0.0, 0.0, 0.3)));
    for (panes, is_cut_short) in [(20, false), (3000, true)] {
        let set = Set::of(pane.clone(), (0..panes).map(|index| at([0.0, 0.0, f64::from(index) * -1e-3])));
        let (picture, stats) = set.draw_counting(&look([0.0, 0.0, 2.0], [0.0; 3]), &settings([5, 5], 1.0));
        let [red, green, ..] = middle(&picture);
        assert!(red > green + 50 && stats.overflow == is_cut_short, "{panes} panes: {stats:?}");
    }
}

/// Whether a frame has a pass for blended surfaces.
fn blends(world: &gleaner::World, camera: gleaner::Camera) -> bool {
    let (picture, stats) = draw_counting(world, &camera, &settings([96, 96], 1.0));
    assert!(covered(&picture) > 100);
    stats.passes.iter().any(|(name, _)| name.contains("blend"))
}

#[test]
fn a_blend_material_with_no_alpha_is_drawn_as_opaque_and_at_that_cost() {
    for alpha in [255, 128] {
        let mut material = glass(Vec4::ONE);
        material.textures[0] = slot(4, Encoding::Srgb, |_, _| [90, 200, 60, alpha]);
        let set = Set::of(quad(&material), [at([0.0; 3])]).and(cube(Vec3::ZERO), [at([0.0, 0.0, -2.0])]);
        assert_eq!(blends(&set.world, look([0.0, 0.0, 2.0], [0.0; 3])), alpha < 255);
    }
}

#[test]
#[ignore = "needs artists' models, from GLEANER_TEST_DATA"]
fn a_real_tree_whose_blend_material_has_no_alpha_is_drawn_as_opaque() {
    let tree = real_data("models/tree_island/model.glb");
    let mut options = LoadOptions::default();
    options.cache = Some(model_cache());
    options.compress_textures = false;
    let scene = Scene::load(tree, &options, |_| {}).unwrap();
    let camera = scene.camera(None, 1.0);
    assert!(!blends(&scene.world, camera));
}

#[test]
fn antialiasing_softens_edges_and_a_moving_object_leaves_no_trail() {
    let mut bright = Material::colored(Vec3::ONE);
    bright.unlit = true;
    let mut set = Set::of(quad(&Material::colored(Vec3::ZERO)), [scaled([0.0, 0.0, -1.0], [50.0; 3])])
        .and(quad(&bright), [at([-2.0, 0.0, 0.0])]);
    let camera = look([0.3, 0.2, 5.0], [0.0; 3]);
    let plain = settings([128, 96], 1.0);
    let mut renderer = renderer();
    let smooth = with(&plain, |settings| settings.antialiasing = true);
    let greys = |picture: &Picture| picture.colors.iter().filter(|color| (100..200).contains(&color[1])).count();
    assert_eq!(greys(&renderer.capture(&set.world, &camera, &plain).unwrap()), 0);
    assert!(greys(&renderer.capture(&set.world, &camera, &smooth).unwrap()) > 8);
    for step in 1..=12 {
        set.world.set_transform(set.handles[1], at([f64::from(step) * 0.25 - 2.0, 0.0, 0.0])).unwrap();
        renderer.draw(&set.world, &camera, &smooth).unwrap();
    }
    let moved = renderer.last_picture(&set.world).unwrap();
    let sharp = renderer.capture(&set.world, &camera, &plain).unwrap();
    let by_an_edge = |[x, y]: &[u32; 2]| {
        let id = |dx: u32, dy: u32| sharp.ids[((y + dy - 2) * 128 + x + dx - 2) as usize];
        (0..25).any(|i| id(i % 5, i / 5) != id(2, 2))
    };
    assert!(differing(&moved, &sharp, 12).iter().all(by_an_edge));
}

/// Of the ground under a level roof that faces up or down, with the sun overhead.
fn brightness_under(roof: &Material, faces_up: bool) -> u32 {
    let turn = glam::Quat::from_rotation_x(std::f32::consts::FRAC_PI_2 * if faces_up { -1.0 } else { 1.0 });
    let place = gleaner::Transform { rotation: turn, ..scaled([0.0, 4.0, 0.0], [3.0; 3]) };
    let set = ground(Sun::at(0.0, 89.0)).and(quad(roof), [place]);
    brightness(middle(&set.draw(&look([0.0, 1.5, 4.0], [0.0; 3]), &shadowed([65, 49]))))
}

#[test]
fn a_roof_shades_from_either_side_and_as_much_as_it_is_opaque() {
    let opaque = Material::colored(Vec3::ONE);
    let shaded = brightness_under(&opaque, true);
    assert_eq!(brightness_under(&opaque, false), shaded);
    let [clear, half, dense] = [0.02, 0.5, 0.98].map(|alpha| brightness_under(&glass(Vec4::ONE.with_w(alpha)), true));
    assert!(
        dense.abs_diff(shaded) < 6 && shaded + 40 < half && half + 20 < clear,
        "{shaded}: {dense}, {half}, {clear}"
    );
}

#[test]
fn fragments_that_overflow_their_list_cost_no_layer_and_no_detail() {
    let pane = |layer: u8| scaled([0.0, 0.0, 2.0 + 0.1 * f64::from(layer)], [30.0; 3]);
    let set = Set::of(boulder(20), [at([0.0; 3])]).and(quad(&glass(Vec4::new(0.1, 0.3, 0.9, 0.05))), (0..20).map(pane));
    let camera = look([0.0, 0.0, 6.0], [0.0; 3]);
    let settings = settings([64, 48], 1.0);
    let (roomy, roomy_stats) = set.draw_counting(&camera, &settings);
    let mut options = options();
    options.list_limit = Some(20_000);
    let mut renderer = gleaner::Renderer::new(&options).unwrap();
    let cramped = renderer.capture(&set.world, &camera, &settings).unwrap();
    let stats = renderer.take_stats().pop().unwrap();
    assert_eq!((stats.triangles, stats.lod_error_pixels), (roomy_stats.triangles, 1.0));
    assert_eq!(differing(&cramped, &roomy, 2).len(), 0);
}

#[test]
fn a_picture_too_large_for_whole_stacks_keeps_its_nearest_layers_and_says_if_it_lost_any() {
    let pane = |layer: u8| scaled([0.0, 0.0, 4.0 - 0.1 * f64::from(layer)], [30.0; 3]);
    let panes = |count| Set::of(quad(&glass(Vec4::new(0.1, 0.3, 0.9, 0.1))), (0..count).map(pane));
    let camera = look([0.0, 0.0, 6.0], [0.0; 3]);
    let settings = settings([64, 48], 1.0);
    let mut options = options();
    // That leaves five layers for each pixel.
    options.list_limit = Some(1000);
    let mut renderer = gleaner::Renderer::new(&options).unwrap();
    for (count, kept) in [(4, 4), (20, 5)] {
        let cramped = renderer.capture(&panes(count).world, &camera, &settings).unwrap();
        assert_eq!(renderer.take_stats().pop().unwrap().overflow, count > kept);
        assert_eq!(differing(&cramped, &panes(kept).draw(&camera, &settings), 2).len(), 0, "{count} panes");
    }
}
