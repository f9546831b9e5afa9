//! A rig as the GPU reads it, with each clip's poses baked at even steps for the instances that are far away.

use bytemuck::Pod;
use glam::Affine3A;
use gleaner_layout::{
    self as layout, Affine, BindingRecord, ClipRecord, JointRecord, Leaf, MorphRecord, NO_CLIP, NO_NODE, PoseHead,
    RigHeader, RigNodeRecord, TICKS_A_SECOND, Track, words_of,
};

use super::rig::{Chapter, CookedRig, StoredLeaf};
use crate::animation::{Interpolation, Pose, RigClip, envelope};

/// Baked poses in a second of a clip, unless they would take more than [`BAKED_WORDS`].
const POSES_A_SECOND: f32 = 60.0;
/// Of all of a rig's clips together.
const BAKED_WORDS: usize = 1 << 19;

/// The words so far, and where the tables lie that clips lead into.
struct Writer<'a> {
    cooked: &'a CookedRig,
    words: Vec<u32>,
    times: u32,
    values: u32,
    rest: u32,
    leaves: u32,
}

/// `impostor_error` is that of the pose at rest, or 0.
pub(super) fn words(cooked: &CookedRig, impostor_error: f32) -> Vec<u32> {
    let CookedRig { rig, extents, flip_book } = cooked;
    let mut words = vec![0; words_of::<RigHeader>()];
    let times = append(&mut words, &rig.times);
    let values = append(&mut words, &rig.values);
    let rest = append(&mut words, &rig.rest);
    let leaves = append(&mut words, &flip_book.leaves.iter().map(leaf_record).collect::<Vec<_>>());
    let mut writer = Writer { cooked, words, times, values, rest, leaves };
    let mut clips = writer.clips();
    clips.push(writer.clip_at_rest(impostor_error));

    let header = RigHeader {
        node_count: rig.nodes.len() as u32,
        joint_count: rig.joints.len() as u32,
        weight_groups: (rig.rest.len() - rig.first_weights()) as u32,
        clip_count: rig.clips.len() as u32,
        nodes: writer.nodes(),
        joints: writer.joints(),
        clips: append(&mut writer.words, &clips),
        bindings: writer.bindings(),
        usual_clip: rig.habit.clip.unwrap_or(NO_CLIP),
        usual_speed: rig.habit.speed,
        stagger: rig.habit.stagger,
        morph_reach: extents.morph_reach,
        lap_rate: rig.circuit.map_or(0, |circuit| rate_of(circuit.perimeter() / circuit.speed)),
        circuit_length: rig.circuit.map_or(0.0, |circuit| circuit.length),
        circuit_radius: rig.circuit.map_or(0.0, |circuit| circuit.radius),
        fade_error: envelope(rig, extents).in_place.half_size().max_element(),
        unused: [0; 3],
    };
    writer.words[..words_of::<RigHeader>()].copy_from_slice(bytemuck::cast_slice(&[header]));
    writer.words
}

/// Returns their offset.
fn append<T: Pod>(words: &mut Vec<u32>, records: &[T]) -> u32 {
    let offset = words.len() as u32;
    words.extend_from_slice(bytemuck::cast_slice(records));
    words.resize(words.len().next_multiple_of(4), 0);
    offset
}

/// Loops in a tick in 0.64 fixed point, of a loop that lasts so many seconds. One that takes no time stands still.
fn rate_of(seconds: f32) -> u64 {
    let ticks = f64::from(seconds) * f64::from(TICKS_A_SECOND);
    if ticks > 1.0 { (2f64.powi(64) / ticks).ceil() as u64 } else { 0 }
}

fn affine(transform: &Affine3A) -> Affine {
    Affine::from_columns(transform.to_cols_array_2d())
}

fn leaf_record(&StoredLeaf { center, radius, offset }: &StoredLeaf) -> Leaf {
    Leaf { center: center.into(), radius, offset, unused: [0; 3] }
}

impl Writer<'_> {
    fn clips(&mut self) -> Vec<ClipRecord> {
        let CookedRig { rig, extents, flip_book } = self.cooked;
        let pose_words =
            words_of::<PoseHead>() + rig.joints.len() * words_of::<Affine>() + rig.rest_pose().weights.len();
        let all_seconds: f32 = rig.clips.iter().map(|clip| clip.seconds).sum();
        let poses_a_second = POSES_A_SECOND.min((BAKED_WORDS / pose_words) as f32 / all_seconds);
        let record = |(index, clip): (usize, &RigClip)| {
            let pose_steps = ((clip.seconds * poses_a_second).round() as u32).max(1);
            let poses = self.words.len() as u32;
            for step in 0..=pose_steps {
                self.pose(&rig.pose(index, step as f32 / pose_steps as f32));
            }
            let Chapter { first_leaf, steps, error } = flip_book.chapters.get(index).copied().unwrap_or_default();
            ClipRecord {
                rate: rate_of(clip.seconds),
                seconds: clip.seconds,
                tracks: self.tracks(Some(clip)),
                poses,
                pose_steps,
                // Never zero: an allowed error of zero must give the exact pose.
                pose_error: extents.stepping_error(rig, index, pose_steps).max(1e-30),
                leaves: self.leaves + first_leaf * words_of::<Leaf>() as u32,
                leaf_steps: steps,
                leaf_error: error,
                unused: [0; 2],
            }
        };
        rig.clips.iter().enumerate().map(record).collect()
    }

    fn clip_at_rest(&mut self, leaf_error: f32) -> ClipRecord {
        let poses = self.words.len() as u32;
        self.pose(&self.cooked.rig.rest_pose());
        ClipRecord { tracks: self.tracks(None), poses, leaves: self.leaves, leaf_error, ..ClipRecord::default() }
    }

    fn pose(&mut self, pose: &Pose) {
        append(&mut self.words, &[self.cooked.extents.head_of(pose)]);
        append(&mut self.words, &pose.joints.iter().map(affine).collect::<Vec<_>>());
        append(&mut self.words, &pose.weights);
    }

    /// A property that the clip leaves alone has one key, which is its value at rest.
    fn tracks(&mut self, clip: Option<&RigClip>) -> u32 {
        let at_rest = |property: u32| Track { keys: 1, values: self.rest + 4 * property, ..Track::default() };
        let mut tracks: Vec<Track> = (0..self.cooked.rig.rest.len() as u32).map(at_rest).collect();
        for channel in clip.iter().flat_map(|clip| &clip.channels) {
            tracks[channel.property as usize] = Track {
                keys: channel.keys,
                interpolation: match channel.interpolation {
                    Interpolation::Step => layout::STEP_KEYS,
                    Interpolation::Linear => layout::LINEAR_KEYS,
                    Interpolation::CubicSpline => layout::CUBIC_KEYS,
                },
                times: self.times + channel.first_time,
                values: self.values + 4 * channel.first_value,
            };
        }
        append(&mut self.words, &tracks)
    }

    fn nodes(&mut self) -> u32 {
        let records = self.cooked.rig.nodes.iter().map(|node| RigNodeRecord {
            parent_from_base: affine(&node.parent_from_base),
            parent: node.parent.unwrap_or(NO_NODE),
            unused: [0; 3],
        });
        append(&mut self.words, &records.collect::<Vec<_>>())
    }

    fn joints(&mut self) -> u32 {
        let CookedRig { rig, extents, .. } = self.cooked;
        let records = rig.joints.iter().zip(&extents.boxes).map(|(joint, bounds)| JointRecord {
            node_from_mesh: affine(&joint.node_from_mesh),
            center: if bounds.is_empty() { [0.0; 3] } else { bounds.center().into() },
            node: joint.node.unwrap_or(NO_NODE),
            half_size: if bounds.is_empty() { [-1.0; 3] } else { bounds.half_size().into() },
            unused: 0,
        });
        append(&mut self.words, &records.collect::<Vec<_>>())
    }

    fn bindings(&mut self) -> u32 {
        let rig = &self.cooked.rig;
        let morphs = rig.offsets.iter().map(|offset| MorphRecord {
            position: offset.position.into(),
            target: offset.target,
            normal: offset.normal.into(),
            unused: 0,
        });
        let morphs = append(&mut self.words, &morphs.collect::<Vec<_>>());
        let records = rig.bindings.iter().map(|binding| BindingRecord {
            influences: std::array::from_fn(|i| u32::from(binding.joints[i]) << 16 | u32::from(binding.weights[i])),
            morphs: morphs + binding.first_offset * words_of::<MorphRecord>() as u32,
            morph_count: binding.offset_count,
            unused: [0; 2],
        });
        append(&mut self.words, &records.collect::<Vec<_>>())
    }
}
