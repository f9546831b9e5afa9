//! Everything that belongs to one camera: its lists, visibility buffer, depth pyramid and uniform block.

use std::sync::Arc;

use glam::{DVec2, Mat3, Vec2, Vec3, Vec3Swizzles};
use gleaner_layout::{self as layout, Affine, Counters, FogRecord, Frame, Gusts, LightRule, Motion, PyramidLevel};
use gleaner_world::{Camera, Fog, Wind, World, split_position};

use crate::gpu::{Buffer, Commands, DescriptorSet, Device, Memory, Pipelines};
use crate::lists::{self, Lists};
use crate::overlays::Overlays;
use crate::scene::{GpuScene, Growing};
use crate::sky::sky;
use crate::{Raster, Result, Settings, Strategy};

/// In hybrid mode, compute draws a triangle whose bounding rectangle has up to this many pixels.
const HYBRID_COMPUTE_PIXELS: u32 = 256;

/// The side of La-Fabrik's chunks, which turn light as a whole.
const LIGHT_SQUARE: f32 = 35.0;

/// The buffers that have the picture's size.
pub(crate) struct Targets {
    pub size: [u32; 2],
    pub visibility: Buffer,
    pub color: Buffer,
    pyramid: Vec<(Buffer, [u32; 2])>,
}

impl Targets {
    fn new(device: &Arc<Device>, size: [u32; 2]) -> Result<Self> {
        let buffer = |[width, height]: [u32; 2], bytes: u64| {
            Buffer::new(device, u64::from(width * height) * bytes, Memory::GpuOnly)
        };
        let level_sizes = (1..=layout::PYRAMID_LEVELS).map(|level| size.map(|side| side.div_ceil(4u32.pow(level))));
        let pyramid = level_sizes.map(|size| Ok((buffer(size, 4)?, size))).collect::<Result<_>>()?;
        Ok(Self { size, visibility: buffer(size, 8)?, color: buffer(size, 4)?, pyramid })
    }
}

pub(crate) struct View {
    pub targets: Targets,
    pub lists: Lists,
    pub counters: Buffer,
    pub set: DescriptorSet,
    /// What the uniform block holds.
    pub constants: Frame,
    uniforms: Buffer,
    motions: Growing,
    radiance: Growing,
    /// There only while the world has fires or plumes.
    pub overlays: Option<Overlays>,
    /// It finds what lies along one ray, and shows nothing.
    pub picks: bool,
    /// The camera whose depth is in the pyramid.
    pub pyramid_camera: Option<Camera>,
}

impl View {
    pub fn new(device: &Arc<Device>, pipelines: &Pipelines, list_limit: Option<u32>, picks: bool) -> Result<Self> {
        let uniforms = Buffer::new(device, size_of::<Frame>() as u64, Memory::GpuOnly)?;
        Ok(Self {
            targets: Targets::new(device, [0, 0])?,
            lists: Lists::new(list_limit, if picks { 64 } else { 1 }),
            counters: Buffer::new(device, size_of::<Counters>() as u64, Memory::GpuOnly)?,
            set: pipelines.uniform_set(&uniforms)?,
            constants: Frame::default(),
            uniforms,
            motions: Growing::default(),
            radiance: Growing::default(),
            overlays: None,
            picks,
            pyramid_camera: None,
        })
    }

    /// Clears the view for a frame, and tells the shaders about it.
    pub fn prepare(
        &mut self,
        commands: &mut Commands,
        (world, scene, pipelines): (&World, &GpuScene, &Pipelines),
        camera: &Camera,
        settings: &Settings,
        bgra: bool,
    ) -> Result<()> {
        if self.targets.size != settings.size {
            let resized = Targets::new(commands.device(), settings.size)?;
            commands.retire(std::mem::replace(&mut self.targets, resized));
            self.pyramid_camera = None;
        }
        let previous = self.pyramid_camera.take().filter(|_| settings.strategy == Strategy::GpuOcclusion);
        let effects = if self.picks { layout::Effects::default() } else { scene.effects.describe(&settings.plumes) };
        let blends = effects.nozzle_count + effects.fire_count > 0;
        commands.retire(self.overlays.take_if(|overlays| !blends || overlays.images[0].size[..2] != settings.size));
        if blends {
            match &mut self.overlays {
                Some(overlays) => overlays.fresh = false,
                none => *none = Some(Overlays::new(commands, pipelines, settings.size)?),
            }
            self.radiance.reserve(commands, self.targets.visibility.size as usize)?;
        }
        let windy = settings.wind && scene.sways;
        if windy {
            self.motions
                .reserve(commands, self.lists.capacities[layout::LIST_DRAWS as usize] as usize * size_of::<Motion>())?;
        }
        let flags = [
            (layout::CULL_FRUSTUM, settings.strategy != Strategy::None),
            (layout::CULL_OCCLUDED, previous.is_some()),
            (layout::CULL_SMALL, settings.lod_error_pixels > 0.0),
            (layout::RASTER_HARDWARE, settings.raster == Raster::Hardware),
            (layout::FINEST_MIP, !settings.mipmaps),
            (layout::OUTPUT_BGRA, bgra),
            (layout::USE_IMPOSTORS, settings.impostors),
            (layout::WINDY, windy),
            (layout::KEEP_RADIANCE, blends),
            (
                layout::LIGHT_BY_SQUARE,
                settings.light_by_chunk && (0.0..f32::INFINITY).contains(&settings.regular_distance),
            ),
        ];
        let (turn, focal, (cell, eye)) =
            (camera.view_from_world(), camera.focal(settings.size[1]), split_position(camera.eye));
        let previous = previous.unwrap_or(*camera);
        let pyramid = &self.targets.pyramid;
        self.constants = Frame {
            scene: scene.buffers(),
            effects,
            radiance: self.radiance.address(),
            lists: self.lists.prepare(commands)?,
            pyramid: std::array::from_fn(|i| PyramidLevel { texels: pyramid[i].0.address.into(), size: pyramid[i].1 }),
            counters: self.counters.address.into(),
            visibility: self.targets.visibility.address.into(),
            color: self.targets.color.address.into(),
            motions: self.motions.address(),
            light: light_rule(scene, camera, settings.regular_distance),
            gusts: gusts(world.wind(), camera, settings.time),
            fog: if settings.fog { fog_record(world.fog()) } else { FogRecord::default() },
            view: layout::View {
                view_from_world: affine(turn, Vec3::ZERO),
                cell: cell.into(),
                eye: eye.into(),
                principal: (Vec2::from(settings.size.map(|side| side as f32)) / 2.0 + camera.shift_pixels).into(),
                focal,
                near: camera.near,
                size: settings.size,
            },
            previous_from_view: affine(
                previous.view_from_world() * turn.transpose(),
                previous.view_from_world() * (camera.eye - previous.eye).as_vec3(),
            ),
            flags: flags.into_iter().filter(|(_, on)| *on).map(|(flag, _)| flag).sum(),
            error_per_metre: settings.lod_error_pixels / focal,
            view_distance: settings.view_distance.min(f32::MAX),
            compute_pixels: if settings.raster == Raster::Compute { u32::MAX } else { HYBRID_COMPUTE_PIXELS },
            sky: sky(world.sun(), turn),
            time: settings.time.rem_euclid(3600.0) as f32,
            unused: 0,
        };
        commands.upload_all(&self.uniforms, 0, bytemuck::bytes_of(&self.constants))?;
        commands.upload_all(
            &self.counters,
            0,
            bytemuck::bytes_of(&lists::empty_counters(self.has(layout::RASTER_HARDWARE))),
        )?;
        commands.clear(&self.targets.visibility);
        Ok(())
    }

    /// Whether this frame has one of the layout's frame flags.
    pub fn has(&self, flag: u32) -> bool {
        self.constants.flags & flag != 0
    }
}

fn affine(linear: Mat3, translation: Vec3) -> Affine {
    let [x, y, z] = [0, 1, 2].map(|row| linear.row(row).extend(translation[row]).to_array());
    Affine { x, y, z }
}

fn light_rule(scene: &GpuScene, camera: &Camera, distance: f32) -> LightRule {
    // Two squares to each side of the eye's must reach as far as the distance.
    let (distance, square_size) = (distance.min(f32::MAX), (distance / 2.0).clamp(LIGHT_SQUARE, 1e30));
    let eye = camera.eye.xz().rem_euclid(DVec2::splat(square_size.into())).as_vec2().into();
    LightRule { near_squares: scene.near_squares.address(), eye, square_size, distance }
}

fn gusts(wind: Wind, camera: &Camera, time: f64) -> Gusts {
    Gusts {
        direction: Vec2::from_angle(wind.direction).extend(0.0).xzy().into(),
        turns_per_metre: wind.gusts / std::f32::consts::TAU,
        phases: wind.phases(camera.eye, time),
    }
}

fn fog_record(fog: Fog) -> FogRecord {
    let [near, far] = fog.range.unwrap_or_default();
    FogRecord { color: fog.color.into(), density: fog.density, near, far }
}
