//! Shadows are kept from frame to frame, cost what changed, and look as if they were drawn afresh.

use glam::{DVec3, Vec3};
use gleaner::{Camera, FrameStats, Instance, Picture, Renderer, Settings, Streaming, Sun, World};
use gleaner_assets::procedural::Plant;
use gleaner_scenes::Blueprint;

use crate::support::*;

/// Draws the same frames twice: with kept shadows, and with fresh ones.
struct Twins {
    keeping: Renderer,
    redrawing: Renderer,
    settings: Settings,
}

/// One frame, in which both gave the same picture.
struct Step {
    picture: Picture,
    kept: FrameStats,
    fresh: FrameStats,
}

impl Twins {
    fn new() -> Self {
        let settings = with(&settings([96, 64], 1.0), |settings| {
            settings.shadow_size = 256;
            settings.shadow_distance = 60.0;
        });
        Self { keeping: Renderer::new(&options()).unwrap(), redrawing: Renderer::new(&options()).unwrap(), settings }
    }

    #[track_caller]
    fn step(&mut self, world: &World, camera: &Camera) -> Step {
        let draw = |renderer: &mut Renderer, settings: &Settings| {
            renderer.draw(world, camera, settings).unwrap();
            (renderer.last_picture(world).unwrap(), renderer.take_stats().pop().unwrap())
        };
        let (picture, kept) = draw(&mut self.keeping, &self.settings);
        let (expected, fresh) =
            draw(&mut self.redrawing, &with(&self.settings, |settings| settings.keep_shadows = false));
        assert!(fresh.shadow_triangles > 0 && !fresh.overflow);
        assert_eq!(differing(&picture, &expected, 0), [[0; 2]; 0]);
        Step { picture, kept, fresh }
    }
}

const BOULDERS: usize = 1;
const PLANTS: usize = 2;

fn field() -> Set {
    let grid = |index: u32| [f64::from(index % 8) * 5.0 - 18.0, 1.0, f64::from(index / 8) * -5.0 + 2.0];
    Set::of(cube(Vec3::ZERO), [scaled([0.0, -0.5, 0.0], [200.0, 1.0, 200.0])])
        .and(boulder(12), (0..64).map(grid).map(at))
        .and(Plant::Sunflower.mesh(), [scaled([1.0, 0.0, 4.0], [2.0; 3])])
}

fn edits_the_wind_and_the_sun(twins: &mut Twins) {
    let mut set = field();
    let mut camera = look([0.0, 6.0, 12.0], [0.0; 3]);
    let first = twins.step(&set.world, &camera);
    assert!(first.kept.shadow_triangles > 1000);
    assert_eq!(twins.step(&set.world, &camera).kept.shadow_triangles, 0);

    let edits: [fn(&mut Set); 4] = [
        |set| set.world.set_transform(set.handles[4], at([-2.0, 2.0, 3.0])).unwrap(),
        |set| set.world.remove(set.handles[5]).map(drop).unwrap(),
        |set| set.world.add(Instance::new(set.groups[BOULDERS].model, at([3.0, 3.0, 1.0]), 99)).map(drop).unwrap(),
        |set| set.world.set_hidden(set.handles[4], true).unwrap(),
    ];
    let mut before = first.picture;
    for edit in edits {
        edit(&mut set);
        let Step { picture, kept, fresh } = twins.step(&set.world, &camera);
        assert!(picture != before);
        assert!((1..fresh.shadow_triangles * 2 / 3).contains(&kept.shadow_triangles), "{kept:?} against {fresh:?}");
        before = picture;
    }

    set.world.set_sway(set.groups[PLANTS].model, 0.5).unwrap();
    twins.settings.wind = true;
    for _ in 0..3 {
        twins.settings.time += 0.4;
        let Step { kept, fresh, .. } = twins.step(&set.world, &camera);
        assert!((1..fresh.shadow_triangles).contains(&kept.shadow_triangles));
    }
    twins.settings.wind = false;

    set.world.set_sun(Sun::at(10.0, 25.0)).unwrap();
    let turned = twins.step(&set.world, &camera);
    assert_eq!(turned.kept.shadow_triangles, turned.fresh.shadow_triangles);

    // Far enough for every cascade to wrap around, and back over pages that it has left.
    for stride in [0.3, 0.3, 4.0, 9.0, 20.0, -33.0] {
        camera.eye.z -= stride;
        camera.target.z -= stride;
        twins.step(&set.world, &camera);
    }
    assert_eq!(twins.step(&set.world, &camera).kept.shadow_triangles, 0);
}

fn streaming(twins: &mut Twins) {
    let blueprint = Blueprint::read("demo:riverhurst".as_ref(), &Default::default(), &mut |_| {}).unwrap();
    let mut scene = scene_of(blueprint, 1);
    let camera = scene.camera(None, 1.5);
    twins.settings.shadow_distance = 300.0;
    let mut counts = Vec::new();
    for (distance, away) in [(30.0, 0.0), (500.0, 0.0), (30.0, 60.0)] {
        scene.settle(camera.target + DVec3::X * away, &Streaming::within(distance), |_| {}).unwrap();
        twins.step(&scene.world, &camera);
        counts.push(scene.world.instance_count());
    }
    assert!(counts[0] < counts[1] && counts[2] < counts[1], "{counts:?}");
}

/// It is one test, because each new renderer takes seconds to compile its shaders.
#[test]
fn kept_shadows_equal_fresh_ones_and_cost_what_changed() {
    let mut twins = Twins::new();
    edits_the_wind_and_the_sun(&mut twins);
    streaming(&mut twins);
}
