//! A parcel's instances: 28 bytes each, or 32 if any has a scale that differs between axes.

use glam::{IVec3, Vec3};
use gleaner_assets::Cause;
use gleaner_assets::store::{Reader, put};
use gleaner_layout::CELL_SIZE;
use gleaner_world::{Transform, decode_rotation, encode_rotation, split_position};

use crate::catalog::{IndexEntry, InstanceRecord, MOST_ID_SPREAD};

/// Marks a wide scale that is one exact float, and not three short ones.
const UNIFORM: u64 = 1 << 63;
/// A short float is the top of a whole one.
const SHORT_BITS: usize = 21;
const DROPPED_BITS: usize = 32 - SHORT_BITS;

fn is_uniform(scale: Vec3) -> bool {
    scale == Vec3::splat(scale.x)
}

fn encode_scale(scale: Vec3) -> u64 {
    if is_uniform(scale) {
        return UNIFORM | u64::from(scale.x.to_bits());
    }
    let rounded = |value: f32| (value.to_bits() + (1 << (DROPPED_BITS - 1))) >> DROPPED_BITS;
    (0..3).map(|axis| u64::from(rounded(scale[axis])) << (SHORT_BITS * axis)).sum()
}

fn decode_scale(bits: u64) -> Vec3 {
    if bits & UNIFORM != 0 {
        return Vec3::splat(f32::from_bits(bits as u32));
    }
    Vec3::from([0, 1, 2].map(|axis| f32::from_bits(((bits >> (SHORT_BITS * axis)) as u32) << DROPPED_BITS)))
}

pub(super) fn encode(entry: &IndexEntry, records: &[InstanceRecord]) -> Vec<u8> {
    let cell = records.first().map_or(IVec3::ZERO, |first| split_position(first.transform.position).0);
    let least_id = records.iter().map(|record| record.id).min().unwrap_or(0);
    let has_wide_scales = records.iter().any(|record| !is_uniform(record.transform.scale));
    let mut bytes = Vec::new();
    put(&mut bytes, cell);
    put(&mut bytes, least_id);
    put(&mut bytes, u8::from(has_wide_scales));
    bytes.reserve(32 * records.len());
    for InstanceRecord { model, id, transform } in records {
        let (_, offset) = split_position(transform.position);
        let model_place = entry.models.partition_point(|other| other < model) as u32;
        put(&mut bytes, offset);
        put(&mut bytes, encode_rotation(transform.rotation));
        put(&mut bytes, model_place * MOST_ID_SPREAD + (id - least_id));
        if has_wide_scales {
            put(&mut bytes, encode_scale(transform.scale));
        } else {
            put(&mut bytes, transform.scale.x);
        }
    }
    bytes
}

pub(super) fn decode(entry: &IndexEntry, bytes: &[u8]) -> Result<Vec<InstanceRecord>, Cause> {
    let mut rest = Reader(bytes);
    let cell: IVec3 = rest.take()?;
    let least_id: u32 = rest.take()?;
    let has_wide_scales = rest.take::<u8>()? != 0;
    let mut records = Vec::with_capacity(entry.instances as usize);
    for _ in 0..entry.instances {
        let offset: Vec3 = rest.take()?;
        let rotation = decode_rotation(rest.take()?);
        let model_and_id: u32 = rest.take()?;
        let scale = if has_wide_scales { decode_scale(rest.take()?) } else { Vec3::splat(rest.take()?) };
        let position = cell.as_dvec3() * f64::from(CELL_SIZE) + offset.as_dvec3();
        let transform = Transform { position, rotation, scale };
        let id = least_id.wrapping_add(model_and_id % MOST_ID_SPREAD);
        match entry.models.get((model_and_id / MOST_ID_SPREAD) as usize) {
            Some(&model) if transform.is_valid() => records.push(InstanceRecord { model, id, transform }),
            _ => return Err("an instance is out of range".into()),
        }
    }
    Ok(records)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_uniform_scale_is_exact_and_any_other_within_an_eight_thousandth() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let scale = Vec3::from([(); 3].map(|()| (random.f32() - 0.5) * 10f32.powi(random.i32(-6..6))));
            assert_eq!(decode_scale(encode_scale(Vec3::splat(scale.x))), Vec3::splat(scale.x));
            assert!((decode_scale(encode_scale(scale)) - scale).abs().cmple(scale.abs() / 8000.0).all());
        }
    }
}
