//! Finds the surfaces that have no opening.

use gleaner_layout::{CLOSED, MASKED};

use super::soup::{CookedMaterial, Soup, hash_of_point};

/// What some triangles add up to.
#[derive(Clone, Copy, Default)]
struct Sums {
    /// It is 0 if each edge is also there in the other direction.
    edges: u64,
    /// Six times that which they enclose.
    volume: f64,
}

impl Sums {
    fn plus(self, other: Self) -> Self {
        Self { edges: self.edges.wrapping_add(other.edges), volume: self.volume + other.volume }
    }

    /// A room, whose fronts face inwards, has a negative volume.
    fn is_closed(self) -> bool {
        self.edges == 0 && self.volume > 0.0
    }
}

/// Flags each opaque material whose triangles enclose something, by themselves or with all the other opaque ones.
pub(super) fn mark_closed(soup: &Soup, materials: &mut [CookedMaterial]) {
    let hashes: Vec<u64> = soup.corners.iter().map(|corner| hash_of_point(corner.position)).collect();
    let middle = soup.bounds().center().as_dvec3();
    let one_way = |from: u64, to: u64| from.wrapping_mul(to.rotate_left(32));
    let mut sums = vec![Sums::default(); materials.len()];
    for triangle in &soup.triangles {
        let [a, b, c] = triangle.map(|corner| hashes[corner as usize]);
        let edge = |from: u64, to: u64| one_way(from, to).wrapping_sub(one_way(to, from));
        let edges = edge(a, b).wrapping_add(edge(b, c)).wrapping_add(edge(c, a));
        let [a, b, c] = soup.positions(triangle).map(|corner| corner.as_dvec3() - middle);
        let sum = &mut sums[soup.material(triangle) as usize];
        *sum = sum.plus(Sums { edges, volume: a.dot(b.cross(c)) });
    }
    let mut opaque: Vec<_> =
        materials.iter_mut().zip(sums).filter(|(material, _)| material.flags & MASKED == 0).collect();
    let whole = opaque.iter().map(|&(_, own)| own).fold(Sums::default(), Sums::plus);
    for (material, own) in &mut opaque {
        if own.is_closed() || whole.is_closed() {
            material.flags |= CLOSED;
        }
    }
}
