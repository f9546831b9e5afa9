//! What the CPU can ask of a frame: its pixels, and what lies along a ray.

use glam::{DVec3, Vec2};
use gleaner_layout::{self as layout, PlumeVerdict};
use gleaner_world::{Camera, InstanceHandle, World};

use super::Renderer;
use crate::camera_rig::CameraRig;
use crate::gpu::{Buffer, Memory};
use crate::passes::{self, Recorder};
use crate::{FrameStats, Picture, RenderError, Result, Settings, Strategy};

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
    /// Draws as [`settle`](Self::settle) does, and reads the frame back.
    pub fn capture(&mut self, world: &mut World, camera: &Camera, settings: &Settings) -> Result<Picture> {
        self.settle_or_fail(world, camera, settings)?;
        self.last_picture(world)
    }

    /// Waits for the last frame that was drawn, and reads it back. `world` must be as it was then.
    pub fn last_picture(&mut self, world: &World) -> Result<Picture> {
        let [colors, identities] = self.read(false)?;
        let (view, ids) = (&self.rig.view, &world.slots().ids);
        let sizes = [view.constants.look.output_size, view.size()];
        Ok(Picture::decode(sizes, colors.bytes(), view.has(layout::OUTPUT_BGRA), identities.bytes(), ids))
    }

    /// What a frame drawn with `camera` and `settings` shows at `pixel`, counted from the top left. It draws that one
    /// pixel, and waits for the GPU.
    pub fn pick(
        &mut self,
        world: &mut World,
        camera: &Camera,
        settings: &Settings,
        pixel: [u32; 2],
    ) -> Result<Option<Hit>> {
        self.check(camera, settings)?;
        let (mut camera, focal) = (*camera, camera.focal(settings.size[1].max(1)));
        camera.fov_degrees = (2.0 * (0.5 / focal).atan().to_degrees()).max(0.001);
        let [size, pixel] = [settings.size, pixel].map(|pair| Vec2::from(pair.map(|value| value as f32)));
        camera.shift_pixels = (camera.shift_pixels + size / 2.0 - pixel - 0.5) * camera.focal(1) / focal;
        let Settings {
            lod_error_pixels,
            view_distance,
            regular_distance,
            light_by_chunk,
            wind,
            time,
            impostors,
            mipmaps,
            ..
        } = *settings;
        let plain = Settings { size: [1, 1], strategy: Strategy::GpuFrustum, ..Settings::default() };
        let settings = Settings {
            lod_error_pixels,
            view_distance,
            regular_distance,
            light_by_chunk,
            wind,
            time,
            impostors,
            mipmaps,
            ..plain
        };

        let read = self.aside(true, |renderer| {
            renderer.settle_or_fail(world, &camera, &settings).and_then(|()| renderer.read(false))
        })?;
        let [slot, z]: [u32; 2] = bytemuck::pod_read_unaligned(&read[1].bytes()[..8]);
        let ray = camera.view_from_world().transpose() * (-camera.shift_pixels / camera.focal(1)).extend(1.0);
        let position = camera.eye + (ray * f32::from_bits(z)).as_dvec3();
        let instance = world.slots().ids.get(slot as usize).and_then(|&id| Some((world.handle_of_slot(slot)?, id)));
        Ok(instance.map(|(instance, id)| Hit { instance, id, position }))
    }

    /// The first surface along a ray that faces it and is not hidden, at full detail and with no wind.
    pub fn pick_ray(&mut self, world: &mut World, origin: DVec3, direction: DVec3) -> Result<Option<Hit>> {
        let mut camera = Camera::look_at(origin, origin + direction.normalize_or_zero());
        (camera.fov_degrees, camera.near) = (0.01, 1e-3);
        self.pick(world, &camera, &Settings { size: [1, 1], lod_error_pixels: 0.0, ..Settings::default() }, [0, 0])
    }

    /// The nozzles' slots in the order of the last frame, each with what culling found. For tests.
    #[doc(hidden)]
    pub fn plume_order(&mut self) -> Result<Vec<(u32, PlumeVerdict)>> {
        self.finish()?;
        let (effects, commands) = (&self.scene.effects, &mut self.slots[self.next_slot].commands);
        let (Some(order), Some(verdicts)) = (effects.order.buffer(), effects.verdicts.buffer()) else {
            return Ok(Vec::new());
        };
        let copies = [
            Buffer::new(&self.device, order.size, Memory::GpuToCpu)?,
            Buffer::new(&self.device, verdicts.size, Memory::GpuToCpu)?,
        ];
        commands.begin()?;
        commands.pass("read back");
        [order, verdicts].into_iter().zip(&copies).for_each(|(from, to)| commands.copy(from, to));
        commands.submit(None)?;
        commands.wait()?;
        let count = effects.ordered as usize;
        let order: &[[u32; 2]] = bytemuck::cast_slice(&copies[0].bytes()[..count * 8]);
        let verdicts: &[PlumeVerdict] = bytemuck::cast_slice(&copies[1].bytes()[..count * size_of::<PlumeVerdict>()]);
        Ok(order.iter().map(|&[_, slot]| (slot, verdicts[slot as usize])).collect())
    }

    /// Like [`capture`](Self::capture), but the frames before and after know nothing of it. Returns its figures too.
    #[doc(hidden)]
    pub fn capture_aside(
        &mut self,
        world: &mut World,
        camera: &Camera,
        settings: &Settings,
    ) -> Result<(Picture, FrameStats)> {
        self.aside(false, |renderer| {
            Ok((renderer.capture(world, camera, settings)?, renderer.stats.pop_back().unwrap_or_default()))
        })
    }

    /// How many of the last frame's triangles reach a pixel.
    #[doc(hidden)]
    pub fn triangles_seen(&mut self) -> Result<u64> {
        let ([_, payloads], [width, height]) = (self.read(true)?, self.rig.view.size());
        let pixels: &[[u32; 2]] = bytemuck::cast_slice(&payloads.bytes()[..width as usize * height as usize * 8]);
        let drawn = pixels
            .iter()
            .filter(|&&[payload, z]| payload < layout::FIRST_IMPOSTOR_PAYLOAD && f32::from_bits(z).is_finite());
        Ok(drawn.map(|pixel| pixel[0]).collect::<rustc_hash::FxHashSet<u32>>().len() as u64)
    }

    /// Has `work` draw with a spare rig, and not to the window.
    fn aside<T>(&mut self, picks: bool, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.finish()?;
        let spare = self.spare_rigs[usize::from(picks)].take();
        let spare = spare.map_or_else(|| CameraRig::new(&self.device, &self.pipelines, None, picks), Ok)?;
        let (own, swapchain) = (std::mem::replace(&mut self.rig, spare), self.swapchain.take());
        let kept = (std::mem::take(&mut self.stats), self.forced_error);
        let result = work(self);
        (self.spare_rigs[usize::from(picks)], self.swapchain) =
            (Some(std::mem::replace(&mut self.rig, own)), swapchain);
        (self.stats, self.forced_error) = kept;
        result
    }

    fn settle_or_fail(&mut self, world: &mut World, camera: &Camera, settings: &Settings) -> Result<()> {
        let before = self.submitted;
        self.settle(world, camera, settings)?;
        (self.submitted != before).then_some(()).ok_or_else(no_picture)
    }

    /// The last frame's colours, and what the identify pass writes for it.
    fn read(&mut self, payloads: bool) -> Result<[Buffer; 2]> {
        self.finish()?;
        let picture = self.rig.picture().filter(|_| self.scene.world.is_some()).ok_or_else(no_picture)?;
        let colors = Buffer::new(&self.device, picture.size, Memory::GpuToCpu)?;
        let identities = Buffer::new(
            &self.device,
            self.rig.view.size().map(u64::from).iter().product::<u64>() * 8,
            Memory::GpuToCpu,
        )?;
        let commands = &mut self.slots[self.next_slot].commands;
        commands.begin()?;
        passes::identify(
            &mut Recorder::new(commands, &mut self.pipelines, &self.scene, &self.rig),
            &identities,
            payloads,
        )?;
        commands.copy(picture, &colors);
        commands.submit(None)?;
        commands.wait()?;
        self.device.instance.check_messages()?;
        Ok([colors, identities])
    }
}

fn no_picture() -> RenderError {
    RenderError::InvalidInput(
        "there is no picture: none was drawn, the size is 0, or the window cannot be drawn to".into(),
    )
}
