//! A page of clusters, from the form that is stored to the words that the GPU reads.
//!
//! Stored, the clusters share their vertices. Shaders follow the words' offsets and indices without looking, so each is
//! checked here. Positions and colours are not: a wrong one spoils a picture, but nothing else.

use bytemuck::{Pod, Zeroable};
use gleaner_layout::{
    self as layout, CLUSTER_TRIANGLES, CLUSTER_VERTICES, Cluster, MaterialRecord, ModelHeader, NO_PAGE, words_of,
};

use super::cone;
use super::vertices::{self, Corner, Steps};
use crate::bounds::Bounds;
use crate::error::Cause;
use crate::store::{Reader, put};

/// A page's node has a byte for its count.
pub(super) const MOST_CLUSTERS: u32 = 255;
/// The material's flags that each of its clusters repeats.
const SHAPE_FLAGS: u32 =
    layout::DOUBLE_SIDED | layout::MASKED | layout::BLENDED | layout::TEXTURED | layout::DETAIL_MAPS | layout::HOOKED;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Counts {
    clusters: u32,
    vertices: u32,
    index_bytes: u32,
    /// The flags of every attribute that any of the clusters has.
    attributes: u32,
    steps: Steps,
}

/// What cannot be worked out from a cluster's triangles.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct StoredCluster {
    pub material: u32,
    pub triangles: u32,
    pub finer_page: u32,
    pub error: f32,
    pub lod_sphere: [f32; 4],
    pub parent_error: f32,
    pub parent_sphere: [f32; 4],
}

/// A page, apart from how it is stored.
pub(crate) struct ClusterPage {
    pub clusters: Vec<StoredCluster>,
    pub corners: Vec<Corner>,
    /// Those of each cluster in turn.
    pub triangles: Vec<[u32; 3]>,
}

/// What a page must agree with.
pub(crate) struct Surroundings<'a> {
    pub material_flags: &'a [u32],
    pub page_count: u32,
    /// Of the model's rig, or 0.
    pub binding_count: usize,
    /// The page's own.
    pub index: u32,
}

impl ClusterPage {
    pub fn encode(&self, material_flags: &[u32], steps: Steps) -> Vec<u8> {
        const CODEC: &str = "the index codec takes any triangles";
        let indices = meshopt::encode_index_buffer(self.triangles.as_flattened(), self.corners.len()).expect(CODEC);
        // It may start a triangle at another corner, and vertices must be predicted from what will be read.
        let turned: Vec<u32> = meshopt::decode_index_buffer(&indices, 3 * self.triangles.len()).expect(CODEC);
        let flags = self.clusters.iter().map(|cluster| material_flags[cluster.material as usize]);
        let counts = Counts {
            clusters: self.clusters.len() as u32,
            vertices: self.corners.len() as u32,
            index_bytes: indices.len() as u32,
            attributes: flags.fold(0, |all, flags| all | flags),
            steps,
        };
        let mut bytes = Vec::new();
        put(&mut bytes, counts);
        bytes.extend_from_slice(bytemuck::cast_slice(&self.clusters));
        bytes.extend(indices);
        bytes.extend(vertices::encode(&self.corners, turned.as_chunks().0, counts.attributes, steps));
        bytes
    }

    pub fn decode(bytes: &[u8], cluster_count: u32) -> Result<Self, Cause> {
        let mut rest = Reader(bytes);
        let counts: Counts = rest.take()?;
        let clusters: Vec<StoredCluster> = rest.many(counts.clusters)?;
        if counts.clusters != cluster_count
            || counts.vertices > cluster_count * CLUSTER_VERTICES
            || clusters.iter().any(|cluster| !(1..=CLUSTER_TRIANGLES).contains(&cluster.triangles))
        {
            return Err("a count is out of range".into());
        }
        let index_count = clusters.iter().map(|cluster| 3 * cluster.triangles as usize).sum();
        let indices: Vec<u32> = meshopt::decode_index_buffer(rest.bytes(counts.index_bytes as usize)?, index_count)
            .map_err(|_| "its triangles cannot be decoded")?;
        if indices.iter().any(|&index| index >= counts.vertices) {
            return Err("an index is out of range".into());
        }
        let triangles = indices.as_chunks().0.to_vec();
        let corners = vertices::decode(rest.0, counts.vertices as usize, &triangles, counts.attributes, counts.steps)?;
        Ok(Self { clusters, corners, triangles })
    }

    /// Each cluster with its triangles.
    pub fn triangles_by_cluster(&self) -> impl Iterator<Item = (&StoredCluster, &[[u32; 3]])> {
        let mut rest = &self.triangles[..];
        self.clusters.iter().map(move |cluster| (cluster, rest.split_off(..cluster.triangles as usize).unwrap_or(&[])))
    }

    /// The page as the GPU reads it.
    pub fn words(&self, around: &Surroundings) -> Result<Vec<u32>, Cause> {
        let mut words = Vec::with_capacity(10 * self.corners.len() + self.triangles.len());
        words.resize(self.clusters.len() * words_of::<Cluster>(), 0);
        let mut places = vec![None; self.corners.len()];
        for (index, (stored, triangles)) in self.triangles_by_cluster().enumerate() {
            let flags = *around.material_flags.get(stored.material as usize).ok_or("a material is out of range")?;
            if stored.finer_page != NO_PAGE && stored.finer_page >= around.page_count {
                return Err("a finer page is out of range".into());
            }
            let own = self.own_geometry(triangles, &mut places)?;
            let first_word = index * words_of::<Cluster>();
            if flags & layout::HAS_BINDING != 0 {
                own.append_bindings(&mut words, around.binding_count)?;
            }
            let record = Cluster {
                geometry: (words.len() - first_word) as u32,
                number: around.index.wrapping_mul(MOST_CLUSTERS).wrapping_add(index as u32),
                ..own.record(stored, flags)
            };
            words[first_word..][..words_of::<Cluster>()].copy_from_slice(bytemuck::cast_slice(&[record]));
            own.append_to(&mut words, flags);
        }
        Ok(words)
    }

    /// `places` has nothing for any corner, before and after.
    fn own_geometry(&self, triangles: &[[u32; 3]], places: &mut [Option<u32>]) -> Result<OwnGeometry<'_>, Cause> {
        let mut corners = Vec::with_capacity(CLUSTER_VERTICES as usize);
        let mut place_of = |vertex: u32| {
            *places[vertex as usize].get_or_insert_with(|| {
                corners.push(&self.corners[vertex as usize]);
                corners.len() as u32 - 1
            })
        };
        let own_triangles = triangles.iter().map(|triangle| triangle.map(&mut place_of)).collect();
        for &vertex in triangles.as_flattened() {
            places[vertex as usize] = None;
        }
        if corners.len() > CLUSTER_VERTICES as usize {
            return Err("a cluster has too many vertices".into());
        }
        Ok(OwnGeometry { corners, triangles: own_triangles })
    }
}

/// How many words a cluster takes in its page, with its record. `flags` are its material's.
pub(crate) fn cluster_words(vertices: usize, triangles: usize, flags: u32) -> usize {
    let has = |flag: u32| usize::from(flags & flag != 0);
    let attributes =
        2 * has(layout::HAS_UV0) + 2 * has(layout::HAS_UV1) + has(layout::HAS_COLOR) + has(layout::HAS_TANGENT);
    let bindings = has(layout::HAS_BINDING) * vertices.next_multiple_of(4);
    words_of::<Cluster>() + bindings + (vertices * (4 + attributes) + triangles).next_multiple_of(4)
}

/// A cluster's triangles, with vertices of its own.
struct OwnGeometry<'a> {
    corners: Vec<&'a Corner>,
    triangles: Vec<[u32; 3]>,
}

impl OwnGeometry<'_> {
    /// All but where it lies, and its number.
    fn record(&self, stored: &StoredCluster, flags: u32) -> Cluster {
        let bounds = Bounds::of(self.corners.iter().map(|corner| corner.position));
        // Steps of a factor of two, from a millimetre.
        let coarseness = ((stored.error * 1000.0 + 1.0).log2().ceil() as u32).min(15);
        let positions = self.triangles.iter().map(|triangle| triangle.map(|i| self.corners[i as usize].position));
        Cluster {
            lod_sphere: stored.lod_sphere,
            parent_sphere: stored.parent_sphere,
            center: bounds.center().into(),
            error: stored.error,
            half_size: bounds.half_size().into(),
            parent_error: stored.parent_error,
            shape: self.corners.len() as u32
                | stored.triangles << 8
                | flags & SHAPE_FLAGS
                | coarseness << layout::COARSENESS_SHIFT,
            material: (words_of::<ModelHeader>() + stored.material as usize * words_of::<MaterialRecord>()) as u32,
            cone: if flags & layout::DOUBLE_SIDED == 0 { cone::of_triangles(positions) } else { layout::NO_CONE },
            finer_page: stored.finer_page,
            ..Cluster::default()
        }
    }

    /// They end where the vertices start.
    fn append_bindings(&self, words: &mut Vec<u32>, binding_count: usize) -> Result<(), Cause> {
        if self.corners.iter().any(|corner| corner.binding as usize >= binding_count) {
            return Err("a binding is out of range".into());
        }
        words.resize(words.len() + self.corners.len().next_multiple_of(4) - self.corners.len(), 0);
        words.extend(self.corners.iter().rev().map(|corner| corner.binding));
        Ok(())
    }

    fn append_to(&self, words: &mut Vec<u32>, flags: u32) {
        for corner in &self.corners {
            words.extend(corner.position.to_array().map(f32::to_bits));
            words.push(corner.normal);
        }
        words.extend(self.triangles.iter().map(|[a, b, c]| a | b << 8 | c << 16));
        for corner in &self.corners {
            let mut push_if = |flag: u32, value: &[u32]| {
                if flags & flag != 0 {
                    words.extend_from_slice(value);
                }
            };
            push_if(layout::HAS_UV0, bytemuck::cast_slice(&corner.uv[..1]));
            push_if(layout::HAS_UV1, bytemuck::cast_slice(&corner.uv[1..]));
            push_if(layout::HAS_COLOR, &[corner.color]);
            push_if(layout::HAS_TANGENT, &[corner.tangent]);
        }
        words.resize(words.len().next_multiple_of(4), 0);
    }
}
