//! Lays a cooked model out as the words that `gleaner_layout` describes.

use bytemuck::Pod;
use glam::Affine3A;
use gleaner_layout::{
    self as layout, Affine, Cluster, ClusterVertex, MaterialRecord, ModelHeader, Part, TextureUse, words_of,
};

use super::cone;
use super::hierarchy::{Lod, LodCluster};
use super::impostor::Impostor;
use super::soup::{CookedMaterial, Soup, Sphere};
use crate::bounds::Bounds;
use crate::hook::Hook;
use crate::material::{Texture, TextureSlot};
use crate::mesh::Mesh;

/// The material's flags that each of its clusters repeats.
const SHAPE_FLAGS: u32 =
    layout::DOUBLE_SIDED | layout::MASKED | layout::BLENDED | layout::TEXTURED | layout::DETAIL_MAPS | layout::HOOKED;

struct Words(Vec<u32>);

impl Words {
    /// Appends `records` at a multiple of four words, and returns their offset.
    fn push<T: Pod>(&mut self, records: &[T]) -> u32 {
        let offset = self.0.len().next_multiple_of(4);
        self.0.resize(offset, 0);
        self.0.extend_from_slice(bytemuck::cast_slice(records));
        offset as u32
    }
}

/// `part_bounds` are those of the mesh's distinct parts, and the sphere holds those too.
pub(super) fn pack(
    mut clusters: Vec<LodCluster>,
    impostor: Option<Impostor>,
    materials: &[CookedMaterial],
    mesh: &Mesh,
    part_bounds: &[Bounds],
    Sphere { center, radius }: Sphere,
) -> Vec<u32> {
    clusters.sort_by(|a, b| b.parent.error.total_cmp(&a.parent.error));
    let mut words = Words(vec![0; words_of::<ModelHeader>()]);
    let textures = mesh.textures();
    let records: Vec<MaterialRecord> = materials.iter().map(|material| material_record(material, &textures)).collect();
    let first_material = words.push(&records);
    let mut part_records = Vec::new();
    let mut bounds = clusters.iter().map(|cluster| cluster.soup.bounds()).fold(Bounds::of([center]), Bounds::union);
    for (part, index) in mesh.parts().iter().zip(mesh.distinct_parts().indices) {
        part_records.push(part_record(&part.transform, index));
        bounds = bounds.union(moved_bounds(&part.transform, part_bounds[index]));
    }
    let first_part = words.push(&part_records);
    let cluster_records: Vec<Cluster> =
        clusters.iter().map(|cluster| cluster_record(cluster, materials, first_material, &mut words)).collect();
    let reach = |cluster: &LodCluster| cluster.parent.center.distance(center) + cluster.parent.radius;
    let mut header = ModelHeader {
        center: center.into(),
        half_size: (bounds.max - center).max(center - bounds.min).into(),
        radius,
        lod_radius: clusters.iter().map(reach).fold(radius, f32::max) * 1.001,
        clusters: words.push(&cluster_records),
        cluster_count: clusters.len() as u32,
        materials: first_material,
        material_count: records.len() as u32,
        parts: first_part,
        part_count: part_records.len() as u32,
        ..ModelHeader::default()
    };
    if let Some(mut impostor) = impostor {
        let first_texel = words.push(&impostor.texels);
        for view in &mut impostor.views {
            view.texels += first_texel;
        }
        header.impostor_views = words.push(&impostor.views);
        header.impostor_palette = words.push(&impostor.palette);
        header.impostor_grid = impostor.grid;
        header.impostor_error = impostor.error;
    }
    // Pads the end, so that whatever follows on the GPU is aligned too.
    words.push::<u32>(&[]);
    words.0[..words_of::<ModelHeader>()].copy_from_slice(bytemuck::cast_slice(&[header]));
    words.0
}

fn part_record(transform: &Affine3A, index: usize) -> Part {
    let axes = transform.matrix3;
    let stretch = (0..3).map(|i| axes.col(i).length()).fold(0.0, f32::max);
    Part {
        model_from_part: Affine::from_columns(transform.to_cols_array_2d()),
        model: index as u32,
        scale: stretch.copysign(axes.determinant()),
        unused: [0; 2],
    }
}

/// A box that holds `bounds` after `transform`, however the GPU rounds.
fn moved_bounds(transform: &Affine3A, bounds: Bounds) -> Bounds {
    Bounds::around(transform.transform_point3(bounds.center()), transform.matrix3.abs() * bounds.half_size() * 1.0001)
}

/// Appends the geometry to `words`.
fn cluster_record(
    cluster: &LodCluster,
    materials: &[CookedMaterial],
    first_material: u32,
    words: &mut Words,
) -> Cluster {
    let Soup { corners, triangles } = &cluster.soup;
    let material = corners[0].material;
    let flags = materials[material as usize].flags;
    let vertices: Vec<ClusterVertex> = corners
        .iter()
        .map(|corner| ClusterVertex { position: corner.position.into(), normal: corner.normal })
        .collect();
    let geometry = words.push(&vertices);
    words.0.extend(triangles.iter().map(|[a, b, c]| a | b << 8 | c << 16));
    for corner in corners {
        let mut push_if = |flag: u32, value: &[u32]| {
            if flags & flag != 0 {
                words.0.extend_from_slice(value);
            }
        };
        push_if(layout::HAS_UV0, bytemuck::cast_slice(&corner.uv[..1]));
        push_if(layout::HAS_UV1, bytemuck::cast_slice(&corner.uv[1..]));
        push_if(layout::HAS_COLOR, &[corner.color]);
        push_if(layout::HAS_TANGENT, &[corner.tangent]);
    }
    let bounds = cluster.soup.bounds();
    let sphere = |lod: Lod| lod.center.extend(lod.radius).to_array();
    // Steps of a factor of two, from a millimetre.
    let coarseness = ((cluster.lod.error * 1000.0 + 1.0).log2().ceil() as u32).min(15);
    Cluster {
        lod_sphere: sphere(cluster.lod),
        parent_sphere: sphere(cluster.parent),
        center: bounds.center().into(),
        error: cluster.lod.error,
        half_size: bounds.half_size().into(),
        parent_error: cluster.parent.error,
        geometry,
        shape: corners.len() as u32
            | (triangles.len() as u32) << 8
            | flags & SHAPE_FLAGS
            | coarseness << layout::COARSENESS_SHIFT,
        material: first_material + material * words_of::<MaterialRecord>() as u32,
        cone: if flags & layout::DOUBLE_SIDED == 0 { cone::of_triangles(&cluster.soup) } else { layout::NO_CONE },
    }
}

fn material_record(
    CookedMaterial { source, flags, widest_filter }: &CookedMaterial,
    textures: &[Texture],
) -> MaterialRecord {
    let texture_use = |slot: &Option<TextureSlot>| match slot {
        None => TextureUse { texture: layout::NO_TEXTURE, ..TextureUse::default() },
        Some(TextureSlot { texture, uv_set, transform }) => {
            let rows = glam::Mat3::from(*transform).transpose();
            TextureUse {
                u_row: rows.x_axis.into(),
                v_row: rows.y_axis.into(),
                texture: textures.iter().position(|other| other == texture).map_or(layout::NO_TEXTURE, |i| i as u32),
                options: *uv_set as u32 | (texture.wrap[0] as u32) << 1 | (texture.wrap[1] as u32) << 3,
            }
        }
    };
    MaterialRecord {
        base_color: source.base_color.into(),
        emissive: source.emissive.into(),
        flags: *flags,
        metallic: source.metallic,
        roughness: source.roughness,
        normal_scale: source.normal_scale,
        occlusion_strength: source.occlusion_strength,
        alpha_cutoff: source.alpha_cutoff.unwrap_or(0.5),
        widest_filter: *widest_filter,
        hook: source.hook.as_ref().map_or(0, Hook::hash),
        unused: 0.0,
        textures: source.textures.each_ref().map(texture_use),
    }
}
