//! Where the instances of an i3dm stand.

use glam::{DAffine3, DMat3, DVec2, DVec3};
use gleaner_assets::limits;

use super::Result;
use super::feature_table::{FeatureTable, floats};
use super::globe::Geodetic;

/// From each instance to the tile.
pub(super) fn transforms(table: &FeatureTable, tile_to_tileset: DAffine3) -> Result<Vec<DAffine3>> {
    let count = table.count("INSTANCES_LENGTH")?;
    limits::check(count, limits::INSTANCES, "instances")?;
    let count = count as usize;
    let positions = positions(table, count)?;
    limits::check_memory((count * size_of::<DAffine3>()) as u64, "instances")?;
    let center = table.vector("RTC_CENTER")?.unwrap_or_default();
    let ups = directions(table, "NORMAL_UP", count)?;
    let rights = directions(table, "NORMAL_RIGHT", count)?;
    if ups.is_some() != rights.is_some() {
        return Err("its instances have only one of NORMAL_UP and NORMAL_RIGHT".into());
    }
    let stands_on_globe = table.is_set("EAST_NORTH_UP");
    let scales = table.column("SCALE", count)?;
    let stretches = table.column("SCALE_NON_UNIFORM", count)?;

    let tileset_to_tile = tile_to_tileset.matrix3.try_inverse().unwrap_or(DMat3::IDENTITY);
    let transform = |(index, position): (usize, DVec3)| {
        let position = center + position;
        let rotation = match ups.as_ref().zip(rights.as_ref()) {
            Some((ups, rights)) => rotation_of(rights[index], ups[index]),
            None if stands_on_globe => {
                let axes = tileset_to_tile * Geodetic::of(tile_to_tileset.transform_point3(position)).axes();
                rotation_of(axes.x_axis, axes.y_axis)
            }
            None => DMat3::IDENTITY,
        };
        let scale = scales.map_or(1.0, |scales| f64::from(f32::from_le_bytes(scales[index])));
        let stretch = stretches.map_or(DVec3::ONE, |stretches| floats(&stretches[index]));
        DAffine3::from_mat3_translation(rotation * DMat3::from_diagonal(stretch * scale), position)
    };
    Ok(positions.into_iter().enumerate().map(transform).collect())
}

fn positions(table: &FeatureTable, count: usize) -> Result<Vec<DVec3>> {
    if let Some(positions) = table.column("POSITION", count)? {
        return Ok(positions.iter().map(floats).collect());
    }
    let quantized = table.column::<6>("POSITION_QUANTIZED", count)?.ok_or("its instances have no positions")?;
    let required = |name: &str| -> Result<DVec3> {
        table.vector(name)?.ok_or_else(|| format!("its feature table has no {name}").into())
    };
    let offset = required("QUANTIZED_VOLUME_OFFSET")?;
    let size = required("QUANTIZED_VOLUME_SCALE")?;
    Ok(quantized.iter().map(|bytes| offset + size * DVec3::from(fractions(bytes))).collect())
}

/// They may be floats, or points on an octahedron.
fn directions(table: &FeatureTable, name: &str, count: usize) -> Result<Option<Vec<DVec3>>> {
    if let Some(directions) = table.column(name, count)? {
        return Ok(Some(directions.iter().map(floats).collect()));
    }
    let encoded = table.column::<4>(&format!("{name}_OCT32P"), count)?;
    Ok(encoded.map(|encoded| encoded.iter().map(|bytes| from_octahedron(fractions(bytes).into())).collect()))
}

/// From 16 bits each to between 0 and 1.
fn fractions<const COUNT: usize>(bytes: &[u8]) -> [f64; COUNT] {
    std::array::from_fn(|index| f64::from(u16::from_le_bytes(bytes.as_chunks().0[index])) / f64::from(u16::MAX))
}

/// It is not normalised.
fn from_octahedron(fractions: DVec2) -> DVec3 {
    let point = fractions * 2.0 - 1.0;
    let z = 1.0 - point.abs().element_sum();
    (point + point.signum() * z.min(0.0)).extend(z)
}

/// The one that takes x to `right` and y towards `up`. Rounding leaves those not quite square to each other.
fn rotation_of(right: DVec3, up: DVec3) -> DMat3 {
    match right.try_normalize().zip(right.cross(up).try_normalize()) {
        Some((right, forward)) => DMat3::from_cols(right, forward.cross(right), forward),
        None => DMat3::IDENTITY,
    }
}
