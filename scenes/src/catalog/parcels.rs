//! Cuts instances into parcels.

use glam::{DVec2, Mat3, Vec2, Vec3Swizzles};
use gleaner_layout::CELL_SIZE;
use gleaner_world::{SortKey, Transform, Wind, sort_key};

use super::index::IndexEntry;
use super::manifest::{Manifest, ModelFacts};
use super::merging::{Class, Merging};
use crate::area::Area;

/// With no more, a parcel cannot have more models than the ten bits of a packed record can name.
const MOST_INSTANCES: usize = 1024;
/// A packed record has the other 22 bits of that word for its id, less the parcel's lowest.
pub(crate) const MOST_ID_SPREAD: u32 = 1 << 22;
/// Simplified leaves grow a little beyond the mesh's box.
const GROWTH: f32 = 1.1;
/// In metres. It is farther than any eye can be, but finite.
const EVERYWHERE: f64 = 1e30;

/// An instance that is not in a world.
#[derive(Clone, Copy, Debug)]
pub(crate) struct InstanceRecord {
    /// An index into the manifest's models.
    pub model: u32,
    pub id: u32,
    pub transform: Transform,
}

impl InstanceRecord {
    pub fn sort_key(&self, manifest: &Manifest) -> SortKey {
        sort_key(&self.transform, manifest.models[self.model as usize].half_size.length())
    }
}

/// Instances that are loaded together.
pub(crate) struct Parcel {
    /// It has no block yet.
    pub entry: IndexEntry,
    pub records: Vec<InstanceRecord>,
    kind: Kind,
    least_id: u32,
    greatest_id: u32,
}

/// What all of a parcel's instances have in common.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Kind {
    class: Class,
    cell_xz: u64,
    cell_y: i32,
    /// A terrain would keep all that shares its parcel loaded for as long as any of it is in range.
    reaches_beyond_a_cell: bool,
}

impl Parcel {
    pub fn class(&self) -> Class {
        self.kind.class
    }

    fn of(record: InstanceRecord, kind: Kind, area: Area) -> Self {
        Self {
            entry: IndexEntry { area, instances: 1, models: vec![record.model], ..IndexEntry::default() },
            records: vec![record],
            kind,
            least_id: record.id,
            greatest_id: record.id,
        }
    }

    fn has_room_for(&self, id: u32, kind: Kind) -> bool {
        let id_spread = self.greatest_id.max(id) - self.least_id.min(id);
        self.records.len() < MOST_INSTANCES && self.kind == kind && id_spread < MOST_ID_SPREAD
    }

    fn push(&mut self, record: InstanceRecord, area: Area) {
        self.least_id = self.least_id.min(record.id);
        self.greatest_id = self.greatest_id.max(record.id);
        self.entry.area = self.entry.area.union(area);
        self.entry.instances += 1;
        if let Err(place) = self.entry.models.binary_search(&record.model) {
            self.entry.models.insert(place, record.model);
        }
        self.records.push(record);
    }
}

/// The parcels come class by class, and then along a Z-order curve.
pub(crate) fn into_parcels(records: &[InstanceRecord], manifest: &Manifest, merging: &Merging) -> Vec<Parcel> {
    let wind_strength = manifest.environment.wind.map_or(Wind::default().strength, |wind| wind.strength);
    let classes: Vec<Class> = (0..manifest.models.len() as u32).map(|model| merging.class_of(model)).collect();
    let place =
        |(index, record): (u32, &InstanceRecord)| (classes[record.model as usize], record.sort_key(manifest), index);
    let mut order: Vec<(Class, SortKey, u32)> = (0..).zip(records).map(place).collect();
    order.sort_unstable();

    let mut parcels: Vec<Parcel> = Vec::new();
    for (class, key, index) in order {
        let record = records[index as usize];
        let Footprint { center, reach } =
            Footprint::of(&record.transform, &manifest.models[record.model as usize], wind_strength);
        let area = Area::around(center, reach);
        let reaches_beyond_a_cell = reach.max_element() > f64::from(CELL_SIZE);
        let kind = Kind { class, cell_xz: key.cell_xz, cell_y: key.cell_y, reaches_beyond_a_cell };
        match parcels.last_mut() {
            Some(parcel) if parcel.has_room_for(record.id, kind) => parcel.push(record, area),
            _ => parcels.push(Parcel::of(record, kind, area)),
        }
    }
    parcels
}

/// The ground that an instance covers, however it sways or moves.
struct Footprint {
    center: DVec2,
    reach: DVec2,
}

impl Footprint {
    fn of(&Transform { position, rotation, scale }: &Transform, model: &ModelFacts, wind_strength: f32) -> Self {
        let axes = Mat3::from_quat(rotation.normalize()) * Mat3::from_diagonal(scale);
        let center = position.xz() + (axes * model.center).xz().as_dvec2();
        if model.always_in_range {
            return Self { center, reach: DVec2::splat(EVERYWHERE) };
        }
        let largest_scale = scale.abs().max_element();
        let sway = model.sway * wind_strength * largest_scale;
        let in_place = (axes.abs() * model.half_size).xz() * GROWTH + sway;
        let mut reach = in_place.min(Vec2::splat(EVERYWHERE as f32)).as_dvec2();
        if let Some(motion) = model.attachments.motion {
            // What moves may also turn any way.
            let turning = (2.0 * model.center.length() + model.half_size.length()) * largest_scale;
            reach += f64::from((motion.reach() + turning).min(EVERYWHERE as f32));
        }
        Self { center, reach }
    }
}
