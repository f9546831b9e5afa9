//! What single instances have been told to play. The others play what their model does by itself.

use gleaner_layout::{NO_CLIP, NOT_PLAYING, PLAYS_ONCE, Playhead, Playing, USUAL_CLIP, ticks_of};

use crate::column::Column;
use crate::error::WorldError;

/// A clip plays at most this many times as fast as it was made, forwards or backwards.
pub const FASTEST_CLIP: f32 = 1000.0;

/// One of a model's animations.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Clip {
    /// Its name in its file, or else its index there.
    pub name: String,
    /// How long it lasts at a speed of 1.
    pub seconds: f32,
}

/// A clip, and how its time follows from the clock, which is the `time` of a frame's settings.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Playback {
    /// An index into the model's [`clips`](crate::World::clips). With none, the instance is at rest.
    pub clip: Option<usize>,
    /// When the clip is at its beginning, in seconds. It may lie in the past.
    pub start: f64,
    /// The clip's seconds in one of the clock's. If it is negative, the clip plays backwards from its end.
    pub speed: f32,
    /// Whether the clip starts again when it ends. If not, it holds its last pose.
    pub looped: bool,
}

impl Playback {
    /// The pose that the model's file gives its nodes.
    pub const REST: Self = Self { clip: None, start: 0.0, speed: 0.0, looped: true };

    /// Looped, at a speed of 1.
    pub fn new(clip: usize, start: f64) -> Self {
        Self { clip: Some(clip), start, speed: 1.0, looped: true }
    }

    /// `clip_count` is its model's.
    pub(crate) fn encode(&self, clip_count: usize) -> Result<Playhead, WorldError> {
        if self.clip.is_some_and(|clip| clip >= clip_count) {
            return Err(WorldError::NoSuchClip);
        }
        if !(self.start.is_finite() && self.speed.abs() <= FASTEST_CLIP) {
            return Err(WorldError::OutOfRange("a clip's start or speed"));
        }
        let clip = self.clip.map_or(NO_CLIP, |clip| clip as u32) | if self.looped { 0 } else { PLAYS_ONCE };
        Ok(Playhead { start: ticks_of(self.start), clip, speed: self.speed })
    }
}

/// The arrays that the GPU mirrors. They take no memory until an instance is told to play something.
#[derive(Debug, Default)]
pub struct Playings {
    /// For each slot an index into `records`, or `NOT_PLAYING`. The slots beyond its end have none.
    pub of_slot: Column<u32>,
    /// Free ones included.
    pub records: Column<Playing>,
    free: Vec<u32>,
}

impl Playings {
    /// What the instance in a slot plays, or is fading to.
    pub(crate) fn playhead(&self, slot: u32) -> Playhead {
        self.get(slot).map_or(Playhead { clip: USUAL_CLIP, ..Playhead::default() }, |playing| playing.playhead)
    }

    pub(crate) fn get(&self, slot: u32) -> Option<Playing> {
        self.index(slot).map(|index| self.records.values()[index as usize])
    }

    /// With none, the slot's instance plays what its model does by itself.
    pub(crate) fn set(&mut self, slot: u32, playing: Option<Playing>) {
        match (self.index(slot), playing) {
            (None, None) => {}
            (Some(index), Some(playing)) => self.records.set(index, playing),
            (Some(index), None) => {
                self.free.push(index);
                self.of_slot.set(slot, NOT_PLAYING);
            }
            (None, Some(playing)) => {
                let index = self.free.pop().unwrap_or(self.records.values().len() as u32);
                self.records.grow_to(index as usize + 1, playing);
                self.records.set(index, playing);
                self.of_slot.grow_to(slot as usize + 1, NOT_PLAYING);
                self.of_slot.set(slot, index);
            }
        }
    }

    fn index(&self, slot: u32) -> Option<u32> {
        self.of_slot.values().get(slot as usize).copied().filter(|&index| index != NOT_PLAYING)
    }
}
