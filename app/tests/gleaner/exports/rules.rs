//! Materials, samplers, tangents and visibility, as the specification and its extensions have them.

use glam::Vec3;
use gleaner::{Sun, ToneMap};
use serde_json::json;

use super::sheet::*;
use crate::support::*;

const GREEN: [u8; 4] = [10, 180, 10, 255];
const RED: [u8; 4] = [200, 10, 10, 255];

#[test]
fn an_unlit_colour_reaches_the_picture_under_any_sun_exposure_and_tone_map() {
    for color in [0xffffff, 0x808080, 0xe6781e, 0x1e3c6e] {
        let mut sheet = Sheet::square();
        sheet.material()["pbrMetallicRoughness"]["baseColorFactor"] =
            json!(gleaner_assets::srgb(color).extend(1.0).to_array());
        sheet.material()["extensions"] = json!({"KHR_materials_unlit": {}});
        let expected = Vec3::from_slice(&color.to_be_bytes().map(f32::from)[1..]);
        let mut scene = sheet.load();
        assert_near(middle_of(&picture_of(&scene, &front())), expected, 3.0);
        // The sun is where a glossy surface would mirror it.
        scene.world.set_sun(Sun::at(90.0, 8.0)).unwrap();
        let mut look = scene.world.look();
        look.exposure = 1.5;
        look.tone_map = ToneMap::Linear;
        scene.world.set_look(look).unwrap();
        assert_near(middle_of(&picture_of(&scene, &front())), expected, 3.0);
    }
}

#[test]
fn a_specular_glossiness_material_looks_like_its_metal_rough_equal() {
    let mut sheet = Sheet::square();
    let green = [0.02, 0.4, 0.05, 1.0];
    *sheet.material() =
        json!({"pbrMetallicRoughness": {"baseColorFactor": green, "metallicFactor": 0, "roughnessFactor": 0.7}});
    let expected = sheet.middle();
    let own = json!({"diffuseFactor": green, "specularFactor": [0.04, 0.04, 0.04], "glossinessFactor": 0.3});
    *sheet.material() = json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": own}});
    sheet.json["extensionsRequired"] = json!(["KHR_materials_pbrSpecularGlossiness"]);
    assert_near(sheet.middle(), expected, 1.0);
    // 56 is 0.04 in sRGB.
    let own = json!({"diffuseFactor": green, "specularGlossinessTexture": sheet.texture("gloss.png", 2, |_, _| [56, 56, 56, 77])});
    sheet.material()["extensions"]["KHR_materials_pbrSpecularGlossiness"] = own;
    assert_near(sheet.middle(), expected, 6.0);
}

#[test]
fn a_sampler_without_mips_keeps_a_cell_of_an_atlas_apart_at_any_distance() {
    let mut sheet = Sheet::square();
    let atlas = sheet.texture("atlas.png", 256, |x, y| if x / 32 == 3 && y / 32 == 3 { GREEN } else { RED });
    sheet.material()["pbrMetallicRoughness"]["baseColorTexture"] = atlas;
    let cell = json!({"offset": [97.0 / 256.0, 97.0 / 256.0], "scale": [30.0 / 256.0, 30.0 / 256.0]});
    sheet.material()["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] = json!({"KHR_texture_transform": cell});
    sheet.json["textures"][0]["sampler"] = json!(0);
    let [nearest, linear, mipped] = [9728, 9729, 9987].map(|filter| {
        sheet.json["samplers"] = json!([{"minFilter": filter}]);
        let picture = draw(&sheet.load().world, &look([0.0, 0.0, 30.0], [0.0; 3]), &settings(SIZE, 0.0));
        assert!(covered(&picture) >= 9);
        picture.colors.iter().zip(&picture.ids).filter(|&(color, &id)| id != 0 && color[0] > color[1] / 2).count()
    });
    assert!(nearest == 0 && linear == 0 && mipped > 0, "{nearest}, {linear}, {mipped}");
}

#[test]
fn an_extensions_image_is_preferred_to_its_fallback_unless_it_is_broken() {
    let mut sheet = Sheet::square();
    sheet.material()["pbrMetallicRoughness"]["baseColorTexture"] = sheet.texture("fallback.png", 1, |_, _| RED);
    sheet.texture("paint.webp", 4, |_, _| GREEN);
    sheet.json["textures"][0]["extensions"] = json!({"EXT_texture_webp": {"source": 1}});
    assert_eq!(sheet.middle().max_position(), 1);
    std::fs::write(sheet.folder.path().join("paint.webp"), "RIFF").unwrap();
    assert_eq!(sheet.middle().max_position(), 0);
}

/// Its normal map leans towards the tangent.
fn leaning() -> Sheet {
    let mut sheet = Sheet::square();
    sheet.material()["normalTexture"] = sheet.texture("normals.png", 2, |_, _| [218, 128, 218, 255]);
    sheet
}

#[test]
fn tangents_are_ignored_without_normals_and_follow_morph_targets() {
    let mut sheet = leaning();
    let rightwards = sheet.middle();
    sheet.set("TANGENT", &[[-1.0, 0.0, 0.0, 1.0]; 6]);
    assert!(rightwards.x > sheet.middle().x + 40.0);

    let turn = sheet.accessor(&[[2.0, 0.0, 0.0]; 6]);
    sheet.primitive()["targets"] = json!([{"TANGENT": turn}]);
    sheet.json["meshes"][0]["weights"] = json!([1]);
    assert_near(sheet.middle(), rightwards, 4.0);

    sheet.json["meshes"][0]["weights"] = json!([0]);
    sheet.primitive()["attributes"].as_object_mut().unwrap().remove("NORMAL");
    assert_near(sheet.middle(), rightwards, 4.0);
}

/// The texture runs along a ring, so MikkTSpace's tangent at a vertex is the ring's own.
#[test]
fn a_normal_map_without_tangents_is_as_smooth_as_with_them() {
    let mut sheet = leaning();
    let corners = (0..8)
        .flat_map(|step| [[0, 1], [0, 0], [1, 0], [0, 1], [1, 0], [1, 1]].map(|[u, v]| [(step + u) as f32, v as f32]));
    let uvs: Vec<[f32; 2]> = corners.collect();
    let angle = |u: f32| -u * std::f32::consts::FRAC_PI_4;
    let position = |&[u, v]: &[f32; 2]| (glam::Vec2::from_angle(angle(u)) * (1.5 - 0.6 * v)).extend(0.0).to_array();
    let mut positions: Vec<[f32; 3]> = uvs.iter().map(position).collect();
    let mut uvs = uvs;
    positions.reverse();
    uvs.reverse();
    sheet.set("POSITION", &positions);
    sheet.set("NORMAL", &vec![[0.0, 0.0, 1.0]; uvs.len()]);
    sheet.set("TEXCOORD_0", &uvs);
    let generated = sheet.draw();
    sheet.set("TANGENT", &Vec::from_iter(uvs.iter().map(|&[u, _]| [angle(u).sin(), -angle(u).cos(), 0.0, 1.0])));
    let stored = sheet.draw();
    // Where the texture's ends meet, two of the eight pieces have only their own direction.
    let wrong = differing(&generated, &stored, 6).into_iter().filter(|&[x, _]| x < 50).count();
    assert!(covered(&stored) > 800 && wrong < 20, "{wrong} of {}", covered(&stored));
}

#[test]
fn a_hidden_node_hides_all_below_it_and_a_scale_of_zero_hides_a_copy() {
    let mut sheet = Sheet::square();
    let scales = sheet.accessor(&[[0.0; 3], [1.0; 3], [0.0, 0.0, 5.0], [0.0; 3]]);
    sheet.json["nodes"] = json!([
        {"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": scales}}}},
        {"children": [2], "extensions": {"KHR_node_visibility": {"visible": false}}},
        {"mesh": 0, "translation": [2, 0, 0], "extensions": {"KHR_node_visibility": {"visible": true}}},
    ]);
    sheet.json["scenes"][0]["nodes"] = json!([0, 1]);
    let scene = sheet.load();
    assert_eq!((scene.world.models().count(), &scene.warnings), (1, &vec![]));
    assert_eq!(pixels_of(&sheet.draw(), 2), SQUARE_PIXELS);
    assert_eq!(covered(&sheet.draw()), SQUARE_PIXELS);
}
