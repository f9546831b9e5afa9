//! A fir of the forest, whose crown begins above a walker's head.

use fastrand::Rng;
use glam::{Vec2, Vec3, Vec3Swizzles, vec3};

use super::shapes::add_tube;
use crate::material::Material;
use crate::mesh::{Mesh, Vertex};

const HEIGHT: f32 = 13.0;
/// Of the lowest bough.
const CROWN_BASE: f32 = 3.6;
const LONGEST_BOUGH: f32 = 2.5;
const BOUGHS: u32 = 100;
/// The metres between a bough's pairs of sprays.
const SPRAY_SPACING: f32 = 0.19;
const GOLDEN_ANGLE: f32 = 2.399_963;
const BARK: Vec3 = vec3(0.085, 0.06, 0.04);
const OLD_NEEDLES: Vec3 = vec3(0.02, 0.055, 0.022);
const YOUNG_NEEDLES: Vec3 = vec3(0.06, 0.14, 0.04);

/// A branch, which droops and then turns up again at its tip.
struct Bough {
    root: Vec3,
    outwards: Vec3,
    length: f32,
    /// How far it falls for each metre at first.
    droop: f32,
    tint: f32,
}

impl Bough {
    /// `share` runs from 0 at the trunk to 1 at the tip.
    fn point(&self, share: f32) -> Vec3 {
        self.root + (self.outwards - Vec3::Y * self.droop * (1.0 - 0.4 * share * share)) * share * self.length
    }

    /// A slender triangle of needles. Its normal leans out of the crown, so that the tree is lit as one body.
    fn add_spray(&self, mesh: &mut Mesh, base: Vec3, tip: Vec3, half_width: Vec3) {
        let face = half_width.cross(tip - base).normalize();
        let side = face.y.signum();
        let normal = (face * side + 0.6 * self.outwards).normalize();
        let vertex = |position: Vec3, color: Vec3| Vertex {
            color: (color * self.tint).extend(1.0),
            ..Vertex::new(position, normal)
        };
        let corners = [
            vertex(base - half_width * side, OLD_NEEDLES),
            vertex(base + half_width * side, OLD_NEEDLES),
            vertex(tip, YOUNG_NEEDLES),
        ];
        mesh.add(
            &Material { double_sided: true, roughness: 1.0, ..Material::colored(Vec3::ONE) },
            &corners,
            &[[0, 1, 2]],
        );
    }

    fn grow(&self, mesh: &mut Mesh, random: &mut Rng) {
        let across = self.outwards.cross(Vec3::Y);
        let pairs = (self.length / SPRAY_SPACING).ceil().max(3.0);
        for index in 1..pairs as u32 {
            let share = index as f32 / pairs;
            let base = self.point(share);
            let along = (self.point(share + 1.0 / pairs) - base) * 0.7;
            // A bough is widest two fifths of the way out.
            let reach = (0.2 + 0.29 * self.length) * (2.5 * share).min(1.5 * (1.07 - share));
            for side in [-1.0, 1.0] {
                let hang = Vec3::NEG_Y * (0.15 + 0.6 * random.f32());
                let heading = (across * side + self.outwards * (0.5 + 0.4 * random.f32()) + hang).normalize();
                self.add_spray(mesh, base, base + heading * reach * (0.8 + 0.4 * random.f32()), along);
            }
        }
        self.add_spray(mesh, self.point(1.0 - 1.6 / pairs), self.point(1.05), across * 0.06);
        let wood = [self.root - Vec3::Y * 0.03, self.root + Vec3::Y * 0.03, self.point(0.45)];
        let bark = Material { double_sided: true, ..Material::colored(BARK) };
        mesh.add(&bark, &wood.map(|position| Vertex::new(position, Vec3::ZERO)), &[[0, 1, 2]]);
    }
}

/// It is 13 m tall and 5 m wide, and rooted at the origin.
pub fn conifer() -> Mesh {
    let mut random = Rng::with_seed(3);
    let mut mesh = Mesh::default();
    add_tube(&mut mesh, &Material::colored(BARK), [Vec3::NEG_Y * 0.5, Vec3::Y * HEIGHT], [0.2, 0.012], 7);
    for index in 0..BOUGHS {
        let up = (index as f32 / BOUGHS as f32).powf(0.82);
        let bough = Bough {
            root: Vec3::Y * (CROWN_BASE + up * (HEIGHT - CROWN_BASE)),
            outwards: Vec2::from_angle(index as f32 * GOLDEN_ANGLE + 0.4 * random.f32()).extend(0.0).xzy(),
            length: (0.22 + (LONGEST_BOUGH - 0.22) * (1.0 - up)) * (0.8 + 0.3 * random.f32()),
            droop: 0.6 - 0.65 * up * up,
            tint: 0.8 + 0.4 * random.f32(),
        };
        bough.grow(&mut mesh, &mut random);
    }
    mesh
}
