//! Writes each pass's SPIR-V, and the catalogue of all the pipelines that can be made from it.

use crate::declarations::Constant;
use crate::passes::{Pass, Spirv, Stage};

/// The expression for a slice of `Entry`s.
pub fn catalogue(passes: &[Pass]) -> String {
    let entry = |pass: &Pass| {
        let variants: Vec<&str> = pass.declarations.variants.iter().map(|variant| variant.name.as_str()).collect();
        let constants: String = pass.declarations.constants.iter().map(constant_range).collect();
        format!(
            "Entry {{ name: \"{}/{}\", shaders: crate::{}::{}::shaders_of, variants: &{variants:?}, constants: &[{constants}] }},\n",
            pass.feature,
            pass.name,
            pass.feature,
            pass.type_name()
        )
    };
    format!("&[{}]", passes.iter().map(entry).collect::<String>())
}

fn constant_range(Constant { id, field, default }: &Constant) -> String {
    let greatest = match field.glsl_type.as_str() {
        "bool" => "1".into(),
        _ if default.parse::<u32>().is_ok() => default.clone(),
        _ => format!("gleaner_layout::{default}"),
    };
    format!("ConstantRange {{ name: {:?}, id: {id}, greatest: {greatest} }},", field.name)
}

/// The associated function `shaders_of`, which takes the index of a variant.
pub fn shaders_function(pass: &Pass) -> String {
    let shaders = match &pass.stages[..] {
        [geometry, fragment] => format!(
            "Graphics {{ geometry: {}, is_mesh: {}, fragment: {}, output: gleaner_gpu::Output::{} }}",
            code(geometry),
            geometry.file.ends_with(".mesh"),
            code(fragment),
            if pass.declarations.writes_color { "Blended" } else { "Buffers" }
        ),
        compute => format!("Compute({})", code(&compute[0])),
    };
    format!(
        "pub(crate) fn shaders_of(variant: usize, bindless: bool) -> gleaner_gpu::Shaders {{\n\
         gleaner_gpu::Shaders::{shaders}\n}}\n"
    )
}

/// The expression for a stage's code.
fn code(stage: &Stage) -> String {
    let built_in = |spirv: &Spirv| {
        let bindless = spirv.bindless.as_ref().map_or("None".into(), |words| format!("Some(&{words:?})"));
        format!("crate::BuiltIn {{ layered: &{:?}, bindless: {bindless} }},\n", spirv.layered)
    };
    let variants: String = stage.variants.iter().map(built_in).collect();
    format!("{{ static VARIANTS: &[crate::BuiltIn] = &[{variants}]; VARIANTS[variant].code(bindless) }}")
}
