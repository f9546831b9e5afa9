//! A parcel's instances: 28 bytes each, or 32 if any has a scale that differs between axes.

use glam::{IVec3, Vec3};
use gleaner_layout::CELL_SIZE;
use gleaner_world::{Transform, decode_rotation, encode_rotation, split_position};

use super::bytes::{Reader, put};
use crate::catalog::{IndexEntry, InstanceRecord, MOST_ID_SPREAD};

/// Marks a wide scale that is one exact float, not three of 21 bits.
const UNIFORM: u64 = 1 << 63;

fn is_uniform(scale: Vec3) -> bool {
    scale == Vec3::splat(scale.x)
}

fn encode_scale(scale: Vec3) -> u64 {
    match is_uniform(scale) {
        true => UNIFORM | u64::from(scale.x.to_bits()),
        false => (0..3).map(|i| u64::from((scale[i].to_bits() + (1 << 10)) >> 11) << (21 * i)).sum(),
    }
}

fn decode_scale(bits: u64) -> Vec3 {
    match bits & UNIFORM {
        0 => Vec3::from([0, 21, 42].map(|shift| f32::from_bits(((bits >> shift) as u32) << 11))),
        _ => Vec3::splat(f32::from_bits(bits as u32)),
    }
}

pub(super) fn encode(entry: &IndexEntry, records: &[InstanceRecord]) -> Vec<u8> {
    let first_id = records.iter().map(|record| record.id).min().unwrap_or(0);
    let wide = records.iter().any(|record| !is_uniform(record.transform.scale));
    let mut bytes = Vec::with_capacity(17 + 32 * records.len());
    put(&mut bytes, records.first().map_or(IVec3::ZERO, |first| split_position(first.transform.position).0));
    put(&mut bytes, first_id);
    put(&mut bytes, u8::from(wide));
    for InstanceRecord { model, id, transform } in records {
        put(&mut bytes, split_position(transform.position).1);
        put(&mut bytes, encode_rotation(transform.rotation));
        put(&mut bytes, entry.models.partition_point(|other| other < model) as u32 * MOST_ID_SPREAD + (id - first_id));
        if wide { put(&mut bytes, encode_scale(transform.scale)) } else { put(&mut bytes, transform.scale.x) }
    }
    bytes
}

pub(super) fn decode(entry: &IndexEntry, bytes: &[u8]) -> Result<Vec<InstanceRecord>, String> {
    let mut rest = Reader(bytes);
    let (cell, first_id, wide): (IVec3, u32, u8) = (rest.take()?, rest.take()?, rest.take()?);
    let record = |_| {
        let (offset, rotation, word): (Vec3, [u32; 2], u32) = (rest.take()?, rest.take()?, rest.take()?);
        let transform = Transform {
            position: cell.as_dvec3() * f64::from(CELL_SIZE) + offset.as_dvec3(),
            rotation: decode_rotation(rotation),
            scale: if wide == 0 { Vec3::splat(rest.take()?) } else { decode_scale(rest.take()?) },
        };
        let model = entry.models.get((word / MOST_ID_SPREAD) as usize).filter(|_| transform.is_valid());
        let model = *model.ok_or("an instance is out of range")?;
        Ok(InstanceRecord { model, id: first_id.wrapping_add(word % MOST_ID_SPREAD), transform })
    };
    (0..entry.instances).map(record).collect()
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
