//! Plants of modelled leaves, with the triangle counts of La-Fabrik's six.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{Vec2, Vec3, vec2, vec3};

use super::shapes::add_tube;
use crate::material::Material;
use crate::mesh::{Mesh, Vertex};

/// A kind of plant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Plant {
    Wheat,
    Soy,
    Sunflower,
    Fir,
    Tree,
    Bush,
}

const BARK: Vec3 = vec3(0.13, 0.085, 0.05);
const STEM: Vec3 = vec3(0.12, 0.24, 0.04);
/// A leaf is a hexagon with a face on each side.
const LEAF_TRIANGLES: u64 = 8;
/// Its corners, as shares of its length and of its width.
const LEAF_OUTLINE: [Vec2; 6] =
    [vec2(0.0, 0.0), vec2(0.3, 0.5), vec2(0.7, 0.42), vec2(1.0, 0.0), vec2(0.7, -0.42), vec2(0.3, -0.5)];

impl Plant {
    /// All six.
    pub const ALL: [Self; 6] = [Self::Wheat, Self::Soy, Self::Sunflower, Self::Fir, Self::Tree, Self::Bush];

    /// In lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Wheat => "wheat",
            Self::Soy => "soy",
            Self::Sunflower => "sunflower",
            Self::Fir => "fir",
            Self::Tree => "tree",
            Self::Bush => "bush",
        }
    }

    /// How many triangles [`mesh`](Self::mesh) has.
    pub fn triangle_count(self) -> u64 {
        match self {
            Self::Wheat => 6_260,
            Self::Soy => 16_268,
            Self::Sunflower => 3_264,
            Self::Fir => 23_972,
            Self::Tree => 38_906,
            Self::Bush => 37_500,
        }
    }

    /// The plant at life size, rooted at the origin. A crop is a patch about 1.8 m wide.
    pub fn mesh(self) -> Mesh {
        let random = Rng::with_seed(self as u64);
        let mut grower = Grower { mesh: Mesh::default(), random, triangles: self.triangle_count() };
        match self {
            Self::Wheat => grower.wheat(),
            Self::Soy => grower.soy(),
            Self::Sunflower => grower.sunflowers(),
            Self::Fir => grower.fir(),
            Self::Tree => grower.broadleaf(2.6, vec3(3.3, 2.6, 3.3), 0.3, vec3(0.1, 0.23, 0.035)),
            Self::Bush => grower.broadleaf(0.1, vec3(1.15, 0.9, 1.15), 0.11, vec3(0.06, 0.18, 0.035)),
        }
        grower.mesh
    }
}

/// A ball of 150 leaves, a metre in radius, around the origin.
pub fn leaf_spray(color: Vec3) -> Mesh {
    let mut grower = Grower { mesh: Mesh::default(), random: Rng::with_seed(9), triangles: 0 };
    for _ in 0..150 {
        let out = grower.direction();
        let base = out * grower.between(0.3, 0.8);
        let along = out.cross(grower.direction()).normalize_or(Vec3::X);
        grower.leaf(color, base, along * 0.34, 0.2, out + Vec3::Y * 0.6);
    }
    grower.mesh
}

struct Stalks {
    tops: Vec<Vec3>,
    /// How many there is room for.
    leaves: usize,
}

/// Builds a plant. Its shape depends on the order in which random numbers are drawn.
struct Grower {
    mesh: Mesh,
    random: Rng,
    /// How many the finished plant must have.
    triangles: u64,
}

impl Grower {
    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.random.f32()
    }

    fn direction(&mut self) -> Vec3 {
        let y = self.between(-1.0, 1.0);
        level(self.between(0.0, TAU)) * (1.0 - y * y).sqrt() + Vec3::Y * y
    }

    fn in_patch(&mut self) -> Vec3 {
        vec3(self.between(-0.8, 0.8), 0.0, self.between(-0.8, 0.8))
    }

    fn stem(&mut self, color: Vec3, ends: [Vec3; 2], radius: f32, sides: u32) {
        add_tube(&mut self.mesh, &Material::colored(color), ends, [radius, radius * 0.55], sides);
    }

    /// Adds the main stem with as many sides as leave room for a whole number of leaves, and returns that number.
    fn last_stem(&mut self, color: Vec3, ends: [Vec3; 2], radius: f32) -> usize {
        let left = self.triangles - self.mesh.triangle_count();
        let sides = 4 + left / 2 % 4;
        self.stem(color, ends, radius, sides as u32);
        ((left - 2 * sides) / LEAF_TRIANGLES) as usize
    }

    /// A leaf from `base` to `base + along`, facing roughly towards `facing`.
    fn leaf(&mut self, color: Vec3, base: Vec3, along: Vec3, width: f32, facing: Vec3) {
        let across = along.cross(facing + self.direction() * 0.6).normalize_or(Vec3::X);
        let normal = across.cross(along).normalize_or(Vec3::Y);
        let tint = (color * self.between(0.7, 1.3) * vec3(self.between(0.85, 1.2), 1.0, 1.0)).min(Vec3::ONE);
        for side in [1.0, -1.0] {
            let vertices = LEAF_OUTLINE.map(|Vec2 { x: up, y: out }| {
                let position = base + along * up + (across * out + normal * out.abs() * 0.3) * width;
                Vertex {
                    color: tint.extend(1.0),
                    ..Vertex::new(position, (normal - across * out * 0.6).normalize() * side)
                }
            });
            let fan = [1, 2, 3, 4].map(|i| if side > 0.0 { [0, i, i + 1] } else { [0, i + 1, i] });
            self.mesh.add(&Material { roughness: 0.7, ..Material::colored(Vec3::ONE) }, &vertices, &fan);
        }
    }

    /// Adds upright stems all over the patch.
    fn stalks(&mut self, color: Vec3, count: usize, height: f32, radius: f32) -> Stalks {
        let mut tops = vec![Vec3::Y * height];
        for _ in 1..count {
            let root = self.in_patch();
            let top = root + (Vec3::Y * self.between(0.8, 1.1) + self.direction() * 0.08) * height;
            self.stem(color, [root - Vec3::Y * 0.3, top], radius, 3);
            tops.push(top);
        }
        let leaves = self.last_stem(color, [Vec3::NEG_Y * 0.3, tops[0]], radius);
        Stalks { tops, leaves }
    }

    fn wheat(&mut self) {
        let Stalks { tops, leaves } = self.stalks(vec3(0.5, 0.38, 0.1), 170, 0.9, 0.008);
        for (i, &top) in tops.iter().cycle().take(leaves).enumerate() {
            let lean = self.direction();
            let facing = self.direction();
            match i / tops.len() {
                0 | 1 => self.leaf(vec3(0.66, 0.47, 0.12), top, (Vec3::Y + lean * 0.25) * 0.17, 0.04, facing),
                _ => self.leaf(
                    vec3(0.55, 0.43, 0.12),
                    top * vec3(1.0, 0.55, 1.0),
                    (Vec3::Y + lean) * 0.26,
                    0.025,
                    facing,
                ),
            }
        }
    }

    fn soy(&mut self) {
        let Stalks { tops, leaves } = self.stalks(STEM, 36, 0.6, 0.01);
        for &top in tops.iter().cycle().take(leaves) {
            let base = top * vec3(1.0, self.between(0.35, 1.0), 1.0) + self.direction() * 0.15;
            let along = (level(self.between(0.0, TAU)) + Vec3::Y * self.between(-0.4, 0.3)) * 0.1;
            self.leaf(vec3(0.1, 0.28, 0.05), base, along, 0.065, Vec3::Y);
        }
    }

    fn sunflowers(&mut self) {
        let Stalks { tops, leaves } = self.stalks(STEM, 11, 1.7, 0.022);
        let facing = vec3(0.3, 0.45, 0.85).normalize();
        let (u, v) = facing.any_orthonormal_pair();
        for (i, &top) in tops.iter().cycle().take(leaves).enumerate() {
            let turn = i / tops.len();
            let (sin, cos) = (turn as f32 * 2.4).sin_cos();
            let out = u * cos + v * sin;
            let head = top + facing * 0.05;
            match turn {
                0..5 => self.leaf(vec3(0.07, 0.035, 0.015), head - out * 0.08, out * 0.17, 0.12, facing * 9.0),
                5..23 => self.leaf(vec3(0.85, 0.52, 0.015), head + out * 0.07, out * 0.14, 0.055, facing * 2.0),
                _ => {
                    let base = top * vec3(1.0, self.between(0.25, 0.9), 1.0);
                    self.leaf(STEM, base, vec3(cos, -0.35, sin) * 0.3, 0.2, Vec3::Y);
                }
            }
        }
    }

    fn fir(&mut self) {
        const HEIGHT: f32 = 11.0;
        let mut boughs = Vec::new();
        for i in 0..90 {
            let up = (i / 6) as f32 / 15.0;
            let root = Vec3::Y * (1.8 + up * (HEIGHT - 1.6));
            let reach = (level(i as f32 * 2.4) - Vec3::Y * 0.3) * (2.6 * (1.0 - up) + 0.15);
            self.stem(BARK, [root, root + reach], 0.035, 3);
            // Longer boughs carry more sprays.
            boughs.extend(std::iter::repeat_n((root, reach), 1 + (reach.length() * 3.0) as usize));
        }
        let leaves = self.last_stem(BARK, [Vec3::NEG_Y * 0.6, Vec3::Y * HEIGHT], 0.2);
        for &(root, reach) in boughs.iter().cycle().take(leaves) {
            let base = root + reach * self.between(0.02, 0.9).sqrt() + self.direction() * 0.12;
            let along = (reach.normalize() + self.direction() * 0.9 - Vec3::Y * 0.2).normalize() * 0.5;
            self.leaf(vec3(0.025, 0.1, 0.04), base, along, 0.17, Vec3::Y * 0.5);
        }
    }

    /// A trunk that forks at `trunk` metres into a crown of radii `crown`, with its leaves in clumps.
    fn broadleaf(&mut self, trunk: f32, crown: Vec3, leaf: f32, color: Vec3) {
        let fork = Vec3::Y * trunk;
        let mut clumps = Vec::new();
        let middle = fork + Vec3::Y * crown.y * 0.75;
        for limb in 0..9 {
            let heading = (level(limb as f32 * 2.4) * (1.0 - limb as f32 / 10.0)
                + Vec3::Y * (limb as f32 / 8.0 - 0.25))
                .normalize();
            let elbow = middle + heading * crown * 0.4;
            self.stem(BARK, [fork, elbow], crown.x * 0.04, 5);
            for _ in 0..6 {
                let tip = middle + (heading + self.direction() * 0.75).normalize() * crown * self.between(0.6, 0.85);
                self.stem(BARK, [elbow, tip], crown.x * 0.016, 4);
                clumps.push(tip);
            }
        }
        let leaves = self.last_stem(BARK, [Vec3::NEG_Y * 0.6, fork + Vec3::Y * 0.1], crown.x * 0.1);
        for &clump in clumps.iter().cycle().take(leaves) {
            let out = self.direction();
            let base = clump + out * crown * self.between(0.08, 0.27);
            let facing = out * 0.5 + (base - middle).normalize_or_zero() * 0.6 + Vec3::Y * 0.5;
            let along = facing.cross(self.direction()).normalize_or(Vec3::X) * leaf;
            self.leaf(color, base, along, leaf * 0.62, facing);
        }
    }
}

/// The horizontal unit vector at `angle`.
fn level(angle: f32) -> Vec3 {
    vec3(angle.cos(), 0.0, angle.sin())
}

#[cfg(test)]
mod tests {
    use super::Plant;

    #[test]
    fn plants_have_la_fabriks_triangle_counts() {
        assert_eq!(
            Plant::ALL.map(|plant| plant.mesh().triangle_count()),
            [6_260, 16_268, 3_264, 23_972, 38_906, 37_500]
        );
    }
}
