//! A plant gives way to its impostor pixel by pixel.

use glam::{Affine3A, Vec3};
use gleaner::{Camera, Material, Mesh, Picture, Raster, Settings};
use gleaner_assets::Bounds;
use gleaner_assets::procedural::Plant;
use gleaner_benches::{FlyAway, Species};

use crate::foliage::card_bush;
use crate::support::*;

const SIZE: [u32; 2] = [81, 72];
const PLANT: u32 = 1;
const WALL: u32 = 2;

/// A plant before a wall, and a camera from which it is about 60 pixels wide.
fn garden(mesh: Mesh) -> (Set, Camera) {
    let bounds = Bounds::of(mesh.positions());
    let radius = mesh.positions().map(|position| position.distance(bounds.center())).fold(0.0, f32::max);
    let place = at((-bounds.center()).as_dvec3().to_array());
    let wall = scaled([0.0, 0.0, f64::from(-2.0 * radius)], [4.0 * radius; 3]);
    let set = Set::of(mesh, [place]).and(quad(&Material::colored(Vec3::X)), [wall]);
    let mut camera = look([0.0, 0.0, f64::from(30.0 * radius)], [0.0; 3]);
    camera.fov_degrees = 2.0 * (SIZE[1] as f32 / 2.0 / 900.0).atan().to_degrees();
    (set, camera)
}

fn shows_alike(picture: &Picture, other: &Picture, pixel: usize) -> bool {
    picture.ids[pixel] == other.ids[pixel] && picture.colors[pixel] == other.colors[pixel]
}

#[test]
fn each_pixel_shows_the_mesh_or_the_impostor_and_ever_more_show_the_impostor() {
    for (name, mesh) in [("leaves", Plant::Sunflower.mesh()), ("cards", card_bush())] {
        let (set, camera) = garden(mesh);
        let impostor = set.draw(&camera, &settings(SIZE, 2.0));
        for raster in rasters() {
            let mut shares = Vec::new();
            for error in [0.8, 1.0, 1.1, 1.2, 1.5] {
                let fading = with(&settings(SIZE, error), |settings| settings.raster = raster);
                let (picture, stats) = set.draw_counting(&camera, &fading);
                let mesh = set.draw(&camera, &with(&fading, |settings| settings.impostors = false));
                let disputed = (0..picture.ids.len()).filter(|&pixel| !shows_alike(&mesh, &impostor, pixel));
                let (won, lost): (Vec<_>, Vec<_>) =
                    disputed.partition(|&pixel| shows_alike(&picture, &impostor, pixel));
                assert!(lost.iter().all(|&pixel| shows_alike(&picture, &mesh, pixel)), "{name}, {raster:?}, {error}");
                assert_eq!(covered(&picture), picture.ids.len(), "{name}, {raster:?}: the wall has holes");
                assert_eq!(stats.instances, 2, "a plant counts once");
                shares.push(won.len() as f32 / (won.len() + lost.len()) as f32);
            }
            let rises = shares.is_sorted_by(|less, more| less < more);
            assert!(rises && shares[0] == 0.0 && shares[4] == 1.0, "{name}, {raster:?}: {shares:?}");
        }
    }
}

#[test]
fn a_fading_plant_is_picked_where_it_is_seen() {
    let (set, camera) = garden(Plant::Sunflower.mesh());
    let hybrid = |error| with(&settings(SIZE, error), |settings| settings.raster = Raster::Hybrid);
    let fading: Settings = hybrid(1.1);
    let picture = set.draw(&camera, &fading);
    let mesh = set.draw(&camera, &with(&fading, |settings| settings.impostors = false));
    let impostor = set.draw(&camera, &hybrid(2.0));
    let disputed: Vec<usize> = (0..mesh.ids.len()).filter(|&pixel| mesh.ids[pixel] != impostor.ids[pixel]).collect();
    assert!(disputed.len() >= 24, "{} pixels tell the two apart", disputed.len());
    for &pixel in disputed.iter().step_by(disputed.len() / 24) {
        let place = [pixel as u32 % SIZE[0], pixel as u32 / SIZE[0]];
        let hit = renderer().pick(&set.world, &camera, &fading, place).unwrap().unwrap();
        assert!([PLANT, WALL].contains(&hit.id) && hit.id == picture.ids[pixel], "at {place:?}");
    }
}

/// The views of an impostor are too far apart for a slab that is seen at a grazing angle.
fn tree_on_a_slab() -> Mesh {
    let mut mesh = Plant::Tree.mesh();
    let height = Bounds::of(mesh.positions()).max.y;
    let slab = Affine3A::from_scale(Vec3::new(0.6, 0.005, 0.6) * height);
    mesh.append(&cube(Vec3::ZERO), slab);
    mesh
}

#[test]
fn one_plants_coverage_never_steps_by_three_percent() {
    let plants =
        [("a tree on a slab", tree_on_a_slab()), ("a sunflower", Plant::Sunflower.mesh()), ("cards", card_bush())];
    for (name, mesh) in plants {
        let flight = FlyAway { rows: 1, first_pixels: 100.0, last_pixels: 40.0, step: 0.02 };
        let pop = Species::new(&mesh, None).largest_pop(&mut renderer(), flight).unwrap();
        assert!(pop > 0.0 && pop < 0.03, "{name}: {pop}");
    }
}

#[test]
fn a_plant_that_is_near_enough_to_show_perspective_is_no_impostor_however_few_its_pixels() {
    let (set, far) = garden(Plant::Sunflower.mesh());
    let near = look((far.eye / 10.0).to_array(), [0.0; 3]);
    let small = settings([64, 64], 1.0);
    let (picture, stats) = set.draw_counting(&near, &small);
    assert!((100..32 * 32).contains(&pixels_of(&picture, PLANT)));
    assert_eq!(stats.impostors, 0);
    assert_eq!(set.count(&look((far.eye / 3.0).to_array(), [0.0; 3]), &small).impostors, 1);
}
