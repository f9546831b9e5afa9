//! What culling takes from the frame before: its depth pyramid, and its camera.

use glam::Vec3;
use gleaner_gpu::Graph;
use gleaner_layout::Affine;
use gleaner_world::Camera;

use super::pyramid::Pyramid;
use crate::error::Result;
use crate::request::Request;
use crate::settings::Settings;
use crate::view;

/// The frame that was last culled, or that culling is frozen at.
#[derive(Clone)]
struct Culled {
    camera: Camera,
    pyramid: Pyramid,
    /// Whether that frame left its depth in the pyramid.
    has_depth: bool,
}

#[derive(Default)]
pub(crate) struct CullingHistory {
    last: Option<Culled>,
}

/// What one frame knows of the last.
pub(super) struct Past {
    pub pyramid: Pyramid,
    /// Whether this frame reads the pyramid, and the last one filled it.
    pub has_pyramid: bool,
    pub is_frozen: bool,
    pub previous_from_view: Affine,
    /// In view space: where distances are measured from for detail.
    pub detail_eye: Vec3,
}

impl CullingHistory {
    /// The one that a frame culls for.
    pub fn culling_camera(&self, camera: &Camera, settings: &Settings) -> Camera {
        let frozen = self.of_size(settings.drawn_size()).filter(|_| settings.freeze_culling);
        frozen.map_or(*camera, |last| last.camera)
    }

    /// Tells this frame of the last, and makes it the last. If it `reads_pyramid`, it must fill that too.
    pub(super) fn advance(&mut self, graph: &mut Graph, request: &Request, reads_pyramid: bool) -> Result<Past> {
        let camera = request.camera;
        let known = self.of_size(request.view.size).cloned();
        let is_frozen = known.is_some() && request.settings.freeze_culling;
        let last = match known {
            Some(last) => last,
            None => Culled { camera: *camera, pyramid: Pyramid::new(graph, request.view.size)?, has_depth: false },
        };
        let mut detail_eye = Vec3::ZERO;
        if is_frozen {
            detail_eye = camera.view_from_world() * (last.camera.eye - camera.eye).as_vec3();
        } else {
            self.last = Some(Culled { camera: *camera, pyramid: last.pyramid.clone(), has_depth: reads_pyramid });
        }
        Ok(Past {
            has_pyramid: reads_pyramid && last.has_depth,
            is_frozen,
            previous_from_view: view::between(camera, &last.camera),
            detail_eye,
            pyramid: last.pyramid,
        })
    }

    fn of_size(&self, size: [u32; 2]) -> Option<&Culled> {
        self.last.as_ref().filter(|last| last.pyramid.picture_size == size)
    }
}
