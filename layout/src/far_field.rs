//! The far field: proxies that stand for many instances, and the looks that they are drawn with.

use crate::residency::model::Surface;

shared! {
    /// Proxies in a block, which has one box and is culled as a whole first.
    const BLOCK_PROXIES: u32 = 32;
    /// Invocations that share the proxies of one block.
    const BLOCK_LANES: u32 = 4;
    /// Darts that one invocation throws at most.
    const VOLLEY_DARTS: u32 = 64;
    /// Angles above the horizon that a model's look is baked from.
    const LOOK_ELEVATIONS: u32 = 16;
    /// The lowest of them, in degrees.
    const LOWEST_ELEVATION: f32 = -45.0;
    /// The degrees from one to the next. The last looks straight down.
    const ELEVATION_STEP: f32 = 9.0;
    /// Points that a look has for each elevation.
    const LOOK_POINTS: u32 = 512;
    /// Surfaces in a look's palette.
    const LOOK_SURFACES: u32 = 256;
    /// Models in a world that can have proxies.
    const MOST_LOOKS: u32 = 1024;
    /// A visibility pixel's low word is this plus the index of a point among those of all looks, if it shows a dart.
    const FIRST_DART_PAYLOAD: u32 = 0xf800_0000;
    /// Each single instance ends at a distance of its own, between this share of its model's range and all of it.
    /// Proxies thicken over the same stretch.
    const HANDOVER_START: f32 = 0.7;
    /// Levels of the canopy map, each of which has texels twice as long as the one before.
    const CANOPY_LEVELS: u32 = 8;
    /// Texels along a side of each.
    const CANOPY_SIDE: u32 = 256;
    /// The metres along a side of the finest texels.
    const CANOPY_TEXEL: f32 = 8.0;
    ---
    /// Instances of one model that are spread evenly over a sloping rectangle.
    struct Proxy {
        /// Of the rectangle's middle, from the centre of its block's cell.
        position: [f32; 3],
        /// An index among the looks.
        look: u32,
        /// How many times the look's area they have together. It is 0 for a place that is not in use.
        weight: f32,
        /// Two half floats: half of the rectangle's sides along x and z.
        half_size: u32,
        /// Two half floats: its rise for each metre along x and z.
        gradient: u32,
        /// Two half floats: how many times the look's size they have, and how far above and below the rectangle they
        /// stand at most.
        scale_and_relief: u32,
    }

    /// What is known of a model from afar, whichever way it faces.
    struct Look {
        /// The square metres that it covers, from each elevation.
        areas: [f32; 16],
        /// Of its lowest point, above its origin.
        bottom: f32,
        /// From there to its highest.
        height: f32,
        /// Its points lie about this far from its axis at most.
        radius: f32,
        /// The index of its model in the world, once it is there.
        model: u32,
    }

    /// Some of a proxy's darts.
    struct Volley {
        proxy: u32,
        /// The number of the first.
        first: u32,
        count: u32,
        /// A dart counts only within this share of a pixel's height around its centre.
        band: f32,
    }

    /// What the proxies over one texel of the ground do to the sun, in fixed point.
    struct CanopyTexel {
        /// The share of the sun that reaches the ground is the exponential of minus this.
        optical_depth: u32,
        /// The same, with each proxy's part multiplied by its height.
        depth_by_height: u32,
    }
}

const _: () = assert!(size_of::<Look>() == 4 * (LOOK_ELEVATIONS as usize + 4) && size_of::<Surface>() == 48);
