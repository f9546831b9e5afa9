//! Finds what lies along a ray, by drawing a picture of one pixel.

use glam::{DVec3, Vec2};
use gleaner_world::{Camera, InstanceHandle, World};

use super::{Renderer, Rig};
use crate::error::Result;
use crate::settings::{Settings, Strategy};
use crate::visibility::ListScale;

/// Where a ray meets an instance.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// For [`World::get`], which leads to its model and that one's name.
    pub instance: InstanceHandle,
    /// The instance's id. For one of a scene's own, `Scene::label` gives its node's name.
    pub id: u32,
    /// In world space.
    pub position: DVec3,
}

impl Renderer {
    /// What a frame drawn with `camera` and `settings` shows at `pixel`, counted from the top left. It draws that one
    /// pixel, and waits for the GPU.
    pub fn pick(
        &mut self,
        world: &World,
        camera: &Camera,
        settings: &Settings,
        pixel: [u32; 2],
    ) -> Result<Option<Hit>> {
        self.check(camera, settings)?;
        let camera = narrowed(camera, settings.size, pixel);
        let settings = for_one_pixel(settings);
        let mut rig = self.picking_rig.take().unwrap_or_else(picking_rig);
        let picture = self.with_rig(&mut rig, |renderer| renderer.settle_and_read(world, &camera, &settings));
        self.picking_rig = Some(rig);

        let found = picture?.identities[0];
        let Some(&id) = world.slots().ids.get(found.source as usize) else { return Ok(None) };
        let ray = camera.view_from_world().transpose() * (-camera.shift_pixels / camera.focal(1)).extend(1.0);
        let position = camera.eye + (ray * found.z).as_dvec3();
        Ok(world.handle_of_slot(found.source).map(|instance| Hit { instance, id, position }))
    }

    /// The first surface along a ray that faces it and is not hidden, at full detail and with no wind. Animated
    /// instances are posed as at the time of the last frame.
    pub fn pick_ray(&mut self, world: &World, origin: DVec3, direction: DVec3) -> Result<Option<Hit>> {
        let mut camera = Camera::look_at(origin, origin + direction.normalize_or_zero());
        camera.fov_degrees = 0.01;
        camera.near = 1e-3;
        let time = self.rig.last_time;
        self.pick(
            world,
            &camera,
            &Settings { size: [1, 1], lod_error_pixels: 0.0, time, ..Settings::default() },
            [0, 0],
        )
    }
}

fn picking_rig() -> Rig {
    let mut rig = Rig::new(ListScale { shrink: 64, limit: None });
    rig.state.is_for_picking = true;
    rig
}

/// A camera whose whole picture is one `pixel` of a picture of `size`.
fn narrowed(camera: &Camera, size: [u32; 2], pixel: [u32; 2]) -> Camera {
    let focal = camera.focal(size[1].max(1));
    let mut narrow = *camera;
    narrow.fov_degrees = (2.0 * (0.5 / focal).atan().to_degrees()).max(0.001);
    let as_floats = |pair: [u32; 2]| Vec2::from(pair.map(|value| value as f32));
    let shift = camera.shift_pixels + as_floats(size) / 2.0 - as_floats(pixel) - 0.5;
    narrow.shift_pixels = shift * narrow.focal(1) / focal;
    narrow
}

/// With only what decides which surface is where.
fn for_one_pixel(settings: &Settings) -> Settings {
    Settings {
        size: [1, 1],
        strategy: Strategy::GpuFrustum,
        lod_error_pixels: settings.lod_error_pixels,
        view_distance: settings.view_distance,
        regular_distance: settings.regular_distance,
        light_by_chunk: settings.light_by_chunk,
        wind: settings.wind,
        time: settings.time,
        impostors: settings.impostors,
        mipmaps: settings.mipmaps,
        ..Settings::default()
    }
}
