//! What a world is told of a terrain as a whole: its layers, and its heights for the shadows of mountains.

use glam::{UVec2, Vec3, vec3};
use gleaner_geo::Heightfield;
use gleaner_world::Ground;

use super::parts::{GroundLayer, Terrain};

/// The shadows of far mountains are found on a grid with no more points along a side.
const MOST_SHADOW_POINTS: u32 = 2048;
/// Far beyond any slope or height, but finite.
const UNBOUNDED: f32 = 1e9;
const ANY_SLOPE: [f32; 2] = [0.0, 90.0];
const ANY_ELEVATION: [f32; 2] = [f32::NEG_INFINITY, f32::INFINITY];
/// By default, lower ground has no snow.
const LOWEST_SNOW_LINE: f32 = 2400.0;

pub(crate) fn ground_of(heightfield: &Heightfield, terrain: &Terrain) -> Ground {
    let range = heightfield.range();
    let size = heightfield.size().min(UVec2::splat(MOST_SHADOW_POINTS));
    let samples_per_point = (heightfield.size() - 1).as_dvec2() / (size - 1).as_dvec2();
    let height = |index: u32| {
        let point = UVec2::new(index % size.x, index / size.x);
        // Where there is no data, this gives the least height.
        heightfield.sample((point.as_dvec2() * samples_per_point).round().as_uvec2()).max(range[0])
    };
    let layers = if terrain.layers.is_empty() { &usual_layers(range) } else { &terrain.layers };
    Ground {
        size,
        half_extent: heightfield.half_extent(),
        heights: (0..size.element_product()).map(height).collect(),
        range,
        layers: layers.iter().map(record_of).collect(),
    }
}

/// Meadow, dry grass higher up, earth and rock where it is steep, and snow on high summits.
fn usual_layers([low, high]: [f32; 2]) -> Vec<GroundLayer> {
    let above = |share: f32, least: f32| [(low + share * (high - low)).max(least), f32::INFINITY];
    let layer =
        |color: Vec3, slope_degrees: [f32; 2], elevation: [f32; 2]| GroundLayer { color, slope_degrees, elevation };
    vec![
        layer(vec3(0.105, 0.155, 0.04), ANY_SLOPE, ANY_ELEVATION),
        layer(vec3(0.19, 0.18, 0.075), ANY_SLOPE, above(0.6, low + 300.0)),
        layer(vec3(0.2, 0.155, 0.095), [33.0, 90.0], ANY_ELEVATION),
        layer(vec3(0.215, 0.2, 0.18), [39.0, 90.0], ANY_ELEVATION),
        layer(vec3(0.8, 0.82, 0.86), [0.0, 43.0], above(0.7, LOWEST_SNOW_LINE)),
    ]
}

fn record_of(layer: &GroundLayer) -> gleaner_layout::GroundLayer {
    // A range that reaches the end of the scale has no edge there.
    let slope = |degrees: f32| match degrees {
        ..=0.0 => -UNBOUNDED,
        90.0.. => UNBOUNDED,
        _ => (degrees.to_radians() / 2.0).tan(),
    };
    gleaner_layout::GroundLayer {
        color: layer.color.into(),
        slope: layer.slope_degrees.map(slope),
        elevation: layer.elevation.map(|metres| metres.clamp(-UNBOUNDED, UNBOUNDED)),
    }
}
