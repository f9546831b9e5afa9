//! Compiles Gleaner's GLSL to SPIR-V with shaderc.
//!
//! This is a crate of its own because a build script cannot add libraries to its own link, and shaderc needs some.

use shaderc::{CompileOptions, Compiler, EnvVersion, OptimizationLevel, ResolvedInclude, ShaderKind, TargetEnv};

/// Compiles the file `name`, whose extension gives its stage, with `defines` set. `read` gives the text of any file.
/// An error names the file and the line.
pub fn compile(
    name: &str,
    defines: &[&str],
    read: impl Fn(&str) -> Result<String, String>,
) -> Result<Vec<u32>, String> {
    let kind = match name.rsplit('.').next() {
        Some("comp") => ShaderKind::Compute,
        Some("vert") => ShaderKind::Vertex,
        Some("frag") => ShaderKind::Fragment,
        _ => return Err(format!("{name}: not a .comp, .vert or .frag file")),
    };
    let text = read(name)?;
    let run = || {
        let mut options = CompileOptions::new()?;
        options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_2 as u32);
        options.set_optimization_level(OptimizationLevel::Performance);
        options.set_warnings_as_errors();
        options.set_include_callback(|file, _, _, _| {
            Ok(ResolvedInclude { resolved_name: file.into(), content: read(file)? })
        });
        defines.iter().for_each(|define| options.add_macro_definition(define, None));
        Compiler::new()?.compile_into_spirv(&text, kind, name, "main", Some(&options))
    };
    run().map(|spirv| spirv.as_binary().to_vec()).map_err(|error| error.to_string())
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_error_in_an_include_names_its_file_and_line() {
        let read = |name: &str| {
            Ok(if name == "a.comp" { "#version 460\n#include \"b.glsl\"\n" } else { "\nint x = y;\n" }.into())
        };
        let error = super::compile("a.comp", &[], read).unwrap_err();
        assert!(error.contains("b.glsl:2"), "{error}");
    }
}
