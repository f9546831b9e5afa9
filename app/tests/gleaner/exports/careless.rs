//! Files with one bad part, which other viewers open.

use glam::Vec3;
use serde_json::{Value, json};

use super::sheet::*;
use crate::support::*;

fn as_glb(text: String, padding: u8) -> Vec<u8> {
    let mut chunk = text.into_bytes();
    chunk.resize(chunk.len().next_multiple_of(4) + 4, padding);
    let words = [2, 20 + chunk.len() as u32, chunk.len() as u32];
    [b"glTF", bytemuck::bytes_of(&words), b"JSON", &chunk].concat()
}

#[test]
fn padding_encodings_zeros_and_nulls_load_like_a_clean_file() {
    let mut sheet = Sheet::square();
    let utf_16 = |text: String| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut scenes = vec![sheet.load_as(|text| as_glb(text, 0)), sheet.load_as(utf_16)];
    sheet.json["bufferViews"][0]["byteStride"] = json!(0);
    sheet.json["bufferViews"][0]["target"] = json!(0);
    sheet.json["samplers"] = json!([{"minFilter": 0, "wrapS": 0}]);
    sheet.json["nodes"][0]["children"] = Value::Null;
    scenes.push(sheet.load());
    for scene in scenes {
        assert_eq!((covered(&picture_of(&scene, &front())), scene.warnings), (SQUARE_PIXELS, vec![]));
    }
}

#[test]
fn an_image_that_is_missing_or_broken_is_named_and_left_out() {
    let mut sheet = Sheet::square();
    let plain = sheet.middle();
    sheet.material()["pbrMetallicRoughness"]["baseColorTexture"] = sheet.texture("paint.png", 4, |_, _| [9, 9, 9, 255]);
    let path = sheet.folder.path().join("paint.png");
    let whole = std::fs::read(&path).unwrap();
    std::fs::remove_file(&path).unwrap();
    assert!(sheet.load().warnings[0].contains("paint.png"));
    assert_eq!(sheet.middle(), plain);
    for broken in [&whole[..45], b"not an image"] {
        std::fs::write(&path, broken).unwrap();
        assert!(sheet.load().warnings[0].contains("image 0 is left out"));
        assert_eq!(sheet.middle(), plain);
    }
}

#[test]
fn a_damaged_primitive_is_named_and_the_others_are_drawn() {
    let mut sheet = Sheet::square();
    let cut_short = sheet.accessor(&[[0.0; 3]; 3]);
    sheet.json["accessors"][cut_short]["count"] = json!(300);
    sheet.json["meshes"][0]["primitives"] = json!([{"attributes": {"POSITION": cut_short}}, sheet.primitive().clone()]);
    assert!(sheet.load().warnings[0].contains("a primitive of mesh 0 is left out"));
    assert_eq!(covered(&sheet.draw()), SQUARE_PIXELS);
}

#[test]
fn map_coordinates_in_the_vertices_are_drawn_as_if_the_node_had_them() {
    let offset = Vec3::new(500_000.0, 0.0, 4_000_000.0);
    let corners = [Vec3::ZERO, Vec3::new(2.0, 0.0, -0.75), Vec3::new(0.25, 2.0, 0.5)];
    let camera = look((offset.as_dvec3() + glam::DVec3::new(1.3, 0.7, 2.9)).into(), offset.as_dvec3().into());
    let [baked, placed] = [offset, Vec3::ZERO].map(|in_vertices| {
        let mut sheet = Sheet::square();
        sheet.primitive()["attributes"] = json!({});
        sheet.set("POSITION", &corners.map(|corner| (corner + in_vertices).to_array()));
        sheet.json["nodes"][0]["translation"] = json!((offset - in_vertices).to_array());
        picture_of(&sheet.load(), &camera)
    });
    assert!(covered(&placed) > 300 && differing(&baked, &placed, 8).len() <= 3);
}

#[test]
fn an_object_in_millimetres_is_not_lost_in_haze() {
    let [metres, millimetres] = [1.0, 1000.0].map(|scale| {
        let mut sheet = Sheet::square();
        sheet.material()["pbrMetallicRoughness"]["baseColorFactor"] = json!([0.5, 0.02, 0.02, 1]);
        sheet.json["nodes"][0]["scale"] = json!([scale, scale, scale]);
        let hazy = with(&settings(SIZE, 1.0), |settings| settings.atmosphere = true);
        middle_of(&draw(&sheet.load().world, &look([0.0, 0.0, 3.0 * scale], [0.0; 3]), &hazy))
    });
    assert_near(millimetres, metres, 15.0);
}
