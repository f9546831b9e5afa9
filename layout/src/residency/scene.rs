//! Instances, and the tree above them.

shared! {
    /// Instances in a chunk at most, and children of a node in the tree above the chunks.
    const CHUNK_SLOTS: u32 = 32;
    /// Levels of the tree, the chunks included. A node of the top one spans 1,024 slots.
    const TREE_LEVELS: u32 = 2;
    /// Invocations that share the chunks of one node of the top level.
    const NODE_LANES: u32 = 8;
    /// Side of a cell in metres. A power of two, so that the distance between two cells is exact in a float.
    const CELL_SIZE: f32 = 64.0;
    /// Set in a slot's or a model's word when it is empty or hidden.
    const NOT_DRAWN: u32 = 1 << 31;
    /// The low bits of a slot's word are its model's index. Those between them and `NOT_DRAWN` are a hash of the
    /// instance's id, so that what is random about an instance does not depend on the slot that it was given.
    const MODEL_BITS: u32 = 20;
    /// Bits of each axis in a slot's step from its chunk's cell to its own.
    const CELL_STEP_BITS: u32 = 8;
    /// Set in that step if a proxy stands for the instance beyond its model's range.
    const HAS_PROXY: u32 = 1 << 31;
    /// Cells along a side of a *region*. The instances of cells that have few share chunks with the rest of theirs.
    const REGION_CELLS: u32 = 32;
    ---
    /// A model's regular version, or its low-detail one.
    struct ModelVersion {
        /// In `geometry`, or `NOT_DRAWN`.
        offset: u32,
        /// How far the wind moves its top at most, at a scale of 1.
        sway: f32,
        /// It changes when the model's content does.
        digest: u32,
        /// In `geometry`, or 0 if it has none.
        rig: u32,
        /// 1 if it fades into its impostor, as foliage does.
        fades: u32,
    }

    /// How the instances of one model are drawn.
    struct ModelRecord {
        regular: ModelVersion,
        low_detail: ModelVersion,
        /// 1 if the view distance does not apply to it.
        unlimited: u32,
    }

    /// A chunk, or a node above the chunks. Node `i` holds nodes (or slots) `32 i` to `32 i + 31` of the level below.
    struct Node {
        /// The box is relative to the centre of this cell, and a chunk's instances count their own cells from it.
        cell: [i32; 3],
        center: [f32; 3],
        /// Negative if nothing below is drawn.
        half_size: [f32; 3],
        /// 1 if the view distance does not apply to something below.
        unlimited: u32,
    }
}

/// What an instance takes on the GPU: a cell step, a position, a rotation, a scale and a model word.
pub const INSTANCE_BYTES: u64 = 4 + 12 + 8 + 12 + 4;
/// One chunk's instances and its node.
pub const CHUNK_BYTES: u64 = INSTANCE_BYTES * CHUNK_SLOTS as u64 + size_of::<Node>() as u64;
