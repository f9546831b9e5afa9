//! A file's own camera.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, UVec2};
use gleaner::Picture;
use serde_json::{Value, json};

use super::sheet::*;

/// A bar of 2 by 0.5, to the right of the origin, seen from 3 m.
fn bar_through(camera: Value, rotation: Quat) -> Sheet {
    let mut sheet = Sheet::square();
    sheet.json["cameras"] = json!([camera]);
    sheet.json["nodes"] = json!([
        {"mesh": 0, "scale": [1, 0.25, 1], "translation": [0.5, 0, 0]},
        {"camera": 0, "translation": [0, 0, 3], "rotation": rotation.to_array()},
    ]);
    sheet.json["scenes"][0]["nodes"] = json!([0, 1]);
    sheet
}

fn perspective(near: f32) -> Value {
    json!({"type": "perspective", "perspective": {"yfov": 60f32.to_radians(), "znear": near}})
}

fn own_view(sheet: &Sheet) -> Picture {
    let scene = sheet.load();
    assert_eq!(scene.warnings, [""; 0]);
    picture_of(&scene, &scene.camera(None, SIZE[0] as f32 / SIZE[1] as f32))
}

/// The first and the last of the bar's pixels.
fn corners(picture: &Picture) -> [[u32; 2]; 2] {
    let pixels = (0..).zip(&picture.ids).filter(|&(_, &id)| id == 1).map(|(i, _)| UVec2::new(i % SIZE[0], i / SIZE[0]));
    [pixels.clone().reduce(UVec2::min), pixels.reduce(UVec2::max)].map(|corner| corner.unwrap().into())
}

#[test]
fn its_roll_turns_the_picture() {
    assert_eq!(corners(&own_view(&bar_through(perspective(0.1), Quat::IDENTITY))), [[31, 26], [65, 33]]);
    // Its up is then -X, so the bar hangs down.
    let rolled = bar_through(perspective(0.1), Quat::from_rotation_z(FRAC_PI_2));
    assert_eq!(corners(&own_view(&rolled)), [[36, 21], [43, 55]]);
}

#[test]
fn an_orthographic_one_shows_a_thing_at_one_size_at_any_depth() {
    let lens = json!({"type": "orthographic", "orthographic": {"xmag": 2.5, "ymag": 1.875, "znear": 0, "zfar": 99}});
    let mut sheet = bar_through(lens, Quat::IDENTITY);
    for depth in [2, -20] {
        sheet.json["nodes"][0]["translation"][2] = json!(depth);
        assert_eq!(corners(&own_view(&sheet)), [[32, 26], [63, 33]]);
    }
}

#[test]
fn its_near_plane_cuts_away_a_wall() {
    let mut sheet = bar_through(perspective(2.0), Quat::IDENTITY);
    let wall = sheet.push("nodes", json!({"mesh": 0, "translation": [0, 0, 2]}));
    sheet.json["scenes"][0]["nodes"] = json!([0, 1, wall]);
    assert_eq!(corners(&own_view(&sheet)), [[31, 26], [65, 33]]);
}
