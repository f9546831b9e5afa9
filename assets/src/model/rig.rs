//! A cooked model's rig, as its head stores it. `docs/gworld.md` describes that; its keys are fixed.

use bytemuck::Pod;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::animation::{Extents, Rig};
use crate::bounds::Bounds;
use crate::error::Cause;
use crate::store::{Reader, put};

/// Leaves of one model's flip-book at most.
pub(crate) const MOST_LEAVES: usize = 64;

/// A rig, and what cooking has found out about it.
#[derive(Clone)]
pub(crate) struct CookedRig {
    pub rig: Rig,
    pub extents: Extents,
    pub flip_book: FlipBook,
}

/// An impostor for each of some poses. They follow each other in the impostor's page.
#[derive(Clone, Default, Deserialize, Serialize)]
pub(crate) struct FlipBook {
    /// The first is of the pose at rest. There are none if the model has no impostor.
    pub leaves: Vec<StoredLeaf>,
    /// One for each clip, if there are leaves.
    pub chapters: Vec<Chapter>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub(crate) struct StoredLeaf {
    pub center: Vec3,
    pub radius: f32,
    /// In words, within the page.
    pub offset: u32,
}

/// The leaves of one clip, at even steps from its start to its end.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub(crate) struct Chapter {
    pub first_leaf: u32,
    /// It has one leaf more than this.
    pub steps: u32,
    /// Of the nearest leaf, in the model's units.
    pub error: f32,
}

#[derive(Deserialize, Serialize)]
struct Written<R, F> {
    rig: R,
    flip_book: F,
}

fn put_array<T: Pod>(bytes: &mut Vec<u8>, values: &[T]) {
    put(bytes, values.len() as u32);
    bytes.extend_from_slice(bytemuck::cast_slice(values));
}

fn take_array<T: Pod>(rest: &mut Reader) -> Result<Vec<T>, Cause> {
    let count = rest.take()?;
    rest.many(count)
}

/// All of a rig's bytes, which also tell it from any other.
pub(crate) fn encode_rig(rig: &Rig, flip_book: &FlipBook) -> Vec<u8> {
    let mut bytes = Vec::new();
    put_array(&mut bytes, &serde_json::to_vec(&Written { rig, flip_book }).expect("a rig has only text as keys"));
    put_array(&mut bytes, &rig.times);
    put_array(&mut bytes, &rig.values);
    put_array(&mut bytes, &rig.bindings);
    put_array(&mut bytes, &rig.offsets);
    bytes
}

impl CookedRig {
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = encode_rig(&self.rig, &self.flip_book);
        let corners: Vec<[Vec3; 2]> = self.extents.boxes.iter().map(|bounds| [bounds.min, bounds.max]).collect();
        put_array(&mut bytes, &corners);
        bytes
    }

    pub fn decode(rest: &mut Reader, has_impostor: bool) -> Result<Self, Cause> {
        let Written { mut rig, flip_book }: Written<Rig, FlipBook> =
            serde_json::from_slice(&take_array(rest)?).map_err(Cause::malformed)?;
        rig.times = take_array(rest)?;
        rig.values = take_array(rest)?;
        rig.bindings = take_array(rest)?;
        rig.offsets = take_array(rest)?;
        rig.check()?;
        let corners: Vec<[Vec3; 2]> = take_array(rest)?;
        if corners.len() != rig.joints.len() || !flip_book.is_sound(&rig, has_impostor) {
            return Err("its rig is out of range".into());
        }
        let extents = Extents::with_boxes(&rig, corners.into_iter().map(|[min, max]| Bounds { min, max }).collect());
        Ok(Self { rig, extents, flip_book })
    }
}

impl FlipBook {
    fn is_sound(&self, rig: &Rig, has_impostor: bool) -> bool {
        if !has_impostor {
            return self.leaves.is_empty() && self.chapters.is_empty();
        }
        let is_inside = |chapter: &Chapter| chapter.first_leaf as usize + (chapter.steps as usize) < self.leaves.len();
        (1..=MOST_LEAVES).contains(&self.leaves.len())
            && self.leaves.iter().all(|leaf| leaf.offset.is_multiple_of(4))
            && self.chapters.len() == rig.clips.len()
            && self.chapters.iter().all(is_inside)
    }
}
