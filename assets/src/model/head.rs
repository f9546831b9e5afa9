//! What is always known of a cooked model. `docs/gworld.md` describes how it is stored; its keys are fixed.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3};
use gleaner_layout::{HAS_BINDING, MOST_BRANCHES};
use serde::{Deserialize, Serialize};

use super::cluster_page::MOST_CLUSTERS;
use super::material::StoredMaterial;
use super::rig::CookedRig;
use crate::error::Cause;
use crate::mesh::Mesh;
use crate::store::{Reader, Seal, Sealed, put};

/// Unpacked, and likewise for any page of a model.
pub(super) const MOST_BYTES: u64 = 256 << 20;
/// Views along a side of an impostor's map.
const GRIDS: std::ops::RangeInclusive<u32> = 2..=64;
/// A branch has a byte for its count.
const MOST_PAGES: u32 = MOST_BRANCHES * 255;

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Description {
    /// Of a box that holds every level of detail.
    pub center: Vec3,
    pub half_size: Vec3,
    /// Around `center`, of a sphere that holds the full-detail mesh.
    pub radius: f32,
    /// As authored, with those of its parts.
    pub triangles: u64,
    pub is_foliage: bool,
    pub materials: Vec<StoredMaterial>,
    pub parts: Vec<StoredPart>,
    pub impostor: Option<StoredImpostor>,
    /// Of clusters. The impostor's page follows them.
    pub pages: u32,
    /// Whether a rig follows the table of pages.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_rig: bool,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub(crate) struct StoredPart {
    /// A place among the model's distinct parts.
    pub model: u32,
    pub transform: Affine3A,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub(crate) struct StoredImpostor {
    pub grid: u32,
    /// In the model's units.
    pub error: f32,
}

/// A line of the table of pages. An impostor's has only a seal and a count of words.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct PageEntry {
    pub seal: Seal,
    /// These four are as a `PageNode` has them. The error is `f32::MAX` for a *base* page, which has the coarsest
    /// clusters and so is needed at any distance.
    pub sphere: [f32; 4],
    pub error: f32,
    pub center: Vec3,
    pub half_size: Vec3,
    pub clusters: u32,
    /// On the GPU.
    pub words: u32,
    /// How many pages hold clusters that were simplified from this one's. They all come before it.
    pub parents: u32,
}

#[derive(Clone)]
pub(crate) struct Head {
    pub description: Description,
    pub entries: Vec<PageEntry>,
    pub rig: Option<CookedRig>,
    /// Those of each page in turn.
    pub parents: Vec<u32>,
}

impl Head {
    /// How many pages are base pages. They come first.
    pub fn base_count(&self) -> usize {
        self.entries[..self.description.pages as usize].iter().take_while(|entry| entry.error == f32::MAX).count()
    }

    pub fn encode(&self) -> Vec<u8> {
        let json = serde_json::to_vec(&self.description).expect("a description has only text as keys");
        let mut unpacked = Vec::new();
        put(&mut unpacked, json.len() as u32);
        unpacked.extend(json);
        unpacked.extend_from_slice(bytemuck::cast_slice(&self.entries));
        unpacked.extend(self.rig.iter().flat_map(CookedRig::encode));
        unpacked.extend_from_slice(bytemuck::cast_slice(&self.parents));
        let Sealed { seal, bytes } = Sealed::of(&unpacked);
        [bytemuck::bytes_of(&seal), &bytes].concat()
    }

    pub fn decode(stored: &mut Reader) -> Result<Self, Cause> {
        let seal: Seal = stored.take()?;
        let unpacked = seal.unpack(stored.bytes(seal.length as usize)?, MOST_BYTES)?;
        let mut rest = Reader(&unpacked);
        let json_length: u32 = rest.take()?;
        let description: Description =
            serde_json::from_slice(rest.bytes(json_length as usize)?).map_err(Cause::malformed)?;
        if !description.is_sound() {
            return Err("its description is out of range".into());
        }
        let entries = rest.many(description.pages + u32::from(description.impostor.is_some()))?;
        let rig =
            description.has_rig.then(|| CookedRig::decode(&mut rest, description.impostor.is_some())).transpose()?;
        let head = Self { description, entries, rig, parents: bytemuck::pod_collect_to_vec(rest.0) };
        if head.has_sound_table() { Ok(head) } else { Err("its table of pages is out of range".into()) }
    }

    fn has_sound_table(&self) -> bool {
        let mut parents = &self.parents[..];
        (0..).zip(&self.entries).all(|(index, entry)| {
            let has_clusters = (1..=MOST_CLUSTERS).contains(&entry.clusters);
            let own_parents = parents.split_off(..entry.parents as usize);
            has_clusters == (index < self.description.pages)
                && (1..=MOST_BYTES / 4).contains(&entry.words.into())
                && entry.words.is_multiple_of(4)
                && own_parents.is_some_and(|own| own.iter().all(|&parent| parent < index))
        })
    }
}

impl Description {
    fn is_sound(&self) -> bool {
        self.center.is_finite()
            && self.half_size.is_finite()
            && self.half_size.min_element() >= 0.0
            && self.radius.is_finite()
            && self.triangles <= u64::from(u32::MAX) * Mesh::MAX_PARTS as u64
            && self.pages <= MOST_PAGES
            && self.parts.len() <= Mesh::MAX_PARTS
            && (!self.has_rig || self.parts.is_empty())
            && self.materials.iter().all(|material| (material.flags & HAS_BINDING != 0) == self.has_rig)
            && self.impostor.is_none_or(|impostor| GRIDS.contains(&impostor.grid))
    }
}
