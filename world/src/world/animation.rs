//! Choosing the clips that instances play.

use std::ops::Range;

use gleaner_assets::Rig;
use gleaner_layout::{Playing, ticks_of};

use super::World;
use crate::error::WorldError;
use crate::handles::InstanceHandle;
use crate::models::{ModelEntry, ModelId};
use crate::playback::{Clip, Playback};

fn clips_of(entry: &ModelEntry) -> impl Iterator<Item = (&str, f32)> {
    entry.regular.iter().flat_map(|model| model.rig()).flat_map(Rig::clips)
}

impl World {
    /// The animations of a model, in the order of its file. A model that streaming has not loaded has none.
    pub fn clips(&self, model: ModelId) -> Result<Vec<Clip>, WorldError> {
        Ok(clips_of(self.models.get(model)?).map(|(name, seconds)| Clip { name: name.into(), seconds }).collect())
    }

    /// Has an instance play a clip, in place of whatever it played. The GPU poses it, so nothing more is uploaded.
    pub fn play(&mut self, handle: InstanceHandle, playback: Playback) -> Result<(), WorldError> {
        self.fade_to(handle, playback, 0.0..0.0)
    }

    /// Likewise, but blends evenly from what it played to the new clip `during` these seconds of the clock. Both clips
    /// go on playing meanwhile. If it was fading already, this fade starts from the clip that that one led to.
    pub fn fade_to(&mut self, handle: InstanceHandle, to: Playback, during: Range<f64>) -> Result<(), WorldError> {
        let slot = self.handles.slot(handle)?;
        let playhead = to.encode(clips_of(&self.models.entries()[self.slots.model(slot) as usize]).count())?;
        let fade_seconds = (during.end - during.start) as f32;
        if !(fade_seconds.is_finite() && fade_seconds >= 0.0) {
            return Err(WorldError::OutOfRange("the time of a fade"));
        }
        let earlier = self.slots.playings.playhead(slot);
        let playing = Playing { playhead, earlier, fade_start: ticks_of(during.start), fade_seconds, unused: 0 };
        self.slots.playings.set(slot, Some(playing));
        Ok(())
    }
}
