//! The images that were decoded last, so that models which share one do not each decode it.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::image::Image;
use super::mips::Mips;

/// Of all but the newest.
const MOST_BYTES: u64 = 32 << 20;

struct Entry {
    image: Arc<Image>,
    mips: Arc<OnceLock<Arc<Mips>>>,
}

/// The newest is first.
#[derive(Default)]
pub(crate) struct RecentImages(Mutex<VecDeque<Entry>>);

impl RecentImages {
    /// A thread that asks for an image while another decodes it waits for that one.
    pub fn mips(&self, image: &Arc<Image>) -> Arc<Mips> {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = entries.iter().position(|entry| entry.image == *image).and_then(|place| entries.remove(place));
        let entry = known.unwrap_or_else(|| Entry { image: image.clone(), mips: Arc::default() });
        let mips = entry.mips.clone();
        let mut bytes = 0;
        entries.retain(|older| {
            bytes += older.image.bytes();
            bytes <= MOST_BYTES
        });
        entries.push_front(entry);
        drop(entries);
        mips.get_or_init(|| image.mips()).clone()
    }

    pub fn clear(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }
}
