//! Every mesh at full detail, as the index buffer that the CPU's own draws need.

use gleaner_assets::Model;
use gleaner_gpu::{Buffer, Graph, Span};
use gleaner_layout::{self as layout, CLUSTER_TRIANGLES, Cluster, ClusterVertex, NO_PAGE, VisibleCluster, words_of};
use gleaner_world::World;
use rayon::prelude::*;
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

/// It changes whenever the shapes would.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Revision {
    table: u64,
    pages: u32,
}

impl Revision {
    pub fn of(world: &World, geometry: &Geometry) -> Self {
        Self { table: world.model_table().revision, pages: geometry.revision }
    }
}

/// A page of clusters that is resident.
struct Page {
    place: u32,
    cluster_count: u32,
    words: Vec<u32>,
}

/// Those of all the world's models and their parts.
pub(super) struct Shapes {
    pub indices: Buffer<u32>,
    /// Each shape's clusters. In place of its draw, each has the offset of its record.
    pub templates: Buffer<VisibleCluster>,
    pub revision: Revision,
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
            by_digest.entry(mesh.digest()).or_insert_with(|| {
                let pages = resident_pages(mesh, geometry);
                MeshShapes {
                    opaque: builder.add(mesh, &pages, geometry, 0),
                    alpha_tested: builder.add(mesh, &pages, geometry, layout::MASKED),
                }
            });
        }
        Ok(Self {
            indices: uploaded(graph, "indices", &builder.indices)?,
            templates: uploaded(graph, "cluster templates", &builder.templates)?,
            revision: Revision::of(world, geometry),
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
    /// Adds the finest clusters of `mesh` whose flag `MASKED` is as given.
    fn add(&mut self, mesh: &Model, pages: &[Page], geometry: &Geometry, masked: u32) -> Shape {
        let first_index = self.indices.len() as u32;
        let first_template = self.templates.len() as u32;
        // A page that is damaged is not resident.
        let is_finest =
            |it: &Cluster| it.finer_page == NO_PAGE || geometry.place(mesh, it.finer_page as usize).is_none();
        for page in pages {
            let records = &page.words[..page.cluster_count as usize * words_of::<Cluster>()];
            for (offset, cluster) in
                (0..).step_by(words_of::<Cluster>()).zip(bytemuck::cast_slice::<_, Cluster>(records))
            {
                if is_finest(cluster) && cluster.shape & layout::MASKED == masked {
                    let place = self.templates.len() as u32 - first_template;
                    self.add_indices(&page.words[(offset + cluster.geometry) as usize..], cluster, place);
                    self.templates.push(VisibleCluster {
                        draw: page.place + offset,
                        geometry: page.place + offset + cluster.geometry,
                        shape: cluster.shape,
                        material: geometry.offset(mesh) + cluster.material,
                    });
                }
            }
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
    fn add_indices(&mut self, geometry: &[u32], cluster: &Cluster, place: u32) {
        let [vertex_count, triangle_count, ..] = cluster.shape.to_le_bytes().map(usize::from);
        let triangles = &geometry[words_of::<ClusterVertex>() * vertex_count..][..triangle_count];
        let mut index_of_vertex = [None; layout::CLUSTER_VERTICES as usize];
        for (triangle, word) in (0..).zip(triangles) {
            let payload = place * CLUSTER_TRIANGLES + triangle;
            for (corner, vertex) in (0..3).zip(word.to_le_bytes()) {
                let known = &mut index_of_vertex[usize::from(vertex)];
                known.take_if(|_| corner == 0);
                self.indices.push(*known.get_or_insert(payload * 3 + corner));
            }
        }
    }
}

/// They are read again, since the CPU keeps none.
fn resident_pages(mesh: &Model, geometry: &Geometry) -> Vec<Page> {
    let places: Vec<Option<u32>> =
        (0..mesh.header().page_count as usize).map(|page| geometry.place(mesh, page)).collect();
    let read = |(index, place): (usize, Option<u32>)| {
        Some(Page { place: place?, cluster_count: mesh.page(index).clusters, words: mesh.read_page(index).ok()? })
    };
    places.into_par_iter().enumerate().filter_map(read).collect()
}

fn uploaded<T: bytemuck::Pod>(graph: &mut Graph, name: &'static str, values: &[T]) -> Result<Buffer<T>> {
    let buffer = Buffer::new(graph.device(), name, values.len())?;
    graph.upload(UPLOAD, &buffer, &[Span { first: 0, values }])?;
    Ok(buffer)
}
