//! Both rasterisers draw what a ray caster sees, and meet without cracks.

use fastrand::Rng;
use glam::{Quat, Vec3};
use gleaner::{Material, Raster, Strategy, Transform};
use gleaner_reference::{Agreement, Placed};

use crate::support::*;

#[test]
fn ids_and_depths_agree_with_a_ray_caster() {
    for seed in 0..2 {
        let mut random = Rng::with_seed(seed);
        let set = Set::random(&mut random, 600);
        let camera = gleaner::Camera::look_at(random_point(&mut random, 25.0), random_point(&mut random, 5.0));
        let mut instances = Vec::new();
        for Group { mesh, transforms, .. } in &set.groups {
            instances.extend(transforms.iter().map(|&transform| Placed { mesh, transform }));
        }
        let expected = gleaner_reference::cast(&instances, &camera, [317, 203]);
        for raster in rasters() {
            let picture = set.draw(&camera, &with(&settings([317, 203], 0.0), |settings| settings.raster = raster));
            let Agreement { ids, depths } = gleaner_reference::agreement(&picture, &expected);
            assert!(covered(&picture) > 10_000);
            assert!(ids > 0.998 && depths > 0.99, "seed {seed}, {raster:?}: {ids} of ids, {depths} of depths");
        }
    }
}

/// From just above a large closed mesh, one frame has several levels of detail and triangles for both rasterisers.
/// Back faces are not drawn, so a crack would show the sky.
#[test]
fn a_closed_mesh_has_no_cracks_between_rasterisers_or_levels() {
    let set = Set::of(boulder(120), [scaled([0.0; 3], [10.0; 3])]);
    let mut random = Rng::with_seed(5);
    let mut counts = Vec::new();
    for error in [0.0, 1.0, 3.0, 10.0] {
        let mut triangles = 0;
        for (raster, distance) in
            rasters().into_iter().flat_map(|raster| [(raster, 11.05), (raster, 14.0), (raster, 25.0)])
        {
            let mut camera = look([0.0, 0.0, distance], [random.f64(), random.f64(), 0.0]);
            // The picture's corners stay well within the mesh's outline.
            camera.fov_degrees = (7.5 / distance as f32).asin().to_degrees();
            camera.near = 0.01;
            let settings = with(&settings([400, 301], error), |settings| {
                settings.raster = raster;
                settings.count_funnel = true;
            });
            let (picture, stats) = set.draw_counting(&camera, &settings);
            assert_eq!(pixels_of(&picture, 0), 0, "{raster:?} at an error of {error}, from {distance} m");
            triangles += stats.funnel.unwrap().selected_triangles;
        }
        counts.push(triangles);
    }
    assert!(counts[3] * 3 < counts[0] * 2, "no coarser level was drawn: {counts:?}");
}

#[test]
fn the_rasterisers_cover_the_same_pixels() {
    let set =
        Set::of(boulder(40), (0..30).map(|i| at([f64::from(i % 6) * 2.3 - 6.0, f64::from(i / 6) * 2.3 - 4.6, 0.0])));
    let camera = look([1.0, 2.0, 9.0], [0.0; 3]);
    let draw = |raster| set.draw(&camera, &with(&settings([256, 200], 0.0), |settings| settings.raster = raster));
    let hardware = draw(Raster::Hardware);
    assert!(covered(&hardware) > 10_000);
    for raster in rasters() {
        assert_eq!(wrong_pixels(&hardware, &draw(raster)), 0, "{raster:?}");
    }
}

#[test]
fn mesh_shaders_draw_where_the_device_has_them_and_are_refused_by_name_elsewhere() {
    let set = Set::of(boulder(10), [at([0.0; 3])]);
    let by_mesh = with(&settings([32, 32], 1.0), |settings| settings.raster = Raster::Mesh);
    let mut renderer = renderer();
    let drawn = renderer.capture(&set.world, &look([0.0, 0.0, 3.0], [0.0; 3]), &by_mesh);
    match renderer.device().mesh_shaders {
        true => assert!(covered(&drawn.unwrap()) > 200),
        false => assert!(drawn.unwrap_err().to_string().contains("has no mesh shaders")),
    }
}

#[test]
fn a_long_list_is_drawn_in_several_submissions_and_gives_the_same_picture() {
    let place = |index: u32| at([f64::from(index % 200) - 99.5, f64::from(index / 200) - 99.5, 0.0]);
    let set = Set::of(quad(&Material::colored(Vec3::ONE)), (0..40_000).map(place));
    let camera = look([0.0, 0.0, 180.0], [0.0; 3]);
    let whole = with(&settings([200, 200], 0.0), |settings| {
        settings.shadow_size = 128;
        settings.keep_shadows = false;
    });
    let by_raster = rasters().into_iter().map(|raster| with(&whole, |settings| settings.raster = raster));
    let by_the_cpu = with(&whole, |settings| settings.strategy = Strategy::Instanced);
    for whole in by_raster.chain([by_the_cpu]) {
        let sliced = with(&whole, |settings| settings.clusters_per_submission = 16_384);
        let (expected, few) = set.draw_counting(&camera, &whole);
        let (picture, many) = set.draw_counting(&camera, &sliced);
        assert!(many.clusters == 40_000 && many.submissions >= few.submissions + 2, "{many:?}");
        assert!(picture == expected, "{whole:?}");
    }
}

#[test]
fn a_mirrored_instance_is_a_mirror_image() {
    let mut mesh = cube(Vec3::new(1.0, 0.3, 0.0));
    mesh.append(&boulder(12), glam::Affine3A::from_translation(Vec3::new(-0.7, 0.0, 0.4)));
    // The mirror's plane holds the sun, the vertical and the camera, so that the lighting is mirrored too.
    let sun = gleaner::Sun::default().direction().with_y(0.0).normalize();
    let rotation = Quat::from_rotation_arc(Vec3::Z, sun);
    let camera = look((sun * 5.0 + Vec3::Y * 2.0).as_dvec3().into(), [0.0; 3]);
    for raster in rasters() {
        let [plain, mirrored] = [1.0, -1.0].map(|x| {
            let set = Set::of(mesh.clone(), [Transform { rotation, ..scaled([0.0; 3], [x, 1.0, 1.0]) }]);
            set.draw(&camera, &with(&settings([160, 120], 0.0), |settings| settings.raster = raster))
        });
        let differs = |i: usize| {
            let a = plain.colors[i];
            let b = mirrored.colors[i / 160 * 160 + 159 - i % 160];
            (0..3).any(|channel| a[channel].abs_diff(b[channel]) > 2)
        };
        assert!(covered(&plain) > 1000);
        assert!((0..160 * 120).filter(|&i| differs(i)).count() < 8, "{raster:?}");
    }
}

#[test]
fn coplanar_surfaces_never_blink() {
    let set = [Vec3::X, Vec3::Y, Vec3::Z].into_iter().fold(Set::default(), |set, color| {
        let places =
            (0..60).map(|i| if i < 20 { scaled([0.0; 3], [2.0; 3]) } else { scaled([1.3, 0.0, 0.0], [0.2; 3]) });
        set.and(quad(&Material::colored(color)), places)
    });
    let camera = look([0.7, 0.4, 3.0], [0.0; 3]);
    let settings = settings([64, 48], 1.0);
    let first = set.draw(&camera, &settings);
    assert!(covered(&first) > 500);
    assert!((1..100).all(|_| set.draw(&camera, &settings) == first));
}
