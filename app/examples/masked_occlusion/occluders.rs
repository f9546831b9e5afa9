//! Chooses the instances that are worth rasterising. The paper leaves that to the application.

use std::collections::HashMap;
use std::sync::Arc;

use gleaner::glam::{Affine3A, Vec3};
use gleaner::{Candidate, Extent, ModelId, Survey};

use crate::shape::{Face, faces};
use crate::triangle::{Corner, Triangle};

/// Of all occluders in a frame.
const MOST_TRIANGLES: u64 = 100_000;
/// An occluder's radius is at least this share of its distance.
const LEAST_SPAN: f64 = 0.02;
/// It is also this many LOD errors on the screen, since a smaller thing may be drawn as an impostor.
const LEAST_ERRORS: f32 = 16.0;
/// An occluder has at least this much of the square of that share for each of its triangles.
const LEAST_WORTH: f64 = 1e-5;

/// A metre at distance z spans this many pixels over z.
pub fn focal_pixels(survey: &Survey) -> f32 {
    survey.size()[1] as f32 / 2.0 / (survey.camera().fov_degrees.to_radians() / 2.0).tan()
}

/// One instance, on its way to the screen.
#[derive(Clone)]
pub struct Occluder {
    faces: Arc<[Face]>,
    /// From the model's space to x × z, y × z and z.
    projection: Affine3A,
    is_mirrored: bool,
}

impl Occluder {
    /// Those of its triangles that face the eye and lie in a picture of this size.
    pub fn set_up(&self, size: [u32; 2], near: f32) -> Vec<Triangle> {
        let project = |face: &Face| face.corners.map(|corner| self.projection.transform_point3(corner));
        let projected: Vec<[Vec3; 3]> = self.faces.iter().map(project).collect();
        let is_front = |&[a, b, c]: &[Vec3; 3]| (a.dot((b - a).cross(c - a)) < 0.0) != self.is_mirrored;
        let fronts: Vec<bool> = projected.iter().map(is_front).collect();
        let mut triangles = Vec::new();
        for (index, face) in self.faces.iter().enumerate().filter(|&(index, _)| fronts[index]) {
            let corner = |at: usize, edge: usize| Corner {
                point: projected[index][at].as_dvec3(),
                starts_inner_edge: face.neighbours[edge].is_some_and(|other| fronts[other]),
            };
            let corners = match self.is_mirrored {
                true => [corner(0, 2), corner(2, 1), corner(1, 0)],
                false => [corner(0, 0), corner(1, 1), corner(2, 2)],
            };
            Triangle::add_clipped(corners, size, near.into(), &mut triangles);
        }
        triangles
    }
}

/// The triangles of the models that have been occluders.
#[derive(Default)]
pub struct Occluders(HashMap<ModelId, Arc<[Face]>>);

struct Offer<'a> {
    instance: Candidate<'a>,
    distance: f64,
    /// What it may cover for each of its triangles.
    worth: f64,
}

impl Occluders {
    /// From the nearest, which is the order that the depth buffer's merging works best in.
    pub fn choose(&mut self, survey: &Survey) -> Vec<Occluder> {
        let eye = survey.camera().eye;
        let span =
            |extent: &Extent| extent.half_size.length() / extent.center.distance(eye).max(extent.half_size.length());
        let focal = focal_pixels(survey);
        let least_span = LEAST_SPAN.max((LEAST_ERRORS * survey.settings().lod_error_pixels / focal).into());
        let may_hold_one = |chunk: &Extent| survey.in_frustum(chunk) && span(chunk) >= least_span / 2.0;
        let mut offers = survey.gather(may_hold_one, |instance| {
            let extent = instance.can_occlude().then(|| instance.extent())?;
            let worth = span(&extent).powi(2) / instance.triangle_count() as f64;
            let is_worthy = span(&extent) >= least_span && worth >= LEAST_WORTH;
            // One that the view distance may leave out hides nothing.
            let mut middle = extent;
            middle.half_size *= 0.0;
            let offer = Offer { distance: extent.center.distance(eye), instance, worth };
            (is_worthy && survey.in_frustum(&extent) && survey.in_range(&middle)).then_some(offer)
        });
        offers.sort_by(|first, second| second.worth.total_cmp(&first.worth));
        let mut triangles = 0;
        offers.retain(|offer| {
            triangles += offer.instance.triangle_count();
            triangles <= MOST_TRIANGLES
        });
        offers.sort_by(|first, second| first.distance.total_cmp(&second.distance));
        let chosen = offers.iter().map(|offer| self.occluder(survey, &offer.instance)).collect();
        self.0.retain(|&model, _| survey.world().model_name(model).is_ok());
        chosen
    }

    fn occluder(&mut self, survey: &Survey, instance: &Candidate) -> Occluder {
        let faces = self.0.entry(instance.model()).or_insert_with(|| faces(&instance.solid_triangles()).into());
        let transform = instance.transform();
        Occluder {
            faces: faces.clone(),
            projection: (survey.projection() * transform.matrix()).as_affine3a(),
            is_mirrored: transform.scale.element_product() < 0.0,
        }
    }
}
