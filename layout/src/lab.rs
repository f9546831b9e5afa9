//! Strategies that cull on the CPU, users' culling shaders, and diagrams.

shared! {
    /// A piece is one mesh of an instance that the CPU has chosen. Its word is the index of one of the model's parts,
    /// or this for the model's own clusters.
    const NO_PART: u32 = 0x7fff_ffff;
    /// Set in a piece's word if it is of the model's low-detail version.
    const LOW_DETAIL_PIECE: u32 = 1 << 31;
    /// Words that a culling shader keeps besides one for each slot.
    const SHARED_STATE_WORDS: u32 = 65_536;
    /// Diagram: levels of detail.
    const DIAGRAM_LOD: u32 = 0;
    /// Diagram: a colour for each cluster.
    const DIAGRAM_CLUSTERS: u32 = 1;
    /// Diagram: a colour for each chunk.
    const DIAGRAM_CHUNKS: u32 = 2;
    /// Diagram: fragments for each pixel.
    const DIAGRAM_OVERDRAW: u32 = 3;
    /// Diagram: which rasteriser drew each pixel.
    const DIAGRAM_RASTERISER: u32 = 4;
    /// Diagram: the depth pyramid.
    const DIAGRAM_PYRAMID: u32 = 5;
    ---
    /// The opaque, or the alpha-tested, clusters of consecutive pieces that have one mesh.
    struct Batch {
        /// Among the visible clusters.
        first_cluster: u32,
        first_piece: u32,
        /// A piece's clusters, but for their `draw`, are this many of the templates from the first on.
        first_template: u32,
        template_count: u32,
    }

    /// What one direct draw is told.
    struct BatchDraw {
        /// Among the visible clusters, that of its first instance.
        first_cluster: u32,
        clusters_per_instance: u32,
    }

    /// What a pixel shows, for the CPU to read.
    struct Identity {
        /// The instance's slot, or the pixel's payload if that was asked for; `NOT_DRAWN` for sky.
        source: u32,
        /// Along the view axis; infinite for sky.
        z: f32,
    }
}
