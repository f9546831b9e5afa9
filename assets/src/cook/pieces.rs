//! Connected pieces of a mesh, and how thin they are.

use glam::{DVec3, Vec3};

use super::soup::Soup;
use crate::bounds::Bounds;

/// Which corners hang together.
pub(super) struct Pieces {
    /// For each corner, the first with its position.
    pub points: Vec<u32>,
    /// For each corner, its piece.
    pub of_corner: Vec<u32>,
    pub count: usize,
}

/// The area of each piece, and how it would change if points moved.
pub(super) struct Areas {
    pub of_piece: Vec<f32>,
    /// For each point, the gradient of the area: outwards along a sheet's border or around a stem, zero where flat.
    pub gradients: Vec<Vec3>,
}

impl Pieces {
    pub fn of(soup: &Soup) -> Self {
        fn root(parents: &mut [u32], mut i: u32) -> u32 {
            while parents[i as usize] != i {
                parents[i as usize] = parents[parents[i as usize] as usize];
                i = parents[i as usize];
            }
            i
        }
        let points = soup.points();
        let mut parents = points.clone();
        for &[a, b, c] in &soup.triangles {
            for other in [b, c] {
                let a = root(&mut parents, a);
                let other = root(&mut parents, other);
                parents[a.max(other) as usize] = a.min(other);
            }
        }
        let mut of_corner = Vec::with_capacity(points.len());
        let mut count = 0;
        for corner in 0..points.len() as u32 {
            let first = root(&mut parents, corner);
            of_corner.push(if first == corner { count } else { of_corner[first as usize] });
            count += u32::from(first == corner);
        }
        Self { points, of_corner, count: count as usize }
    }

    pub fn of_triangle(&self, triangle: &[u32; 3]) -> usize {
        self.of_corner[triangle[0] as usize] as usize
    }

    /// `soup` has the corners that the pieces were found in, but may have other triangles and positions.
    pub fn areas(&self, soup: &Soup) -> Areas {
        let mut areas = Areas { of_piece: vec![0.0; self.count], gradients: vec![Vec3::ZERO; self.points.len()] };
        for triangle in &soup.triangles {
            let [a, b, c] = soup.positions(triangle);
            let (normal, twice_area) = (b - a).cross(c - a).normalize_and_length();
            if twice_area > 0.0 {
                areas.of_piece[self.of_triangle(triangle)] += twice_area / 2.0;
                for (&corner, opposite) in triangle.iter().zip([c - b, a - c, b - a]) {
                    areas.gradients[self.points[corner as usize] as usize] += normal.cross(opposite) / 2.0;
                }
            }
        }
        areas
    }

    /// For each piece, about the width of a leaf or the diameter of a stem. It is large for anything bulky or broad.
    pub fn widths(&self, soup: &Soup, areas: &Areas) -> Vec<f32> {
        let mut outlines = vec![0.0; self.count];
        for (&piece, gradient) in self.of_corner.iter().zip(&areas.gradients) {
            outlines[piece as usize] += gradient.length();
        }
        let least_widths = self.least_widths(soup, areas);
        let width = |piece: usize| (2.0 * areas.of_piece[piece] / outlines[piece].max(1e-30)).max(least_widths[piece]);
        (0..self.count).map(width).collect()
    }

    /// The bumps of a rough surface add to its outline as edges would. They do not change the volume that it holds or
    /// the area that it covers, and each of those gives about half of a width.
    fn least_widths(&self, soup: &Soup, areas: &Areas) -> Vec<f32> {
        let mut bounds = vec![Bounds::EMPTY; self.count];
        for (corner, &piece) in soup.corners.iter().zip(&self.of_corner) {
            bounds[piece as usize] = bounds[piece as usize].union(Bounds::of([corner.position]));
        }
        let mut volumes = vec![0.0; self.count];
        let mut covers = vec![DVec3::ZERO; self.count];
        for triangle in &soup.triangles {
            let piece = self.of_triangle(triangle);
            let [a, b, c] = soup.positions(triangle);
            let cover = (b - a).cross(c - a).as_dvec3() / 2.0;
            volumes[piece] += cover.dot((a - bounds[piece].center()).as_dvec3()) / 3.0;
            covers[piece] += cover;
        }
        let width = |piece: usize| {
            let of_solid = 2.0 * volumes[piece].abs() as f32 / areas.of_piece[piece];
            let of_sheet = covers[piece].length() as f32 / (4.0 * bounds[piece].half_size().length());
            of_solid.max(of_sheet)
        };
        (0..self.count).map(width).collect()
    }
}
