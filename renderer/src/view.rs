//! What the culling and raster passes need for one point of view, be it the camera's or the sun's.

use std::sync::Arc;

use gleaner_layout::{self as layout, Counters, Frame, Motion};

use crate::Result;
use crate::gpu::{Buffer, Commands, DescriptorSet, Device, Memory, Pipelines};
use crate::lists::{self, Lists};
use crate::scene::Growing;

pub(crate) struct View {
    pub lists: Lists,
    pub counters: Buffer,
    pub set: DescriptorSet,
    /// What the uniform block holds.
    pub constants: Frame,
    uniforms: Buffer,
    motions: Growing,
}

impl View {
    pub fn new(device: &Arc<Device>, pipelines: &Pipelines, lists: Lists) -> Result<Self> {
        let uniforms = Buffer::new(device, size_of::<Frame>() as u64, Memory::GpuOnly)?;
        Ok(Self {
            lists,
            counters: Buffer::new(device, size_of::<Counters>() as u64, Memory::GpuOnly)?,
            set: pipelines.uniform_set(&uniforms)?,
            constants: Frame::default(),
            uniforms,
            motions: Growing::default(),
        })
    }

    /// Empties the lists, and tells the shaders of them and of `constants`.
    pub fn prepare(&mut self, commands: &mut Commands, constants: Frame) -> Result<()> {
        self.constants =
            Frame { lists: self.lists.prepare(commands)?, counters: self.counters.address.into(), ..constants };
        let motions = if self.has(layout::WINDY) { self.lists.capacities[layout::LIST_DRAWS as usize] } else { 0 };
        self.constants.motions = self.motions.fit(commands, u64::from(motions) * size_of::<Motion>() as u64)?;
        commands.upload_all(&self.uniforms, 0, bytemuck::bytes_of(&self.constants))?;
        let empty = lists::empty_counters(self.has(layout::RASTER_HARDWARE));
        commands.upload_all(&self.counters, 0, bytemuck::bytes_of(&empty)).map(drop)
    }

    /// Whether this frame has one of the layout's frame flags.
    pub fn has(&self, flag: u32) -> bool {
        self.constants.flags & flag != 0
    }

    /// Whether it has one of the look flags.
    pub fn looks(&self, flag: u32) -> bool {
        self.constants.look.flags & flag != 0
    }

    pub fn size(&self) -> [u32; 2] {
        self.constants.view.size
    }
}
