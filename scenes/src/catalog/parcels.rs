//! Cuts instances into parcels.

use glam::{DVec2, Mat3, Vec3Swizzles};
use gleaner_layout::CELL_SIZE;
use gleaner_world::{SortKey, Transform, Wind, sort_key};

use super::index::IndexEntry;
use super::manifest::Manifest;
use crate::config::Motion;

/// With no more, a parcel cannot have more models than the ten bits of a packed record can name.
const MOST_INSTANCES: usize = 1024;
/// A packed record has the other 22 bits of that word for its id, less the parcel's lowest.
pub(crate) const MOST_ID_SPREAD: u32 = 1 << 22;
/// Simplified leaves grow a little beyond the mesh's box.
const GROWTH: f32 = 1.1;

/// An instance that is not in a world.
#[derive(Clone, Copy, Debug)]
pub(crate) struct InstanceRecord {
    /// An index into the manifest's models.
    pub model: u32,
    pub id: u32,
    pub transform: Transform,
}

/// The parcels along a Z-order curve. Their entries have no block yet.
pub(crate) fn into_parcels(records: &[InstanceRecord], manifest: &Manifest) -> Vec<(IndexEntry, Vec<InstanceRecord>)> {
    let wind = manifest.environment.wind.map_or(Wind::default().strength, |wind| wind.strength);
    let key = |(index, record): (u32, &InstanceRecord)| {
        (sort_key(&record.transform, manifest.models[record.model as usize].half_size.length()), index)
    };
    let mut order: Vec<(SortKey, u32)> = (0..).zip(records).map(key).collect();
    order.sort_unstable();

    let mut parcels: Vec<(IndexEntry, Vec<InstanceRecord>)> = Vec::new();
    let mut kind = None;
    let mut ids = [0; 2];
    for (key, index) in order {
        let record = records[index as usize];
        let model = &manifest.models[record.model as usize];
        let Transform { position, rotation, scale } = record.transform;
        let axes = Mat3::from_quat(rotation.normalize()) * Mat3::from_diagonal(scale);
        let center = position.xz() + (axes * model.center).xz().as_dvec2();
        let sway = model.sway * wind * scale.abs().max_element();
        let reach = ((axes.abs() * model.half_size).xz() * GROWTH + sway).min(glam::Vec2::splat(1e30)).as_dvec2();
        // What moves may also turn any way.
        let roaming = |motion: Motion| {
            motion.reach() + (2.0 * model.center.length() + model.half_size.length()) * scale.abs().max_element()
        };
        let reach = reach + model.attachments.motion.map_or(0.0, |motion| f64::from(roaming(motion).min(1e30)));
        let reach = if model.always_in_range { DVec2::splat(1e30) } else { reach };
        // A terrain would keep all that shares its parcel loaded for as long as any of it is in range.
        let own_kind = Some((key.cell_xz, key.cell_y, reach.max_element() > f64::from(CELL_SIZE)));
        ids = [ids[0].min(record.id), ids[1].max(record.id)];
        let full = parcels.last().is_none_or(|(_, records)| records.len() == MOST_INSTANCES);
        if full || own_kind != kind || ids[1] - ids[0] >= MOST_ID_SPREAD {
            parcels.push((IndexEntry { bounds: [DVec2::MAX, DVec2::MIN], ..IndexEntry::default() }, Vec::new()));
            kind = own_kind;
            ids = [record.id; 2];
        }
        let Some((entry, members)) = parcels.last_mut() else { continue };
        entry.bounds = [entry.bounds[0].min(center - reach), entry.bounds[1].max(center + reach)];
        entry.instances += 1;
        if let Err(place) = entry.models.binary_search(&record.model) {
            entry.models.insert(place, record.model);
        }
        members.push(record);
    }
    parcels
}
