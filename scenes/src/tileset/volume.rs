//! Bounding volumes, and the turn that makes a tileset's up the world's.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DAffine3, DMat3, DVec3};
use gleaner_assets::Cause;
use serde::Deserialize;

use super::Result;
use super::globe::{EQUATORIAL_RADIUS, Geodetic};

/// From east, north and up to the world's axes.
const Z_UP_TO_WORLD: DMat3 = DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y);
/// In metres. A volume that comes this near to the ellipsoid is on the globe.
const NEAR_THE_GROUND: f64 = 20_000.0;
/// In radians, between the points at which a region is measured.
const REGION_STEP: f64 = 0.05;
/// In radians. Rounding takes a region's angles so far beyond their range.
const ANGLE_SLACK: f64 = 1e-3;

/// A volume as a tileset writes it. It may give more than one form.
#[derive(Debug, Deserialize)]
pub(super) struct WrittenVolume {
    #[serde(rename = "box")]
    cuboid: Option<[f64; 12]>,
    region: Option<[f64; 6]>,
    sphere: Option<[f64; 4]>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Volume {
    /// In its tile's axes.
    Box { center: DVec3, half_axes: DMat3 },
    /// Longitude, latitude and height. No transform applies to it.
    Region { low: DVec3, high: DVec3 },
    /// In its tile's axes.
    Sphere { center: DVec3, radius: f64 },
}

impl Volume {
    pub fn of(written: &WrittenVolume) -> Result<Self> {
        match *written {
            WrittenVolume { cuboid: Some([x, y, z, half_axes @ ..]), .. } => {
                Ok(Self::Box { center: DVec3::new(x, y, z), half_axes: DMat3::from_cols_array(&half_axes) })
            }
            WrittenVolume { region: Some([west, south, east, north, bottom, top]), .. } => {
                if west.abs().max(east.abs()) > TAU + ANGLE_SLACK
                    || south.abs().max(north.abs()) > FRAC_PI_2 + ANGLE_SLACK
                {
                    return Err("a region's longitudes and latitudes are not radians".into());
                }
                // It may cross the antimeridian.
                let east = if east < west { east + TAU } else { east };
                Ok(Self::Region { low: DVec3::new(west, south, bottom), high: DVec3::new(east, north, top) })
            }
            WrittenVolume { sphere: Some([x, y, z, radius]), .. } => {
                Ok(Self::Sphere { center: DVec3::new(x, y, z), radius: radius.abs() })
            }
            _ => Err(Cause::unsupported("a bounding volume is no box, region or sphere")),
        }
    }

    /// The part between these shares of each of its three axes. A sphere has no parts, and stays whole.
    pub fn part(self, from: DVec3, to: DVec3) -> Self {
        match self {
            Self::Box { center, half_axes } => Self::Box {
                center: center + half_axes * (from + to - 1.0),
                half_axes: half_axes * DMat3::from_diagonal(to - from),
            },
            Self::Region { low, high } => {
                Self::Region { low: low + (high - low) * from, high: low + (high - low) * to }
            }
            Self::Sphere { .. } => self,
        }
    }

    /// The lowest and the highest corner of a box in the world that holds it.
    pub fn bounds(self, tile_to_tileset: DAffine3, tileset_to_world: DAffine3) -> [DVec3; 2] {
        let to_world = tileset_to_world * tile_to_tileset;
        let around = |center: DVec3, reach: DVec3| [-reach, reach].map(|side| to_world.transform_point3(center) + side);
        match self {
            Self::Box { center, half_axes } => around(center, (to_world.matrix3 * half_axes).abs() * DVec3::ONE),
            Self::Sphere { center, radius } => {
                let rows = to_world.matrix3.transpose();
                around(center, DVec3::from([0, 1, 2].map(|axis| rows.col(axis).length())) * radius)
            }
            Self::Region { low, high } => region_bounds(low, high, tileset_to_world),
        }
    }

    /// From a tileset whose root has this volume and this transform to the world. One on the globe gets its origin on
    /// the ellipsoid below the volume's centre.
    pub fn tileset_to_world(self, root_transform: DAffine3) -> DAffine3 {
        let turn = DAffine3::from_mat3(Z_UP_TO_WORLD);
        let center = match self {
            Self::Region { low, high } => geodetic(low.midpoint(high)),
            Self::Box { .. } | Self::Sphere { .. } => {
                let [low, high] = self.bounds(root_transform, DAffine3::IDENTITY);
                let center = Geodetic::of(low.midpoint(high));
                let reach = (low.distance(high) / 2.0).min(EQUATORIAL_RADIUS / 2.0);
                if center.height.abs() > NEAR_THE_GROUND + reach {
                    return turn;
                }
                center
            }
        };
        let origin = Geodetic { height: 0.0, ..center };
        turn * DAffine3::from_mat3(origin.axes().transpose()) * DAffine3::from_translation(-origin.position())
    }
}

fn geodetic(DVec3 { x: longitude, y: latitude, z: height }: DVec3) -> Geodetic {
    Geodetic { longitude, latitude, height }
}

/// Those of a grid of its points, and as much more as it can bulge between them.
fn region_bounds(low: DVec3, high: DVec3, to_world: DAffine3) -> [DVec3; 2] {
    let steps = ((high - low).abs() / REGION_STEP).ceil().max(DVec3::ONE).with_z(1.0);
    let step = (high - low) / steps;
    let mut min = DVec3::INFINITY;
    let mut max = DVec3::NEG_INFINITY;
    for column in 0..=steps.x as u32 {
        for row in 0..=steps.y as u32 {
            for layer in [0.0, 1.0] {
                let point = geodetic(low + step * DVec3::new(column.into(), row.into(), layer));
                let point = to_world.transform_point3(point.position());
                min = min.min(point);
                max = max.max(point);
            }
        }
    }
    let bulge = (EQUATORIAL_RADIUS + high.z.max(0.0)) * step.truncate().length_squared() / 8.0;
    [min - bulge, max + bulge]
}
