//! Gives vertices their bindings.

use bytemuck::Zeroable;
use gleaner_layout::MOST_INFLUENCES;
use rustc_hash::FxHashMap;

use super::rig::{Binding, MorphOffset, Rig};

/// How much one joint moves a vertex.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Influence {
    pub joint: usize,
    /// Above 0. Only its share among the vertex's counts.
    pub weight: f32,
}

/// Vertices that move alike get the same binding, so that those in one place can still be welded.
#[derive(Default)]
pub(crate) struct Binder {
    /// By their bytes and those of their offsets.
    known: FxHashMap<Vec<u8>, u32>,
    /// Whether a vertex had more joints than a binding holds.
    pub has_dropped_joints: bool,
}

impl Binder {
    /// The index of a binding in `rig`. There is at least one influence.
    pub fn bind(&mut self, rig: &mut Rig, influences: &mut [Influence], offsets: &[MorphOffset]) -> u32 {
        influences.sort_by(|a, b| b.weight.total_cmp(&a.weight).then(a.joint.cmp(&b.joint)));
        let kept = &influences[..influences.len().min(MOST_INFLUENCES as usize)];
        self.has_dropped_joints |= kept.len() < influences.len();
        let total: f32 = kept.iter().map(|influence| influence.weight).sum();
        let mut binding = Binding::zeroed();
        for (place, influence) in kept.iter().enumerate() {
            binding.joints[place] = influence.joint as u16;
            binding.weights[place] = (influence.weight / total * f32::from(u16::MAX)) as u16;
        }
        binding.weights[0] = u16::MAX - binding.weights[1..].iter().sum::<u16>();

        let key = [bytemuck::bytes_of(&binding), bytemuck::cast_slice(offsets)].concat();
        *self.known.entry(key).or_insert_with(|| {
            binding.first_offset = rig.offsets.len() as u32;
            binding.offset_count = offsets.len() as u32;
            rig.offsets.extend_from_slice(offsets);
            rig.bindings.push(binding);
            rig.bindings.len() as u32 - 1
        })
    }
}
