//! Plumes and fires.

shared! {
    /// Nozzles at most: five passes of a 16-way merge sort this many.
    const MAX_NOZZLES: u32 = 1 << 20;
    /// Runs that one pass of the sort merges.
    const SORT_WAYS: u32 = 16;
    /// Passes of the sort.
    const SORT_PASSES: u32 = 5;
    /// Sides of a plume's hull. With its two caps it has four triangles for each.
    const HULL_SIDES: u32 = 10;
    /// Of one fire.
    const FIRE_PARTICLES: u32 = 28;
    /// Texels along a side of the noise volume, which has 16 cells there.
    const NOISE_SIDE: u32 = 64;
    /// A plume's tier: marched with eddies.
    const TIER_NEAR: u32 = 0;
    /// A plume's tier: marched without.
    const TIER_MID: u32 = 1;
    /// A plume's tier: one sample.
    const TIER_FAR: u32 = 2;
    /// A plume's tier: not drawn.
    const TIER_CULLED: u32 = 3;
    /// Places of the order in a [`MarkBlock`].
    const MARK_BLOCK_PLACES: u32 = 1024;
    ---
    /// Where a nozzle or a fire is. It changes often, and so is kept apart from the [`Jet`].
    struct Pose {
        cell: [i32; 3],
        /// 0 for an empty slot, and negative for one that is hidden.
        scale: f32,
        position: [f32; 3],
        /// The index of the model whose instance it follows, and is hidden with; or `NOT_DRAWN`.
        model: u32,
        rotation: [u32; 2],
    }

    /// What is computed once for a plume. Lengths are in metres at a scale of 1, and temperatures in kelvin.
    struct Jet {
        /// The gas's own glow.
        band: [f32; 3],
        /// Its length, which GLSL allows no field to be called.
        span: f32,
        exit_radius: f32,
        /// Once it has expanded.
        radius: f32,
        /// From one shock diamond to the next.
        spacing: f32,
        /// As a share of `spacing`.
        first_disk: f32,
        /// The length of the core that air has not reached.
        core: f32,
        /// How fast the half-width grows along the core, and beyond it.
        slopes: [f32; 2],
        /// The share that the first shock adds to the temperature, and the length over which that falls to 1/e.
        shock: f32,
        shock_decay: f32,
        ambient: f32,
        /// Of the jet over the air.
        excess: f32,
        /// What burning and friction add where gas and air are half and half.
        mixing_heat: f32,
        /// What burning adds in the first diamond.
        diamond_heat: f32,
        relaxation: f32,
        activation: f32,
        soot: f32,
        survival: f32,
        particles: f32,
        albedo: f32,
        /// What is left of soot, particles and band after the expansion.
        thinning: f32,
        turbulence: f32,
        meander: f32,
        /// How far an eddy on the axis travels while the shutter is open, and how many pass in a second.
        smear: f32,
        eddy_rate: f32,
        /// Times the air's density.
        refraction: f32,
        exposure: f32,
        sky_light: f32,
        sun_light: f32,
        /// The exit is a superellipse.
        aspect: f32,
        exponent: f32,
        /// The hull's radius at the exit and at the end.
        hull: [f32; 2],
        /// The hash of its hook, or 0.
        hook: u32,
    }

    /// What culling found out about a plume.
    struct PlumeVerdict {
        /// The distance to the nearest point of its axis.
        key: f32,
        tier: u32,
        steps: u32,
    }

    /// A place in the order of the plumes, which has the furthest first.
    struct PlumeRank {
        /// The bits of its key when it was sorted. A key is not negative, so they sort as it does.
        key_bits: u32,
        nozzle: u32,
    }

    /// Which of `MARK_BLOCK_PLACES` places of the order are drawn.
    struct MarkBlock {
        count: u32,
        bits: [u32; 32],
    }

    /// How many plumes are in each tier.
    struct TierCounts {
        plumes: [u32; 4],
    }
}
