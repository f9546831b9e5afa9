//! The rows of a PLY file, by the names that programs give their properties.

use glam::{Vec2, Vec3};
use ply_rs_bw::parser::{ParseError, Parser, Reader};
use ply_rs_bw::ply::{ElementDef, Header, Property, PropertyAccess, PropertyAccessResult};

use super::Result;
use crate::error::Cause;
use crate::limits;

/// sRGB channels between 0 and 1.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Paint {
    pub color: Option<Vec3>,
    pub is_translucent: bool,
}

impl Paint {
    fn set(&mut self, name: &str, property: &Property) {
        let Some(value) = property.to_f32_lossy() else { return };
        let fraction = match property {
            Property::UShort(_) => value / 65535.0,
            Property::Float(_) | Property::Double(_) if value <= 1.0 => value,
            _ => value / 255.0,
        };
        match name.strip_prefix("diffuse_").unwrap_or(name) {
            "red" | "r" => self.color.get_or_insert_default().x = fraction,
            "green" | "g" => self.color.get_or_insert_default().y = fraction,
            "blue" | "b" => self.color.get_or_insert_default().z = fraction,
            // Programs that have no use for it write either end of its range.
            "alpha" => self.is_translucent = fraction > 0.0 && fraction < 1.0,
            _ => {}
        }
    }
}

#[derive(Default)]
pub(super) struct VertexRow {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
    pub paint: Paint,
}

impl PropertyAccess for VertexRow {
    fn new() -> Self {
        Self::default()
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        let Some(value) = property.to_f32_lossy() else { return PropertyAccessResult::Ignored };
        match name {
            "x" => self.position.x = value,
            "y" => self.position.y = value,
            "z" => self.position.z = value,
            "nx" => self.normal.x = value,
            "ny" => self.normal.y = value,
            "nz" => self.normal.z = value,
            "s" | "u" | "texture_u" | "texture_s" => self.uv.x = value,
            "t" | "v" | "texture_v" | "texture_t" => self.uv.y = value,
            _ => self.paint.set(name, &property),
        }
        PropertyAccessResult::Set
    }
}

#[derive(Default)]
pub(super) struct FaceRow {
    /// Indices of vertices. One that is negative is [`u32::MAX`].
    pub corners: Vec<u32>,
    /// Two numbers for each corner, or none.
    pub uvs: Vec<f32>,
    /// An index among the file's textures.
    pub texture: usize,
    pub paint: Paint,
}

impl PropertyAccess for FaceRow {
    fn new() -> Self {
        Self::default()
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        match (name, property) {
            ("vertex_indices" | "vertex_index", Property::ListInt(list)) => {
                self.corners = list.into_iter().map(|index| index.try_into().unwrap_or(u32::MAX)).collect();
            }
            ("vertex_indices" | "vertex_index", list) => match list.to_u32_list() {
                Some(corners) => self.corners = corners,
                None => return PropertyAccessResult::UnsupportedType,
            },
            ("texcoord", Property::ListFloat(list)) => self.uvs = list,
            ("texcoord", Property::ListDouble(list)) => self.uvs = list.into_iter().map(|uv| uv as f32).collect(),
            ("texnumber", number) => self.texture = number.to_f32_lossy().unwrap_or_default() as usize,
            (_, property) => self.paint.set(name, &property),
        }
        PropertyAccessResult::Set
    }
}

/// Of an element that is only passed over.
struct OtherRow;

impl PropertyAccess for OtherRow {
    fn new() -> Self {
        Self
    }
}

/// What is drawn of a PLY file.
#[derive(Default)]
pub(super) struct Rows {
    pub vertices: Vec<VertexRow>,
    pub faces: Vec<FaceRow>,
    /// The names of its images.
    pub textures: Vec<String>,
    pub has_edges: bool,
}

impl Rows {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let mut reader = Reader::new(bytes);
        let header = Parser::<OtherRow>::new().read_header(&mut reader).map_err(not_valid)?;
        let mut rows =
            Self { textures: header.comments.iter().filter_map(|text| texture_in(text)).collect(), ..Self::default() };
        for element in header.elements.values() {
            match element.name.as_str() {
                "vertex" if !["x", "y", "z"].iter().all(|&axis| element.properties.contains_key(axis)) => {
                    return Err("not valid PLY: its vertices lack x, y or z".into());
                }
                "vertex" => {
                    limits::check(element.count as u64, limits::VERTICES, "vertices")?;
                    rows.vertices = read_rows(&mut reader, element, &header)?;
                }
                "face" => {
                    limits::check(element.count as u64, limits::TRIANGLES, "faces")?;
                    rows.faces.append(&mut read_rows(&mut reader, element, &header)?);
                }
                "tristrips" => rows.faces.extend(read_rows(&mut reader, element, &header)?.iter().flat_map(unstrip)),
                name => {
                    rows.has_edges |= name == "edge" && element.count > 0;
                    read_rows::<OtherRow>(&mut reader, element, &header)?;
                }
            }
        }
        Ok(rows)
    }
}

fn read_rows<Row: PropertyAccess>(
    reader: &mut Reader<&[u8]>,
    element: &ElementDef,
    header: &Header,
) -> Result<Vec<Row>> {
    // Each row takes a byte at least.
    if element.count > reader.get_ref().len() {
        return Err(format!("not valid PLY: it is cut short, for {} of `{}`", element.count, element.name).into());
    }
    limits::check_memory(element.count as u64 * 2 * size_of::<Row>() as u64, "rows")?;
    Parser::new().read_payload_for_element(reader, element, header).map_err(not_valid)
}

/// The parser's messages go on to quote the file, which may be binary.
fn not_valid(error: ParseError) -> Cause {
    format!("not valid PLY: {}", error.to_string().lines().next().unwrap_or_default().to_lowercase()).into()
}

fn texture_in(comment: &str) -> Option<String> {
    let (keyword, name) = comment.trim().split_once(char::is_whitespace)?;
    keyword.eq_ignore_ascii_case("TextureFile").then(|| name.trim().into())
}

/// The triangles of strips, between which there is a negative index.
fn unstrip(strips: &FaceRow) -> impl Iterator<Item = FaceRow> {
    let triangles = strips.corners.split(|&index| index == u32::MAX).flat_map(|strip| strip.windows(3).enumerate());
    triangles.map(|(place, corners)| {
        let order = if place % 2 == 0 { [0, 1, 2] } else { [1, 0, 2] };
        FaceRow { corners: order.map(|corner| corners[corner]).into(), ..FaceRow::default() }
    })
}
