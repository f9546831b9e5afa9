//! Bakes a model's far look: the area that it covers from each elevation, and a fair sample of the points that show.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};
use gleaner_layout::{ELEVATION_STEP, LOOK_ELEVATIONS, LOOK_POINTS, LOOK_SURFACES, LOWEST_ELEVATION, Look, Surface};
use rayon::prelude::*;

use super::foliage;
use super::palette::{self, Palette};
use super::prepare::Prepared;
use super::rays::{Hit, Target, baked_word};
use crate::far_look::FarLook;
use crate::mesh::Mesh;
use crate::texture::RecentImages;

/// Headings that each elevation is seen from. A prime, so that a box is not only seen from its faces.
const HEADINGS: u32 = 7;
const RAYS_ACROSS: f32 = 48.0;
const GOLDEN_RATIO_FRACTION: f32 = 0.618_034;

/// A point that a ray found.
#[derive(Clone, Copy, Default)]
struct Sighting {
    position: Vec3,
    /// Turned so that the viewer stands towards +Z.
    normal: Vec3,
    surface: Surface,
}

/// What shows from one elevation.
struct Aspect {
    area: f32,
    /// Each stands for as much of the area.
    points: Vec<Sighting>,
}

/// A hit, with the view that it is from.
struct Ray {
    hit: Hit,
    heading: Quat,
    area: f32,
}

pub(super) fn bake(mesh: &Mesh, images: &Arc<RecentImages>) -> FarLook {
    let mut whole = Prepared::of(&mesh.flattened(), images);
    let sphere = whole.soup.bounding_sphere();
    if !(1e-12..1e12).contains(&sphere.radius) {
        return FarLook::default();
    }
    if foliage::is_foliage(&whole.soup, &whole.materials, sphere.radius) {
        whole.mark_leaves();
    }
    let target = Target { soup: &whole.soup, materials: &whole.materials, sphere, rays_across: RAYS_ACROSS };
    let aspects: Vec<Aspect> = (0..LOOK_ELEVATIONS).into_par_iter().map(|index| aspect(&target, index)).collect();
    let sightings: Vec<&Sighting> = aspects.iter().flat_map(|aspect| &aspect.points).collect();

    let bounds = whole.soup.bounds();
    let height = bounds.max.y - bounds.min.y;
    let mean_square =
        sightings.iter().map(|it| it.position.xz().length_squared()).sum::<f32>() / sightings.len() as f32;
    let record = Look {
        areas: std::array::from_fn(|index| aspects[index].area),
        bottom: bounds.min.y,
        height,
        // That of a square in which points lie as far from the middle.
        radius: (1.5 * mean_square).sqrt(),
        model: 0,
    };
    let Palette { mut surfaces, entries } = palette::build(&Vec::from_iter(sightings.iter().map(|it| it.surface)));
    surfaces.resize(LOOK_SURFACES as usize, Surface::default());
    let word = |(sighting, entry): (&&Sighting, u8)| {
        let level = (255.0 * (sighting.position.y - bounds.min.y) / height).round() as u8;
        baked_word(level, sighting.normal) | u32::from(entry) << 8
    };
    FarLook { record, points: sightings.iter().zip(entries).map(word).collect(), surfaces }
}

fn aspect(target: &Target, index: u32) -> Aspect {
    let elevation = Vec2::from_angle((LOWEST_ELEVATION + index as f32 * ELEVATION_STEP).to_radians());
    let mut rays = Vec::new();
    for step in 0..HEADINGS {
        let turns = (step as f32 + index as f32 * GOLDEN_RATIO_FRACTION) / HEADINGS as f32;
        let heading = Quat::from_rotation_y(turns * TAU);
        let hits = target.cast(heading * Vec3::new(0.0, elevation.y, elevation.x), index * HEADINGS + step);
        let area = hits.square_size.element_product() / HEADINGS as f32;
        rays.extend(hits.nearest.into_iter().flatten().map(|hit| Ray { hit, heading, area }));
    }
    let area: f32 = rays.iter().map(|ray| ray.area).sum();

    // Points are taken at even steps through the area, which keeps their mean closer to the truth than chance would.
    let mut points = Vec::new();
    let mut owed = 0.5;
    for Ray { hit, heading, area: own_area } in rays {
        owed += own_area / area * LOOK_POINTS as f32;
        while owed >= 1.0 {
            let point = target.point(&hit);
            let normal = heading.inverse() * target.normal(&hit);
            points.push(Sighting { position: point.position(), normal, surface: point.surface() });
            owed -= 1.0;
        }
    }
    let spare = points.first().copied().unwrap_or(Sighting { normal: Vec3::Y, ..Sighting::default() });
    points.resize(LOOK_POINTS as usize, spare);
    Aspect { area, points }
}
