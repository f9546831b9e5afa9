//! How a scene's models look from afar.

use glam::{Affine3A, Vec3};
use gleaner_assets::{Cause, Cooker, FarLook, Mesh};

use super::manifest::Detail;
use super::merging::Merged;
use super::source::Content;
use super::whole::Catalog;
use crate::error::LoadError;

impl Catalog {
    /// That of a model's typical instance, with its middle over the origin.
    pub(crate) fn far_look(&self, model: u32, merged: &Merged, cooker: &Cooker) -> Result<FarLook, LoadError> {
        let facts = &self.manifest.models[model as usize];
        let named = |cause: Cause| self.error(cause.within(format_args!("model \"{}\"", facts.name)));
        if let Some(look) = self.source.far_look(model as usize).map_err(named)? {
            return Ok(look);
        }
        let Content::Authored(mesh) = self.content(model as usize, Detail::Regular, cooker)? else {
            return Err(named("its far look is missing".into()));
        };
        let standing =
            Affine3A::from_scale_rotation_translation(merged.typical.scale, merged.typical.rotation, Vec3::ZERO);
        let centring = Affine3A::from_translation(-standing.transform_point3(facts.center).with_y(0.0));
        let mut typical = Mesh::default();
        typical.append(&mesh, centring * standing);
        Ok(cooker.far_look(&typical))
    }
}
