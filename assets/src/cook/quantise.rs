//! Moves a large mesh's vertices onto grids, on which they take few bits to store.
//!
//! It is done before anything else, so every level of detail and every page agrees on where a vertex is.

use glam::{Vec2, Vec3};

use crate::bounds::Bounds;
use crate::mesh::{Mesh, Primitive};
use crate::model::{Corner, DIRECTION_SHIFT, Steps};

/// A mesh with fewer triangles stays exact. It is small anyway, and often has to meet other meshes.
const FEWEST_TRIANGLES: usize = 2048;
/// Steps along the longest side of a mesh, at least.
const STEPS_A_SIDE: f32 = 32_768.0;
/// Steps along an edge that a quarter of the edges are shorter than, at least.
const STEPS_AN_EDGE: f32 = 32.0;
const SAMPLED_EDGES: usize = 4096;
/// Steps across a texel of the sharpest texture, at least.
const STEPS_A_TEXEL: f32 = 8.0;
const LONGEST_UV_STEP: f32 = 1.0 / 4096.0;

#[derive(Clone, Copy)]
pub(super) struct Grid {
    pub steps: Steps,
    /// Of the mesh, unless it stays exact.
    bounds: Option<Bounds>,
}

impl Grid {
    /// For the mesh's own triangles.
    pub fn of(mesh: &Mesh) -> Self {
        let primitives = mesh.primitives();
        let triangles: usize = primitives.iter().map(|primitive| primitive.triangles.len()).sum();
        let bounds = Bounds::of(primitives.iter().flat_map(|it| &it.vertices).map(|vertex| vertex.position));
        let side = 2.0 * bounds.half_size().max_element();
        let slots = primitives.iter().flat_map(|primitive| primitive.material.textures.iter().flatten());
        let texels_a_unit = slots.map(|slot| {
            let texels = slot.texture.image.size().into_iter().max().unwrap_or(1) as f32;
            texels * slot.transform.matrix2.x_axis.length().max(slot.transform.matrix2.y_axis.length())
        });
        let steps = Steps {
            position: power_of_two_below((side / STEPS_A_SIDE).min(short_edge(primitives, triangles) / STEPS_AN_EDGE)),
            uv: power_of_two_below(texels_a_unit.map(|n| 1.0 / (n * STEPS_A_TEXEL)).fold(LONGEST_UV_STEP, f32::min)),
        };
        Self { steps, bounds: (triangles >= FEWEST_TRIANGLES).then_some(bounds) }
    }

    /// The same steps, but no vertex is moved.
    pub fn exact(self) -> Self {
        Self { bounds: None, ..self }
    }

    /// A point on a face of the mesh's box stays where it is, so that the tiles of a terrain or a scan still meet.
    pub fn position(&self, position: Vec3) -> Vec3 {
        match self.bounds {
            Some(Bounds { min, max }) if !(position.cmpeq(min) | position.cmpeq(max)).any() => {
                position.map(|value| snapped(value, self.steps.position))
            }
            _ => position,
        }
    }

    pub fn corner(&self, corner: Corner) -> Corner {
        if self.bounds.is_none() {
            return corner;
        }
        // The lowest bit of a tangent is the sign of its bitangent.
        let sign = corner.tangent & 1;
        Corner {
            position: self.position(corner.position),
            normal: snapped_direction(corner.normal),
            uv: corner.uv.map(|uv: Vec2| uv.map(|value| snapped(value, self.steps.uv))),
            tangent: snapped_direction(corner.tangent) & !1 | sign,
            ..corner
        }
    }
}

fn short_edge(primitives: &[Primitive], triangles: usize) -> f32 {
    let stride = triangles.div_ceil(SAMPLED_EDGES).max(1);
    let mut lengths = Vec::new();
    for primitive in primitives {
        for triangle in primitive.triangles.iter().step_by(stride) {
            let [a, b, c] = triangle.map(|i| primitive.vertices[i as usize].position);
            lengths.extend([a.distance(b), b.distance(c), c.distance(a)].into_iter().filter(|&length| length > 0.0));
        }
    }
    lengths.sort_by(f32::total_cmp);
    lengths.get(lengths.len() / 4).copied().unwrap_or(f32::INFINITY)
}

fn power_of_two_below(value: f32) -> f32 {
    const EXPONENT_BITS: u32 = 0x7f80_0000;
    f32::from_bits(value.to_bits() & EXPONENT_BITS).clamp(f32::MIN_POSITIVE, 2f32.powi(100))
}

fn snapped(value: f32, step: f32) -> f32 {
    // Adding zero turns -0 into 0.
    let snapped = (value / step).round() * step + 0.0;
    if snapped.is_finite() { snapped } else { value }
}

/// The ends of a fraction's range stay as they are, and so do the axes and `NO_NORMAL`.
fn snapped_direction(word: u32) -> u32 {
    let snap = |fraction: i16| {
        let snapped = (i32::from(fraction) + (1 << DIRECTION_SHIFT >> 1)) >> DIRECTION_SHIFT << DIRECTION_SHIFT;
        if fraction == i16::MIN { fraction } else { snapped.clamp((-i16::MAX).into(), i16::MAX.into()) as i16 }
    };
    bytemuck::cast(bytemuck::cast::<u32, [i16; 2]>(word).map(snap))
}
