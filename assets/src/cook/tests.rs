use glam::{Affine2, Vec2, Vec3, Vec4};
use gleaner_layout::{Cluster, ClusterVertex, DOUBLE_SIDED, NO_PAGE, words_of};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::procedural::{self, Plant};
use crate::{Cache, Cooker, Material, Mesh, Model, TextureMap, TextureOptions, TextureRole, Vertex, Wrap, limits};

/// The triangles drawn when `allowed(point)` is the error allowed at a sphere, each with its number of faces.
fn cut(model: &Model, allowed: impl Fn([f32; 4]) -> f32) -> Vec<([Vec3; 3], f32)> {
    cut_of_resident(model, &vec![true; model.page_count()], allowed)
}

/// The rule of `select_clusters.glsl`.
fn cut_of_resident(model: &Model, resident: &[bool], allowed: impl Fn([f32; 4]) -> f32) -> Vec<([Vec3; 3], f32)> {
    let mut triangles = Vec::new();
    for page in (0..model.header().page_count as usize).filter(|&page| resident[page]) {
        let words = model.read_page(page).unwrap();
        let clusters: &[Cluster] =
            bytemuck::cast_slice(&words[..model.page(page).clusters as usize * words_of::<Cluster>()]);
        for (index, cluster) in clusters.iter().enumerate() {
            let has_finer = cluster.finer_page != NO_PAGE && resident[cluster.finer_page as usize];
            if cluster.parent_error <= allowed(cluster.parent_sphere)
                || has_finer && cluster.error > allowed(cluster.lod_sphere)
            {
                continue;
            }
            let geometry = &words[index * words_of::<Cluster>() + cluster.geometry as usize..];
            let (vertices, rest) = geometry.split_at((cluster.shape & 255) as usize * 4);
            let vertices: &[ClusterVertex] = bytemuck::cast_slice(vertices);
            triangles.extend(rest[..(cluster.shape >> 8 & 255) as usize].iter().map(|word| {
                let corners = [0, 8, 16].map(|shift| vertices[(word >> shift & 255) as usize].position.into());
                (corners, if cluster.shape & DOUBLE_SIDED == 0 { 1.0 } else { 2.0 })
            }));
        }
    }
    triangles
}

fn is_closed(triangles: &[([Vec3; 3], f32)]) -> bool {
    let mut edges: FxHashMap<[[u32; 3]; 2], i32> = FxHashMap::default();
    for ([a, b, c], _) in triangles {
        for [from, to] in [[a, b], [b, c], [c, a]].map(|edge| edge.map(|p| p.to_array().map(f32::to_bits))) {
            *edges.entry([from.min(to), from.max(to)]).or_default() += if from < to { 1 } else { -1 };
        }
    }
    edges.values().all(|&balance| balance == 0)
}

fn lumpy_ball(rings: u32) -> Mesh {
    let mut ball = Mesh::default();
    let radius = |d: Vec3| 1.0 + 0.05 * (d.x * 9.0).sin() * (d.y * 7.0).cos();
    procedural::add_sphere(&mut ball, &Material::colored(Vec3::ONE), rings, radius);
    ball
}

fn is_sound(model: &Model) -> bool {
    (0..model.page_count()).all(|page| model.read_page(page).is_ok())
}

fn plain_cooker() -> Cooker {
    Cooker::new(None, TextureOptions::PLAIN)
}

fn area(triangles: &[([Vec3; 3], f32)]) -> f32 {
    triangles.iter().map(|&([a, b, c], faces)| (b - a).cross(c - a).length() / 2.0 * faces).sum()
}

#[test]
fn every_cut_of_a_closed_mesh_of_two_materials_is_closed() {
    let ball = lumpy_ball(80);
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
        assert!(is_closed(&triangles), "open edges at {per_metre}");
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
fn a_small_plant_of_cards_keeps_its_level_until_its_impostor_has_taken_over() {
    let of_leaves = Plant::Wheat.mesh();
    let mut of_cards = of_leaves.clone();
    let cutout = TextureMap::from_rgba(2, 1, vec![[255; 4], [0; 4]]).unwrap();
    of_cards.restyle(&|material| {
        material.alpha_cutoff = Some(0.5);
        material.set_texture(TextureRole::BaseColor, &cutout);
    });
    let triangles_at = |model: &Model, share: f32| cut(model, |_| model.header().impostor_error * share).len();
    let leaves = Model::cook(&of_leaves);
    let cards = Model::cook(&of_cards);
    assert!(triangles_at(&leaves, 1.05) < triangles_at(&leaves, 0.33));
    assert_eq!(triangles_at(&cards, 1.05), triangles_at(&cards, 0.33));
    assert!(triangles_at(&cards, 1.1) < triangles_at(&cards, 1.05));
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
    assert_eq!(Model::cook(&Mesh::default()).header().page_count, 0);
}

/// It is large enough to be cooked in blocks.
#[test]
fn whichever_pages_are_resident_the_surface_is_closed_and_whole() {
    let model = plain_cooker().cook(&lumpy_ball(280), 1);
    assert!(model.header().branch_count > 4 && model.base_bytes() < 40_000, "{}", model.base_bytes());
    let mut random = fastrand::Rng::with_seed(1);
    let mut counts = Vec::new();
    for share in [0.0, 0.8, 0.95, 1.0] {
        let mut resident = vec![true; model.base_pages().len()];
        for page in resident.len()..model.page_count() {
            let may_be = model.page(page).parents.iter().all(|&parent| resident[parent as usize]);
            resident.push(may_be && (share > 0.0 && page < 8 || random.f32() < share));
        }
        let triangles = cut_of_resident(&model, &resident, |_| 0.0);
        assert!(is_closed(&triangles) && (11.5..14.0).contains(&area(&triangles)), "{share}: {}", area(&triangles));
        counts.push(triangles.len());
    }
    assert!(counts[0] <= 128 && counts[1] > 1000 && counts[2] < counts[3], "{counts:?}");
    assert_eq!(counts[3], 2 * 560 * 279);
}

#[test]
fn a_large_mesh_takes_under_twelve_bytes_a_triangle_and_moves_by_under_half_a_step_but_not_at_its_sides() {
    let mut material = Material::colored(Vec3::ONE);
    material.set_texture(TextureRole::BaseColor, &TextureMap::from_rgba(1, 1, vec![[9; 4]]).unwrap());
    let point = |x: u32, z: u32| {
        let mut random = fastrand::Rng::with_seed((x * 1000 + z).into());
        let inside = f32::from(!x.is_multiple_of(100) && !z.is_multiple_of(100));
        Vec3::new(x as f32 + 0.5 * random.f32() * inside, 0.1 * random.f32(), z as f32 + 0.5 * random.f32() * inside)
            * 0.3
    };
    let mut mesh = Mesh::default();
    procedural::add_grid(&mut mesh, &material, [100, 100], |x, z| {
        let position = point(x, z);
        Vertex {
            uv: [Vec2::new(position.x, position.z) / 30.0; 2],
            ..Vertex::new(position, position.fract().with_y(9.0))
        }
    });
    let model = plain_cooker().cook(&mesh, 1);
    let bytes = model.pieces().head.len() as u64 + model.pieces().body.length;
    assert!(bytes <= 12 * 20_000, "{bytes}");
    let cooked = model.positions().unwrap();
    assert_eq!(cooked.len(), 3 * 20_000);
    for position in cooked {
        let [x, z] = [position.x, position.z].map(|metres| (metres / 0.3 + 0.25) as u32);
        let allowed = if x % 100 == 0 || z % 100 == 0 { 0.0 } else { 30.0 / 65_536.0 };
        assert!(position.abs_diff_eq(point(x, z), allowed), "{position}");
    }
}

#[test]
fn a_rough_scan_is_no_foliage_whether_it_is_closed_or_open() {
    let white = Material::colored(Vec3::ONE);
    let bump = |seed: u32| fastrand::Rng::with_seed(seed.into()).f32();
    let mut rock = Mesh::default();
    procedural::add_sphere(&mut rock, &white, 100, |d| 1.0 + 0.02 * bump(d.x.to_bits() ^ d.y.to_bits() << 7));
    let mut ground = Mesh::default();
    procedural::add_grid(&mut ground, &white, [200, 200], |x, z| {
        Vertex::new(Vec3::new(x as f32, bump(x * 1000 + z), z as f32), Vec3::Y)
    });
    assert_eq!([rock, ground, Plant::Wheat.mesh()].map(|mesh| crate::is_foliage(&mesh)), [false, false, true]);
}

#[test]
fn a_small_mesh_stays_exact() {
    let mesh = lumpy_ball(20);
    let bits = |positions: Vec<Vec3>| -> FxHashSet<[u32; 3]> {
        positions.into_iter().map(|it| bytemuck::cast(it + 0.0)).collect()
    };
    assert_eq!(bits(Model::cook(&mesh).positions().unwrap()), bits(mesh.positions().collect()));
}

#[test]
fn a_solid_with_few_copies_has_no_impostor_but_foliage_has() {
    let has_impostor = |mesh: &Mesh, copies: u64| plain_cooker().cook(mesh, copies).header().impostor_error > 0.0;
    assert_eq!([1, 1000].map(|copies| has_impostor(&lumpy_ball(10), copies)), [false, true]);
    assert!(has_impostor(&Plant::Sunflower.mesh(), 1));
    assert!(plain_cooker().cook(&lumpy_ball(10), 1).bytes() < 30_000);
}

#[test]
fn a_cached_model_is_the_cooked_one_and_a_damaged_entry_is_cooked_again() {
    let folder = tempfile::tempdir().unwrap();
    let cooker = Cooker::new(Some(Cache::new(folder.path().into(), u64::MAX)), TextureOptions::PLAIN);
    let mesh = lumpy_ball(12);
    let expected = cooker.cook(&mesh, 1).digest();
    let entry = folder.path().read_dir().unwrap().next().unwrap().unwrap().path();
    let cached = cooker.cook(&mesh, 1);
    assert!(cached.digest() == expected && cached.pieces().body.path() == entry && is_sound(&cached));
    let good = std::fs::read(&entry).unwrap();
    for damaged in [Vec::new(), good[..20].to_vec(), [&good[..good.len() - 1], &[!good[good.len() - 1]]].concat()] {
        std::fs::write(&entry, damaged).unwrap();
        assert_eq!(cooker.cook(&mesh, 1).digest(), expected);
        assert_eq!(std::fs::read(&entry).unwrap(), good);
    }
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
        assert!(is_sound(&Model::cook(&mesh)), "round {round}");
    }
}
