//! The buffers of a user's culling shader.

use gleaner_layout::{Lab, SHARED_STATE_WORDS};
use gleaner_world::World;

use super::Growing;
use crate::gpu::{Commands, Pipelines};
use crate::{CullShader, Result};

#[derive(Default)]
pub(crate) struct GpuLab {
    pub record: Lab,
    /// False once a slot may have changed hands.
    pub has_ids: bool,
    shader: Option<CullShader>,
    ids: Growing,
    state: Growing,
    state_bytes: u64,
}

impl GpuLab {
    /// The state starts at zero for a new shader, and when the slots outgrow it.
    pub fn prepare(
        &mut self,
        commands: &mut Commands,
        pipelines: &mut Pipelines,
        world: &World,
        shader: &CullShader,
    ) -> Result<()> {
        let (ids, is_new) =
            (&world.slots().ids, !self.shader.replace(shader.clone()).is_some_and(|old| old.is(shader)));
        if is_new {
            shader.install(commands, pipelines);
        }
        if !std::mem::replace(&mut self.has_ids, true) {
            self.ids.write(commands, ids)?;
        }
        let bytes = 4 * (u64::from(SHARED_STATE_WORDS) + (ids.len() as u64 + 1).next_power_of_two());
        self.record = Lab { ids: self.ids.address(), frame: self.record.frame.wrapping_add(1), ..self.record };
        if std::mem::replace(&mut self.state_bytes, bytes) != bytes || is_new {
            (self.record.state, self.record.frame) = (self.state.fit_cleared(commands, bytes)?, 0);
        }
        Ok(())
    }
}
