//! Writes the Rust side of the passes, and of the structs in each feature's `bindings.glsl`.

use std::collections::BTreeMap;

use crate::declarations::{Declarations, Field, Image, Struct};
use crate::offsets::Place;
use crate::passes::Pass;
use crate::recipes;
use crate::sources::Sources;

/// The generic types of `gleaner_gpu` that GLSL spells `Kind_Element`.
const HANDLES: [&str; 5] = ["In", "Out", "Atomic", "Entries", "Append"];

/// A struct that several passes have among their parameters.
struct Binding {
    feature: String,
    declaration: Struct,
}

/// By their names.
struct Bindings(BTreeMap<String, Binding>);

/// The text of every file, for compiling at run time.
pub fn files(sources: &Sources) -> String {
    let file = |name: &str| format!("File {{ name: {name:?}, text: {:?} }},\n", sources.text(name).unwrap_or_default());
    format!("&[{}]", sources.names().map(file).collect::<String>())
}

pub fn modules(sources: &Sources, passes: &[Pass]) -> Result<String, String> {
    let bindings = Bindings::read(sources)?;
    let mut modules: BTreeMap<&str, String> = BTreeMap::new();
    for (name, binding) in &bindings.0 {
        let places = passes.iter().find_map(|pass| pass.offsets.get(name));
        let places = places.ok_or(format!("{}/bindings.glsl: no pass has a {name}", binding.feature))?;
        *modules.entry(&binding.feature).or_default() += &bindings.binding_struct(&binding.declaration, places)?;
    }
    for pass in passes {
        *modules.entry(&pass.feature).or_default() += &bindings.pass_struct(pass)?;
    }
    let module = |(feature, items): (&&str, &String)| {
        format!("/// The shaders in `glsl/{feature}/`.\n#[allow(missing_docs)]\npub mod {feature} {{\n{items}}}\n")
    };
    Ok(modules.iter().map(module).collect::<String>() + &list_checks(sources, passes)?)
}

/// Stops the build if the graph's `ListHead` and the shaders' differ.
fn list_checks(sources: &Sources, passes: &[Pass]) -> Result<String, String> {
    let mut declarations = Declarations::default();
    declarations.read(sources.text("common/list_head.glsl")?);
    let mut text = String::new();
    for Struct { name, fields, .. } in &declarations.structs {
        let places = passes.iter().find_map(|pass| pass.offsets.get(name)).ok_or(format!("no pass has a {name}"))?;
        for (field, place) in fields.iter().zip(places) {
            let offset = format!("std::mem::offset_of!(gleaner_gpu::{name}, {})", field.name);
            text += &format!("const _: () = assert!({offset} == {});\n", place.offset);
        }
    }
    Ok(text)
}

impl Bindings {
    fn read(sources: &Sources) -> Result<Self, String> {
        let mut bindings = BTreeMap::new();
        for file in sources.names() {
            if let Some(feature) = file.strip_suffix("/bindings.glsl") {
                let mut declarations = Declarations::default();
                declarations.read(sources.text(file)?);
                for declaration in declarations.structs {
                    bindings.insert(declaration.name.clone(), Binding { feature: feature.into(), declaration });
                }
            }
        }
        Ok(Self(bindings))
    }

    fn binding_struct(&self, declaration: &Struct, places: &[Place]) -> Result<String, String> {
        let name = &declaration.name;
        let copy = if self.has_handles(name) { "" } else { "Copy, " };
        let fields: String = declaration.fields.iter().map(|field| self.field(field)).collect();
        let comment = doc(&declaration.comment);
        let encode = encode_impl(name, &self.encode_fields(declaration, places)?);
        Ok(format!("{comment}#[derive(Clone, {copy}Default)]\npub struct {name} {{\n{fields}}}\n{encode}"))
    }

    fn pass_struct(&self, pass: &Pass) -> Result<String, String> {
        let name = pass.type_name();
        let file = &pass.stages[pass.stages.len() - 1].file;
        let places = pass.offsets.get("Parameters").ok_or(format!("{file}: it does not use its parameters"))?;
        let mut fields: String = pass.parameters.fields.iter().map(|field| self.field(field)).collect();
        let mut encoding = self.encode_fields(&pass.parameters, places)?;
        for constant in &pass.declarations.constants {
            fields += &self.field(&constant.field);
            let value = format!("u32::from(self.{})", constant.field.name.to_lowercase());
            encoding += &format!("encoder.constant({}, {value});\n", constant.id);
        }
        for Image { binding, field } in &pass.declarations.sampled_images {
            fields += &format!("{}pub {}: gleaner_gpu::Sampled,\n", doc(&field.comment), field.name);
            encoding += &format!("encoder.image({binding}, &self.{});\n", field.name);
        }
        for Image { binding, field } in &pass.declarations.storage_images {
            fields += &format!("{}pub {}: gleaner_gpu::Stored,\n", doc(&field.comment), field.name);
            encoding += &format!("encoder.storage_image({binding}, &self.{});\n", field.name);
        }
        if pass.reads_textures() {
            fields += "pub textures: gleaner_gpu::TextureTable,\n";
            encoding += "encoder.textures(&self.textures);\n";
        }
        let mut variant = String::from("0");
        for (bit, field) in pass.declarations.variants.iter().enumerate() {
            fields += &self.field(field);
            variant += &format!(" | usize::from(self.{}) << {bit}", field.name.to_lowercase());
        }
        let kind = if pass.stages.len() == 1 { "ComputePass" } else { "DrawPass" };
        let encode = encode_impl(&name, &encoding);
        let shaders_of = recipes::shaders_function(pass);
        Ok(format!(
            "/// The parameters of `{file}`.\n#[derive(Clone)]\npub struct {name} {{\n{fields}}}\n{encode}\
             #[allow(clippy::all)]\nimpl gleaner_gpu::{kind} for {name} {{\n\
             fn shaders(&self, bindless: bool) -> gleaner_gpu::Shaders {{ Self::shaders_of({variant}, bindless) }}\n}}\n\
             impl {name} {{\npub const SOURCE: crate::Source = crate::Source {{ file: {file:?} }};\n{shaders_of}}}\n"
        ))
    }

    fn field(&self, field: &Field) -> String {
        let mut rust_type = self.rust_type(&field.glsl_type);
        if let Some(length) = &field.length {
            rust_type = format!("[{rust_type}; gleaner_layout::{length} as usize]");
        }
        format!("{}pub {}: {rust_type},\n", doc(&field.comment), field.name.to_lowercase())
    }

    fn rust_type(&self, glsl_type: &str) -> String {
        if let Some((kind, element)) = handle(glsl_type) {
            return format!("gleaner_gpu::{kind}<{}>", self.rust_type(element));
        }
        if let Some(binding) = self.0.get(glsl_type) {
            return format!("crate::{}::{glsl_type}", binding.feature);
        }
        let plain = match glsl_type {
            "bool" => "bool",
            "uint" => "u32",
            "uint64_t" => "u64",
            "float" => "f32",
            "uvec2" => "[u32; 2]",
            "uvec3" => "[u32; 3]",
            "ivec2" => "[i32; 2]",
            "ivec3" => "[i32; 3]",
            "vec2" => "[f32; 2]",
            "vec3" => "[f32; 3]",
            "vec4" => "[f32; 4]",
            record => return format!("gleaner_layout::{record}"),
        };
        plain.into()
    }

    fn has_handles(&self, glsl_type: &str) -> bool {
        let mut fields = self.0.get(glsl_type).into_iter().flat_map(|binding| &binding.declaration.fields);
        handle(glsl_type).is_some() || fields.any(|field| self.has_handles(&field.glsl_type))
    }

    fn encode_fields(&self, declaration: &Struct, places: &[Place]) -> Result<String, String> {
        if declaration.fields.len() != places.len() {
            return Err(format!("struct {}: each field must be on a line of its own", declaration.name));
        }
        let statement = |(field, Place { offset, stride }): (&Field, &Place)| {
            let encode = |value: &str, at: &str| match field.glsl_type.as_str() {
                "bool" => format!("encoder.value({at}, &u32::from(*{value}));"),
                other if handle(other).is_some() || self.0.contains_key(other) => {
                    format!("gleaner_gpu::Encode::encode({value}, encoder, {at});")
                }
                _ => format!("encoder.value({at}, {value});"),
            };
            let name = &field.name;
            if field.length.is_some() {
                let each = encode("element", &format!("start + {offset} + index * {stride}"));
                format!("for (index, element) in self.{name}.iter().enumerate() {{ {each} }}\n")
            } else {
                encode(&format!("&self.{name}"), &format!("start + {offset}")) + "\n"
            }
        };
        Ok(declaration.fields.iter().zip(places).map(statement).collect())
    }
}

/// The kind and the element of a type such as `In_uint`.
fn handle(glsl_type: &str) -> Option<(&str, &str)> {
    glsl_type.split_once('_').filter(|(kind, _)| HANDLES.contains(kind))
}

fn encode_impl(name: &str, statements: &str) -> String {
    format!(
        "#[allow(clippy::all)]\nimpl gleaner_gpu::Encode for {name} {{\n\
         fn encode(&self, encoder: &mut gleaner_gpu::Encoder, start: usize) {{\n{statements}}}\n}}\n"
    )
}

fn doc(comment: &str) -> String {
    comment.lines().map(|line| format!("///{line}\n")).collect()
}
