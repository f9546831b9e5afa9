//! The triangles of one tile of a terrain.
//!
//! Each edge has a *skirt*, a wall that hangs down to wherever a neighbour of any level may have its own edge. So no
//! cut through the levels has a crack.

use glam::{DVec3, UVec2, Vec2, Vec3, Vec3Swizzles};
use gleaner_assets::{Material, Mesh, Vertex};
use gleaner_geo::Heightfield;

use super::errors::{TILE_SQUARES, coarse_height};

/// A skirt reaches this share of a square's side below all its neighbours, for what rounding does to their vertices.
const HEM: f32 = 0.01;

/// The samples that a tile has as its corners.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub first: UVec2,
    pub last: UVec2,
    pub stride: u32,
}

/// One edge of a tile, in the order that makes its skirt face outwards.
struct Edge {
    corners: Vec<UVec2>,
    /// 0 if it runs along x, and 1 if along z.
    axis: usize,
    outwards: Vec3,
}

struct Builder<'a> {
    field: &'a Heightfield,
    window: Window,
    origin: DVec3,
    vertices: Vec<Vertex>,
    triangles: Vec<[u32; 3]>,
}

/// Its positions count from `origin`. Its texture coordinates run from 0 at the first corner to 1 at the last.
pub(super) fn build(field: &Heightfield, window: Window, origin: DVec3, material: &Material) -> Mesh {
    let mut builder = Builder { field, window, origin, vertices: Vec::new(), triangles: Vec::new() };
    builder.add_surface();
    for edge in window.edges() {
        builder.add_skirt(&edge);
    }
    let mut mesh = Mesh::default();
    mesh.add(material, &builder.vertices, &builder.triangles);
    mesh
}

impl Window {
    fn squares(self) -> UVec2 {
        (self.last - self.first).map(|samples| samples.div_ceil(self.stride))
    }

    fn corner(self, x: u32, z: u32) -> UVec2 {
        (self.first + UVec2::new(x, z) * self.stride).min(self.last)
    }

    fn edges(self) -> [Edge; 4] {
        let UVec2 { x: columns, y: rows } = self.squares();
        [
            Edge { corners: (0..=columns).map(|x| self.corner(x, 0)).collect(), axis: 0, outwards: Vec3::NEG_Z },
            Edge { corners: (0..=rows).map(|z| self.corner(columns, z)).collect(), axis: 1, outwards: Vec3::X },
            Edge { corners: (0..=columns).rev().map(|x| self.corner(x, rows)).collect(), axis: 0, outwards: Vec3::Z },
            Edge { corners: (0..=rows).rev().map(|z| self.corner(0, z)).collect(), axis: 1, outwards: Vec3::NEG_X },
        ]
    }
}

impl Builder<'_> {
    /// A sample without data gets a vertex too, which no triangle uses.
    fn vertex(&self, at: UVec2, height: f32) -> Vertex {
        let height = if height.is_nan() { self.origin.y } else { height.into() };
        let position = self.field.place_of(at).extend(height).xzy() - self.origin;
        let gradient = self.field.gradient_at_sample(at);
        let Window { first, last, .. } = self.window;
        let mut vertex = Vertex::new(position.as_vec3(), Vec3::new(-gradient.x, 1.0, -gradient.y).normalize());
        vertex.uv = [(at - first).as_vec2() / (last - first).as_vec2(), Vec2::ZERO];
        vertex
    }

    fn add_surface(&mut self) {
        let squares = self.window.squares();
        let mut has_data = Vec::new();
        for z in 0..=squares.y {
            for x in 0..=squares.x {
                let at = self.window.corner(x, z);
                has_data.push(!self.field.sample(at).is_nan());
                self.vertices.push(self.vertex(at, self.field.sample(at)));
            }
        }
        let row = squares.x + 1;
        for north_west in (0..squares.y).flat_map(|z| z * row..z * row + squares.x) {
            let south_east = north_west + row + 1;
            let halves = [[north_west, south_east, north_west + 1], [north_west, north_west + row, south_east]];
            self.triangles.extend(halves.into_iter().filter(|half| half.iter().all(|&i| has_data[i as usize])));
        }
    }

    fn add_skirt(&mut self, edge: &Edge) {
        let line = edge.corners[0][1 - edge.axis];
        let is_rim = line == 0 || line == self.field.size()[1 - edge.axis] - 1;
        let first = self.vertices.len() as u32;
        for &at in &edge.corners {
            // The terrain's own rim is a wall down to its lowest point, so that it does not look hollow from outside.
            let bottom = if is_rim { self.field.range()[0] } else { self.lowest_neighbour(edge, at) };
            for height in [self.field.sample(at), bottom] {
                let mut vertex = self.vertex(at, height);
                vertex.normal = if is_rim { edge.outwards } else { vertex.normal };
                self.vertices.push(vertex);
            }
        }
        for (top, pair) in (first..).step_by(2).zip(edge.corners.array_windows::<2>()) {
            if pair.iter().all(|&at| !self.field.sample(at).is_nan()) {
                self.triangles.extend([[top, top + 2, top + 1], [top + 2, top + 3, top + 1]]);
            }
        }
    }

    /// Below the edge of any tile that can lie beside this corner.
    fn lowest_neighbour(&self, edge: &Edge, at: UVec2) -> f32 {
        let stride = self.window.stride;
        let along = at[edge.axis];
        let within_a_square = along.saturating_sub(stride - 1)..(along + stride).min(self.field.size()[edge.axis]);
        let finer = within_a_square.map(|other| if edge.axis == 0 { at.with_x(other) } else { at.with_y(other) });
        // A coarser tile has an edge here only if the line is one of its level's.
        let line = at[1 - edge.axis];
        let strides = std::iter::successors(Some(2 * stride), |stride| Some(2 * stride));
        let coarser = strides.take_while(|stride| line.is_multiple_of(TILE_SQUARES * stride));
        let heights = finer.map(|at| self.field.sample(at)).chain(coarser.map(|it| coarse_height(self.field, it, at)));
        heights.fold(f32::NAN, f32::min) - HEM * stride as f32 * self.field.cell_size().max_element() as f32
    }
}
