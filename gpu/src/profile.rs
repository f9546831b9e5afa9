//! The choices on which a desktop GPU and a software driver want different things.

/// Either gives the same picture on any device. Only the speed and the timers differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Profile {
    /// The size of a workgroup that shares one cluster or impostor.
    pub team_size: u32,
    /// Whether a barrier follows every timestamp.
    pub(crate) separates_timers: bool,
}

impl Profile {
    pub(crate) const DESKTOP: Self = Self { team_size: 64, separates_timers: false };

    pub(crate) fn software(subgroup_size: u32) -> Self {
        Self {
            // A CPU runs a workgroup's subgroups one after another, so more than one would only repeat the set-up.
            team_size: subgroup_size,
            // Lavapipe holds a timestamp back until the next barrier, which would give one pass's time to another.
            separates_timers: true,
        }
    }
}
