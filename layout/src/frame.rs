//! What the passes of one frame are told, and what they hand to each other.

use crate::{Affine, EffectCounters, Effects, Lab, Look, Out, SceneBuffers};

shared! {
    /// List of slots: chunks that passed. Lists 1 and 2 are the same for the tree's upper levels.
    const LIST_NODES: u32 = 0;
    /// Chunks that last frame's depth hid, to be tested again. Likewise followed by the upper levels.
    const LIST_RETRY_NODES: u32 = 3;
    /// Instance slots that last frame's depth hid.
    const LIST_RETRY_INSTANCES: u32 = 6;
    /// [`Draw`]s.
    const LIST_DRAWS: u32 = 7;
    /// Pairs of a draw and the first of `RUN_CLUSTERS` clusters to consider.
    const LIST_RUNS: u32 = 8;
    /// Pairs of a draw and a cluster that last frame's depth hid.
    const LIST_RETRY_CLUSTERS: u32 = 9;
    /// [`VisibleCluster`]s: opaque here, alpha-tested in the next list, which follows this one in memory.
    const LIST_CLUSTERS: u32 = 10;
    /// Payloads of the triangles that compute leaves to the hardware: opaque here, alpha-tested in the next list.
    const LIST_TRIANGLES: u32 = 12;
    /// [`Impostor`]s: small here, large in the next list, which follows this one in memory.
    const LIST_IMPOSTORS: u32 = 14;
    /// [`Layer`]s.
    const LIST_LAYERS: u32 = 16;
    /// How many lists there are.
    const LIST_COUNT: u32 = 17;
    /// Clusters in an entry of `LIST_RUNS`.
    const RUN_CLUSTERS: u32 = 16;
    /// Invocations in a workgroup of the culling passes.
    const GROUP_SIZE: u32 = 64;
    /// Workgroups in a row of an indirect dispatch. With 65,535 rows, a dispatch has up to 67 million.
    const DISPATCH_WIDTH: u32 = 1024;
    /// The low word of a visibility pixel is this plus an impostor's index, or else a visible cluster's index
    /// times 128 plus a triangle's. That leaves room for 31 million clusters and 268 million impostors.
    const FIRST_IMPOSTOR_PAYLOAD: u32 = 0xf000_0000;
    /// An impostor of up to this many pixels is drawn by one invocation, and a larger one by a workgroup.
    const SMALL_IMPOSTOR_PIXELS: u32 = 32;
    /// Pixels by which the hardware's viewport exceeds the picture on each side. No triangle that compute draws is
    /// larger, so the hardware never clips, and thereby moves, an edge that it shares with one.
    const GUARD_BAND: u32 = 64;
    /// Levels of the depth pyramid. Each texel covers 4 × 4 of the level below, and the first 4 × 4 pixels.
    const PYRAMID_LEVELS: u32 = 4;
    /// Frame flag.
    const CULL_FRUSTUM: u32 = 1;
    /// Frame flag, only with `TWO_PHASES`: leave out what the depth pyramid hides.
    const CULL_OCCLUDED: u32 = 2;
    /// Frame flag: leave out what lies between pixel centres.
    const CULL_SMALL: u32 = 4;
    /// Frame flag: whole clusters go to the hardware.
    const RASTER_HARDWARE: u32 = 8;
    /// Frame flag: textures are read at mip 0.
    const FINEST_MIP: u32 = 16;
    /// Frame flag: the picture's bytes are blue, green, red, alpha.
    const OUTPUT_BGRA: u32 = 32;
    /// Frame flag.
    const USE_IMPOSTORS: u32 = 64;
    /// Frame flag: some model sways.
    const WINDY: u32 = 128;
    /// Frame flag: a model's instances in one square of [`LightRule`]'s grid are all light, or all regular.
    const LIGHT_BY_SQUARE: u32 = 256;
    /// Frame flag: more passes follow shading, which leaves tone mapping to the last of them.
    const KEEP_RADIANCE: u32 = 512;
    /// Frame flag: the view is the sun's, and its rays are parallel.
    const ORTHOGRAPHIC: u32 = 1 << 10;
    /// Frame flag: culling and detail are those of the camera whose depth is in the pyramid.
    const FROZEN: u32 = 1 << 11;
    /// Frame flag: fill [`Counters::funnel`].
    const COUNT_FUNNEL: u32 = 1 << 12;
    /// Frame flag: blended surfaces go into `LIST_LAYERS`. Without it they are cut at half alpha.
    const KEEP_LAYERS: u32 = 1 << 13;
    /// Frame flag: `tally` counts the fragments that reach each pixel's depth test.
    const TALLY_OVERDRAW: u32 = 1 << 14;
    /// Frame flag: the low two bits of `tally` are 1 where compute drew the nearest triangle, and 2 where hardware did.
    const TALLY_RASTERISER: u32 = 1 << 15;
    /// Frame flag: the pyramid holds last frame's depth, and there is a late phase.
    const TWO_PHASES: u32 = 1 << 16;
    /// Frame flag: a user's functions have the last word.
    const CULL_BY_SHADER: u32 = 1 << 17;
    /// Frame flag: the tree's nodes are not tested.
    const SKIP_NODES: u32 = 1 << 18;
    /// Frame flag: instances are not tested.
    const SKIP_INSTANCES: u32 = 1 << 19;
    /// Frame flag: clusters are not tested.
    const SKIP_CLUSTERS: u32 = 1 << 20;
    /// Side of a layer of the array texture that stands in for bindless textures.
    const TEXTURE_LAYER_SIZE: u32 = 1024;
    ---
    /// A camera. View space has x to the right, y down and z forward; depth is `near / z`.
    ///
    /// In the sun's view pixel = xy × focal + principal, `near` is negative, and depth falls evenly from 1 there to 0 at `-near`.
    struct View {
        /// The rotation alone: positions are made relative to the eye first.
        view_from_world: Affine,
        cell: [i32; 3],
        /// Relative to the centre of `cell`.
        eye: [f32; 3],
        /// pixel = xy / z × focal + principal.
        principal: [f32; 2],
        focal: f32,
        near: f32,
        size: [u32; 2],
        /// In the sun's view, nothing beyond this z casts a shadow that is used.
        far: f32,
        unused: u32,
    }

    /// An instance that is drawn as triangles.
    struct Draw {
        view_from_model: Affine,
        /// Offset of the model in the geometry buffer.
        model: u32,
        slot: u32,
        /// The largest of the three; negative if the instance is mirrored.
        scale: f32,
        /// How many of the model's clusters may be needed at this distance.
        cluster_count: u32,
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

    /// The wind, along the world's axes.
    struct Gusts {
        direction: [f32; 3],
        turns_per_metre: f32,
        /// Of the two waves at the eye, in turns.
        phases: [f32; 2],
        /// The same at the last frame's time.
        last_phases: [f32; 2],
    }

    /// Where a model gives way to its light version.
    struct LightRule {
        /// For each model, a bit for each of the 5 × 5 squares around the eye that has an instance within `distance`.
        near_squares: Out<u32>,
        /// Of the eye within its square.
        eye: [f32; 2],
        square_size: f32,
        /// Horizontal. Negative for light everywhere.
        distance: f32,
    }

    /// The share of fog at view depth z is smoothstep(`near`, `far`, z) if `far` is above 0, else 1 − exp(−(`density` z)²).
    struct FogRecord {
        color: [f32; 3],
        density: f32,
        near: f32,
        far: f32,
    }

    /// Daylight. Colours are linear.
    struct Sky {
        /// In view space, towards the sun.
        sun_direction: [f32; 3],
        /// Its irradiance.
        sun_color: [f32; 3],
        zenith: [f32; 3],
        horizon: [f32; 3],
        /// What is added to the horizon on the sun's side.
        afterglow: [f32; 3],
        ground: [f32; 3],
        /// What a surface that faces up receives from the sky, over pi.
        skylight: [f32; 3],
        exposure: f32,
    }

    /// A cluster to rasterise. The fields after `draw` are the [`crate::Cluster`]'s, with absolute offsets.
    struct VisibleCluster {
        draw: u32,
        geometry: u32,
        shape: u32,
        material: u32,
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

    /// A blended surface at one pixel. A pixel's layers are linked, in no order.
    struct Layer {
        depth: f32,
        payload: u32,
        alpha: f32,
        /// One more than the index of the next, or 0.
        next: u32,
    }

    /// What is left after each stage of culling.
    struct Funnel {
        in_kept_chunks: u64,
        in_range: u64,
        in_frustum: u64,
        large_enough: u64,
        /// Triangles of the clusters that detail selected, and of those that passed the frustum and size tests.
        selected_triangles: u64,
        framed_triangles: u64,
    }

    /// A list that one pass appends to and another reads. What does not fit is counted but not stored.
    struct List {
        address: u64,
        capacity: u32,
        unused: u32,
    }

    /// How much one phase appended to a list, with the indirect command that consumes it.
    struct Counter {
        /// A dispatch's three sizes, or a draw's four arguments.
        command: [u32; 4],
        count: u32,
    }

    /// Everything that a frame counts.
    struct Counters {
        /// For each list, the early phase and then the late one.
        lists: [Counter; 34],
        /// Low and high word.
        triangles: [u32; 2],
        /// Those that are drawn as triangles.
        instances: u32,
        unused: u32,
        funnel: Funnel,
        effects: EffectCounters,
    }

    /// One level of the depth pyramid.
    struct PyramidLevel {
        /// The farthest depth under each texel.
        texels: Out<f32>,
        size: [u32; 2],
    }

    /// The uniform block of every pass.
    struct Frame {
        scene: SceneBuffers,
        effects: Effects,
        look: Look,
        lab: Lab,
        lists: [List; 17],
        pyramid: [PyramidLevel; 4],
        counters: Out<Counters>,
        /// For each pixel, depth in the high word and payload in the low one; 0 for sky.
        visibility: Out<u64>,
        /// For each pixel, sRGB bytes.
        color: Out<u32>,
        /// For each pixel, linear light as three half floats, then from 0 to 3 how much of it does not move with the
        /// surface there, as fire, plumes and glass do not. Used only when `KEEP_RADIANCE`.
        radiance: Out<[u32; 2]>,
        /// One for each entry of `LIST_DRAWS`, written only when `WINDY`.
        motions: Out<Motion>,
        /// For each pixel, one more than the index of its first [`Layer`], or 0.
        first_layers: Out<u32>,
        tally: Out<u32>,
        light: LightRule,
        gusts: Gusts,
        fog: FogRecord,
        view: View,
        previous_from_view: Affine,
        /// In view space: where distances are measured from for detail.
        detail_eye: [f32; 3],
        flags: u32,
        /// The error allowed at a distance of one metre; in the sun's view, at any.
        error_per_metre: f32,
        view_distance: f32,
        /// Compute draws a triangle whose bounding rectangle has no more pixels than this.
        compute_pixels: u32,
        sky: Sky,
        /// In seconds, wrapped every hour so that it stays exact.
        time: f32,
    }

    /// The push constants of every pass.
    struct Push {
        /// 0 in the early phase, 1 in the late one.
        phase: u32,
        /// The list that the pass reads, or `LIST_COUNT` for all nodes of `level`, or one of the `FROM_` values.
        list: u32,
        /// Of the tree or the pyramid; or the words in a value that is scattered.
        level: u32,
        /// Of the records at `source`.
        count: u32,
        /// Where a pass that is not part of the frame writes.
        destination: u64,
        /// What it reads.
        source: u64,
    }
}
