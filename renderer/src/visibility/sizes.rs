//! How long the lists are that the camera and the sun both have, and how passes work through them.

use gleaner_gpu::{Consumer, GROUP_SIZE, ListSize};
use gleaner_layout::CHUNK_SLOTS;

// The two lists of clusters together fill the 31 million that a payload can name.
pub(crate) const CHUNKS: ListSize = ListSize { contents: "chunks", initial: 1 << 16, limit: 16_000_000 };
pub(crate) const OPAQUE_CLUSTERS: ListSize = ListSize { contents: "clusters", initial: 1 << 18, limit: 24_000_000 };
pub(crate) const ALPHA_CLUSTERS: ListSize =
    ListSize { contents: "alpha-tested clusters", initial: 1 << 16, limit: 7_000_000 };

pub(crate) const ONE_INVOCATION_EACH: Consumer = Consumer::Workgroups { entries_each: GROUP_SIZE };
pub(crate) const ONE_WORKGROUP_EACH: Consumer = Consumer::Workgroups { entries_each: 1 };
pub(crate) const ONE_INVOCATION_A_SLOT: Consumer = Consumer::Workgroups { entries_each: GROUP_SIZE / CHUNK_SLOTS };

/// How a view's lists differ from the usual sizes.
#[derive(Clone, Copy)]
pub(crate) struct ListScale {
    /// They start this many times smaller.
    pub shrink: u32,
    /// None holds more entries than this.
    pub limit: Option<u32>,
}

impl ListScale {
    pub fn apply(self, usual: ListSize) -> ListSize {
        let limit = self.limit.map_or(usual.limit, |limit| limit.clamp(1, usual.limit));
        ListSize { initial: usual.initial / self.shrink, limit, ..usual }
    }
}
