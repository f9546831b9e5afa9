//! Every mesh at full detail, as the index buffer that the CPU's own draws need.

use gleaner_assets::Model;
use gleaner_gpu::{Buffer, Graph, Span};
use gleaner_layout::{self as layout, CLUSTER_TRIANGLES, Cluster, ClusterVertex, VisibleCluster, words_of};
use gleaner_world::World;
use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::residency::{Geometry, UPLOAD};

/// The opaque, or the alpha-tested, clusters of one mesh.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub first_index: u32,
    pub index_count: u32,
    pub first_template: u32,
    pub cluster_count: u32,
}

struct MeshShapes {
    opaque: Shape,
    alpha_tested: Shape,
}

/// Those of all the world's models and their parts.
pub(super) struct Shapes {
    pub indices: Buffer<u32>,
    /// Each shape's clusters. In place of its draw, each has its index in its model.
    pub templates: Buffer<VisibleCluster>,
    /// Of the world's table of models.
    pub revision: u64,
    by_digest: FxHashMap<u128, MeshShapes>,
}

#[derive(Default)]
struct Builder {
    indices: Vec<u32>,
    templates: Vec<VisibleCluster>,
}

impl Shapes {
    pub fn upload(graph: &mut Graph, world: &World, geometry: &Geometry) -> Result<Self> {
        let table = world.model_table();
        let mut builder = Builder::default();
        let mut by_digest = FxHashMap::default();
        for mesh in table.versions().flat_map(|model| model.parts().iter().chain([model])) {
            let offset = geometry.offset(mesh);
            by_digest.entry(mesh.digest()).or_insert_with(|| MeshShapes {
                opaque: builder.add(mesh, offset, |cluster| cluster.shape & layout::MASKED == 0),
                alpha_tested: builder.add(mesh, offset, |cluster| cluster.shape & layout::MASKED != 0),
            });
        }
        Ok(Self {
            indices: uploaded(graph, "indices", &builder.indices)?,
            templates: uploaded(graph, "cluster templates", &builder.templates)?,
            revision: table.revision,
            by_digest,
        })
    }

    /// Of the mesh with this digest.
    pub fn get(&self, digest: u128, alpha_tested: bool) -> Shape {
        let shapes = &self.by_digest[&digest];
        if alpha_tested { shapes.alpha_tested } else { shapes.opaque }
    }
}

impl Builder {
    /// Adds the finest clusters of `mesh` that are `wanted`. `offset` is the mesh's in the geometry buffer.
    fn add(&mut self, mesh: &Model, offset: u32, wanted: fn(&Cluster) -> bool) -> Shape {
        let first_index = self.indices.len() as u32;
        let first_template = self.templates.len() as u32;
        let clusters: &[Cluster] = records(mesh, mesh.header().clusters, mesh.header().cluster_count);
        let finest = (0..).zip(clusters).filter(|(_, cluster)| cluster.error == 0.0 && wanted(cluster));
        for (place, (index, cluster)) in (0..).zip(finest) {
            self.templates.push(VisibleCluster {
                draw: index,
                geometry: offset + cluster.geometry,
                shape: cluster.shape,
                material: offset + cluster.material,
            });
            self.add_indices(mesh, cluster, place);
        }
        Shape {
            first_index,
            index_count: self.indices.len() as u32 - first_index,
            first_template,
            cluster_count: self.templates.len() as u32 - first_template,
        }
    }

    /// An index names a corner: three times the triangle's payload within the mesh, plus 0, 1 or 2. A triangle's first
    /// index must be its own, since that carries the payload. The other two reuse a corner that was shaded before.
    fn add_indices(&mut self, mesh: &Model, cluster: &Cluster, place: u32) {
        let [vertex_count, triangle_count, ..] = cluster.shape.to_le_bytes().map(u32::from);
        let triangles_start = cluster.geometry + words_of::<ClusterVertex>() as u32 * vertex_count;
        let mut index_of_vertex = [None; layout::CLUSTER_VERTICES as usize];
        for (triangle, word) in (0..).zip(records::<u32>(mesh, triangles_start, triangle_count)) {
            let payload = place * CLUSTER_TRIANGLES + triangle;
            for (corner, vertex) in (0..3).zip(word.to_le_bytes()) {
                let known = &mut index_of_vertex[usize::from(vertex)];
                known.take_if(|_| corner == 0);
                self.indices.push(*known.get_or_insert(payload * 3 + corner));
            }
        }
    }
}

/// `count` records that start `offset` words into a cooked model.
pub(super) fn records<T: bytemuck::Pod>(model: &Model, offset: u32, count: u32) -> &[T] {
    bytemuck::cast_slice(&model.words()[offset as usize..][..count as usize * words_of::<T>()])
}

fn uploaded<T: bytemuck::Pod>(graph: &mut Graph, name: &'static str, values: &[T]) -> Result<Buffer<T>> {
    let buffer = Buffer::new(graph.device(), name, values.len())?;
    graph.upload(UPLOAD, &buffer, &[Span { first: 0, values }])?;
    Ok(buffer)
}
