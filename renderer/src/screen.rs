//! The buffers that have the picture's size. Each is there only while a frame needs it.

use gleaner_layout::{self as layout, Frame};

use crate::Result;
use crate::gpu::{Commands, Pipelines};
use crate::overlays::Overlays;
use crate::scene::Growing;

#[derive(Default)]
pub(crate) struct Screen {
    /// For fires and plumes.
    pub overlays: Option<Overlays>,
    pub color: Growing,
    pub output: Growing,
    visibility: Growing,
    pyramid: [Growing; layout::PYRAMID_LEVELS as usize],
    radiance: Growing,
    first_layers: Growing,
    tally: Growing,
    occlusion: Growing,
    velocities: Growing,
    toned: Growing,
    /// This frame's, then the last one's.
    resolved: [Growing; 2],
    bloom: [Growing; layout::BLOOM_LEVELS as usize],
}

impl Screen {
    /// Makes and clears what `frame` needs, and gives it their addresses.
    pub fn prepare(
        &mut self,
        commands: &mut Commands,
        pipelines: &Pipelines,
        frame: &mut Frame,
        has_canvas: bool,
    ) -> Result<()> {
        let (size, flags, look) = (frame.view.size, frame.flags, &mut frame.look);
        let shrunk = |by: u32| size.map(|side| side.div_ceil(by));
        let bytes = |[width, height]: [u32; 2], each: u64, needed: bool| {
            u64::from(width) * u64::from(height) * each * u64::from(needed)
        };
        frame.visibility = self.visibility.fit_cleared(commands, bytes(size, 8, true))?;
        frame.color = self.color.fit(commands, bytes(size, 4, true))?;
        frame.radiance = self.radiance.fit(commands, bytes(size, 8, flags & layout::KEEP_RADIANCE != 0))?;
        frame.first_layers =
            self.first_layers.fit_cleared(commands, bytes(size, 4, flags & layout::KEEP_LAYERS != 0))?;
        frame.tally = self
            .tally
            .fit_cleared(commands, bytes(size, 4, flags & (layout::TALLY_OVERDRAW | layout::TALLY_RASTERISER) != 0))?;
        for (level, (buffer, record)) in (1..).zip(self.pyramid.iter_mut().zip(&mut frame.pyramid)) {
            record.size = shrunk(4u32.pow(level));
            record.texels = buffer.fit(commands, bytes(record.size, 4, true))?;
        }
        for (level, (buffer, record)) in self.bloom.iter_mut().zip(&mut look.bloom).enumerate() {
            record.size = shrunk(4 << level);
            record.texels = buffer.fit(commands, bytes(record.size, 8, look.flags & layout::LOOK_BLOOM != 0))?;
        }
        look.occlusion = self.occlusion.fit(commands, bytes(shrunk(2), 4, look.flags & layout::LOOK_OCCLUSION != 0))?;
        let temporal = bytes(size, 4, look.flags & layout::LOOK_TEMPORAL != 0);
        self.resolved.reverse();
        (look.velocities, look.toned) = (self.velocities.fit(commands, temporal)?, self.toned.fit(commands, temporal)?);
        (look.resolved, look.history) =
            (self.resolved[0].fit(commands, temporal)?, self.resolved[1].fit(commands, temporal)?);
        look.output_pixels =
            self.output.fit(commands, bytes(look.output_size, 4, has_canvas || look.output_size != size))?;
        Overlays::fit(
            &mut self.overlays,
            commands,
            pipelines,
            Some(size).filter(|_| frame.effects.nozzle_count + frame.effects.fire_count > 0),
        )
    }
}
