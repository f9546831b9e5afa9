//! What strategies that cull on the CPU, and users' culling shaders, tell the passes.

use crate::{In, Out};

shared! {
    /// In place of a list: `count` slots at `source`.
    const FROM_SLOTS: u32 = 32;
    /// In place of a list: `count` [`Piece`]s at `source`. Each becomes the [`crate::Draw`] of its index.
    const FROM_PIECES: u32 = 33;
    /// In place of a list: a direct draw, whose instances have `level` visible clusters each, from the `count`th on.
    const FROM_BATCH: u32 = 34;
    /// A [`Piece::part`] that stands for the model's own clusters.
    const NO_PART: u32 = 0x7fff_ffff;
    /// Words that a culling shader keeps besides one for each slot.
    const SHARED_STATE_WORDS: u32 = 65_536;
    ---
    /// One mesh of an instance that the CPU has chosen.
    struct Piece {
        slot: u32,
        /// Among the model's parts, or `NO_PART`. The top bit is set for the light version.
        part: u32,
    }

    /// The opaque, or the alpha-tested, clusters of consecutive pieces that have one mesh.
    struct Batch {
        /// Among the visible clusters.
        first_cluster: u32,
        first_piece: u32,
        /// A piece's clusters, but for their `draw`, are this many of the templates from the first on.
        first_template: u32,
        template_count: u32,
    }

    /// For a user's culling shader.
    struct Lab {
        /// For each slot.
        ids: In<u32>,
        /// The shared words, then one for each slot.
        state: Out<u32>,
        /// Frames drawn since the state was zeroed.
        frame: u32,
        unused: u32,
    }
}
