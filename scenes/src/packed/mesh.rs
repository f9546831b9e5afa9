//! A mesh as authored. It is cooked when it is loaded, so that the file outlives any change to the cooker.

use std::sync::Arc;

use glam::{Affine2, Affine3A, Vec2, Vec3, Vec4};
use gleaner_assets::{Hook, Image, Material, Mesh, Primitive, Texture, TextureSlot, Vertex, Wrap};
use serde::{Deserialize, Serialize};

use super::bytes::{Reader, put};
use crate::catalog::Block;

/// A vertex as 18 floats: position, normal, two UV sets, colour and tangent.
const ATTRIBUTES: [std::ops::Range<usize>; 6] = [0..3, 3..6, 6..8, 8..10, 10..14, 14..18];
const WRAPS: [Wrap; 3] = [Wrap::Repeat, Wrap::Clamp, Wrap::Mirror];

#[derive(Deserialize, Serialize)]
struct StoredMesh {
    primitives: Vec<StoredPrimitive>,
    /// The distinct parts, each a mesh with no parts.
    part_meshes: Vec<Block>,
    /// A place among those, and the four columns of its transform.
    parts: Vec<(usize, [f32; 12])>,
}

#[derive(Deserialize, Serialize)]
struct StoredPrimitive {
    material: StoredMaterial,
    vertices: u32,
    triangles: u32,
    /// Which of the six are stored. The others have their defaults.
    attributes: [bool; 6],
}

#[derive(Deserialize, Serialize)]
struct StoredMaterial {
    base_color: Vec4,
    metallic: f32,
    roughness: f32,
    emissive: Vec3,
    double_sided: bool,
    alpha_cutoff: Option<f32>,
    blend: bool,
    unlit: bool,
    normal_scale: f32,
    occlusion_strength: f32,
    textures: [Option<StoredSlot>; 5],
    /// Its name and source.
    hook: Option<[String; 2]>,
}

#[derive(Deserialize, Serialize)]
struct StoredSlot {
    image: usize,
    wrap: [usize; 2],
    nearest: bool,
    uv_set: usize,
    transform: [f32; 6],
}

fn floats(vertex: &Vertex) -> [f32; 18] {
    let Vertex { position: p, normal: n, uv: [a, b], color: c, tangent: t, .. } = *vertex;
    [p.x, p.y, p.z, n.x, n.y, n.z, a.x, a.y, b.x, b.y, c.x, c.y, c.z, c.w, t.x, t.y, t.z, t.w]
}

fn vertex(floats: &[f32; 18]) -> Vertex {
    let mut vertex = Vertex::new(Vec3::from_slice(floats), Vec3::from_slice(&floats[3..]));
    vertex.uv = [Vec2::from_slice(&floats[6..]), Vec2::from_slice(&floats[8..])];
    vertex.color = Vec4::from_slice(&floats[10..]);
    vertex.tangent = Vec4::from_slice(&floats[14..]);
    vertex
}

/// `index` gives an image's place in the file, and `part_meshes` are the blocks of the mesh's distinct parts.
pub(super) fn encode(
    mesh: &Mesh,
    part_meshes: Vec<Block>,
    index: &dyn Fn(&Arc<Image>) -> usize,
) -> Result<Vec<u8>, String> {
    let blank = floats(&Vertex::new(Vec3::ZERO, Vec3::ZERO));
    let mut data = Vec::new();
    let mut stored = Vec::new();
    for Primitive { material, vertices, triangles } in mesh.primitives() {
        let differs =
            |range: &std::ops::Range<usize>| vertices.iter().any(|v| floats(v)[range.clone()] != blank[range.clone()]);
        let attributes = ATTRIBUTES.map(|range| range.start == 0 || differs(&range));
        for values in vertices.iter().map(floats) {
            let ranges = ATTRIBUTES.into_iter().zip(attributes).filter(|(_, stored)| *stored);
            ranges.for_each(|(range, _)| data.extend_from_slice(bytemuck::cast_slice(&values[range])));
        }
        data.extend_from_slice(bytemuck::cast_slice(triangles));
        let vertices = vertices.len() as u32;
        let triangles = triangles.len() as u32;
        stored.push(StoredPrimitive { material: store_material(material, index), vertices, triangles, attributes });
    }
    let parts =
        mesh.distinct_parts().1.into_iter().zip(mesh.parts()).map(|(place, part)| (place, part.1.to_cols_array()));
    let stored = StoredMesh { primitives: stored, part_meshes, parts: parts.collect() };
    let head = serde_json::to_vec(&stored).map_err(|error| error.to_string())?;
    let mut bytes = Vec::new();
    put(&mut bytes, head.len() as u32);
    Ok([bytes, head, data].concat())
}

pub(super) fn decode(
    bytes: &[u8],
    image: &dyn Fn(usize) -> Result<Arc<Image>, String>,
    part: &dyn Fn(Block) -> Result<Arc<Mesh>, String>,
) -> Result<Mesh, String> {
    let mut rest = Reader(bytes);
    let mut mesh = Mesh::default();
    let length = rest.take::<u32>()? as usize;
    let stored: StoredMesh = serde_json::from_slice(rest.bytes(length)?).map_err(|error| error.to_string())?;
    let part_meshes: Vec<Arc<Mesh>> =
        stored.part_meshes.into_iter().take(Mesh::MAX_PARTS).map(part).collect::<Result<_, _>>()?;
    for (place, columns) in stored.parts {
        if !part_meshes.get(place).is_some_and(|part| mesh.add_part(part, Affine3A::from_cols_array(&columns))) {
            return Err("a part is out of range".into());
        }
    }
    for primitive in stored.primitives {
        let read = |_| {
            let mut values = floats(&Vertex::new(Vec3::ZERO, Vec3::ZERO));
            let ranges =
                ATTRIBUTES.into_iter().zip(primitive.attributes).filter(|(range, stored)| *stored || range.start == 0);
            for place in ranges.flat_map(|(range, _)| range) {
                values[place] =
                    Some(rest.take::<f32>()?).filter(|value| value.is_finite()).ok_or("a vertex is not finite")?;
            }
            Ok(vertex(&values))
        };
        let vertices: Vec<Vertex> = (0..primitive.vertices).map(read).collect::<Result<_, String>>()?;
        let triangles: Vec<[u32; 3]> = rest.many(primitive.triangles)?;
        if triangles.as_flattened().iter().any(|&index| index >= primitive.vertices) {
            return Err("an index is out of range".into());
        }
        mesh.add(&load_material(primitive.material, image)?, &vertices, &triangles);
    }
    Ok(mesh)
}

fn store_material(material: &Material, index: &dyn Fn(&Arc<Image>) -> usize) -> StoredMaterial {
    let slot = |TextureSlot { texture, uv_set, transform }: &TextureSlot| StoredSlot {
        image: index(&texture.image),
        wrap: texture.wrap.map(|wrap| WRAPS.iter().position(|&other| other == wrap).unwrap_or(0)),
        nearest: texture.nearest,
        uv_set: *uv_set,
        transform: transform.to_cols_array(),
    };
    let Material {
        base_color,
        metallic,
        roughness,
        emissive,
        double_sided,
        alpha_cutoff,
        normal_scale,
        occlusion_strength,
        ..
    } = *material;
    let textures = material.textures.each_ref().map(|texture| texture.as_ref().map(slot));
    StoredMaterial {
        base_color,
        metallic,
        roughness,
        emissive,
        double_sided,
        alpha_cutoff,
        normal_scale,
        occlusion_strength,
        textures,
        blend: material.blend,
        unlit: material.unlit,
        hook: material.hook.as_ref().map(|hook| [hook.name().into(), hook.source().into()]),
    }
}

fn load_material(
    stored: StoredMaterial,
    image: &dyn Fn(usize) -> Result<Arc<Image>, String>,
) -> Result<Material, String> {
    let mut material = Material::colored(Vec3::ONE);
    material.base_color = stored.base_color;
    material.metallic = stored.metallic;
    material.roughness = stored.roughness;
    material.emissive = stored.emissive;
    material.double_sided = stored.double_sided;
    material.alpha_cutoff = stored.alpha_cutoff;
    material.normal_scale = stored.normal_scale;
    material.blend = stored.blend;
    material.unlit = stored.unlit;
    material.hook = stored.hook.map(|[name, source]| Hook::new(&name, &source));
    material.occlusion_strength = stored.occlusion_strength;
    for (slot, stored) in material.textures.iter_mut().zip(stored.textures) {
        let Some(StoredSlot { image: index, wrap, nearest, uv_set, transform }) = stored else { continue };
        if uv_set > 1 || wrap.iter().any(|&mode| mode >= WRAPS.len()) {
            return Err("a texture's options are out of range".into());
        }
        let texture = Texture { image: image(index)?, wrap: wrap.map(|mode| WRAPS[mode]), nearest };
        *slot = Some(TextureSlot { texture, uv_set, transform: Affine2::from_cols_array(&transform) });
    }
    Ok(material)
}
