//! A skinned figure that walks, or stands and waves.

use std::f32::consts::TAU;

use glam::{Affine3A, Quat, Vec3, Vec4, vec3};

use super::shapes::{Ring, add_lathe, ring};
use crate::animation::{
    Binder, Circuit, Habit, Influence, Interpolation, Joint, Keys, Property, Rig, RigClip, RigNode,
};
use crate::material::Material;
use crate::mesh::{Mesh, Vertex};

/// How fast the walk covers the ground, in metres a second.
pub const WALKING_SPEED: f32 = 1.25;
/// Of two steps.
const STRIDE_SECONDS: f32 = 1.1;
const WAVE_SECONDS: f32 = 2.0;
/// In each clip. The last repeats the first.
const KEYS: usize = 17;
/// Around a limb, the trunk or the head.
const SIDES: u32 = 7;
/// Skin this near to a joint follows the bones on both sides of it, in metres.
const SOFTNESS: f32 = 0.07;

/// The linear colours of a figure.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Outfit {
    pub coat: Vec3,
    pub trousers: Vec3,
    pub skin: Vec3,
    pub hair: Vec3,
}

/// A side is 1 for the figure's left, and -1 for its right.
#[derive(Clone, Copy, PartialEq)]
enum Bone {
    Hips,
    Chest,
    Thigh(f32),
    Shin(f32),
    UpperArm(f32),
    Forearm(f32),
}

/// A parent comes before its children.
const BONES: [Bone; 10] = [
    Bone::Hips,
    Bone::Chest,
    Bone::Thigh(1.0),
    Bone::Shin(1.0),
    Bone::Thigh(-1.0),
    Bone::Shin(-1.0),
    Bone::UpperArm(1.0),
    Bone::Forearm(1.0),
    Bone::UpperArm(-1.0),
    Bone::Forearm(-1.0),
];

impl Bone {
    fn index(self) -> usize {
        BONES.iter().position(|&bone| bone == self).unwrap_or(0)
    }

    fn parent(self) -> Option<Self> {
        match self {
            Self::Hips => None,
            Self::Chest | Self::Thigh(_) => Some(Self::Hips),
            Self::Shin(side) => Some(Self::Thigh(side)),
            Self::UpperArm(_) => Some(Self::Chest),
            Self::Forearm(side) => Some(Self::UpperArm(side)),
        }
    }

    /// What it turns about, at rest.
    fn pivot(self) -> Vec3 {
        match self {
            Self::Hips => vec3(0.0, 0.92, 0.0),
            Self::Chest => vec3(0.0, 1.1, 0.0),
            Self::Thigh(side) => vec3(0.09 * side, 0.9, 0.0),
            Self::Shin(side) => vec3(0.09 * side, 0.48, 0.0),
            Self::UpperArm(side) => vec3(0.235 * side, 1.41, 0.0),
            Self::Forearm(side) => vec3(0.235 * side, 1.13, 0.0),
        }
    }

    /// `angle` goes once round in two steps. The left foot is foremost at 0.
    fn walking(self, angle: f32) -> Quat {
        let forwards = |radians: f32| Quat::from_rotation_x(-radians);
        match self {
            Self::Hips => Quat::from_rotation_y(-0.07 * angle.cos()),
            Self::Chest => Quat::from_rotation_y(0.15 * angle.cos()) * Quat::from_rotation_x(0.04),
            Self::Thigh(side) => forwards(0.37 * side * angle.cos() + 0.08 + 0.14 * (-side * angle.sin()).max(0.0)),
            Self::Shin(side) => forwards(-0.12 - 0.95 * (-side * (angle + 0.45).sin()).max(0.0).powi(2)),
            Self::UpperArm(side) => Quat::from_rotation_z(0.05 * side) * forwards(-0.36 * side * angle.cos()),
            Self::Forearm(side) => forwards(0.35 - 0.2 * side * angle.cos()),
        }
    }

    fn waving(self, angle: f32) -> Quat {
        match self {
            Self::Chest => Quat::from_rotation_z(-0.05 + 0.02 * angle.sin()),
            Self::UpperArm(side) if side < 0.0 => Quat::from_rotation_z(-1.9),
            Self::Forearm(side) if side < 0.0 => Quat::from_rotation_z(-0.9 + 0.45 * (2.0 * angle).sin()),
            _ => Quat::IDENTITY,
        }
    }
}

/// A figure as it is put together.
struct Figure {
    mesh: Mesh,
    rig: Rig,
    binder: Binder,
}

/// A rounded piece of a figure, around an upright axis.
struct Piece<'a> {
    /// Of the axis, on the ground.
    foot: Vec3,
    /// By height, ascending.
    profile: &'a [Ring],
    /// Its depth over its width.
    depth: f32,
    color: Vec3,
    /// It follows this bone, and its parent on the other side of its pivot.
    bone: Bone,
}

impl Figure {
    fn add(&mut self, Piece { foot, profile, depth, color, bone }: Piece) {
        let material = Material::colored(Vec3::ONE);
        let mut round = Mesh::default();
        add_lathe(&mut round, &material, Vec3::ZERO, Vec3::Y, profile, SIDES);
        let round = &round.primitives()[0];
        let placing = Affine3A::from_translation(foot) * Affine3A::from_scale(vec3(1.0, 1.0, depth));
        let painted = |vertex: &Vertex| Vertex { color: color.extend(1.0), ..vertex.moved(placing) };
        let vertices: Vec<Vertex> = round.vertices.iter().map(painted).collect();
        let bindings: Vec<u32> = vertices.iter().map(|vertex| self.bind(bone, vertex.position.y)).collect();
        let has_area = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|i| vertices[i as usize].position);
            a != b && b != c && c != a
        };
        let triangles: Vec<[u32; 3]> = round.triangles.iter().copied().filter(has_area).collect();
        self.mesh.add_bound(&material, &vertices, &bindings, &triangles);
    }

    fn bind(&mut self, bone: Bone, height: f32) -> u32 {
        let beyond_pivot = (height - bone.pivot().y) * if bone == Bone::Chest { 1.0 } else { -1.0 };
        let own = (0.5 + 0.5 * beyond_pivot / SOFTNESS).clamp(0.0, 1.0);
        // The rig's first joint stands still.
        let influence = |bone: Bone, weight: f32| Influence { joint: 1 + bone.index(), weight };
        let mut influences = vec![influence(bone, own), influence(bone.parent().unwrap_or(bone), 1.0 - own)];
        influences.retain(|influence| influence.weight > 0.0);
        self.binder.bind(&mut self.rig, &mut influences, &[])
    }

    fn add_limbs(&mut self, outfit: Outfit, side: f32) {
        let leg = [ring(0.06, 0.048), ring(0.36, 0.062), ring(0.48, 0.062), ring(0.58, 0.074), ring(0.95, 0.092)];
        let shoe = [ring(0.0, 0.0), ring(0.0, 0.052), ring(0.06, 0.05), ring(0.1, 0.0)];
        let arm = [ring(0.9, 0.036), ring(1.06, 0.046), ring(1.2, 0.05), ring(1.41, 0.058), ring(1.47, 0.0)];
        let hand = [ring(0.77, 0.0), ring(0.83, 0.04), ring(0.91, 0.03)];
        let bone = Bone::Shin(side);
        let foot = bone.pivot().with_y(0.0);
        self.add(Piece { foot, profile: &leg, depth: 1.1, color: outfit.trousers, bone });
        self.add(Piece { foot: foot + Vec3::Z * 0.05, profile: &shoe, depth: 2.4, color: Vec3::splat(0.02), bone });
        let bone = Bone::Forearm(side);
        let foot = bone.pivot().with_y(0.0);
        self.add(Piece { foot, profile: &arm, depth: 1.0, color: outfit.coat, bone });
        self.add(Piece { foot, profile: &hand, depth: 1.0, color: outfit.skin, bone });
    }

    fn add_trunk(&mut self, outfit: Outfit) {
        let coat =
            [ring(0.84, 0.0), ring(0.82, 0.2), ring(1.08, 0.17), ring(1.3, 0.195), ring(1.44, 0.2), ring(1.5, 0.05)];
        let head = [ring(1.48, 0.045), ring(1.55, 0.05), ring(1.59, 0.08), ring(1.69, 0.088)];
        let hair = [ring(1.6, 0.07), ring(1.68, 0.098), ring(1.75, 0.075), ring(1.78, 0.0)];
        let bone = Bone::Chest;
        self.add(Piece { foot: Vec3::ZERO, profile: &coat, depth: 0.68, color: outfit.coat, bone });
        self.add(Piece { foot: Vec3::Z * 0.01, profile: &head, depth: 1.12, color: outfit.skin, bone });
        self.add(Piece { foot: Vec3::Z * -0.006, profile: &hair, depth: 1.15, color: outfit.hair, bone });
    }
}

fn skeleton() -> Rig {
    let mut rig = Rig::default();
    for bone in BONES {
        let parent = bone.parent();
        let offset = bone.pivot() - parent.map_or(Vec3::ZERO, Bone::pivot);
        rig.nodes.push(RigNode { parent: parent.map(|it| it.index() as u32), parent_from_base: Affine3A::IDENTITY });
        rig.rest.extend([offset.extend(0.0), Vec4::W, Vec4::ONE]);
        let node_from_mesh = Affine3A::from_translation(-bone.pivot());
        rig.joints.push(Joint { node: Some(bone.index() as u32), node_from_mesh });
    }
    rig
}

/// `turn` and `rise` give each bone's rotation and the hips' height at an angle that goes once round in the clip.
fn add_clip(rig: &mut Rig, name: &str, seconds: f32, turn: fn(Bone, f32) -> Quat, rise: fn(f32) -> f32) {
    let shares: [f32; KEYS] = std::array::from_fn(|key| key as f32 / (KEYS - 1) as f32);
    let times = shares.map(|share| share * seconds);
    let mut channel = |property: Property, bone: Bone, value: &dyn Fn(f32) -> Vec4| {
        let values = shares.map(|share| value(share * TAU));
        rig.add_keys(
            property.of_node(bone.index()),
            Keys { interpolation: Interpolation::Linear, times: &times, values: &values },
        )
    };
    let mut channels =
        Vec::from(BONES.map(|bone| channel(Property::Rotation, bone, &|angle| turn(bone, angle).into())));
    let hips = |angle: f32| (Bone::Hips.pivot() + Vec3::Y * rise(angle)).extend(0.0);
    channels.push(channel(Property::Translation, Bone::Hips, &hips));
    rig.clips.push(RigClip { name: name.into(), seconds, channels });
}

/// A figure 1.78 m tall that faces +Z, with the clips `walk` and `wave`. By itself it walks, on the `circuit` if there
/// is one, and each instance is at a place of its own.
///
/// # Panics
/// If the circuit's numbers are not from 0 to a million.
pub fn walker(outfit: Outfit, circuit: Option<Circuit>) -> Mesh {
    let mut figure = Figure { mesh: Mesh::default(), rig: skeleton(), binder: Binder::default() };
    figure.add_trunk(outfit);
    figure.add_limbs(outfit, 1.0);
    figure.add_limbs(outfit, -1.0);
    let Figure { mut mesh, mut rig, .. } = figure;
    add_clip(&mut rig, "walk", STRIDE_SECONDS, Bone::walking, |angle| -0.045 * angle.cos().powi(2));
    add_clip(&mut rig, "wave", WAVE_SECONDS, Bone::waving, |_| 0.0);
    let stagger = circuit.map_or(STRIDE_SECONDS, |circuit| circuit.perimeter() / WALKING_SPEED);
    rig.habit = Habit { clip: Some(0), speed: 1.0, stagger };
    rig.circuit = circuit;
    mesh.set_rig(rig).expect("the figure's rig is sound");
    mesh
}
