//! What happens at the ends of lists, dispatches and picture sizes.

use glam::Vec3;
use gleaner::{Material, RenderError, Renderer, Strategy, World};

use crate::support::*;

/// Each quad is a cluster and so a workgroup, and there are more than the lists start with room for.
#[test]
fn more_instances_than_a_dispatch_has_workgroups_are_all_drawn() {
    const SIDE: u32 = 520;
    let place = |i: u32| at([f64::from(i % SIDE) - 259.5, 259.5 - f64::from(i / SIDE), 0.0]);
    let set = Set::of(quad(&Material::colored(Vec3::ONE)), (0..SIDE * SIDE).map(place));
    let camera = look([0.0, 0.0, 260.0 / 30f64.to_radians().tan()], [0.0; 3]);
    let (picture, stats) = set.draw_counting(&camera, &settings([SIDE; 2], 1.0));
    assert!(picture.ids.iter().copied().eq(1..=SIDE * SIDE));
    assert_eq!((stats.instances, stats.overflow, stats.draw_calls <= 4), (u64::from(SIDE * SIDE), false, true));
}

#[test]
fn a_full_list_is_reported_and_coarsens_but_fails_the_reference() {
    let mut options = options();
    options.list_limit = Some(600);
    let mut renderer = Renderer::new(&options).unwrap();
    let set = Set::of(boulder(60), (0..25).map(|i| at([f64::from(i % 5 - 2) * 2.4, f64::from(i / 5 - 2) * 2.4, 0.0])));
    let camera = look([0.0, 0.0, 12.0], [0.0; 3]);
    let settings = settings([200, 200], 0.0);
    let picture = renderer.capture(&set.world, &camera, &settings).unwrap();
    let frames = renderer.take_stats();
    assert!(frames.iter().all(|stats| stats.overflow) && frames.last().unwrap().lod_error_pixels > 0.0);
    assert!((1..=25).all(|id| pixels_of(&picture, id) > 500));

    let reference =
        renderer.capture(&set.world, &camera, &with(&settings, |settings| settings.strategy = Strategy::None));
    assert!(matches!(reference, Err(RenderError::Overflow(_))), "{:?}", reference.err());
}

#[test]
fn resizing_through_nothing_ends_with_the_first_frame() {
    let set = Set::of(boulder(20), [at([0.0; 3])]);
    let camera = look([0.0, 1.0, 3.0], [0.0; 3]);
    let mut renderer = renderer();
    let first = renderer.capture(&set.world, &camera, &settings([800, 600], 1.0)).unwrap();
    for size in [[0, 0], [120, 0], [1, 1]] {
        renderer.draw(&set.world, &camera, &settings(size, 1.0)).unwrap();
    }
    assert!(covered(&first) > 0 && renderer.capture(&set.world, &camera, &settings([800, 600], 1.0)).unwrap() == first);
}

#[test]
fn an_empty_world_is_all_sky_and_bad_settings_are_refused() {
    let world = World::new();
    let camera = look([0.0; 3], [1.0; 3]);
    let mut renderer = renderer();
    let picture = renderer.capture(&world, &camera, &settings([9, 7], 1.0)).unwrap();
    assert_eq!((picture.ids, picture.depths), (vec![0; 63], vec![f32::INFINITY; 63]));
    for (camera, settings) in [
        (camera, settings([100_000, 1], 1.0)),
        (camera, settings([9, 7], f32::NAN)),
        (camera, settings([0, 7], 1.0)),
        (look([1.0; 3], [1.0; 3]), settings([9, 7], 1.0)),
    ] {
        assert!(matches!(renderer.capture(&world, &camera, &settings), Err(RenderError::InvalidInput(_))));
    }
}

#[test]
fn running_out_of_gpu_memory_at_any_point_is_an_error_and_a_smaller_picture_still_draws() {
    let set = Set::of(boulder(20), [at([0.0; 3])]);
    let camera = look([0.0, 1.0, 3.0], [0.0; 3]);
    let limited = |bytes: u64| {
        let mut options = options();
        options.memory_limit = Some(bytes);
        Renderer::new(&options)
    };
    let mut roomy = limited(64 << 20).unwrap();
    let first = roomy.capture(&set.world, &camera, &settings([64, 64], 1.0)).unwrap();
    let needed = roomy.gpu_bytes();
    let huge = roomy.capture(&set.world, &camera, &settings([4000, 4000], 1.0));
    assert!(matches!(huge, Err(RenderError::OutOfMemory)), "{:?}", huge.err());
    assert!(roomy.capture(&set.world, &camera, &settings([64, 64], 1.0)).unwrap() == first);
    // A pixel takes 8 bytes early in a frame, and 4 more late. What a frame took before it failed is given back.
    let with_bytes_a_pixel = |bytes: u64| settings([(((64 << 20) - needed) / bytes).isqrt() as u32; 2], 1.0);
    let late = roomy.settle(&set.world, &camera, &with_bytes_a_pixel(10));
    assert!(matches!(late, Err(RenderError::OutOfMemory)), "{late:?}");
    roomy.settle(&set.world, &camera, &with_bytes_a_pixel(24)).unwrap();
    for eighths in [0, 2, 5, 7] {
        let drawn = limited(needed * eighths / 8)
            .and_then(|mut renderer| renderer.capture(&set.world, &camera, &settings([64, 64], 1.0)));
        assert_eq!(drawn.err().unwrap().to_string(), "the GPU is out of memory");
    }
}
