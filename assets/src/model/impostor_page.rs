//! An impostor's page: its views, a palette of 256 surfaces, and its texels. It is stored as the GPU reads it.

use gleaner_layout::{ImpostorView, Surface, words_of};

use crate::error::Cause;

/// A texel has a byte for its entry.
const PALETTE_ENTRIES: usize = 256;
/// An `Impostor` has a byte for each side.
const LONGEST_SIDE: u32 = 255;

const _: () = assert!(words_of::<ImpostorView>() == 8 && words_of::<Surface>() == 12, "packed worlds hold these");

/// The views' `texels` count from the start of `texels`.
pub(crate) fn words(views: &[ImpostorView], palette: &[Surface], texels: &[u32]) -> Vec<u32> {
    let first_texel = views.len() * words_of::<ImpostorView>() + PALETTE_ENTRIES * words_of::<Surface>();
    let placed = |view: &ImpostorView| ImpostorView { texels: view.texels + first_texel as u32, ..*view };
    let mut words: Vec<u32> = bytemuck::pod_collect_to_vec(&views.iter().map(placed).collect::<Vec<_>>());
    words.extend_from_slice(bytemuck::cast_slice(palette));
    words.resize(first_texel, 0);
    words.extend_from_slice(texels);
    words.resize(words.len().next_multiple_of(4), 0);
    words
}

/// Whether shaders can follow its offsets without leaving it. It has the square of `grid` views.
pub(super) fn check(words: &[u32], grid: u32) -> Result<(), Cause> {
    let view_words = (grid as usize).pow(2) * words_of::<ImpostorView>();
    let is_inside = |view: &ImpostorView| {
        [view.width, view.height].iter().all(|side| (1..=LONGEST_SIDE).contains(side))
            && view.texels as usize + (view.width * view.height) as usize <= words.len()
    };
    let is_sound = words.len() >= view_words + PALETTE_ENTRIES * words_of::<Surface>()
        && bytemuck::cast_slice(&words[..view_words]).iter().all(is_inside);
    if is_sound { Ok(()) } else { Err("a view is out of range".into()) }
}
