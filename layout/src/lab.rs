//! Strategies that cull on the CPU, users' culling shaders, and diagrams.

shared! {
    /// Words that a culling shader keeps besides one for each slot.
    const SHARED_STATE_WORDS: u32 = 65_536;
    /// Buffers that a culling shader may declare.
    const MOST_OWN_BUFFERS: u32 = 8;
    /// Pixels of a row that one invocation counts for their models.
    const COUNTED_RUN: u32 = 32;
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
    /// Diagram: the triangles of each pixel's model.
    const DIAGRAM_COST: u32 = 6;
    ---
    /// What one frame drew of one model.
    struct ModelCounts {
        instances: u64,
        triangles: u64,
        shadow_triangles: u64,
    }

    /// The opaque, or the alpha-tested, clusters of consecutive pieces that have one mesh.
    struct Batch {
        /// Among the visible clusters.
        first_cluster: u32,
        first_piece: u32,
        /// A piece's clusters are this many of the templates from the first on. A template's `draw` is the
        /// cluster's index in its model.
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
        /// The instance's slot, or the pixel's payload if that was asked for; `NOT_DRAWN` for sky. For a proxy it is
        /// the complement of its model's index, and then its id too.
        source: u32,
        /// Along the view axis; infinite for sky.
        z: f32,
    }
}
