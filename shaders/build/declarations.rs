//! Reads what a GLSL file declares for Rust to fill in. It relies on the formatting: one declaration a line.

/// Ids from this on are the device profile's, which `common/profile.glsl` declares.
const FIRST_PROFILE_ID: u32 = 8;

/// `Type name;` or `Type name[LENGTH];`
#[derive(Clone)]
pub struct Field {
    pub comment: String,
    pub glsl_type: String,
    pub name: String,
    /// The name of a constant from `layout/`.
    pub length: Option<String>,
}

#[derive(Clone)]
pub struct Struct {
    pub comment: String,
    pub name: String,
    pub fields: Vec<Field>,
}

/// A specialisation constant of the pass's own.
pub struct Constant {
    pub id: u32,
    pub field: Field,
    /// As it is written. That of a number is the greatest that the pass is ever given.
    pub default: String,
}

pub struct Image {
    pub binding: u32,
    pub field: Field,
}

#[derive(Default)]
pub struct Declarations {
    pub structs: Vec<Struct>,
    pub constants: Vec<Constant>,
    pub sampled_images: Vec<Image>,
    pub storage_images: Vec<Image>,
    /// Whether a fragment shader has an output.
    pub writes_color: bool,
    /// Macros that the shader is compiled with, and without.
    pub variants: Vec<Field>,
}

impl Declarations {
    /// Adds those in `text`.
    pub fn read(&mut self, text: &str) {
        let mut comment = String::new();
        let mut open: Option<Struct> = None;
        for line in text.lines().map(str::trim) {
            if let Some(words) = line.strip_prefix("//") {
                comment += &format!("{words}\n");
                continue;
            }
            let comment = std::mem::take(&mut comment);
            if let Some(name) = line.strip_prefix("struct ").and_then(|rest| rest.strip_suffix(" {")) {
                open = Some(Struct { comment, name: name.into(), fields: Vec::new() });
            } else if line == "};" {
                self.structs.extend(open.take());
            } else if let Some(open) = &mut open {
                open.fields.extend(field(comment, line));
            } else if let Some(rest) = line.strip_prefix("layout(constant_id = ") {
                self.constants.extend(constant(comment, rest));
            } else if let Some(rest) = line.strip_prefix("layout(set = 2, binding = ") {
                self.sampled_images.extend(image(comment, rest));
            } else if let Some(rest) = line.strip_prefix("layout(set = 3, binding = ") {
                self.storage_images.extend(image(comment, rest));
            } else if line == "layout(location = 0) out vec4 result;" {
                self.writes_color = true;
            } else if let Some(name) = line.strip_prefix("#pragma variant ") {
                self.variants.push(Field { comment, glsl_type: "bool".into(), name: name.into(), length: None });
            }
        }
    }
}

fn field(comment: String, declaration: &str) -> Option<Field> {
    let mut words = declaration.split([' ', ';']);
    let glsl_type = words.next()?.into();
    let declarator = words.next()?;
    let (name, length) = match declarator.split_once('[') {
        Some((name, length)) => (name, Some(length.trim_end_matches(']').into())),
        None => (declarator, None),
    };
    Some(Field { comment, glsl_type, name: name.into(), length })
}

/// From `0) const bool NAME = true;`
fn constant(comment: String, text: &str) -> Option<Constant> {
    let (id, declaration) = text.split_once(") const ")?;
    let (_, default) = declaration.trim_end_matches(';').split_once(" = ")?;
    let id = id.parse().ok().filter(|&id| id < FIRST_PROFILE_ID)?;
    Some(Constant { id, field: field(comment, declaration)?, default: default.into() })
}

/// From `0) uniform sampler2D name;` or `0, rgba16f) writeonly uniform image2D name;`
fn image(comment: String, text: &str) -> Option<Image> {
    let (binding, _) = text.split_once([',', ')'])?;
    let (_, declaration) = text.split_once(" uniform ")?;
    Some(Image { binding: binding.parse().ok()?, field: field(comment, declaration)? })
}
