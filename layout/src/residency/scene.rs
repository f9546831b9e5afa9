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
    /// Side of a layer of the array texture that stands in for bindless textures.
    const TEXTURE_LAYER_SIZE: u32 = 1024;
    ---
    /// A model's regular version, or its low-detail one.
    struct ModelVersion {
        /// In `geometry`, or `NOT_DRAWN`.
        offset: u32,
        /// How far the wind moves its top at most, at a scale of 1.
        sway: f32,
        /// It changes when the model's content does.
        digest: u32,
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
        /// The box, and a chunk's instances, are relative to the centre of this cell.
        cell: [i32; 3],
        center: [f32; 3],
        /// Negative if nothing below is drawn.
        half_size: [f32; 3],
        /// 1 if the view distance does not apply to something below.
        unlimited: u32,
    }
}
