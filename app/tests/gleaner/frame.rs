//! The frame as a whole: what it uploads, and what the manual says of it.

use std::path::Path;

use glam::{Vec3, Vec4};
use gleaner::{Light, Material, Mount, Renderer, Settings};

use crate::references::sets;
use crate::support::*;

const DIAGRAM_START: &str = "<!-- The frame graph writes all that follows. A test checks that it is current. -->\n\n";

#[test]
fn two_renderers_of_one_world_each_upload_a_change_once_and_nothing_while_it_is_still() {
    let mut set = Set::of(cube(Vec3::ZERO), (0..100).map(|index| at([f64::from(index), 0.0, -20.0])));
    let camera = look([0.0; 3], [0.0, 0.0, -1.0]);
    let settings = settings([32, 32], 1.0);
    let mut first = renderer();
    let mut second = Renderer::new(&options()).unwrap();
    let mut uploads = |set: &Set| {
        [&mut *first, &mut second].map(|renderer| {
            renderer.draw(&set.world, &camera, &settings).unwrap();
            renderer.finish().unwrap();
            renderer.take_stats().pop().unwrap().instance_upload_bytes
        })
    };

    let [whole, other] = uploads(&set);
    assert!(whole > 100 * 36 && other == whole, "{whole} and {other} bytes");
    assert_eq!(uploads(&set), [0, 0]);

    set.world.set_transform(set.handles[0], at([0.0, 0.0, -5.0])).unwrap();
    let [change, other] = uploads(&set);
    assert!(change > 0 && change < whole / 4 && other == change, "{change} and {other} bytes");
    assert_eq!(uploads(&set), [0, 0]);
    assert_eq!(first.last_picture(&set.world).unwrap(), second.last_picture(&set.world).unwrap());
}

#[test]
fn moves_in_bulk_upload_little_and_give_the_picture_of_a_whole_upload() {
    let place = |index: usize, z: f64| at([(index % 100) as f64 * 2.0 - 100.0, (index / 100) as f64 * 2.0 - 60.0, z]);
    let mut set = Set::of(cube(Vec3::ZERO), (0..6000).map(|index| place(index, -130.0)));
    let camera = look([0.0; 3], [0.0, 0.0, -1.0]);
    let settings = settings([192, 128], 0.0);
    let mut follower = Renderer::new(&options()).unwrap();
    let mut last = follower.capture(&set.world, &camera, &settings).unwrap();
    let whole = follower.take_stats()[0].instance_upload_bytes;
    // The second round also moves one of them singly, and so overwrites part of the bulk.
    for (z, singles) in [(-110.0, 0), (-150.0, 1)] {
        let moves = Vec::from_iter((0..6000).step_by(5).map(|index| (set.handles[index], place(index, z))));
        set.world.set_transforms(&moves).unwrap();
        for &(handle, _) in &moves[..singles] {
            set.world.set_transform(handle, at([-40.0, -40.0, -100.0])).unwrap();
        }
        let picture = follower.capture(&set.world, &camera, &settings).unwrap();
        let bytes: u64 = follower.take_stats().iter().map(|stats| stats.instance_upload_bytes).sum();
        assert!(bytes < whole / 5, "{bytes} of {whole} bytes");
        assert!(picture.ids != last.ids && picture.ids == set.draw(&camera, &settings).ids);
        last = picture;
    }
}

#[test]
fn a_frame_with_every_effect_has_at_most_thirty_barriers() {
    let mut scene = demo("demo:arena");
    let camera = scene.camera(None, 1.0);
    let settings = with(&Settings::full(), |settings| settings.size = [32, 32]);
    let mut renderer = renderer();
    renderer.settle(&scene.world, &camera, &settings).unwrap();
    scene.animate(1.0).unwrap();
    renderer.draw(&scene.world, &camera, &settings).unwrap();
    renderer.finish().unwrap();
    let stats = renderer.take_stats().pop().unwrap();
    assert!(stats.fires > 0 && (10..=30).contains(&stats.barriers), "{stats:?}");
}

#[test]
fn once_pipelines_are_compiled_ahead_no_frame_needs_another() {
    let mut options = options();
    options.compile_ahead = Some(true);
    let mut renderer = Renderer::new(&options).unwrap();
    let known = renderer.known_pipelines();
    let set = sets::plumes();
    let settings = with(&Settings::full(), |settings| settings.size = [16, 16]);
    renderer.settle(&set.world, &sets::camera(), &settings).unwrap();
    assert!(known > 50);
    assert_eq!(renderer.known_pipelines(), known);
}

/// If this fails after a change to the frame, copy the file that it names over `docs/frame.md`.
#[test]
fn the_manual_has_the_diagram_that_the_graph_writes() {
    let mut glass = Material::colored(Vec3::ONE);
    glass.base_color = Vec4::splat(0.5);
    glass.blend = true;
    let mut set = sets::plumes().and(quad(&glass), [at([0.0; 3])]);
    set.world.add_light(Mount::at(at([0.0, 2.0, 0.0])), Light::point(Vec3::ONE, 100.0)).unwrap();
    let mut settings = Settings::full();
    settings.size = [32, 32];
    settings.shadow_size = 64;
    settings.render_scale = 0.5;
    let mut options = options();
    options.poses_as_desktop = true;
    let mut renderer = Renderer::new(&options).unwrap();
    renderer.settle(&set.world, &sets::camera(), &settings).unwrap();
    set.world.set_transform(set.handles[0], at([0.0, -1.0, 0.0])).unwrap();
    let described = renderer.describe_frame(&set.world, &sets::camera(), &settings).unwrap();

    let manual = include_str!("../../../docs/frame.md");
    let (by_hand, stored) = manual.split_once(DIAGRAM_START).unwrap();
    let current = Path::new(env!("CARGO_TARGET_TMPDIR")).join("frame.md");
    std::fs::write(&current, format!("{by_hand}{DIAGRAM_START}{described}")).unwrap();
    assert!(stored == described, "docs/frame.md should be as {} is", current.display());
}

#[test]
fn the_manual_shows_the_example_pass_as_it_is() {
    let manual = include_str!("../../../docs/adding-a-pass.md");
    let shader = include_str!("../../../shaders/glsl/post/outline.comp");
    let (rust, _tests) = include_str!("../../../renderer/src/post/outline.rs").split_once("\n#[cfg(test)]").unwrap();
    let frame = include_str!("../../../renderer/src/frame.rs");
    let line = frame.lines().find(|line| line.contains("post::outline")).unwrap();
    for part in [shader, rust, line.trim()] {
        assert!(manual.contains(part), "docs/adding-a-pass.md lacks:\n{part}");
    }
}
