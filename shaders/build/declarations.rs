//! Reads what a GLSL file declares for Rust to fill in. It relies on the formatting: one declaration a line.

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

/// A specialisation constant with its id, or an image with its binding.
#[derive(Clone)]
pub struct Numbered {
    pub number: u32,
    pub field: Field,
}

#[derive(Default)]
pub struct Declarations {
    pub structs: Vec<Struct>,
    pub constants: Vec<Numbered>,
    pub images: Vec<Numbered>,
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
                self.constants.extend(numbered(comment, rest, ") const "));
            } else if let Some(rest) = line.strip_prefix("layout(set = 2, binding = ") {
                self.images.extend(numbered(comment, rest, ") uniform "));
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

fn numbered(comment: String, text: &str, separator: &str) -> Option<Numbered> {
    let (number, declaration) = text.split_once(separator)?;
    Some(Numbered { number: number.parse().ok()?, field: field(comment, declaration)? })
}
