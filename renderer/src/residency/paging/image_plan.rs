//! The part of a plan that is about the mips of images.

use std::cmp::Reverse;

use gleaner_assets::mip_count;
use gleaner_layout::NO_MIP;

use super::super::budget::Room;
use super::super::textures::DeviceImage;
use super::item::{Item, Load};
use super::situation::Situation;

/// So many of the coarsest mips, which reach to 16 texels, are read together.
const SMALL_MIPS: u32 = 5;

/// An image that is wanted, or resident, or both. Here, its count of mips stands for none of them.
struct Candidate<'a> {
    image: &'a DeviceImage,
    mip_count: u32,
    /// The finest that was sampled.
    sampled: Option<u32>,
    finest_readable: u32,
    resident: u32,
    /// The round in which it was last wanted.
    last_use: u32,
}

impl Candidate<'_> {
    /// The finest mip that it is to have.
    fn target(&self, dropped_mips: u32) -> u32 {
        match self.sampled.map(|mip| mip + dropped_mips) {
            Some(mip) if dropped_mips == 0 || mip + 1 < self.mip_count => {
                mip.min(self.mip_count.saturating_sub(SMALL_MIPS)).max(self.finest_readable).min(self.mip_count)
            }
            // Its mean stands in for it.
            _ => self.mip_count,
        }
    }

    fn item(&self, first: u32) -> Item {
        Item::Mips { image: self.image.clone(), first }
    }
}

/// What makes room for a plan's loads.
#[derive(Default)]
pub(super) struct Savings {
    pub evictions: Vec<Item>,
    /// Images that are read again, from a coarser mip.
    pub trims: Vec<Item>,
}

/// The mips that are to be resident.
pub(super) struct Choice<'a> {
    pub dropped_mips: u32,
    situation: &'a Situation,
    candidates: Vec<Candidate<'a>>,
}

impl<'a> Choice<'a> {
    pub fn new(situation: &'a Situation, uses: &mut [u32], round: u32) -> Self {
        let mut candidates = Vec::new();
        for (index, (image, state)) in situation.images.images.iter().zip(&situation.images.mips).enumerate() {
            let Some(image) = image else { continue };
            let want =
                if situation.room.is_some() { situation.wanted.images.get(index).copied() } else { Some(NO_MIP) };
            let sampled = want.filter(|&want| want > 0).map(|want| NO_MIP.saturating_sub(want));
            if sampled.is_some() {
                uses[index] = round;
            }
            let mip_count = mip_count(image.size);
            let resident = mip_count.min(state.resident.into());
            if sampled.is_some() || resident < mip_count {
                let finest_readable = state.finest_readable.into();
                candidates.push(Candidate {
                    image,
                    mip_count,
                    sampled,
                    finest_readable,
                    resident,
                    last_use: uses[index],
                });
            }
        }
        let fits = |room: Room, dropped_mips: u32| {
            let sizes = || candidates.iter().map(|image| image.image.bytes(image.target(dropped_mips)));
            sizes().sum::<u64>() <= room.image_bytes && sizes().filter(|&bytes| bytes > 0).count() <= room.images
        };
        let earlier = situation.settling.map_or(0, |shortfall| shortfall.dropped_mips);
        let dropped_mips = situation.room.and_then(|room| (earlier..NO_MIP).find(|&dropped| fits(room, dropped)));
        Self { dropped_mips: dropped_mips.unwrap_or(0), situation, candidates }
    }

    pub fn loads(&self) -> impl Iterator<Item = Load> {
        self.candidates.iter().filter_map(|image| {
            let target = image.target(self.dropped_mips);
            (target < image.resident).then(|| Load {
                item: image.item(target),
                // A texel of what is there is this many pixels wide.
                need: (image.resident as f32 - image.sampled.unwrap_or(target).min(target) as f32).exp2(),
                bytes: image.image.bytes(target) - image.image.bytes(image.resident),
                is_new: image.resident == image.mip_count,
            })
        })
    }

    /// Images that are out of use go first, those used longest ago before the others. Then those in use are trimmed.
    pub fn savings(&self, loads: &[&Load]) -> Savings {
        let mut savings = Savings::default();
        let Some(room) = self.situation.room else { return savings };
        let resident = || self.candidates.iter().filter(|image| image.resident < image.mip_count);
        let resident_bytes = resident().map(|image| image.image.bytes(image.resident));
        let mut bytes: u64 = resident_bytes.chain(loads.iter().map(|load| load.bytes)).sum();
        let mut count = resident().count() + loads.iter().filter(|load| load.is_new).count();
        let saves_all = self.situation.sweep.images || self.dropped_mips > 0 && self.situation.settling.is_some();

        let target = |image: &Candidate| image.target(self.dropped_mips);
        let spare_bytes = |image: &Candidate| image.image.bytes(image.resident) - image.image.bytes(target(image));
        let mut spare: Vec<&Candidate> = resident().filter(|image| image.resident < target(image)).collect();
        spare
            .sort_by_cached_key(|image| (image.last_use, target(image) < image.mip_count, Reverse(spare_bytes(image))));
        for image in spare {
            if bytes <= room.image_bytes && count <= room.images && !saves_all {
                break;
            }
            bytes -= spare_bytes(image);
            if target(image) < image.mip_count {
                savings.trims.push(image.item(target(image)));
            } else {
                count -= 1;
                savings.evictions.push(image.item(image.resident));
            }
        }
        savings
    }
}
