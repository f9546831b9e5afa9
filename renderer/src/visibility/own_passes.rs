//! Runs the passes that a user's culling shader has declared.

use gleaner_gpu::{Buffer, Graph, Over, Recompiled};
use gleaner_shaders::Moment;
use gleaner_shaders::lab::OwnPass;
use gleaner_shaders::visibility::{Culling, Drawn};

use super::lists::Phase;
use super::view_job::ViewJob;
use crate::error::Result;

/// Those of one moment, one after another. While culling is frozen, their buffers stay as they are.
pub(super) fn run(graph: &mut Graph, job: &ViewJob, moment: Moment) -> Result<()> {
    let Some(user) = job.choice.user.as_ref().filter(|_| !job.past.is_frozen) else { return Ok(()) };
    let has_depth = matches!(moment, Moment::Between | Moment::After);
    let mut culling = job.culling(true, Phase::Early(None));
    if has_depth {
        culling = Culling { is_late: true, has_pyramid: job.choice.reads_pyramid(), ..culling };
    }
    for pass in user.shader.passes_at(moment) {
        let size = user.sizes.size_of(pass.domain);
        let parameters = OwnPass {
            view: job.view,
            scene: job.scene.buffers.clone(),
            is_animated: job.scene.is_animated(),
            culling: culling.clone(),
            detail: job.detail(),
            user: job.user_state(has_depth),
            drawn: if has_depth { job.drawn() } else { Drawn::default() },
            size,
            lod_stops: job.choice.lod_stops.as_ref().map(Buffer::write).unwrap_or_default(),
        };
        let code = Some(pass.code.clone());
        graph.compute("strategy passes", Over::items(size[0] * size[1]), &Recompiled { parameters, code })?;
    }
    Ok(())
}
