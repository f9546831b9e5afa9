//! Lays a cooked model out as the words that `gleaner_layout` describes.

use std::sync::Arc;

use bytemuck::Pod;
use glam::{Affine3A, Vec3};
use gleaner_layout::{
    self as layout, Affine, Cluster, ClusterVertex, MaterialRecord, ModelHeader, Part, TextureUse, words_of,
};

use super::hierarchy::{Lod, Patch};
use super::impostor::Impostor;
use super::soup::{CookedMaterial, Soup};
use crate::{Bounds, Hook, Mesh, Model, Texture, TextureSlot};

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

pub(super) fn pack(
    mut patches: Vec<Patch>,
    impostor: Option<Impostor>,
    materials: &[CookedMaterial],
    (mesh, parts): (&Mesh, &[Arc<Model>]),
    (center, radius): (Vec3, f32),
) -> Vec<u32> {
    patches.sort_by(|a, b| b.parent.error.total_cmp(&a.parent.error));
    let mut words = Words(vec![0; words_of::<ModelHeader>()]);
    let textures = mesh.textures();
    let records: Vec<MaterialRecord> = materials.iter().map(|material| material_record(material, &textures)).collect();
    let first_material = words.push(&records);
    let placed = mesh.parts().iter().zip(mesh.distinct_parts().1);
    let (part_records, part_bounds): (Vec<Part>, Vec<Bounds>) =
        placed.map(|((_, transform), place)| part(transform, place, parts[place].bounds())).unzip();
    let first_part = words.push(&part_records);
    let clusters: Vec<Cluster> =
        patches.iter().map(|patch| cluster(patch, materials, first_material, &mut words)).collect();
    let bounds =
        patches.iter().map(|patch| patch.soup.bounds()).chain(part_bounds).fold(Bounds::of([center]), Bounds::union);
    let reach = |patch: &Patch| patch.parent.center.distance(center) + patch.parent.radius;
    let mut header = ModelHeader {
        center: center.into(),
        half_size: (bounds.max - center).max(center - bounds.min).into(),
        radius,
        lod_radius: patches.iter().map(reach).fold(radius, f32::max) * 1.001,
        clusters: words.push(&clusters),
        cluster_count: clusters.len() as u32,
        materials: first_material,
        material_count: records.len() as u32,
        parts: first_part,
        part_count: part_records.len() as u32,
        ..ModelHeader::default()
    };
    if let Some(mut impostor) = impostor {
        let first_texel = words.push(&impostor.texels);
        impostor.views.iter_mut().for_each(|view| view.texels += first_texel);
        header.impostor_views = words.push(&impostor.views);
        header.impostor_palette = words.push(&impostor.palette);
        header.impostor_grid = impostor.grid;
        header.impostor_error = impostor.error;
    }
    words.push::<u32>(&[]);
    words.0[..words_of::<ModelHeader>()].copy_from_slice(bytemuck::cast_slice(&[header]));
    words.0
}

/// The record, and a box that holds the part's.
fn part(transform: &Affine3A, place: usize, bounds: Bounds) -> (Part, Bounds) {
    let axes = transform.matrix3;
    let stretch = (0..3).map(|i| axes.col(i).length()).fold(0.0, f32::max);
    let record = Part {
        model_from_part: Affine::from_columns(transform.to_cols_array_2d()),
        model: place as u32,
        scale: stretch.copysign(axes.determinant()),
        unused: [0; 2],
    };
    (record, Bounds::around(transform.transform_point3(bounds.center()), axes.abs() * bounds.half_size() * 1.0001))
}

fn cluster(patch: &Patch, materials: &[CookedMaterial], first_material: u32, words: &mut Words) -> Cluster {
    let Soup { corners, triangles } = &patch.soup;
    let material = corners[0].material;
    let flags = materials[material as usize].flags;
    let vertices: Vec<ClusterVertex> = corners
        .iter()
        .map(|corner| ClusterVertex { position: corner.position.into(), normal: corner.normal })
        .collect();
    let geometry = words.push(&vertices);
    words.0.extend(triangles.iter().map(|[a, b, c]| a | b << 8 | c << 16));
    for corner in corners {
        let attributes: [(u32, &[u32]); 4] = [
            (layout::HAS_UV0, bytemuck::cast_slice(&corner.uv[..1])),
            (layout::HAS_UV1, bytemuck::cast_slice(&corner.uv[1..])),
            (layout::HAS_COLOR, &[corner.color]),
            (layout::HAS_TANGENT, &[corner.tangent]),
        ];
        words.0.extend(attributes.iter().filter(|(flag, _)| flags & flag != 0).flat_map(|(_, value)| *value));
    }
    let bounds = patch.soup.bounds();
    let sphere = |lod: Lod| lod.center.extend(lod.radius).to_array();
    // Steps of a factor of two, from a millimetre.
    let coarseness = ((patch.lod.error * 1000.0 + 1.0).log2().ceil() as u32).min(15);
    Cluster {
        lod_sphere: sphere(patch.lod),
        parent_sphere: sphere(patch.parent),
        center: bounds.center().into(),
        error: patch.lod.error,
        half_size: bounds.half_size().into(),
        parent_error: patch.parent.error,
        geometry,
        shape: corners.len() as u32
            | (triangles.len() as u32) << 8
            | flags & (layout::DOUBLE_SIDED | layout::MASKED | layout::BLENDED)
            | coarseness << layout::COARSENESS_SHIFT,
        material: first_material + material * words_of::<MaterialRecord>() as u32,
        unused: 0,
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
