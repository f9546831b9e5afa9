//! The world as the GPU holds it.

use crate::In;

shared! {
    /// Instances in a chunk at most, and children of a node in the tree above the chunks.
    const CHUNK_SLOTS: u32 = 32;
    /// Levels of the tree, the chunks included. A node of the top one spans 32,768 slots.
    const TREE_LEVELS: u32 = 3;
    /// Side of a cell in metres. A power of two, so that the distance between two cells is exact in a float.
    const CELL_SIZE: f32 = 64.0;
    /// Set in a slot's or a model's word when it is empty or hidden.
    const NOT_DRAWN: u32 = 1 << 31;
    /// The low bits of a slot's word are its model's index. Those between them and `NOT_DRAWN` are a hash of the
    /// instance's id, so that what is random about an instance does not depend on the slot that it was given.
    const MODEL_BITS: u32 = 20;
    ---
    /// How the instances of one model are drawn.
    struct ModelRecord {
        /// Of the model in `geometry`, or `NOT_DRAWN`.
        offset: u32,
        /// The same for its light version.
        light: u32,
        /// How far the wind moves its top at most, at a scale of 1.
        sway: f32,
        light_sway: f32,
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

    /// One level of the tree.
    struct TreeLevel {
        nodes: In<Node>,
        count: u32,
        unused: u32,
    }

    /// The addresses of the scene's buffers.
    struct SceneBuffers {
        /// All cooked models.
        geometry: In<u32>,
        model_records: In<ModelRecord>,
        positions: In<[f32; 3]>,
        /// Unit quaternions: the three smallest components in 20 bits each, then the index of the largest.
        rotations: In<[u32; 2]>,
        scales: In<[f32; 3]>,
        /// For each slot its model's index, a hash and `NOT_DRAWN`.
        models: In<u32>,
        tree: [TreeLevel; 3],
    }
}
