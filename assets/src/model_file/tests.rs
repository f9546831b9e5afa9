use std::collections::BTreeSet;

use glam::{Vec2, Vec3, Vec4};
use gleaner_layout as layout;
use serde_json::Value;
use tempfile::TempDir;

use super::*;
use crate::{LoadErrorKind, Material, Vertex, Wrap};

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

/// A folder of files that a test writes.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    /// A PNG of one row.
    fn write_image(&self, name: &str, texels: &[[u8; 4]]) {
        let picture = image::RgbaImage::from_raw(texels.len() as u32, 1, texels.concat()).unwrap();
        picture.save_with_format(self.write(name, ""), image::ImageFormat::Png).unwrap();
    }

    fn load(&self, name: &str, bytes: impl AsRef<[u8]>) -> ModelFile {
        load(&self.write(name, bytes), &[]).unwrap()
    }

    /// A triangle whose material has these statements.
    fn load_material(&self, statements: &str) -> ModelFile {
        self.write("my paints.mtl", format!("newmtl a b\n{statements}"));
        self.load("model.obj", format!("{TRIANGLE}vt 0 0\nvt 1 0\nusemtl\ta b\nf 1/1 2/2 3/1\nmtllib My Paints.MTL"))
    }
}

fn corners(mesh: &Mesh) -> Vec<Vertex> {
    let of = |primitive: &crate::Primitive| {
        Vec::from_iter(primitive.triangles.as_flattened().iter().map(|&index| primitive.vertices[index as usize]))
    };
    mesh.primitives().iter().flat_map(of).collect()
}

/// Each triangle's normal, times its area.
fn areas(mesh: &Mesh) -> Vec<Vec3> {
    let positions = Vec::from_iter(mesh.positions());
    positions.as_chunks().0.iter().map(|&[a, b, c]| (b - a).cross(c - a) / 2.0).collect()
}

fn material(model: &ModelFile) -> &Material {
    &model.mesh.primitives()[0].material
}

fn texels(model: &ModelFile, slot: u32) -> Vec<[u8; 4]> {
    material(model).slot(slot).unwrap().texture.image.mips().levels()[0].clone()
}

fn assert_warns(model: &ModelFile, parts: &[&str]) {
    assert_eq!(model.warnings.len(), parts.len(), "{:?}", model.warnings);
    for part in parts {
        assert!(model.warnings.iter().any(|warning| warning.contains(part)), "{part}: {:?}", model.warnings);
    }
}

/// Real files that are not part of the project: under `GLEANER_TEST_DATA`, or `../shared/data` beside the checkout.
fn real_data(path: &str) -> PathBuf {
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data");
    let path = std::env::var_os("GLEANER_TEST_DATA").map_or_else(beside, PathBuf::from).join(path);
    assert!(path.exists(), "{} is missing; GLEANER_TEST_DATA names the folder of real files", path.display());
    path
}

#[test]
#[ignore = "needs real OBJ, PLY and STL files, from GLEANER_TEST_DATA"]
fn real_files_have_their_expected_triangles_bounds_areas_and_materials() {
    let folder = real_data("obj");
    let expected: Value = serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    let files = expected["files"].as_object().unwrap();
    assert!(!files.is_empty());
    for (name, expected) in files {
        let model = load(&folder.join(name), &[]).unwrap();
        let mesh = &model.mesh;
        assert!(model.warnings.iter().all(|warning| warning.ends_with("` are not drawn")), "{:?}", model.warnings);
        assert_eq!(mesh.triangle_count(), expected["triangles"], "{name}");
        let corner = |key: &str| serde_json::from_value::<Vec3>(expected[key].clone()).unwrap();
        let bounds = Bounds::of(mesh.positions());
        assert!(bounds.min.abs_diff_eq(corner("min"), 1e-5) && bounds.max.abs_diff_eq(corner("max"), 1e-5), "{name}");
        // The triangles of a face that is not flat are larger than its outline.
        let area: f64 = areas(mesh).iter().map(|area| f64::from(area.length())).sum();
        let most = if name.starts_with("spot") { 1.05 } else { 1.005 };
        assert!((0.999..most).contains(&(area / expected["area"].as_f64().unwrap())), "{name}: {area}");

        let corners = corners(mesh);
        if let Some(has_normals) = expected["has_normals"].as_bool() {
            assert_eq!(corners.iter().any(|corner| corner.normal != Vec3::ZERO), has_normals, "{name}");
            assert_eq!(corners.iter().any(|corner| corner.uv[0] != Vec2::ZERO), expected["has_uvs"], "{name}");
        }
        if let Some(positions) = expected["positions_after_welding"].as_u64() {
            assert_eq!(mesh.primitives()[0].vertices.len() as u64, positions, "{name}");
        }
        let Some(materials) = expected["materials"].as_object() else { continue };
        assert_eq!(mesh.primitives().len(), materials.len(), "{name}");
        for (label, expected) in materials {
            let primitive = mesh.primitives().iter().find(|own| own.triangles.len() == expected["triangles"]);
            let material = &primitive.unwrap_or_else(|| panic!("{name}: {label}")).material;
            let has = |key: &str| expected.get(key).is_some();
            assert_eq!(material.base_color.w, expected["d"].as_f64().unwrap_or(1.0) as f32, "{label}");
            assert_eq!(material.slot(layout::BASE_COLOR_TEXTURE).is_some(), has("map_Kd"), "{label}");
            assert_eq!(material.slot(layout::NORMAL_TEXTURE).is_some(), has("map_Bump"), "{label}");
            assert_eq!(material.slot(layout::EMISSIVE_TEXTURE).is_some(), has("map_Ke"), "{label}");
            assert_eq!(material.blend, has("map_d"), "{label}");
            assert_eq!(material.alpha_cutoff.is_some(), has("map_d") && expected["d"] == 1.0, "{label}");
        }
    }
    let bottle = load(&folder.join("bottle_scan/fuze.ply"), &[]).unwrap();
    assert!(material(&bottle).slot(layout::BASE_COLOR_TEXTURE).is_some());
    assert!(bottle.files[1].ends_with("fuze uv.jpg"));
}

#[test]
fn a_concave_face_keeps_its_area_and_its_front_from_whichever_corner_it_starts() {
    let outline = "v 0 0 0\nv 3 0 0\nv 3 0 3\nv 2 0 3\nv 2 0 1\nv 1 0 1\nv 1 0 3\nv 0 0 3\n";
    for start in 0..8 {
        let mut order = Vec::from_iter((0..8).map(|corner| ((start + corner) % 8 - 8).to_string()));
        for front in [Vec3::NEG_Y, Vec3::Y] {
            let areas = areas(&Folder::new().load("u.OBJ", format!("{outline}f {}", order.join(" "))).mesh);
            assert!(areas.iter().all(|area| area.dot(front) >= 0.0), "{areas:?}");
            assert_eq!(areas.iter().sum::<Vec3>(), front * 7.0);
            order.reverse();
        }
    }
}

#[test]
fn a_corner_that_is_in_line_with_its_neighbours_is_not_lost() {
    for start in 0..5 {
        let order = Vec::from_iter((0..5).map(|corner| ((start + corner) % 5 + 1).to_string())).join(" ");
        let mesh = Folder::new().load("a.obj", format!("v 0 0 0\nv 1 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\nf {order}")).mesh;
        assert_eq!((mesh.triangle_count(), areas(&mesh).iter().sum()), (3, Vec3::Z * 4.0));
        assert!(mesh.positions().any(|position| position == Vec3::X));
    }
}

#[test]
fn what_only_some_faces_and_vertices_have_stays_with_them() {
    let text = b"# caf\xe9\rv 0 0 0 # first\rv 1 0 0 255 0 0 255\rv 0 \\\r1 0\rvt 0.25\rvn 0 0 2\rf 1 2 3\rf 3/1/1 2/1/1 1/1/1\rl 1 2";
    let model = Folder::new().load("mixed.obj", text);
    let corners = corners(&model.mesh);
    assert_eq!(Vec::from_iter(corners.iter().map(|corner| corner.normal.z)), [0.0, 0.0, 0.0, 1.0, 1.0, 1.0]);
    assert_eq!([corners[0].uv[0], corners[3].uv[0]], [Vec2::ZERO, Vec2::new(0.25, 1.0)]);
    assert_eq!([corners[0].color, corners[1].color], [Vec4::ONE, Vec4::new(1.0, 0.0, 0.0, 1.0)]);
    assert_eq!(corners[2].position, Vec3::Y);
    assert_warns(&model, &["lines"]);
}

#[test]
fn a_materials_numbers_are_read_as_their_writers_mean_them() {
    let folder = Folder::new();
    let model = folder.load_material("kd 0.5\nKe 1 2 3\nNs 250\nPm 1\nTr 0.25\nmap_Kd\n");
    let own = material(&model);
    assert_eq!(
        [own.base_color, own.emissive.extend(own.roughness)],
        [[0.5, 0.5, 0.5, 0.75].into(), [1., 2., 3., 0.5].into()]
    );
    assert!(own.blend && own.metallic == 1.0);
    assert_warns(&model, &[]);
    for (statements, alpha) in [("Tr 1", 1.0), ("d 0.5\nTr 0.9", 0.5), ("d -halo 0.5", 0.5), ("d 0", 1.0)] {
        assert_eq!(material(&folder.load_material(statements)).base_color.w, alpha, "{statements}");
    }
}

#[test]
fn a_texture_is_found_despite_options_backslashes_case_and_its_authors_folders() {
    let folder = Folder::new();
    folder.write_image("Textures/old bark.png", &[[9, 8, 7, 255]]);
    for name in [".\\textures\\OLD BARK.png", "C:\\Users\\me\\old bark.png", "/home/me/old bark.png"] {
        let model = folder.load_material(&format!("Kd 0 0 0\nmap_Kd -blendu on -s 2 4 -o 0.5 0.25 0 -clamp on {name}"));
        assert_warns(&model, &[]);
        assert_eq!(material(&model).base_color, Vec4::ONE);
        let slot = material(&model).slot(layout::BASE_COLOR_TEXTURE).unwrap();
        assert_eq!(slot.texture.wrap, [Wrap::Clamp; 2]);
        // The file's 1, 0 goes to its 2.5, 0.25.
        assert_eq!(slot.transform.transform_point2(Vec2::ONE), Vec2::new(2.5, 0.75));
        let names = BTreeSet::from_iter(model.files.iter().map(|path| path.file_name().unwrap().to_str().unwrap()));
        assert_eq!(names, ["model.obj", "my paints.mtl", "old bark.png"].into());
    }
}

#[test]
fn alpha_comes_from_the_colours_image_or_from_another() {
    let folder = Folder::new();
    folder.write_image("leaf.png", &[[0, 200, 0, 255], [0, 200, 0, 0]]);
    folder.write_image("red.png", &[[200, 0, 0, 255]]);
    folder.write_image("grey.png", &[[0, 0, 0, 255], [255; 4]]);
    for (statements, expected) in [
        ("map_Kd leaf.png\nmap_d leaf.png", [[0, 200, 0, 255], [0, 200, 0, 0]]),
        ("map_Kd red.png\nmap_d grey.png", [[200, 0, 0, 0], [200, 0, 0, 255]]),
        ("map_d leaf.png", [[255; 4], [255, 255, 255, 0]]),
    ] {
        let model = folder.load_material(statements);
        let alphas = Vec::from_iter(texels(&model, layout::BASE_COLOR_TEXTURE).iter().map(|texel| texel[3]));
        assert_eq!(alphas, expected.map(|texel| texel[3]), "{statements}");
        assert!(
            expected.iter().any(|shown| shown[3] > 0 && texels(&model, layout::BASE_COLOR_TEXTURE).contains(shown))
        );
        assert_eq!(material(&model).alpha_cutoff, Some(0.5), "{statements}");
    }
    assert!(!material(&folder.load_material("map_Kd red.png\nmap_d red.png")).blend);
}

#[test]
fn heights_become_normals_and_normals_stay_as_they_are() {
    let folder = Folder::new();
    folder.write_image("ramp.png", &[0, 60, 120, 180].map(|height| [height, height, height, 255]));
    folder.write_image("normals.png", &[[100, 140, 250, 255]]);
    let ramp = folder.load_material("bump -bm 0.5 ramp.png");
    let [red, green, blue, _] = texels(&ramp, layout::NORMAL_TEXTURE)[1];
    assert!(red < 60 && green == 128 && blue > 200, "{red} {green} {blue}");
    assert_eq!(material(&ramp).normal_scale, 0.5);
    assert_eq!(texels(&folder.load_material("map_Bump normals.png"), layout::NORMAL_TEXTURE), [[100, 140, 250, 255]]);
}

#[test]
fn what_is_missing_broken_or_out_of_bounds_beside_a_model_is_a_warning() {
    let folder = Folder::new();
    folder.write("torn.png", "no image");
    let model = folder.load_material("Kd 1 0 0\nmap_Kd lost.png\nmap_Ke torn.png\nmap_Ks shine.png");
    assert_warns(&model, &["\"lost.png\" is left out: there is no such file", "\"torn.png\" is left out", "map_Ks"]);
    assert_eq!(material(&model).base_color, Vec4::new(1.0, 0.0, 0.0, 1.0));
    assert_warns(&folder.load_material("\nKd red"), &["not valid MTL: line 3"]);
    assert_warns(&folder.load("a.obj", format!("{TRIANGLE}usemtl x\nf 1 2 3")), &["defines the material \"x\""]);
    assert_warns(&folder.load("a.obj", format!("{TRIANGLE}v nan 0 0\nf 1 2 3\nf 1 2 4")), &["1 faces are left out"]);
    assert_warns(&folder.load("a.obj", "v 4e6 0 0\nv 4e6 9 0\nv 4e6 0 9\nf 1 2 3"), &["far from its origin"]);

    folder.write("red.mtl", "newmtl x\nKd 1 0 0");
    let inner = folder.write("inner/a.obj", format!("mtllib ../red.mtl\n{TRIANGLE}usemtl x\nf 1 2 3"));
    assert_warns(&load(&inner, &[]).unwrap(), &["outside the scene's folder"]);
    assert_eq!(material(&load(&inner, &[folder.0.path().into()]).unwrap()).base_color.y, 0.0);
}

fn ply(format: &str, vertex_properties: &str, faces: &str) -> String {
    let positions = "property float x\nproperty float y\nproperty float z";
    format!(
        "ply\nformat {format} 1.0\ncomment TextureFile a b.png\nelement vertex 4\n{positions}\n{vertex_properties}{faces}end_header\n"
    )
}

const ONE_FACE: &str = "element face 1\nproperty list uchar int vertex_indices\n";
const COLORS: &str = "property uchar red\nproperty uchar green\nproperty uchar blue\n";
const SQUARE: [[f32; 3]; 4] = [[0., 0., 0.], [1., 0., 0.], [1., 1., 0.], [0., 1., 0.]];

#[test]
fn a_ply_file_is_the_same_as_text_and_binary_and_takes_colours_from_vertices_faces_or_a_texture() {
    let folder = Folder::new();
    let rows = |extra: &str| SQUARE.map(|[x, y, z]| format!("{x} {y} {z}{extra}\n")).concat();
    let as_text = folder.load("a.ply", ply("ascii", COLORS, ONE_FACE) + &rows(" 255 0 0") + "4 0 1 2 3\n");
    let mut binary = ply("binary_big_endian", COLORS, ONE_FACE).into_bytes();
    for position in SQUARE {
        binary.extend(position.map(f32::to_be_bytes).as_flattened().iter().chain(&[255, 0, 0]));
    }
    binary.push(4);
    binary.extend([0, 1, 2, 3].map(i32::to_be_bytes).as_flattened());
    assert_eq!(corners(&folder.load("b.ply", binary).mesh), corners(&as_text.mesh));
    assert_eq!(corners(&as_text.mesh)[0].color, Vec4::new(1.0, 0.0, 0.0, 1.0));
    assert_warns(&as_text, &["\"a b.png\" is left out"]);

    let faces = format!("{ONE_FACE}property list uchar float texcoord\n{COLORS}");
    let painted = ply("ascii", "", &faces) + &rows("") + "3 0 1 2 6 0 0 1 0 1 0.25 0 0 255\n";
    assert_eq!(corners(&folder.load("c.ply", &painted).mesh)[0].color, Vec4::new(0.0, 0.0, 1.0, 1.0));
    folder.write_image("a b.png", &[[1, 2, 3, 255]]);
    let last = corners(&folder.load("c.ply", &painted).mesh)[2];
    assert_eq!((last.color, last.uv[0]), (Vec4::ONE, Vec2::new(1.0, 0.75)));

    let strips = ply("ascii", "", &ONE_FACE.replace("face", "tristrips")) + &rows("") + "5 0 1 3 2 -1\n";
    assert_eq!(areas(&folder.load("d.ply", strips).mesh), [Vec3::Z / 2.0; 2]);
}

fn binary_stl(count: u32) -> Vec<u8> {
    let mut bytes = format!("{:79}\n", "solid but binary").into_bytes();
    bytes.extend(count.to_le_bytes());
    bytes.extend(SQUARE.as_flattened().iter().flat_map(|coordinate| coordinate.to_le_bytes()));
    bytes.extend([0, 0]);
    bytes
}

#[test]
fn an_stl_file_is_the_same_as_text_and_binary_and_may_have_several_solids() {
    let folder = Folder::new();
    let solid = "SOLID\r\nFACET NORMAL nan nan nan\nouter loop\nvertex 1 0 0\nvertex 1 1 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid\n";
    assert_eq!(corners(&folder.load("a.stl", solid).mesh), corners(&folder.load("b.stl", binary_stl(1)).mesh));
    assert_eq!(areas(&folder.load("c.stl", solid.repeat(2)).mesh), [Vec3::Z / 2.0; 2]);
}

#[test]
fn a_file_that_cannot_be_used_is_refused_with_its_name_and_the_cause() {
    use LoadErrorKind::{Malformed, TooLarge, Unsupported};
    let folder = Folder::new();
    let points = "0 0 0\n".repeat(4);
    for (name, bytes, kind, cause) in [
        ("a.obj", format!("{TRIANGLE}f 1 2 3\nv 1 x 3").into(), Malformed, "line 5: position"),
        ("a.obj", format!("{TRIANGLE}f 1 2 -9").into(), Malformed, "out of bounds"),
        ("a.obj", format!("{TRIANGLE}vn 0 0 1\nf 1//6148914691236517206 2 3").into(), Malformed, "line 5: an index"),
        ("a.obj", TRIANGLE.into(), Unsupported, "no faces"),
        ("a.obj", "version https://git-lfs".into(), Malformed, "Git LFS"),
        ("a.ply", (ply("ascii", "", "") + &points).into(), Unsupported, "no faces"),
        ("a.ply", (ply("ascii", "", ONE_FACE) + &points + "3 0 1 4\n").into(), Malformed, "out of range"),
        ("a.ply", (ply("ascii", "", "element air 99999999999\n") + &points).into(), Malformed, "cut short"),
        ("a.ply", ply("ascii", "", "").replace("vertex 4", "vertex 60000000").into(), TooLarge, "the limit"),
        ("a.ply", "plywood".into(), Malformed, "not valid PLY"),
        ("a.stl", binary_stl(u32::MAX), Malformed, "cut short"),
        ("a.stl", "solid a\nfacet normal 0 0 1\n".into(), Malformed, "cut short"),
        ("a.stl", "solid a\nfacet\nouter loop\nvertex 1\nendsolid".into(), Malformed, "facet 1"),
        ("a.fbx", Vec::new(), Unsupported, "not a model"),
    ] {
        let error = load(&folder.write(name, bytes), &[]).unwrap_err();
        assert!(error.path.ends_with(name) && error.to_string().contains(cause), "{error}");
        assert_eq!(error.cause.kind(), kind, "{error}");
    }
}
