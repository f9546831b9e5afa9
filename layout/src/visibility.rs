//! What culling hands to the rasterisers, and what shading finds again through the visibility buffer.

use crate::residency::model::Affine;

shared! {
    /// Clusters that one entry of the list of runs stands for at most.
    const RUN_CLUSTERS: u32 = 16;
    /// Where the [`DrawCluster::draw`] of a run keeps the index of its last cluster.
    const RUN_LAST_SHIFT: u32 = 28;
    /// Parts of an assembly that one entry of the list of part runs stands for.
    const RUN_PARTS: u32 = 16;
    /// The low bits of a [`Piece::word`] are the index of one of the model's parts, or this for its own clusters.
    const NO_PART: u32 = 0xfff;
    /// Where a [`Piece::word`] keeps one more than the index of its branch of pages, or 0 for every branch.
    const BRANCH_SHIFT: u32 = 12;
    /// Branches of one mesh at most.
    const MOST_BRANCHES: u32 = 0xfff;
    /// A plant's fade goes from 0, where it is all mesh, to this, where it is all impostor.
    const FULL_FADE: u32 = 256;
    /// Where a [`Draw::word`] and an [`ImpostorPiece::word`] keep their fade. Neither names a branch.
    const FADE_SHIFT: u32 = BRANCH_SHIFT;
    /// Where a [`Piece::word`] keeps the shadow cascade that it is drawn into, or in four bits the light's cube.
    const CASCADE_SHIFT: u32 = 24;
    /// In the camera's view, those four bits say how often a strategy doubles the piece's error. They have a sign, and
    /// the least value allows no error.
    const LOD_STOPS_SHIFT: u32 = CASCADE_SHIFT;
    /// Set in a [`Draw::word`] if its model has a rig, and so its instance a `Stance`.
    const POSED: u32 = 1 << 28;
    /// Set in a [`Piece::word`] if the wind does not move it.
    const AT_REST: u32 = 1 << 29;
    /// Set in a [`Draw::word`] if its clusters' cones hold as it is drawn: it does not sway, and is not posed or flat.
    const HAS_CONES: u32 = 1 << 30;
    /// Set in a [`Piece::word`] if it is of the model's low-detail version.
    const LOW_DETAIL_PIECE: u32 = 1 << 31;
    /// The low word of a visibility pixel is this plus an impostor's place, or else a visible cluster's place
    /// times 128 plus a triangle's. That leaves room for 31 million clusters and 134 million impostors.
    const FIRST_IMPOSTOR_PAYLOAD: u32 = 0xf000_0000;
    /// An index of the large triangles' draw is this plus the triangle's index in that draw, for its first corner. The
    /// other two are a visible cluster's place times 128 plus a vertex's index, so that triangles share them.
    const FIRST_CORNER_INDEX: u32 = FIRST_IMPOSTOR_PAYLOAD;
    /// An impostor of up to this many pixels is drawn by one invocation, and a larger one by a workgroup.
    const SMALL_IMPOSTOR_PIXELS: u32 = 32;
    /// Pixels by which the hardware's viewport exceeds the picture on each side. No triangle that compute draws is
    /// larger, so the hardware never clips, and thereby moves, an edge that it shares with one.
    const GUARD_BAND: u32 = 64;
    /// The visibility buffer is stored in bands of this many rows, and each band column by column. So pixels that are
    /// near each other in any direction share a cache line.
    const BAND_ROWS: u32 = 4;
    /// Levels of the depth pyramid. Each texel covers 4 × 4 of the level below, and the first 4 × 4 pixels.
    const PYRAMID_LEVELS: u32 = 4;
    /// In the rasterisers' tally: compute drew the pixel.
    const BY_COMPUTE: u32 = 1;
    /// In the rasterisers' tally: the hardware did.
    const BY_HARDWARE: u32 = 2;
    /// In the rasterisers' tally: an impostor did.
    const BY_IMPOSTOR: u32 = 3;
    /// The hardware draws the triangles that compute has left to it.
    const FROM_TRIANGLES: u32 = 0;
    /// The hardware draws whole clusters, one instance each.
    const FROM_CLUSTERS: u32 = 1;
    /// The hardware draws a batch that the CPU has issued.
    const FROM_BATCH: u32 = 2;
    ---
    /// One mesh of an instance: its model's own clusters, or one of its parts.
    struct Piece {
        slot: u32,
        /// Which mesh it is, and how it is drawn.
        word: u32,
        /// For a shadow, the pages that it may touch: bytes of the least x and y, and of the greatest. For a
        /// light's, a bit for each face of its cube. For the camera, its fade.
        pages: u32,
    }

    /// An instance that is to be drawn as an impostor.
    struct ImpostorPiece {
        /// The first pixel of its rectangle.
        first: [i32; 2],
        /// Bytes: the rectangle's width and height.
        size: u32,
        /// The least z of the bounds that culling tested.
        nearest: f32,
        slot: u32,
        /// As a [`Piece`]'s. For the camera, it has its fade in place of a branch.
        word: u32,
    }

    /// A [`Piece`], once it has been placed in view space.
    struct Draw {
        view_from_model: Affine,
        /// Offset of the model in the geometry buffer.
        model: u32,
        slot: u32,
        /// The largest of the three; negative if the instance is mirrored.
        scale: f32,
        /// As its model's header has it, or `NO_PAGE` for one of the CPU's own draws that is left out.
        first_page: u32,
        /// In the model's space.
        eye: [f32; 3],
        /// The piece's, with its fade in place of its branch. Unless it is `AT_REST`, the draw has a [`Motion`].
        word: u32,
    }

    /// How the wind moves a [`Draw`]'s vertices. All is in the model's space.
    struct Motion {
        /// The farthest that the top moves; zero if the model does not sway.
        reach: [f32; 3],
        phase: f32,
        /// The phase of the gusts, in turns, is `phase` + the dot product of this and the vertex.
        phase_slope: [f32; 3],
        height: f32,
        /// Likewise for its height in the model, from 0 to 1.
        height_slope: [f32; 3],
        unused: f32,
    }

    /// One cluster of a [`Draw`]'s model, or the first of a run of them.
    struct DrawCluster {
        draw: u32,
        /// Offset of its record in the geometry buffer.
        cluster: u32,
    }

    /// A cluster to rasterise. The fields after `draw` are the [`Cluster`](crate::Cluster)'s, with absolute offsets.
    struct VisibleCluster {
        draw: u32,
        geometry: u32,
        shape: u32,
        material: u32,
    }

    /// The triangles of one cluster that compute leaves to the mesh shader.
    struct LargeTriangles {
        /// A bit for each of the cluster's.
        mask: [u32; 4],
        /// Of the cluster.
        place: u32,
    }

    /// An instance that is drawn as an impostor.
    struct Impostor {
        /// The texel under the first pixel and its step for each pixel, in 16.16 fixed point, so that shading finds
        /// exactly the texel that was rasterised.
        texel: [i32; 2],
        /// x in the low half, y in the high half.
        first_pixel: u32,
        /// Offset of the view's texels in the geometry buffer.
        texels: u32,
        texel_per_x: [i32; 2],
        texel_per_y: [i32; 2],
        /// Bytes: the width and height of the view in texels, then of the rectangle in pixels.
        sizes: u32,
        slot: u32,
        /// z = `z` + the dot product of `z_slope` and (pixels right, pixels down, the texel's depth).
        z: f32,
        /// No pixel comes nearer than this, the nearest point of the bounds that culling tested.
        nearest_z: f32,
        z_slope: [f32; 3],
        /// Offset of the model's palette in the geometry buffer.
        palette: u32,
    }

    /// What is left after each stage of culling.
    struct Funnel {
        in_kept_chunks: u64,
        in_range: u64,
        in_frustum: u64,
        large_enough: u64,
        /// Triangles of the clusters that detail selected, and of those that passed the frustum, facing and size tests.
        selected_triangles: u64,
        framed_triangles: u64,
    }

    /// What culling counts for one view.
    struct CullCounts {
        /// Of the clusters that are drawn.
        triangles: u64,
        /// Those that are drawn as triangles.
        instances: u32,
        unused: u32,
        funnel: Funnel,
    }
}
