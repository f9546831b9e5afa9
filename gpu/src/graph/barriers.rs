//! Derives the barrier that a step needs from what its passes and those before them have declared.
//!
//! Buffers are reached by address, so barriers are global: one orders all earlier work of some stages before all later
//! work of others. A step gets one only if it conflicts with a use that no barrier since has ordered before it.

use ash::vk;
use rustc_hash::FxHashMap;

bitflags::bitflags! {
    /// The parts of the GPU that barriers tell apart.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Stages: u8 {
        const TRANSFER = 1;
        /// The reading of an indirect command.
        const INDIRECT = 1 << 1;
        const COMPUTE = 1 << 2;
        /// Index fetching, and vertex, mesh and fragment shaders.
        const DRAW = 1 << 3;
        /// Depth tests, and blending into an image.
        const ATTACHMENT = 1 << 4;
    }
}

const STAGE_COUNT: usize = Stages::all().bits().count_ones() as usize;

/// What some stages are in Vulkan's terms.
#[derive(Clone, Copy, Default)]
pub(crate) struct Masks {
    pub stages: vk::PipelineStageFlags2,
    pub reads: vk::AccessFlags2,
    pub writes: vk::AccessFlags2,
}

impl Stages {
    /// Of a single stage.
    fn index(self) -> usize {
        self.bits().trailing_zeros() as usize
    }

    pub fn masks(self) -> Masks {
        use vk::{AccessFlags2 as A, PipelineStageFlags2 as S};
        let mut masks = Masks::default();
        let mut add = |stage: Self, stages: S, reads: A, writes: A| {
            if self.contains(stage) {
                masks.stages |= stages;
                masks.reads |= reads;
                masks.writes |= writes;
            }
        };
        let drawing = S::INDEX_INPUT | S::PRE_RASTERIZATION_SHADERS | S::FRAGMENT_SHADER;
        add(Self::TRANSFER, S::ALL_TRANSFER, A::TRANSFER_READ, A::TRANSFER_WRITE);
        add(Self::INDIRECT, S::DRAW_INDIRECT, A::INDIRECT_COMMAND_READ, A::NONE);
        add(Self::COMPUTE, S::COMPUTE_SHADER, A::SHADER_READ, A::SHADER_WRITE);
        add(Self::DRAW, drawing, A::INDEX_READ | A::SHADER_READ, A::SHADER_WRITE);
        add(Self::ATTACHMENT, S::COLOR_ATTACHMENT_OUTPUT, A::COLOR_ATTACHMENT_READ, A::COLOR_ATTACHMENT_WRITE);
        let depth_tests = S::EARLY_FRAGMENT_TESTS | S::LATE_FRAGMENT_TESTS;
        add(Self::ATTACHMENT, depth_tests, A::DEPTH_STENCIL_ATTACHMENT_READ, A::DEPTH_STENCIL_ATTACHMENT_WRITE);
        masks
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    /// Reads too.
    Write,
    /// Changes it by atomics, or at places that no other such pass touches. Such passes may overlap each other.
    Atomic,
}

impl Access {
    pub const ALL: [Self; 3] = [Self::Read, Self::Write, Self::Atomic];

    pub fn conflicts_with(self, other: Self) -> bool {
        self != other || self == Self::Write
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Resource {
    Buffer {
        address: u64,
    },
    Image(vk::Image),
    /// Whatever the texture table names.
    Textures,
}

/// One thing that a pass declares.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Use {
    pub resource: Resource,
    /// For the description of a frame.
    pub name: &'static str,
    /// A single one.
    pub stage: Stages,
    pub access: Access,
}

/// All earlier work of the `source` stages ends, and its writes are seen, before later work of `destination` starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Barrier {
    pub source: Stages,
    pub destination: Stages,
}

/// The number of the last step that used a resource, by stage and then by access. Steps count from 1, so 0 is never.
type LastUses = [[u32; Access::ALL.len()]; STAGE_COUNT];

/// What the steps of one frame have done so far.
#[derive(Default)]
pub(crate) struct Hazards {
    steps: u32,
    last_uses: FxHashMap<Resource, LastUses>,
    /// By source stage and then by destination: steps up to this number are behind a barrier between the two.
    ordered: [[u32; STAGE_COUNT]; STAGE_COUNT],
}

impl Hazards {
    /// Forgets all that a barrier of every stage has put behind it.
    pub fn clear(&mut self) {
        self.steps = 0;
        self.last_uses.clear();
        self.ordered = Default::default();
    }

    /// Adds a step, and returns the barrier that must come before it.
    pub fn add_step(&mut self, uses: &[Use]) -> Option<Barrier> {
        let mut barrier = Barrier::default();
        for new in uses {
            let waits_for = self.unordered_conflicts(new);
            if !waits_for.is_empty() {
                barrier.source |= waits_for;
                barrier.destination |= new.stage;
            }
        }
        for source in barrier.source {
            for destination in barrier.destination {
                self.ordered[source.index()][destination.index()] = self.steps;
            }
        }
        self.steps += 1;
        for new in uses {
            self.last_uses.entry(new.resource).or_default()[new.stage.index()][new.access as usize] = self.steps;
        }
        (!barrier.source.is_empty()).then_some(barrier)
    }

    /// The stages with earlier uses that `new` must wait for, and would not.
    fn unordered_conflicts(&self, new: &Use) -> Stages {
        let Some(last_uses) = self.last_uses.get(&new.resource) else { return Stages::empty() };
        let has_conflict = |stage: &Stages| {
            let ordered = self.ordered[stage.index()][new.stage.index()];
            let is_unordered = |access: Access| last_uses[stage.index()][access as usize] > ordered;
            Access::ALL.into_iter().any(|access| is_unordered(access) && access.conflicts_with(new.access))
        };
        Stages::all().iter().filter(has_conflict).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::Access::{Atomic, Read, Write};
    use super::*;

    const A: u64 = 0x100;
    const B: u64 = 0x200;

    fn by(stage: Stages, access: Access, address: u64) -> Use {
        Use { resource: Resource::Buffer { address }, name: "", stage, access }
    }

    fn compute(access: Access, address: u64) -> Use {
        by(Stages::COMPUTE, access, address)
    }

    fn barrier(source: Stages, destination: Stages) -> Option<Barrier> {
        Some(Barrier { source, destination })
    }

    #[test]
    fn a_read_waits_for_a_write_and_only_once() {
        let mut hazards = Hazards::default();
        assert_eq!(hazards.add_step(&[by(Stages::TRANSFER, Write, A)]), None);
        assert_eq!(hazards.add_step(&[compute(Read, A)]), barrier(Stages::TRANSFER, Stages::COMPUTE));
        assert_eq!(hazards.add_step(&[compute(Read, A)]), None);
        // That barrier did not reach the stages that draw.
        assert_eq!(hazards.add_step(&[by(Stages::DRAW, Read, A)]), barrier(Stages::TRANSFER, Stages::DRAW));
    }

    #[test]
    fn a_write_waits_for_every_read_and_write_before_it() {
        let mut hazards = Hazards::default();
        assert_eq!(hazards.add_step(&[compute(Read, A)]), None);
        assert_eq!(hazards.add_step(&[by(Stages::DRAW, Read, A)]), None);
        assert_eq!(hazards.add_step(&[compute(Write, A)]), barrier(Stages::COMPUTE | Stages::DRAW, Stages::COMPUTE));
        assert_eq!(hazards.add_step(&[compute(Write, A)]), barrier(Stages::COMPUTE, Stages::COMPUTE));
    }

    #[test]
    fn indirect_arguments_are_waited_for_where_commands_are_read() {
        let mut hazards = Hazards::default();
        hazards.add_step(&[compute(Atomic, A)]);
        assert_eq!(hazards.add_step(&[compute(Read, A)]), barrier(Stages::COMPUTE, Stages::COMPUTE));
        let derived = hazards.add_step(&[by(Stages::INDIRECT, Read, A), compute(Read, A)]);
        assert_eq!(derived, barrier(Stages::COMPUTE, Stages::INDIRECT));
        let masks = Stages::INDIRECT.masks();
        assert_eq!(masks.stages, vk::PipelineStageFlags2::DRAW_INDIRECT);
        assert_eq!(masks.reads, vk::AccessFlags2::INDIRECT_COMMAND_READ);
        // And they are not changed while they may still be read.
        assert_eq!(
            hazards.add_step(&[compute(Atomic, A)]),
            barrier(Stages::INDIRECT | Stages::COMPUTE, Stages::COMPUTE)
        );
    }

    #[test]
    fn independent_passes_have_no_barrier_between_them() {
        let mut hazards = Hazards::default();
        let input = compute(Read, 0x300);
        assert_eq!(hazards.add_step(&[input, compute(Write, A)]), None);
        assert_eq!(hazards.add_step(&[input, compute(Write, B)]), None);
        // One barrier serves both.
        assert_eq!(hazards.add_step(&[compute(Read, A)]), barrier(Stages::COMPUTE, Stages::COMPUTE));
        assert_eq!(hazards.add_step(&[compute(Read, B)]), None);
    }

    #[test]
    fn atomic_passes_overlap_each_other_but_nothing_else() {
        let mut hazards = Hazards::default();
        hazards.add_step(&[by(Stages::TRANSFER, Write, A)]);
        assert_eq!(hazards.add_step(&[compute(Atomic, A)]), barrier(Stages::TRANSFER, Stages::COMPUTE));
        assert_eq!(hazards.add_step(&[compute(Atomic, A)]), None);
        assert_eq!(hazards.add_step(&[by(Stages::DRAW, Atomic, A)]), barrier(Stages::TRANSFER, Stages::DRAW));
        assert_eq!(hazards.add_step(&[compute(Read, A)]), barrier(Stages::COMPUTE | Stages::DRAW, Stages::COMPUTE));
    }

    #[test]
    fn a_barrier_does_not_cover_the_pass_that_it_precedes() {
        let mut hazards = Hazards::default();
        hazards.add_step(&[compute(Write, A)]);
        assert!(hazards.add_step(&[compute(Read, A), compute(Write, B)]).is_some());
        assert!(hazards.add_step(&[compute(Read, B)]).is_some());
    }
}
