//! Culls the fires and plumes, sorts the plumes, draws each kind with one indirect draw, and lays them over the scene.

use std::mem::offset_of;

use gleaner_layout::{Counters, Effects, Push, SORT_PASSES};
use gleaner_shaders as shaders;

use super::Recorder;
use crate::gpu::{Commands, Program};
use crate::{PlumeSettings, Result};

pub(crate) fn effects(recorder: &mut Recorder, settings: &PlumeSettings) -> Result<()> {
    let Some(overlays) = &recorder.rig.screen.overlays else { return Ok(()) };
    let Effects { nozzle_count, fire_count, shrink, .. } = recorder.view.constants.effects;
    recorder.commands.bind_sets(recorder.pipelines, 2, [&overlays.set]);
    recorder.commands.pass("cull effects");
    recorder.over_items(
        Program::Compute(&shaders::CULL_EFFECTS, [0; 2]),
        Push::default(),
        nozzle_count.max(fire_count),
    )?;
    if nozzle_count > 0 {
        order_plumes(recorder, nozzle_count)?;
    }

    let fires =
        (Program::Blend(&shaders::FIRES_VERTEX, &shaders::FIRES_FRAGMENT, [0; 2]), offset_of!(Counters, effects.fires));
    let constants = [settings.held().octaves, settings.baked_noise.into()];
    let plumes = (
        Program::Blend(&shaders::PLUMES_VERTEX, &shaders::PLUMES_FRAGMENT, constants),
        offset_of!(Counters, effects.plumes),
    );
    let mut by_size = [Vec::new(), Vec::new()];
    by_size[0].extend((fire_count > 0).then_some(fires));
    by_size[shrink as usize].extend((nozzle_count > 0).then_some(plumes));
    recorder.commands.pass(if nozzle_count > 0 { "plumes" } else { "fires" });
    for (image, draws) in overlays.images.iter().zip(&by_size).filter(|(_, draws)| !draws.is_empty() || overlays.fresh)
    {
        let draw = |commands: &Commands| {
            draws.iter().try_for_each(|&(program, command)| {
                commands.bind(recorder.pipelines, program, &Push::default())?;
                commands.draw_indirect(&recorder.view.counters, command as u64);
                Ok(())
            })
        };
        recorder.commands.draw_overlay(image, draw)?;
        recorder.draw_calls += draws.len() as u32;
    }
    recorder.commands.pass("composite");
    let program = Program::Compute(&shaders::COMPOSITE, by_size.map(|draws| u32::from(!draws.is_empty())));
    recorder.over_grid(program, Push::default(), recorder.view.size())
}

fn order_plumes(recorder: &mut Recorder, count: u32) -> Result<()> {
    let [check, sort, mark, list] = [0, 1, 2, 3].map(|step| Program::Compute(&shaders::ORDER_PLUMES, [step, 0]));
    recorder.commands.pass("order plumes");
    recorder.over_items(check, Push::default(), count)?;
    for level in 0..SORT_PASSES {
        recorder.commands.barrier();
        recorder.commands.bind(recorder.pipelines, sort, &Push { level, ..Push::default() })?;
        recorder.commands.dispatch_indirect(&recorder.view.counters, offset_of!(Counters, effects.sort) as u64);
    }
    [mark, list].into_iter().try_for_each(|program| {
        recorder.commands.barrier();
        recorder.over_items(program, Push::default(), count)
    })
}
