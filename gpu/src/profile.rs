//! The choices on which a desktop GPU and a software driver want different things.

/// Either gives the same picture on any device. Only the speed and the timers differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Profile {
    /// The size of a workgroup that shares one cluster or impostor.
    pub team_size: u32,
    /// The width and height of a workgroup of a pass over a grid.
    tile: [u32; 2],
    /// Whether mesh shaders are used wherever the device has them.
    pub prefers_mesh_shaders: bool,
    /// Whether draws that write only buffers have a depth image too, for the hardware's early test.
    pub early_depth: bool,
    /// Whether a shader is slowed by branches that it does not take, so that it pays to sort work among smaller ones.
    pub sorts_by_branch: bool,
    /// Whether compiling pipelines that may never be needed leaves the frames alone.
    pub has_idle_cores: bool,
    /// Whether a subgroup runs strictly in step, and so is known to be whole again after a branch.
    runs_in_step: bool,
    /// Whether an atomic costs so much that it pays to load the value first.
    has_slow_atomics: bool,
    /// Whether each thread is given one unbroken share of a pass's workgroups, and cannot help another with its own.
    splits_in_advance: bool,
    /// Whether the queue waits for every timestamp.
    pub(crate) waits_for_timestamps: bool,
}

impl Profile {
    pub(crate) const DESKTOP: Self = Self {
        team_size: 64,
        tile: [8, 8],
        prefers_mesh_shaders: true,
        early_depth: true,
        sorts_by_branch: true,
        has_idle_cores: true,
        runs_in_step: false,
        has_slow_atomics: false,
        splits_in_advance: false,
        waits_for_timestamps: false,
    };

    /// The id of the first of [`constants`](Self::constants).
    pub const FIRST_CONSTANT_ID: u32 = 8;

    pub(crate) fn software(subgroup_size: u32) -> Self {
        Self {
            // A CPU runs a workgroup's subgroups one after another, so more than one would only repeat the set-up.
            team_size: subgroup_size,
            // A CPU fetches memory ahead along a row, and stalls on every row of a square.
            tile: [128, 1],
            prefers_mesh_shaders: false,
            early_depth: false,
            sorts_by_branch: false,
            has_idle_cores: false,
            runs_in_step: true,
            has_slow_atomics: true,
            splits_in_advance: true,
            // Lavapipe holds a timestamp back until something waits, which would give one pass's time to another.
            waits_for_timestamps: true,
        }
    }

    /// For a software driver that is to take a GPU's paths.
    pub(crate) fn posing_as_desktop(subgroup_size: u32) -> Self {
        // With wider subgroups, Mesa 22.3 can crash while it compiles a depth test.
        Self { early_depth: subgroup_size <= 8, ..Self::DESKTOP }
    }

    /// How many workgroups cover a grid of this size, across and down.
    pub fn tiles_over(&self, size: [u32; 2]) -> [u32; 2] {
        [0, 1].map(|axis| size[axis].div_ceil(self.tile[axis]))
    }

    /// The specialisation constants that every shader is given, in the order of `common/profile.glsl`.
    pub(crate) fn constants(&self) -> [u32; 6] {
        let [tile_width, tile_height] = self.tile;
        [
            self.team_size,
            self.runs_in_step.into(),
            self.has_slow_atomics.into(),
            tile_width,
            tile_height,
            self.splits_in_advance.into(),
        ]
    }
}
