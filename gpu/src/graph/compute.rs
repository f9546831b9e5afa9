//! Compute passes.

use ash::vk;

use super::barriers::{Access, Stages};
use super::parameters::ComputePass;
use super::recording::Graph;
use crate::buffer::{Buffer, Region};
use crate::error::Result;

/// Invocations in a workgroup of a pass over items.
pub const GROUP_SIZE: u32 = 64;
/// Workgroups in a row of a pass over items or over a list. With 65,535 rows, a pass has up to 67 million.
pub const DISPATCH_WIDTH: u32 = 1024;

enum Extent {
    Workgroups([u32; 2]),
    Grid([u32; 2]),
    Indirect(Region),
}

/// What a compute pass has an invocation for. It may get a few more, which it must ignore.
pub struct Over(Extent);

impl Over {
    /// Each of `count` items.
    pub fn items(count: u32) -> Self {
        Self(Extent::Workgroups(rows_of(count.div_ceil(GROUP_SIZE))))
    }

    /// Each cell of a grid with this width and height.
    pub fn grid(size: [u32; 2]) -> Self {
        Self(Extent::Grid(size))
    }

    /// A workgroup for each cell of a grid with this width and height.
    pub fn workgroups(size: [u32; 2]) -> Self {
        Self(Extent::Workgroups(size))
    }

    /// As many workgroups as the three words at the start of `command` say.
    pub fn indirect<T>(command: &Buffer<T>) -> Self {
        Self(Extent::Indirect(command.region.clone()))
    }
}

/// The width and height of a dispatch with at least this many workgroups.
pub(crate) fn rows_of(workgroups: u32) -> [u32; 2] {
    [workgroups.min(DISPATCH_WIDTH), workgroups.div_ceil(DISPATCH_WIDTH)]
}

impl Graph<'_> {
    /// Adds a compute pass.
    pub fn compute(&mut self, name: &'static str, over: Over, pass: &impl ComputePass) -> Result<()> {
        let bindings = self.prepare(pass, pass.shaders(self.device().capabilities().bindless), Stages::COMPUTE)?;
        if let Extent::Indirect(command) = &over.0 {
            self.declare(command, Stages::INDIRECT, Access::Read);
        }
        let profile = *self.device().profile();
        self.add_pass(name, move |recorder| {
            recorder.bind(vk::PipelineBindPoint::COMPUTE, &bindings);
            let commands = recorder.commands;
            // SAFETY: recording, with a compute pipeline bound; shaders keep an indirect command within the device's limits.
            unsafe {
                match over.0 {
                    Extent::Workgroups([width, height]) => recorder.vulkan().cmd_dispatch(commands, width, height, 1),
                    Extent::Grid(size) => {
                        let [width, height] = profile.tiles_over(size);
                        recorder.vulkan().cmd_dispatch(commands, width, height, 1);
                    }
                    Extent::Indirect(command) => {
                        recorder.vulkan().cmd_dispatch_indirect(commands, command.handle(), command.offset);
                    }
                }
            }
        });
        Ok(())
    }
}
