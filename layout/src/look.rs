//! What the passes that light and finish a picture are told.

use crate::{Affine, In, Out};

shared! {
    /// Shadow maps in the atlas, from the finest.
    const CASCADES: u32 = 4;
    /// Each level of bloom has half the sides of the one before, and the first a quarter of the picture's.
    const BLOOM_LEVELS: u32 = 5;
    /// Look flag.
    const LOOK_SHADOWS: u32 = 1;
    /// Look flag: ambient occlusion.
    const LOOK_OCCLUSION: u32 = 2;
    /// Look flag: temporal anti-aliasing.
    const LOOK_TEMPORAL: u32 = 4;
    /// Look flag.
    const LOOK_BLOOM: u32 = 8;
    /// Look flag: clouds and aerial perspective.
    const LOOK_ATMOSPHERE: u32 = 16;
    /// Look flag: light through leaves.
    const LOOK_LEAVES: u32 = 32;
    ---
    /// One shadow map. Its texel = xy × `focal` + `principal`, in the sun's view.
    struct Cascade {
        /// A tile of the atlas, laid out as a visibility buffer.
        texels: In<u32>,
        principal: [f32; 2],
        focal: f32,
        /// It serves z up to here.
        far: f32,
    }

    /// An instance that has moved since the last frame. A point at `p` from its origin, along the world's axes, was at
    /// `before` × `p` from where the origin is now.
    struct Moved {
        before: Affine,
        slot: u32,
    }

    /// One level of bloom.
    struct BloomLevel {
        texels: Out<[u32; 2]>,
        size: [u32; 2],
    }

    /// A corner of a triangle that is drawn over the picture.
    struct CanvasVertex {
        /// In pixels of the output.
        position: [f32; 2],
        /// In texels of the canvas's image.
        texel: [f32; 2],
        /// The least x and y and the greatest that are drawn.
        clip: [f32; 4],
        /// Premultiplied sRGB bytes, as the image's are.
        color: u32,
    }

    /// What the passes that light and finish a picture are told.
    struct Look {
        cascades: [Cascade; 4],
        bloom: [BloomLevel; 5],
        /// At half size: a float z whose low byte is how open the sky is.
        occlusion: Out<u32>,
        /// For each pixel, two half floats: the pixels to where it was in the last frame.
        velocities: Out<u32>,
        /// For each pixel, ten bits of each tone-mapped channel, and two of how much of it is fire or plume.
        toned: Out<u32>,
        /// The same once anti-aliased: last frame's and this one's.
        history: In<u32>,
        resolved: Out<u32>,
        /// By ascending slot.
        moved: In<Moved>,
        /// The picture at the size that was asked for, when that is not the size that it is drawn at.
        output_pixels: Out<u32>,
        canvas_vertices: In<CanvasVertex>,
        canvas_image: In<u32>,
        /// A bit for each moved slot, modulo 64.
        moved_bits: u64,
        sun_from_view: Affine,
        last_from_view: Affine,
        output_size: [u32; 2],
        canvas_size: [u32; 2],
        moved_count: u32,
        flags: u32,
        shadow_size: u32,
        /// That of the sun's views.
        shadow_near: f32,
        last_focal: f32,
        /// The least share that this frame has in the anti-aliased picture; 1 if there is no history.
        fresh_share: f32,
        /// From 0 to 1. It varies the dither from frame to frame while anti-aliasing averages it.
        dither_phase: f32,
        /// The error in metres, a metre away, by which the picture's surfaces may differ from the shadows'.
        surface_error: f32,
    }
}
