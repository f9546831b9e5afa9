//! Compresses a page's vertices, without loss.
//!
//! Each number of a vertex is a point of a grid, and a rest that is zero if the cooker has put it on that grid. The
//! point is predicted from the triangle across an edge (Touma and Gotsman 1998), and only the difference is stored.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use gleaner_layout as layout;

use super::rice::{BitReader, BitWriter, width, zigzag};
use crate::error::Cause;

/// The grid of a direction's two 16-bit fractions leaves out this many bits of each.
pub(crate) const DIRECTION_SHIFT: u32 = 6;
const NONE: u32 = u32::MAX;

/// A vertex with its attributes encoded as the GPU reads them, and zero where its material does not.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub(crate) struct Corner {
    pub position: Vec3,
    pub normal: u32,
    pub uv: [Vec2; 2],
    pub color: u32,
    pub tangent: u32,
    /// An index into its rig's.
    pub binding: u32,
    /// It is not stored with the vertex.
    pub material: u32,
}

type Words = [u32; size_of::<Corner>() / 4];

/// The spacing of the grids, in powers of two.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct Steps {
    pub position: f32,
    pub uv: f32,
}

#[derive(Clone, Copy)]
enum Number {
    Float {
        step: f32,
    },
    /// A signed number of `bits` bits from `first_bit` on, on a grid of two to the power of `shift`.
    Integer {
        first_bit: u32,
        bits: u32,
        shift: u32,
    },
}

/// One number of every vertex.
#[derive(Clone, Copy)]
struct Channel {
    word: usize,
    number: Number,
}

impl Channel {
    /// `flags` name the attributes that the vertices have.
    fn all(flags: u32, steps: Steps) -> Vec<Self> {
        use std::mem::offset_of;
        let floats = |offset: usize, count: usize, step: f32| -> Vec<Self> {
            (0..count).map(|index| Self { word: offset / 4 + index, number: Number::Float { step } }).collect()
        };
        let integers = |offset: usize, bits: u32, shift: u32| -> Vec<Self> {
            let channel =
                |first_bit: u32| Self { word: offset / 4, number: Number::Integer { first_bit, bits, shift } };
            (0..u32::BITS).step_by(bits as usize).map(channel).collect()
        };
        let mut channels = floats(offset_of!(Corner, position), 3, steps.position);
        channels.extend(integers(offset_of!(Corner, normal), 16, DIRECTION_SHIFT));
        let mut add_if = |flag: u32, more: Vec<Self>| channels.extend(more.into_iter().filter(|_| flags & flag != 0));
        add_if(layout::HAS_UV0, floats(offset_of!(Corner, uv), 2, steps.uv));
        add_if(layout::HAS_UV1, floats(offset_of!(Corner, uv) + size_of::<Vec2>(), 2, steps.uv));
        add_if(layout::HAS_COLOR, integers(offset_of!(Corner, color), 8, 0));
        add_if(layout::HAS_TANGENT, integers(offset_of!(Corner, tangent), 16, DIRECTION_SHIFT));
        add_if(layout::HAS_BINDING, integers(offset_of!(Corner, binding), 16, 0));
        channels
    }

    /// A float's bits, or an integer.
    fn get(self, vertex: &Words) -> i32 {
        let word = vertex[self.word].cast_signed();
        match self.number {
            Number::Float { .. } => word,
            Number::Integer { first_bit, bits, .. } => word << (u32::BITS - first_bit - bits) >> (u32::BITS - bits),
        }
    }

    /// Its bits must be zero so far.
    fn set(self, vertex: &mut Words, value: i32) {
        vertex[self.word] |= match self.number {
            Number::Float { .. } => value.cast_unsigned(),
            Number::Integer { first_bit, bits, .. } => (value.cast_unsigned() & ((1 << bits) - 1)) << first_bit,
        };
    }

    fn nearest_point(self, value: i32) -> i32 {
        match self.number {
            Number::Float { step } => (f32::from_bits(value.cast_unsigned()) / step).round() as i32,
            Number::Integer { shift, .. } => (value + (1 << shift >> 1)) >> shift,
        }
    }

    fn value_at(self, point: i32) -> i32 {
        match self.number {
            Number::Float { step } => (point as f32 * step).to_bits().cast_signed(),
            Number::Integer { shift, .. } => point << shift,
        }
    }
}

/// How one vertex follows from earlier ones.
struct Prediction {
    vertex: u32,
    /// The ends of an edge that it faces, or one earlier vertex twice.
    edge: [u32; 2],
    /// The vertex across that edge, or `NONE`.
    opposite: u32,
}

impl Prediction {
    /// Noisy numbers are better guessed by the edge's middle than by `completing` the parallelogram.
    fn guess(&self, points: &[i32], completing: bool) -> i32 {
        let point = |vertex: u32| points.get(vertex as usize).copied();
        let sum = self.edge.iter().map(|&end| i64::from(point(end).unwrap_or(0))).sum::<i64>();
        match point(self.opposite).filter(|_| completing) {
            Some(opposite) => (sum - i64::from(opposite)) as i32,
            None => (sum >> 1) as i32,
        }
    }
}

/// An edge of an earlier triangle, in a list of those that start at one vertex.
struct HalfEdge {
    end: u32,
    opposite: u32,
    next: u32,
}

/// One for each vertex, in the order in which the triangles come to them.
fn predictions(triangles: &[[u32; 3]], vertex_count: usize) -> Vec<Prediction> {
    let mut predictions: Vec<Prediction> = Vec::with_capacity(vertex_count);
    let mut is_known = vec![false; vertex_count];
    let mut first_edges = vec![NONE; vertex_count];
    let mut edges: Vec<HalfEdge> = Vec::with_capacity(3 * triangles.len());
    for &[a, b, c] in triangles {
        let turns = [[a, b, c], [b, c, a], [c, a, b]];
        for [vertex, from, to] in turns {
            if is_known[vertex as usize] {
                continue;
            }
            let edge = match [from, to].map(|end| is_known[end as usize]) {
                [true, true] => [from, to],
                [true, false] => [from; 2],
                [false, true] => [to; 2],
                [false, false] => [predictions.last().map_or(NONE, |last| last.vertex); 2],
            };
            let first = edges.get(first_edges[to as usize] as usize);
            let mut from_its_end = std::iter::successors(first, |other| edges.get(other.next as usize));
            let twin = from_its_end.find(|other| other.end == from && edge == [from, to]);
            predictions.push(Prediction { vertex, edge, opposite: twin.map_or(NONE, |twin| twin.opposite) });
            is_known[vertex as usize] = true;
        }
        for [start, end, opposite] in turns {
            let next = std::mem::replace(&mut first_edges[start as usize], edges.len() as u32);
            edges.push(HalfEdge { end, opposite, next });
        }
    }
    predictions
}

/// The `triangles` must use every corner.
pub(super) fn encode(corners: &[Corner], triangles: &[[u32; 3]], flags: u32, steps: Steps) -> Vec<u8> {
    let vertices: &[Words] = bytemuck::cast_slice(corners);
    let predictions = predictions(triangles, vertices.len());
    let mut writer = BitWriter::default();
    for channel in Channel::all(flags, steps) {
        let points: Vec<i32> = vertices.iter().map(|vertex| channel.nearest_point(channel.get(vertex))).collect();
        let [from_middle, from_parallelogram] = [false, true].map(|completing| -> Vec<i32> {
            let miss = |of: &Prediction| points[of.vertex as usize].wrapping_sub(of.guess(&points, completing));
            predictions.iter().map(miss).collect()
        });
        let bits = |misses: &[i32]| misses.iter().map(|&miss| width(zigzag(miss))).sum::<u32>();
        let completing = bits(&from_parallelogram) < bits(&from_middle);
        writer.write(completing.into(), 1);
        writer.write_series(if completing { &from_parallelogram } else { &from_middle });
        let rest = |(vertex, &point): (&Words, &i32)| channel.get(vertex).wrapping_sub(channel.value_at(point));
        writer.write_series(&vertices.iter().zip(&points).map(rest).collect::<Vec<i32>>());
    }
    writer.into_bytes()
}

/// The `triangles` must name no vertex beyond `count`.
pub(super) fn decode(
    bytes: &[u8],
    count: usize,
    triangles: &[[u32; 3]],
    flags: u32,
    steps: Steps,
) -> Result<Vec<Corner>, Cause> {
    let predictions = predictions(triangles, count);
    let mut corners = vec![Corner::default(); count];
    let mut reader = BitReader::new(bytes);
    let mut misses = vec![0; predictions.len()];
    let mut points = vec![0; count];
    let mut rests = vec![0; count];
    for channel in Channel::all(flags, steps) {
        let completing = reader.read(1) == 1;
        reader.read_series(&mut misses);
        for (prediction, &miss) in predictions.iter().zip(&misses) {
            points[prediction.vertex as usize] = prediction.guess(&points, completing).wrapping_add(miss);
        }
        reader.read_series(&mut rests);
        for ((corner, &point), &rest) in corners.iter_mut().zip(&points).zip(&rests) {
            channel.set(bytemuck::cast_mut(corner), channel.value_at(point).wrapping_add(rest));
        }
    }
    reader.finish().map(|()| corners)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bits_come_back_exactly_on_the_grid_or_off_it() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut words = || -> Words { std::array::from_fn(|_| random.u32(..) >> (random.u32(..3) * 15)) };
        let corners: Vec<Corner> = (0..300).map(|_| Corner { material: 0, ..bytemuck::cast(words()) }).collect();
        let triangles: Vec<[u32; 3]> =
            (0..298).map(|i| if i % 2 == 0 { [i, i + 1, i + 2] } else { [i + 1, i, i + 2] }).collect();
        let steps = Steps { position: 0.25, uv: 1.0 / 4096.0 };
        let decoded = decode(&encode(&corners, &triangles, u32::MAX, steps), 300, &triangles, u32::MAX, steps).unwrap();
        assert_eq!(bytemuck::cast_slice::<Corner, u32>(&decoded), bytemuck::cast_slice::<Corner, u32>(&corners));
    }
}
