//! LOD keeps what is not shape.

use glam::{Affine2, Vec2, Vec3, Vec4};
use gleaner::{Material, Mesh, Picture, Vertex};
use gleaner_assets::Encoding;

use crate::materials::slot;
use crate::support::*;

const CELLS: u32 = 40;

/// A square of side 2 that faces +Z, in many triangles. `change` is given each vertex.
fn add_grid(mesh: &mut Mesh, material: &Material, change: impl Fn(&mut Vertex)) {
    let vertex = |index: u32| {
        let uv = Vec2::new((index % (CELLS + 1)) as f32, (index / (CELLS + 1)) as f32) / CELLS as f32;
        let mut vertex = Vertex::new((uv * 2.0 - 1.0).extend(0.0), Vec3::Z);
        vertex.uv[0] = uv;
        change(&mut vertex);
        vertex
    };
    let vertices: Vec<Vertex> = (0..(CELLS + 1).pow(2)).map(vertex).collect();
    let firsts = (0..CELLS * CELLS).map(|cell| cell + cell / CELLS);
    let triangles = firsts.flat_map(|a| [[a, a + 1, a + CELLS + 2], [a, a + CELLS + 2, a + CELLS + 1]]);
    mesh.add(material, &vertices, &triangles.collect::<Vec<_>>());
}

fn grid(material: &Material, change: impl Fn(&mut Vertex)) -> Set {
    let mut mesh = Mesh::default();
    add_grid(&mut mesh, material, change);
    Set::of(mesh, [at([0.0; 3])])
}

fn is_red(color: &[u8; 4]) -> bool {
    color[0] / 2 > color[1]
}

/// The pixels that are red in only one of the pictures at full and at usual detail, as a share of the first's.
fn red_share_lost(set: &Set, distance: f64) -> f32 {
    let [full, usual]: [Picture; 2] =
        [0.0, 1.0].map(|error| set.draw(&look([0.0, 0.0, distance], [0.0; 3]), &settings([160, 120], error)));
    let red = full.colors.iter().filter(|color| is_red(color)).count();
    assert!(red > 100, "{red}");
    full.colors.iter().zip(&usual.colors).filter(|(a, b)| is_red(a) != is_red(b)).count() as f32 / red as f32
}

#[test]
fn a_disc_in_vertex_colours_or_in_vertex_alpha_stays_on_a_flat_sheet() {
    let red = Vec4::new(1.0, 0.0, 0.0, 1.0);
    let plain = Material::colored(Vec3::ONE);
    let mut blended = plain.clone();
    blended.blend = true;
    let mut masked = plain.clone();
    masked.alpha_cutoff = Some(0.5);
    for (material, outside) in [(plain, Vec4::ONE), (blended, red.with_w(0.0)), (masked, red.with_w(0.0))] {
        let set = grid(&material, |vertex| vertex.color = if vertex.position.length() < 0.6 { red } else { outside });
        let lost = red_share_lost(&set, 3.0);
        assert!(lost <= 0.1, "{lost} with {outside}");
    }
}

#[test]
fn a_texture_that_is_warped_over_a_flat_sheet_stays_in_place() {
    let mut material = Material::colored(Vec3::ONE);
    material.textures[0] = slot(4, Encoding::Srgb, |x, _| if x == 1 { [220, 0, 0, 255] } else { [255; 4] });
    let set = grid(&material, |vertex| vertex.uv[0].x += 0.1 * (vertex.position.y * 6.0).sin());
    let lost = red_share_lost(&set, 3.0);
    assert!(lost <= 0.1, "{lost}");
}

#[test]
fn coordinates_that_a_transform_scales_back_simplify_like_plain_ones() {
    let [plain, scaled] = [1.0, 4000.0].map(|units| {
        let mut material = Material::colored(Vec3::ONE);
        material.textures[0] = slot(4, Encoding::Srgb, |x, _| [60 * x as u8, 0, 0, 255]);
        material.textures[0].as_mut().unwrap().transform = Affine2::from_scale(Vec2::splat(1.0 / units));
        let set = grid(&material, |vertex| vertex.uv[0] *= units);
        set.count(&look([0.0, 0.0, 4.0], [0.0; 3]), &settings([160, 120], 1.0)).triangles
    });
    assert!(plain < 400 && scaled <= plain * 3 / 2, "{scaled} against {plain}");
}

#[test]
fn a_poster_stays_before_the_curved_wall_that_it_hangs_on() {
    let bend = |vertex: &mut Vertex| vertex.position.z += 0.3 * (vertex.position.x.powi(2) + vertex.position.y.powi(2));
    let mut mesh = Mesh::default();
    add_grid(&mut mesh, &Material::colored(Vec3::splat(0.5)), bend);
    add_grid(&mut mesh, &Material::colored(Vec3::X), |vertex| {
        vertex.position = vertex.position * 0.4 + Vec3::Z * 0.002;
        bend(vertex);
    });
    let lost = red_share_lost(&Set::of(mesh, [at([0.0; 3])]), 4.0);
    assert!(lost <= 0.1, "{lost}");
}
