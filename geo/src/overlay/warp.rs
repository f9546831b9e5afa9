//! Which pixel of an image lies at each place of a terrain.

use glam::{DVec2, UVec2};
use gleaner_assets::Cause;

use super::bilinear::interpolate;
use crate::crs::{Crs, wrap_longitude};
use crate::heightmap::Heightmap;
use crate::raster::{Georeference, Raster};

/// Along each side of the lattice. Between them, a projection departs from a line by centimetres in 100 km.
const NODES: u32 = 65;
/// Nodes are rounded to this share of a pixel, which hides how machines differ in the last digits of a projection.
const PRECISION: f64 = 1.0 / 4096.0;

/// A lattice over the terrain, whose nodes hold positions in the image. A whole position is a pixel's centre.
pub(super) struct Warp {
    half_extent: DVec2,
    nodes: Vec<DVec2>,
    image_size: UVec2,
}

impl Warp {
    /// By coordinates if both have them. Otherwise the image is stretched to the terrain's outer edges.
    pub fn new<T>(image: &Raster<T>, ground: &Heightmap, warnings: &mut Vec<String>) -> Result<Self, Cause> {
        let half_extent = ground.heightfield.outer_half_extent();
        let shares = (0..NODES * NODES).map(|node| UVec2::new(node % NODES, node / NODES).as_dvec2());
        let shares = shares.map(|node| node / f64::from(NODES - 1));
        let (Some(georeference), Some(frame)) = (&image.georeference, &ground.frame) else {
            if image.georeference.is_some() {
                warnings.push("it is stretched over the terrain, since the terrain has no coordinates".into());
            }
            let nodes = shares.map(|share| share * image.size.as_dvec2() - 0.5).collect();
            return Ok(Self { half_extent, nodes, image_size: image.size });
        };
        let crs = crs_of(georeference, image.size, frame.crs());
        if !frame.crs().converts_to(&crs) {
            let systems = format!("it is in {crs}, and the terrain in {}", frame.crs());
            return Err(format!("{systems}, so it cannot be placed; `terrain.crs` names the terrain's system").into());
        }
        let centre = georeference.centre(image.size);
        let turns = match frame.point_at(DVec2::ZERO, &crs) {
            // Longitudes may run from 0° to 360° in one of the two.
            Some(origin) if crs.is_in_degrees() => centre.x + wrap_longitude(origin.x - centre.x) - origin.x,
            _ => 0.0,
        };
        let pixel_at = |share: DVec2| {
            let point = frame.point_at((2.0 * share - 1.0) * half_extent, &crs)? + DVec2::X * turns;
            let pixel = ((point - georeference.first) / georeference.step / PRECISION).round() * PRECISION;
            pixel.is_finite().then_some(pixel)
        };
        let nodes = shares.map(pixel_at).collect::<Option<Vec<DVec2>>>();
        let warp = nodes.map(|nodes| Self { half_extent, nodes, image_size: image.size });
        warp.filter(Self::meets_image).ok_or_else(|| {
            let own = format!("its centre is at {centre:.4} in {crs}");
            format!("it lies outside the terrain: {own}, and the terrain's at {:.4} in {}", frame.origin, frame.crs())
                .into()
        })
    }

    fn meets_image(&self) -> bool {
        let least = self.nodes.iter().copied().fold(DVec2::INFINITY, DVec2::min);
        let greatest = self.nodes.iter().copied().fold(DVec2::NEG_INFINITY, DVec2::max);
        greatest.cmpgt(DVec2::splat(-0.5)).all() && least.cmplt(self.image_size.as_dvec2() - 0.5).all()
    }

    /// Nothing outside the image. A place beyond the terrain counts as the nearest on its edge.
    #[inline]
    pub fn pixel_at(&self, place: DVec2) -> Option<DVec2> {
        let pixel = self.position_at(place);
        let middle = (self.image_size - 1).as_dvec2() / 2.0;
        (pixel - middle).abs().cmple(middle + 0.5 + PRECISION).all().then_some(pixel)
    }

    #[inline]
    fn position_at(&self, place: DVec2) -> DVec2 {
        let node = (place / self.half_extent + 1.0) * (f64::from(NODES - 1) / 2.0);
        interpolate(UVec2::splat(NODES), node, |share| share, |index| self.nodes[index])
    }

    /// Pixels for each metre along x and along z, at the terrain's centre.
    pub fn pixels_per_metre(&self) -> DVec2 {
        let centre = self.position_at(DVec2::ZERO);
        let along = |axis: DVec2| self.position_at(axis * self.half_extent).distance(centre);
        DVec2::new(along(DVec2::X), along(DVec2::Y)) / self.half_extent
    }

    /// The share of the terrain's area for which `holds` is true, from a sample of places.
    pub fn share_where(&self, holds: impl Fn(DVec2) -> bool) -> f64 {
        const SIDE: u32 = 256;
        let shares =
            (0..SIDE * SIDE).map(|index| (UVec2::new(index % SIDE, index / SIDE).as_dvec2() + 0.5) / f64::from(SIDE));
        let count = shares.filter(|&share| holds((2.0 * share - 1.0) * self.half_extent)).count();
        count as f64 / f64::from(SIDE * SIDE)
    }
}

/// An image that names no system is in degrees if that is evident, and otherwise in the terrain's.
fn crs_of(georeference: &Georeference, size: UVec2, terrain: &Crs) -> Crs {
    let is_in_degrees = georeference.looks_like_degrees(size) && !terrain.is_in_degrees() && terrain.is_known();
    georeference.crs.clone().unwrap_or_else(|| if is_in_degrees { Crs::wgs84() } else { terrain.clone() })
}

impl std::fmt::Debug for Warp {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} × {}", self.image_size.x, self.image_size.y)
    }
}
