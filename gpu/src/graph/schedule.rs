//! Sorts passes into steps. No pass of a step conflicts with another, so one barrier serves them all.
//!
//! Each pass goes into the earliest step that it can. Chains of passes that have nothing to do with each other thus run
//! side by side, and a frame has as many barriers as its longest chain needs.

use std::sync::Arc;

use ash::vk;
use rustc_hash::FxHashMap;

use super::barriers::{Access, Resource, Use};
use super::recorder::Recorder;
use crate::image::RawImage;

/// The layout that a pass needs an image in.
pub(crate) struct Layout {
    pub image: Arc<RawImage>,
    pub layout: vk::ImageLayout,
}

/// What a pass touches.
#[derive(Default)]
pub(crate) struct Declared {
    pub uses: Vec<Use>,
    pub layouts: Vec<Layout>,
}

/// A pass's commands.
pub(crate) struct Work {
    pub name: &'static str,
    /// Whether it may run for so long that nothing more should follow in its submission.
    pub is_long: bool,
    pub record: Box<dyn FnOnce(&Recorder)>,
}

#[derive(Default)]
pub(crate) struct Step {
    pub declared: Declared,
    pub work: Vec<Work>,
}

#[derive(Default)]
pub(crate) struct Schedule {
    steps: Vec<Step>,
    /// For each resource, by access: the step after the last that used it so.
    after_last_use: FxHashMap<Resource, [usize; Access::ALL.len()]>,
}

impl Schedule {
    /// Without `work`, it only makes later passes wait.
    pub fn add(&mut self, mut declared: Declared, work: Option<Work>) {
        // A layout changes in a barrier, and the first step has none.
        let earliest = usize::from(!declared.layouts.is_empty());
        let index = declared.uses.iter().map(|used| self.earliest_step(used)).fold(earliest, usize::max);
        for used in &declared.uses {
            let after = &mut self.after_last_use.entry(used.resource).or_default()[used.access as usize];
            *after = (index + 1).max(*after);
        }
        if self.steps.len() <= index {
            self.steps.resize_with(index + 1, Step::default);
        }
        let step = &mut self.steps[index];
        step.declared.uses.append(&mut declared.uses);
        step.declared.layouts.append(&mut declared.layouts);
        step.work.extend(work);
    }

    pub fn into_steps(self) -> Vec<Step> {
        self.steps
    }

    fn earliest_step(&self, new: &Use) -> usize {
        let Some(after) = self.after_last_use.get(&new.resource) else { return 0 };
        let conflicts = Access::ALL.into_iter().filter(|access| access.conflicts_with(new.access));
        conflicts.map(|access| after[access as usize]).max().unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::super::barriers::Access::{Atomic, Read, Write};
    use super::super::barriers::Stages;
    use super::*;

    /// Each pass is a name, and how it uses the buffers at some addresses.
    fn steps_of(passes: &[(&'static str, &[(Access, u64)])]) -> Vec<Vec<&'static str>> {
        let mut schedule = Schedule::default();
        for &(name, uses) in passes {
            let as_use = |&(access, address)| Use {
                resource: Resource::Buffer { address },
                name,
                stage: Stages::COMPUTE,
                access,
            };
            let declared = Declared { uses: uses.iter().map(as_use).collect(), layouts: Vec::new() };
            schedule.add(declared, Some(Work { name, is_long: false, record: Box::new(|_| {}) }));
        }
        schedule.into_steps().iter().map(|step| step.work.iter().map(|work| work.name).collect()).collect()
    }

    #[test]
    fn independent_chains_share_their_steps() {
        let steps = steps_of(&[
            ("cull", &[(Write, 1)]),
            ("draw", &[(Read, 1), (Atomic, 2)]),
            ("check", &[(Write, 3)]),
            ("sort", &[(Write, 3)]),
            ("draw more", &[(Read, 1), (Atomic, 2)]),
            ("shade", &[(Read, 2), (Read, 3)]),
        ]);
        assert_eq!(steps, [vec!["cull", "check"], vec!["draw", "sort", "draw more"], vec!["shade"]]);
    }

    #[test]
    fn a_write_waits_for_the_latest_read_and_not_for_the_one_that_was_added_last() {
        let steps = steps_of(&[
            ("first", &[(Write, 1)]),
            ("late read", &[(Read, 1), (Read, 2)]),
            ("early read", &[(Read, 2)]),
            ("write", &[(Write, 2)]),
        ]);
        assert_eq!(steps, [vec!["first", "early read"], vec!["late read"], vec!["write"]]);
    }
}
