use std::mem::offset_of;

use glam::{Affine2, Vec2, Vec3, Vec4};
use gleaner_layout::{
    Cluster, ClusterVertex, DOUBLE_SIDED, ImpostorView, MaterialRecord, ModelHeader, Part, TextureUse, words_of,
};
use rustc_hash::FxHashMap;

use super::validate::is_sound;
use crate::procedural::{self, Plant};
use crate::{Material, Mesh, Model, TextureMap, TextureRole, Vertex, Wrap, limits};

fn clusters(model: &Model) -> &[Cluster] {
    let header = model.header();
    bytemuck::cast_slice(
        &model.words()[header.clusters as usize..][..header.cluster_count as usize * words_of::<Cluster>()],
    )
}

/// The triangles drawn when `allowed(point)` is the error allowed at a sphere, each with its number of faces.
fn cut(model: &Model, allowed: impl Fn([f32; 4]) -> f32) -> Vec<([Vec3; 3], f32)> {
    let chosen = |c: &&Cluster| c.error <= allowed(c.lod_sphere) && c.parent_error > allowed(c.parent_sphere);
    let triangles = clusters(model).iter().filter(chosen).flat_map(|cluster| {
        let (vertices, rest) = model.words()[cluster.geometry as usize..].split_at((cluster.shape & 255) as usize * 4);
        let vertices: &[ClusterVertex] = bytemuck::cast_slice(vertices);
        rest[..(cluster.shape >> 8 & 255) as usize].iter().map(|word| {
            let corners = [0, 8, 16].map(|shift| vertices[(word >> shift & 255) as usize].position.into());
            (corners, if cluster.shape & DOUBLE_SIDED == 0 { 1.0 } else { 2.0 })
        })
    });
    triangles.collect()
}

fn area(triangles: &[([Vec3; 3], f32)]) -> f32 {
    triangles.iter().map(|&([a, b, c], faces)| (b - a).cross(c - a).length() / 2.0 * faces).sum()
}

#[test]
fn every_cut_of_a_closed_mesh_of_two_materials_is_closed() {
    let mut ball = Mesh::default();
    procedural::add_sphere(&mut ball, &Material::colored(Vec3::ONE), 80, |d| {
        1.0 + 0.05 * (d.x * 9.0).sin() * (d.y * 7.0).cos()
    });
    let source = &ball.primitives()[0];
    let mut mesh = Mesh::default();
    let (lower, upper) = source.triangles.split_at(9_001);
    mesh.add(&Material::colored(Vec3::X), &source.vertices, lower);
    mesh.add(&Material::colored(Vec3::Y), &source.vertices, upper);
    let model = Model::cook(&mesh);
    let mut counts = Vec::new();
    for per_metre in [0.0, 0.002, 0.01, 0.05, 0.3, 3.0] {
        let eye = Vec3::new(1.3, 0.2, 0.0);
        let triangles = cut(&model, |[x, y, z, r]| (Vec3::new(x, y, z).distance(eye) - r).max(0.1) * per_metre);
        let mut edges: FxHashMap<[[u32; 3]; 2], i32> = FxHashMap::default();
        for ([a, b, c], _) in &triangles {
            for [from, to] in [[a, b], [b, c], [c, a]].map(|edge| edge.map(|p| p.to_array().map(f32::to_bits))) {
                *edges.entry([from.min(to), from.max(to)]).or_default() += if from < to { 1 } else { -1 };
            }
        }
        assert!(edges.values().all(|&balance| balance == 0), "open edges at {per_metre}");
        counts.push(triangles.len());
    }
    assert_eq!(counts[0], 2 * 160 * 80 - 2 * 160);
    assert!(counts.is_sorted_by(|a, b| a >= b) && counts[5] < 300, "{counts:?}");
}

#[test]
fn leaves_keep_their_area_as_their_triangles_go() {
    for plant in [Plant::Bush, Plant::Wheat] {
        let model = Model::cook(&plant.mesh());
        let full = cut(&model, |_| 0.0);
        assert!(full.len() as u64 <= plant.triangle_count() * 6 / 10, "two-faced leaves are stored once");
        for error in [0.005, 0.02, 0.05] {
            let share = area(&cut(&model, |_| error)) / area(&full);
            assert!((0.95..1.05).contains(&share), "{plant:?} keeps {share} at {error}");
        }
        assert!(cut(&model, |_| 0.08).len() < full.len() / 2);
    }
}

#[test]
fn foliage_gets_a_large_impostor_a_house_a_small_one_and_a_sheet_none() {
    let pixels = |mesh: &Mesh| {
        let header = *Model::cook(mesh).header();
        (header.impostor_error > 0.0).then(|| (2.0 * header.radius / header.impostor_error).round())
    };
    let mut sheet = Mesh::default();
    procedural::add_grid(&mut sheet, &Material::colored(Vec3::ONE), [20, 20], |x, z| {
        Vertex::new(Vec3::new(x as f32, (x as f32).sin() * 0.2, z as f32), Vec3::Y)
    });
    assert_eq!(pixels(&Plant::Sunflower.mesh()), Some(48.0));
    assert_eq!(pixels(&procedural::house(Vec3::new(9.0, 6.0, 7.0), Vec3::ONE, Vec3::X)), Some(24.0));
    assert_eq!(pixels(&sheet), None);
}

#[test]
fn an_empty_mesh_cooks_to_no_clusters() {
    assert_eq!(Model::cook(&Mesh::default()).header().cluster_count, 0);
}

#[test]
fn what_the_cooker_makes_is_sound_and_an_offset_that_leads_astray_is_not() {
    let mut orchard = procedural::house(Vec3::new(9.0, 6.0, 7.0), Vec3::ONE, Vec3::X);
    assert!(orchard.add_part(&procedural::leaf_spray(Vec3::Y).into(), glam::Affine3A::IDENTITY));
    for mesh in [Mesh::default(), Plant::Sunflower.mesh(), orchard.clone()] {
        assert!(is_sound(Model::cook(&mesh).words(), &mesh));
    }
    let model = Model::cook(&orchard);
    let header = model.header();
    let cluster = header.clusters as usize;
    let word = |bytes: usize| bytes / 4;
    let places = [
        word(offset_of!(ModelHeader, clusters)),
        word(offset_of!(ModelHeader, cluster_count)),
        word(offset_of!(ModelHeader, materials)),
        word(offset_of!(ModelHeader, material_count)),
        word(offset_of!(ModelHeader, impostor_views)),
        word(offset_of!(ModelHeader, impostor_grid)),
        word(offset_of!(ModelHeader, impostor_palette)),
        word(offset_of!(ModelHeader, parts)),
        word(offset_of!(ModelHeader, part_count)),
        cluster + word(offset_of!(Cluster, geometry)),
        cluster + word(offset_of!(Cluster, shape)),
        cluster + word(offset_of!(Cluster, material)),
        // The first cluster's first triangle.
        clusters(&model)[0].geometry as usize + (clusters(&model)[0].shape as usize & 255) * 4,
        header.parts as usize + word(offset_of!(Part, model)),
        header.materials as usize + word(offset_of!(MaterialRecord, textures) + offset_of!(TextureUse, texture)),
        header.impostor_views as usize + word(offset_of!(ImpostorView, texels)),
        header.impostor_views as usize + word(offset_of!(ImpostorView, width)),
    ];
    for place in places {
        let mut words = model.words().to_vec();
        words[place] = u32::MAX - 3;
        assert!(!is_sound(&words, &orchard), "word {place}");
    }
    assert!(!is_sound(&model.words()[..model.words().len() - 4], &orchard));
    assert!(!is_sound(&[], &orchard));
}

/// The importers refuse only what is not finite or is out of reach, so the cooker must take all the rest.
#[test]
fn any_finite_attributes_and_factors_cook_to_a_sound_model() {
    let mut ball = Mesh::default();
    procedural::add_sphere(&mut ball, &Material::colored(Vec3::ONE), 9, |_| 1.0);
    let ball = &ball.primitives()[0];
    let mut map = TextureMap::from_rgba(2, 2, vec![[255; 4], [0; 4], [9; 4], [200; 4]]).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..40 {
        // One number in so many is extreme.
        let rarity = [2, 30, 300][round % 3];
        let mut number = |usual: f32| match random.u32(..rarity) {
            0 => [0.0, 1e-44, -1.0, 1e19, f32::MAX, f32::MIN][random.usize(..6)],
            _ => usual,
        };
        let mut material = Material::colored(Vec3::ONE.map(&mut number));
        material.base_color.w = number(1.0);
        material.emissive = Vec3::ZERO.map(&mut number);
        material.normal_scale = number(1.0);
        material.alpha_cutoff = (round % 2 == 0).then(|| number(0.5));
        map.transform = Affine2::from_scale(Vec2::ONE.map(&mut number));
        map.wrap = [[Wrap::Repeat, Wrap::Mirror], [Wrap::Clamp; 2]][round / 2 % 2];
        material.set_texture(TextureRole::BaseColor, &map);
        material.set_texture(TextureRole::Normal, &map);
        let mut vertices = ball.vertices.clone();
        for vertex in &mut vertices {
            vertex.uv[0] = vertex.position.truncate().map(&mut number);
            vertex.normal = vertex.normal.map(&mut number);
            vertex.color = Vec4::ONE.map(&mut number);
            vertex.tangent = Vec4::ONE.map(&mut number);
            if round % 5 == 0 {
                vertex.position = vertex.position.map(|usual| number(usual).clamp(-limits::REACH, limits::REACH));
            }
        }
        let mut mesh = Mesh::default();
        mesh.add(&material, &vertices, &ball.triangles);
        assert!(is_sound(Model::cook(&mesh).words(), &mesh), "round {round}");
    }
}
