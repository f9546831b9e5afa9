//! Rewrites an OBJ file in the form that `tobj` reads rightly.
//!
//! That crate refuses comments after values, continued lines and colours with alpha. It also misplaces normals, texture
//! coordinates and colours where only some faces or vertices have them.

use rustc_hash::FxHashMap;

use super::Result;
use super::text::Statement;
use crate::mesh_size::MeshSize;

/// No index of a file that is within the limits is longer, with its sign.
const INDEX_CHARACTERS: usize = 11;

/// An OBJ file's geometry, and what it says of materials.
#[derive(Default)]
pub(super) struct ObjText {
    /// A line for each of the file's, and besides those a group for each run of faces that are alike. A group's name is
    /// its index among `materials`.
    pub geometry: String,
    /// The names of those that are used. Faces that have none use the empty name.
    pub materials: Vec<String>,
    /// What follows each `mtllib`.
    pub libraries: Vec<String>,
    /// Whether it has points, lines, curves or free-form surfaces.
    pub has_other_shapes: bool,
    pub size: MeshSize,
}

/// What all of a group's faces have in common.
#[derive(Clone, Copy, PartialEq)]
struct Group {
    material: usize,
    has_uvs: bool,
    has_normals: bool,
}

impl ObjText {
    pub fn tidy(text: &str) -> Result<Self> {
        let is_colored = |statement: Statement| statement.keyword == "v" && statement.values().nth(5).is_some();
        let mut tidier = Tidier {
            tidied: Self { materials: vec![String::new()], ..Self::default() },
            has_colors: lines(text).map(Statement::of).any(is_colored),
            material_indices: FxHashMap::default(),
            material: 0,
            group: None,
        };
        let mut continued = String::new();
        for (index, line) in lines(text).chain([""]).enumerate() {
            match line.trim_end().strip_suffix('\\') {
                Some(start) if !line.starts_with('#') => continued.extend([start, " "]),
                _ => {
                    continued.push_str(line);
                    let added = tidier.add(Statement::of(&continued));
                    added.map_err(|cause| cause.within(format_args!("not valid OBJ: line {}", index + 1)))?;
                    continued.clear();
                }
            }
            tidier.tidied.geometry.push('\n');
        }
        Ok(tidier.tidied)
    }

    /// The number of the file's line that ends this many bytes into the geometry.
    pub fn line_at(&self, offset: usize) -> usize {
        self.geometry[..offset].lines().filter(|line| !line.starts_with('g')).count()
    }
}

/// Old programs for the Mac end them with a carriage return alone.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}

struct Tidier {
    tidied: ObjText,
    /// Whether any vertex has a colour.
    has_colors: bool,
    material_indices: FxHashMap<String, usize>,
    /// The one in use.
    material: usize,
    group: Option<Group>,
}

impl Tidier {
    fn add(&mut self, statement: Statement) -> Result<()> {
        let values = statement.values();
        match statement.keyword {
            "v" => self.add_position(statement)?,
            "vt" => self.write("vt", values.chain(["0"]).take(2)),
            "vn" => self.write("vn", values),
            "f" => self.add_face(statement)?,
            "mtllib" => self.tidied.libraries.push(statement.rest.into()),
            "usemtl" => {
                let materials = &mut self.tidied.materials;
                self.material = *self.material_indices.entry(statement.rest.into()).or_insert_with_key(|name| {
                    materials.push(name.clone());
                    materials.len() - 1
                });
            }
            "p" | "l" | "curv" | "surf" => self.tidied.has_other_shapes = true,
            _ => {}
        }
        Ok(())
    }

    /// A fourth value is a weight, which only curves use.
    fn add_position(&mut self, statement: Statement) -> Result<()> {
        let values = statement.values();
        let count = values.clone().count();
        if count < 3 {
            return Err("a vertex needs three coordinates".into());
        }
        match count {
            6.. if values.clone().skip(3).any(|channel| channel.parse::<f32>().is_err()) => {
                return Err("a vertex's colour is not a number".into());
            }
            6.. => self.write("v", values.take(6)),
            _ if self.has_colors => self.write("v", values.take(3).chain(["NaN"; 3])),
            _ => self.write("v", values.take(3)),
        }
        self.tidied.size.vertices += 1;
        Ok(())
    }

    fn add_face(&mut self, statement: Statement) -> Result<()> {
        let corners = statement.values();
        if corners.clone().flat_map(|corner| corner.split('/')).any(|index| index.len() > INDEX_CHARACTERS) {
            return Err("an index is out of range".into());
        }
        let first = corners.clone().next().unwrap_or_default();
        let has_index = |place: usize| first.split('/').nth(place).is_some_and(|index| !index.is_empty());
        let group = Group { material: self.material, has_uvs: has_index(1), has_normals: has_index(2) };
        if self.group.replace(group) != Some(group) {
            self.tidied.geometry.push_str(&format!("g {}\n", group.material));
        }
        self.tidied.size.triangles += corners.clone().count().saturating_sub(2) as u64;
        self.write("f", corners);
        Ok(())
    }

    fn write<'a>(&mut self, keyword: &str, values: impl Iterator<Item = &'a str>) {
        self.tidied.geometry.push_str(keyword);
        self.tidied.geometry.extend(values.flat_map(|value| [" ", value]));
    }
}
