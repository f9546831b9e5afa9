//! Packed worlds and cooked models whose checksums are right but whose content is not. Each is refused or drawn.

use std::collections::BTreeMap;
use std::path::Path;

use gleaner::{Instance, LoadErrorKind, Model, Scene, World};
use serde_json::{Value, json};

use crate::hostile::targets::Bench;
use crate::hostile::targets::gworld::{Piece, pieces, with_piece};
use crate::support::*;

/// As floats: zero, a tiny number, -1, the largest, infinity and NaN.
const EXTREME_WORDS: [u32; 6] = [0, 1, 0xbf80_0000, 0x7f7f_ffff, 0x7f80_0000, u32::MAX];
const EXTREME_NUMBERS: [&str; 7] = ["0", "-1", "4294967295", "18446744073709551615", "3e38", "1e39", "-1e308"];

fn bench() -> Bench {
    Bench::new(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored"))
}

/// A change to one place in a piece.
struct Forgery {
    /// For messages.
    change: String,
    bytes: Vec<u8>,
}

/// Each of these words in turn, with each extreme value.
fn forged_words(bytes: &[u8], places: impl Iterator<Item = usize>) -> Vec<Forgery> {
    let forge = |place: usize, word: u32| {
        let mut bytes = bytes.to_vec();
        bytes[place..place + 4].copy_from_slice(&word.to_le_bytes());
        Forgery { change: format!("{word:#x} at byte {place}"), bytes }
    };
    places.flat_map(|place| EXTREME_WORDS.map(|word| forge(place, word))).collect()
}

/// The JSON pointer of each value within `value`.
fn pointers(value: &Value, own: &str) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Array(items) => (0..).zip(items).map(|(index, item)| (format!("{own}/{index}"), item)).collect(),
        Value::Object(fields) => fields.iter().map(|(key, item)| (format!("{own}/{key}"), item)).collect(),
        _ => Vec::new(),
    };
    children.into_iter().flat_map(|(pointer, child)| [pointers(child, &pointer), vec![pointer]].concat()).collect()
}

/// Each number with each extreme value, each array empty and doubled, and each flag turned over.
fn forged_json(document: &Value) -> Vec<Forgery> {
    let mut forgeries = Vec::new();
    for pointer in pointers(document, "") {
        let others: Vec<Value> = match document.pointer(&pointer).unwrap() {
            Value::Number(_) => EXTREME_NUMBERS.iter().map(|text| serde_json::from_str(text).unwrap()).collect(),
            Value::Array(items) => vec![json!([]), json!([&items[..], items].concat())],
            Value::Bool(flag) => vec![json!(!flag)],
            _ => Vec::new(),
        };
        for other in others {
            let change = format!("{pointer} = {other}");
            let mut forged = document.clone();
            *forged.pointer_mut(&pointer).unwrap() = other;
            forgeries.push(Forgery { change, bytes: forged.to_string().into_bytes() });
        }
    }
    forgeries
}

fn forgeries(Piece { kind, bytes }: &Piece) -> Vec<Forgery> {
    if let Ok(document) = serde_json::from_slice(bytes) {
        return forged_json(&document);
    }
    let places = (0..bytes.len() - 3).step_by(4);
    // A parcel's records follow a head of 17 bytes.
    forged_words(bytes, places.map(|place| if *kind == "parcel" && place >= 16 { place + 1 } else { place }))
}

/// A scene that has loaded must be one that the renderer takes.
fn draw_small(scene: &mut Scene, change: &str) {
    let settings = with(&settings([16, 16], 1.0), |settings| settings.wind = true);
    let camera = scene.camera(None, 1.0);
    // Motion may carry an instance out of the world's range, which the world refuses.
    _ = scene.animate(1.0);
    let mut renderer = renderer();
    if let Err(error) = renderer.draw(&scene.world, &camera, &settings).and_then(|()| renderer.finish()) {
        panic!("{change}: {error}");
    }
}

#[test]
fn any_extreme_value_in_a_packed_world_of_version_1_is_refused_by_name_or_loaded() {
    // Every decoder was reached, and refused something for a reason of its own.
    let refusals = refusals_by_kind(&bench(), |_| true);
    assert_eq!(refusals.len(), 8);
    assert!(refusals.values().all(|&count| count > 0), "{refusals:?}");
}

#[test]
fn any_extreme_value_in_the_contents_of_version_2_is_refused_by_name_or_loaded() {
    let mut bench = bench();
    bench.packed = std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/garden-2.gworld")).unwrap();
    assert!(refusals_by_kind(&bench, |kind| kind == "contents")["contents"] > 100);
}

/// Forges each piece of the kinds that are `wanted` in every way.
fn refusals_by_kind(bench: &Bench, wanted: fn(&str) -> bool) -> BTreeMap<&'static str, u32> {
    let mut refusals = BTreeMap::<&str, u32>::new();
    let mut loaded = 0;
    for (index, piece) in pieces(&bench.packed).iter().enumerate().filter(|(_, piece)| wanted(piece.kind)) {
        assert_eq!(bench.load_packed_with(index, &piece.bytes).unwrap().world.instance_count(), 5);
        let refusals = refusals.entry(piece.kind).or_default();
        for Forgery { change, bytes } in forgeries(piece) {
            let change = format!("{} {index}, {change}", piece.kind);
            match bench.load_packed_with(index, &bytes) {
                Ok(mut scene) => {
                    *refusals += u32::from(scene.warnings.iter().any(|warning| warning.contains("out of range")));
                    loaded += 1;
                    // Drawing takes far longer than loading, so only a sample is drawn.
                    if loaded % 100 == 0 {
                        draw_small(&mut scene, &change);
                    }
                }
                Err(error) => {
                    assert!(error.path().ends_with("world.gworld"), "{change}: {error}");
                    assert_ne!(error.kind(), LoadErrorKind::InvalidOptions, "{change}: {error}");
                    *refusals += u32::from(!error.to_string().contains("checksum"));
                }
            }
        }
    }
    refusals
}

#[test]
fn a_small_packed_world_cannot_unpack_to_a_model_beyond_the_limits() {
    let mut bench = bench();
    let all = pieces(&bench.packed);
    let (index, head) = all.iter().enumerate().rfind(|(_, piece)| piece.kind == "mesh head").unwrap();
    let mut head: Value = serde_json::from_slice(&head.bytes).unwrap();
    head["parts"] = json!(vec![head["parts"][0].clone(); 2048]);
    let many_parts = with_piece(&bench.packed, index, head.to_string().as_bytes());

    // The part's head and data come just before those of the whole. It has 4 vertices and 2 triangles.
    let extra_triangles = 50_000;
    let mut part_head: Value = serde_json::from_slice(&all[index - 2].bytes).unwrap();
    part_head["primitives"][0]["triangles"] = json!(2 + extra_triangles);
    let part_data = [all[index - 1].bytes.clone(), vec![0; 12 * extra_triangles]].concat();
    bench.packed = with_piece(&many_parts, index - 1, &part_data);
    let error = bench.load_packed_with(index - 2, part_head.to_string().as_bytes()).unwrap_err();
    assert_eq!(error.kind(), LoadErrorKind::TooLarge, "{error}");
    assert!(error.to_string().contains("triangles; the limit is 100000000"), "{error}");
}

#[test]
fn any_extreme_value_in_a_cooked_model_is_refused_or_drawn() {
    let bench = bench();
    let unpacked = bench.model();
    assert!(unpacked.load_with(&unpacked.pieces).is_ok());
    let mut tried = 0;
    let mut accepted: Vec<Model> = Vec::new();
    for (index, piece) in unpacked.pieces.iter().enumerate() {
        // Beyond this, a page has only more records of the same kinds.
        let places = (0..(piece.len() - 3).min(if index == 1 { usize::MAX } else { 160 })).step_by(4);
        let json = serde_json::from_slice(piece).ok();
        for forgery in json.map_or_else(|| forged_words(piece, places), |document| forged_json(&document)) {
            let mut pieces = unpacked.pieces.clone();
            pieces[index] = forgery.bytes;
            accepted.extend(unpacked.load_with(&pieces));
            tried += 1;
        }
    }
    assert!((50..tried - 50).contains(&accepted.len()), "{} of {tried}", accepted.len());

    let mut world = World::new();
    for model in accepted {
        let model = world.add_model("forged", model);
        // The near one is drawn from clusters, and the far one as an impostor.
        world.add(Instance::new(model, at([-0.7, 0.0, -2.0]), 1)).unwrap();
        world.add(Instance::new(model, at([4.0, 0.0, -12.0]), 2)).unwrap();
    }
    let (picture, stats) = draw_counting(&world, &look([0.0; 3], [0.0, 0.0, -1.0]), &settings([32, 32], 1.0));
    assert!(picture.ids.iter().all(|&id| id <= 2));
    assert!(stats.impostors > 0 && stats.clusters > 0, "{stats:?}");
}
