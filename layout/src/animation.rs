//! Rigs, what instances play, and the poses that follow from the two.
//!
//! A rig lies in its model's head. Its offsets count words from its [`RigHeader`]. A *pose* is a [`PoseHead`], an
//! [`Affine`] for each joint, and the weights of the morph targets in fours.

use crate::residency::model::{Affine, words_of};

shared! {
    /// The clock counts whole ticks, so that a loop stays exact however long it has run.
    const TICKS_A_SECOND: f32 = 1_048_576.0;
    /// A [`Playhead::clip`] that stands for the pose at rest, as any does that the rig lacks.
    const NO_CLIP: u32 = 0x7fff_ffff;
    /// A [`Playhead::clip`] that stands for whatever the model plays by itself.
    const USUAL_CLIP: u32 = 0x7fff_fffe;
    /// Set in a [`Playhead::clip`] if it stops at its end.
    const PLAYS_ONCE: u32 = 1 << 31;
    /// The index of a [`Playing`] that stands for none.
    const NOT_PLAYING: u32 = 0xffff_ffff;
    /// A [`RigNodeRecord::parent`] or a [`JointRecord::node`] that stands for none.
    const NO_NODE: u32 = 0xffff_ffff;
    /// Set in a [`Stance::pose`] if the rest is an index among the frame's [`PoseCell`]s. Otherwise it is the offset
    /// of a baked pose in the geometry buffer.
    const EXACT_POSE: u32 = 1 << 31;
    /// Interpolation: each key holds until the next.
    const STEP_KEYS: u32 = 0;
    /// Interpolation: along a line, or along an arc for a rotation.
    const LINEAR_KEYS: u32 = 1;
    /// Interpolation: a cubic Hermite spline. A key has a tangent into it, its value, and a tangent out of it.
    const CUBIC_KEYS: u32 = 2;
    /// The properties of a node: its translation, its rotation and its scale.
    const NODE_PROPERTIES: u32 = 3;
    /// Joints that move one vertex at most.
    const MOST_INFLUENCES: u32 = 4;
    /// The size of an [`Affine`].
    const AFFINE_WORDS: u32 = words_of::<Affine>() as u32;
    /// The size of a [`PoseHead`].
    const POSE_HEAD_WORDS: u32 = words_of::<PoseHead>() as u32;
    /// The size of a [`ClipRecord`].
    const CLIP_WORDS: u32 = words_of::<ClipRecord>() as u32;
    /// The size of a [`Leaf`].
    const LEAF_WORDS: u32 = words_of::<Leaf>() as u32;
    ---
    /// The start of a rig.
    struct RigHeader {
        node_count: u32,
        joint_count: u32,
        /// Properties that hold four morph targets' weights each. They follow those of the nodes.
        weight_groups: u32,
        /// One more [`ClipRecord`] follows these, for the pose at rest.
        clip_count: u32,
        /// Offset of the [`RigNodeRecord`]s.
        nodes: u32,
        /// Offset of the [`JointRecord`]s.
        joints: u32,
        /// Offset of the [`ClipRecord`]s.
        clips: u32,
        /// Offset of the [`BindingRecord`]s.
        bindings: u32,
        /// What an instance plays unless it is told otherwise.
        usual_clip: u32,
        usual_speed: f32,
        /// Instances are up to this many seconds ahead in that.
        stagger: f32,
        /// The farthest that morph targets move a vertex.
        morph_reach: f32,
        /// Laps of the circuit in a tick, in 0.64 fixed point.
        lap_rate: u64,
        /// Of each of its two straights.
        circuit_length: f32,
        /// Of its two bends, or 0 if there is no circuit.
        circuit_radius: f32,
        /// How far a blend of two poses may be from the nearer of them.
        fade_error: f32,
        unused: [u32; 3],
    }

    /// A node that some clip moves.
    struct RigNodeRecord {
        /// All that lies between its parent and its own translation, rotation and scale.
        parent_from_base: Affine,
        parent: u32,
        unused: [u32; 3],
    }

    /// What vertices are bound to.
    struct JointRecord {
        node_from_mesh: Affine,
        /// Of a box that holds its vertices at every level of detail, however they are morphed.
        center: [f32; 3],
        node: u32,
        /// Negative if it has none.
        half_size: [f32; 3],
        unused: u32,
    }

    /// One animation.
    struct ClipRecord {
        /// Loops in a tick, in 0.64 fixed point.
        rate: u64,
        seconds: f32,
        /// Offset of a [`Track`] for each property.
        tracks: u32,
        /// Offset of the baked poses, which lie at even steps from its start to its end.
        poses: u32,
        /// There is one pose more than this.
        pose_steps: u32,
        /// How far the nearest baked pose may be from the exact one.
        pose_error: f32,
        /// Offset of the [`Leaf`]s of its flip-book, which lie likewise.
        leaves: u32,
        leaf_steps: u32,
        /// The error of the nearest leaf, or 0 if there is no flip-book.
        leaf_error: f32,
        unused: [u32; 2],
    }

    /// The keys of one property in one clip.
    struct Track {
        keys: u32,
        interpolation: u32,
        /// Offset of a float for each key.
        times: u32,
        /// Offset of four floats for each value.
        values: u32,
    }

    /// How a vertex moves. Vertices that move alike share one.
    struct BindingRecord {
        /// From the strongest: a joint in the high half, and its weight as a 16-bit fraction in the low one.
        influences: [u32; 4],
        /// Offset of its [`MorphRecord`]s.
        morphs: u32,
        morph_count: u32,
        unused: [u32; 2],
    }

    /// What one morph target adds to one vertex, at a weight of 1.
    struct MorphRecord {
        position: [f32; 3],
        /// The index of its weight.
        target: u32,
        normal: [f32; 3],
        unused: u32,
    }

    /// The impostor of one pose.
    struct Leaf {
        /// Of the sphere that it was baked in.
        center: [f32; 3],
        radius: f32,
        /// Where it starts in the impostor's page.
        offset: u32,
        unused: [u32; 3],
    }

    /// The start of a pose.
    struct PoseHead {
        /// Of a box that holds the posed model.
        center: [f32; 3],
        /// No vertex is farther than this from where it was cooked.
        reach: f32,
        half_size: [f32; 3],
        unused: f32,
    }

    /// The unit in which room is taken for a frame's exact poses.
    struct PoseCell {
        values: [f32; 4],
    }

    /// A clip, and how its time follows from the clock.
    struct Playhead {
        /// In ticks, as a signed number.
        start: u64,
        clip: u32,
        speed: f32,
    }

    /// What one instance has been told to play.
    struct Playing {
        playhead: Playhead,
        /// What it fades from.
        earlier: Playhead,
        /// In ticks, as a signed number.
        fade_start: u64,
        /// 0 if it does not fade.
        fade_seconds: f32,
        unused: u32,
    }

    /// How one version of an instance stands in one frame.
    struct Stance {
        /// In the geometry buffer, or 0 if that version has none.
        rig: u32,
        pose: u32,
        /// At the last frame's time.
        last_pose: u32,
        /// It changes whenever the pose does.
        hash: u32,
        /// On its circuit: the x and z of its place, and those of its heading.
        travel: [f32; 4],
        last_travel: [f32; 4],
        /// Offset of its [`Leaf`] in the geometry buffer.
        leaf: u32,
        /// That one's error, or 0 if there is none.
        leaf_error: f32,
        unused: [u32; 2],
    }

    /// An exact pose that is to be worked out.
    struct PoseTask {
        /// In the geometry buffer, like the two clips.
        rig: u32,
        /// The index of its first [`PoseCell`]. An [`Affine`] for each node follows the pose.
        first_cell: u32,
        clip: u32,
        seconds: f32,
        earlier_clip: u32,
        earlier_seconds: f32,
        /// The share of `clip` in the blend.
        share: f32,
        unused: u32,
    }
}

/// A time in seconds as the GPU's clock has it.
pub fn ticks_of(seconds: f64) -> u64 {
    ((seconds * f64::from(TICKS_A_SECOND)).round() as i64).cast_unsigned()
}
