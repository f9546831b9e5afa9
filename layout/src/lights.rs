//! Point and spot lights, the screen's clusters of them, and their shadows.
//!
//! A *source* is a lamp, a fire or a nozzle. They are numbered in that order, each kind by its slots.

shared! {
    /// Shading counts an irradiance of 1 for this many lux, and a radiance of 1 for as many candelas a square metre.
    const LUX_PER_UNIT: f32 = 100.0;
    /// Pixels along a side of the blocks whose depths are summed up.
    const LIGHT_BLOCK_SIDE: u32 = 4;
    /// Pixels along a side of a tile, which has one list of lights. It is a multiple of a subgroup's row of pixels.
    const LIGHT_TILE_SIDE: u32 = 16;
    /// Pixels along a side of a *zone*, which has a bit for each source. It is a multiple of a tile's side.
    const LIGHT_ZONE_SIDE: u32 = 128;
    /// Lights that cast shadows at one time. A [`Piece::word`](crate::Piece::word) has four bits to say which.
    const SHADOWED_LIGHTS: u32 = 16;
    /// Each of those has a cube of shadow maps along the world's axes: +X, −X, +Y, −Y, +Z and −Z.
    const CUBE_FACES: u32 = 6;
    /// Stands for no source.
    const NO_SOURCE: u32 = 0xffff_ffff;
    ---
    /// What a lamp gives. Its `Pose` says where it is, and it points along that pose's +Z.
    struct LampRecord {
        /// In units of irradiance at a metre.
        intensity: [f32; 3],
        range: f32,
        /// The share at an angle to its axis is the square of the cosine × `cone_scale` + `cone_offset`, held to 0 to 1.
        cone_scale: f32,
        cone_offset: f32,
        /// Nothing within this distance casts a shadow. It is negated if nothing does at all.
        bulb_radius: f32,
    }

    /// A source in view space. Fields that a [`LampRecord`] has too mean the same.
    struct ViewLight {
        position: [f32; 3],
        /// 0 if it gives no light.
        range: f32,
        intensity: [f32; 3],
        cone_scale: f32,
        axis: [f32; 3],
        cone_offset: f32,
        bulb_radius: f32,
        /// Of all that decides what its shadow maps show, apart from the casters.
        hash: u32,
        /// How dark its shadows are, from 0 to 1.
        shadow_strength: f32,
        /// Its place in the atlas in the low byte, and above that a bit for each face that is up to date.
        shadow_cube: u32,
    }

    /// A light that asks for shadows.
    struct ShadowBid {
        source: u32,
        /// 0 for no bid.
        importance: f32,
    }

    /// The light that has a place in the atlas.
    struct ShadowCube {
        /// From the eye, along the world's axes.
        position: [f32; 3],
        range: f32,
        bulb_radius: f32,
        source: u32,
        /// Its [`ViewLight`]'s.
        hash: u32,
        /// A bit for each face that shading may read.
        faces: u32,
    }

    /// The depths that some pixels show, along the view axis.
    struct DepthSpan {
        nearest: f32,
        farthest: f32,
        /// A bit for each slice of depth that has a surface.
        slices: u32,
    }

    /// A tile's part of the list of lights.
    struct TileLights {
        first: u32,
        count: u32,
    }
}
