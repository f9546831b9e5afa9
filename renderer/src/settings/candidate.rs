//! What a strategy is told of one instance, on the CPU.

use glam::{DMat3, DVec3, Vec3};
use gleaner_layout::HAS_PROXY;
use gleaner_world::{DrawnModel, ModelId, SlotBounds, Transform, World};

/// A box along the world's axes, which holds its content at any detail and in any wind.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// In the world.
    pub center: DVec3,
    /// From the centre to the highest corner.
    pub half_size: DVec3,
    /// The view distance does not apply.
    pub(super) unlimited: bool,
}

/// A box along an instance's own axes, which holds it at any detail and in any wind.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct OrientedBox {
    /// In the world.
    pub center: DVec3,
    /// Its columns reach from the centre to three faces.
    pub axes: DMat3,
}

/// An instance that is loaded and not hidden.
pub struct Candidate<'a> {
    pub(super) world: &'a World,
    pub(super) slot: u32,
    pub(super) model: DrawnModel<'a>,
}

impl Candidate<'_> {
    /// As in pictures and reports.
    pub fn id(&self) -> u32 {
        self.world.slots().ids[self.slot as usize]
    }

    /// What it is an instance of.
    pub fn model(&self) -> ModelId {
        self.model.id
    }

    /// Where it stands.
    pub fn transform(&self) -> Transform {
        self.world.slot_transform(self.slot)
    }

    /// Its box.
    pub fn extent(&self) -> Extent {
        let SlotBounds { origin, bounds } = self.world.slot_bounds(self.slot, self.model.entry);
        Extent {
            center: origin + bounds.center().as_dvec3(),
            half_size: bounds.half_size().as_dvec3(),
            unlimited: self.model.entry.unlimited,
        }
    }

    /// Its box, turned as it is.
    pub fn oriented_box(&self) -> OrientedBox {
        let entry = self.model.entry;
        let transform = self.transform();
        let bounds = entry.own_bounds();
        let sway = entry.sway * self.world.wind().strength * transform.scale.abs().max_element();
        let half_size = bounds.half_size() * transform.scale.abs() + sway;
        OrientedBox {
            center: transform.matrix().transform_point3(bounds.center().as_dvec3()),
            axes: DMat3::from_quat(transform.rotation.as_dquat()) * DMat3::from_diagonal(half_size.as_dvec3()),
        }
    }

    /// Whether it is drawn as [`solid_triangles`](Self::solid_triangles) gives it, to within the LOD error. That is not
    /// so for foliage, or for an instance that sways, is animated, has a low-detail version or may give way to a proxy.
    pub fn can_occlude(&self) -> bool {
        let entry = self.model.entry;
        let has_proxy = self.world.slots().cell_steps.values()[self.slot as usize] & HAS_PROXY != 0;
        let is_rigid = entry.regular.as_ref().is_some_and(|model| model.rig().is_none() && !model.is_foliage());
        is_rigid && !has_proxy && entry.sway == 0.0 && entry.low_detail.is_none()
    }

    /// Of its model, as authored.
    pub fn triangle_count(&self) -> u64 {
        self.model.entry.regular.as_ref().map_or(0, |model| model.triangle_count())
    }

    /// Its model's opaque triangles at full detail, in the model's space. Each hides things only from the side on
    /// which its corners run anticlockwise, so one that is double-sided comes twice.
    ///
    /// This decodes the model, so keep the result for each [`model`](Self::model).
    pub fn solid_triangles(&self) -> Vec<[Vec3; 3]> {
        // The renderer warns of pages that are damaged.
        self.model.entry.regular.as_ref().and_then(|model| model.solid_triangles().ok()).unwrap_or_default()
    }
}
