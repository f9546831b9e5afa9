//! One name may have its accents encoded in two ways. A scene keeps the way that comes first.

use gleaner_assets::paths::composed;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Spellings(FxHashMap<String, String>);

impl Spellings {
    /// The first spelling of this name, if that is another.
    pub fn other_than(&mut self, name: &str) -> Option<String> {
        if name.is_ascii() {
            return None;
        }
        Some(self.0.entry(composed(name)).or_insert_with(|| name.into()).clone()).filter(|first| first != name)
    }

    pub fn respell(&mut self, name: &mut String) {
        if let Some(first) = self.other_than(name) {
            *name = first;
        }
    }
}
