//! Cuts things into blocks of neighbours, which cores can work on apart.

use glam::Vec3;

use crate::bounds::Bounds;

/// Something by its index, and where it lies.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub index: u32,
    pub center: Vec3,
}

/// How blocks are cut.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    /// Things in a block at most.
    pub most: usize,
    /// The share that lies before each cut.
    pub share: f32,
}

/// Each block is in the order of its indices, and neighbouring blocks mostly follow each other.
pub(super) fn split(things: &mut [Placed], cut: Cut) -> Vec<&[Placed]> {
    if things.len() <= cut.most {
        things.sort_unstable_by_key(|thing| thing.index);
        return vec![things];
    }
    let axis = Bounds::of(things.iter().map(|thing| thing.center)).half_size().max_position();
    let before = ((things.len() as f32 * cut.share) as usize).clamp(1, things.len() - 1);
    things.select_nth_unstable_by(before, |a, b| a.center[axis].total_cmp(&b.center[axis]));
    let (low, high) = things.split_at_mut(before);
    let (mut blocks, others) = rayon::join(|| split(low, cut), || split(high, cut));
    blocks.extend(others);
    blocks
}
