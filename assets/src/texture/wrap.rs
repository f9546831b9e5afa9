//! What lies beyond a texture's edge.

use gleaner_layout as layout;

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum Wrap {
    /// The texture again.
    Repeat = layout::WRAP_REPEAT,
    /// The edge's texel.
    Clamp = layout::WRAP_CLAMP,
    /// The texture's mirror image.
    Mirror = layout::WRAP_MIRROR,
}

pub(super) fn wrapped(index: i64, size: i64, wrap: Wrap) -> i64 {
    match wrap {
        _ if (0..size).contains(&index) => index,
        Wrap::Repeat => index.rem_euclid(size),
        Wrap::Clamp => index.clamp(0, size - 1),
        Wrap::Mirror => index.rem_euclid(2 * size).min((-1 - index).rem_euclid(2 * size)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrap_modes_follow_vulkan() {
        let indices = |wrap| [-4, -1, 3, 4].map(|index| wrapped(index, 3, wrap));
        assert_eq!(indices(Wrap::Repeat), [2, 2, 0, 1]);
        assert_eq!(indices(Wrap::Clamp), [0, 0, 2, 2]);
        assert_eq!(indices(Wrap::Mirror), [2, 0, 2, 1]);
    }
}
