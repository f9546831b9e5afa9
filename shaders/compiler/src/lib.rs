//! Compiles Gleaner's GLSL to SPIR-V with shaderc.
//!
//! This is a crate of its own because a build script cannot add libraries to its own link, and shaderc needs some.

use std::cell::RefCell;

use shaderc::{CompileOptions, Compiler, EnvVersion, OptimizationLevel, ResolvedInclude, ShaderKind, TargetEnv};

/// What to compile.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// The file. Its extension gives the stage.
    pub file: &'a str,
    /// Macros that are defined for it.
    pub defines: &'a [&'a str],
    /// If this is false, the result keeps the names of its types.
    pub optimise: bool,
}

/// A shader stage.
#[derive(Debug)]
pub struct Compiled {
    /// Its SPIR-V.
    pub words: Vec<u32>,
    /// The files that went into it, its own first.
    pub files: Vec<String>,
}

/// `read` gives the text of any file. A file that is included twice is empty the second time. An error names the file
/// and the line.
pub fn compile(job: Job, read: impl Fn(&str) -> Result<String, String>) -> Result<Compiled, String> {
    let kind = match job.file.rsplit('.').next() {
        Some("comp") => ShaderKind::Compute,
        Some("vert") => ShaderKind::Vertex,
        Some("mesh") => ShaderKind::Mesh,
        Some("frag") => ShaderKind::Fragment,
        _ => return Err(format!("{}: not a .comp, .vert, .mesh or .frag file", job.file)),
    };
    let text = read(job.file)?;
    let files = RefCell::new(vec![job.file.to_owned()]);
    let include = |file: &str| {
        let mut content = String::new();
        if !files.borrow().iter().any(|included| included == file) {
            content = read(file)?;
            files.borrow_mut().push(file.into());
        }
        Ok(ResolvedInclude { resolved_name: file.into(), content })
    };
    let run = || {
        let mut options = CompileOptions::new()?;
        options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_2 as u32);
        options.set_optimization_level(if job.optimise {
            OptimizationLevel::Performance
        } else {
            OptimizationLevel::Zero
        });
        options.set_warnings_as_errors();
        options.set_include_callback(|file, _, _, _| include(file));
        for define in job.defines {
            options.add_macro_definition(define, None);
        }
        Compiler::new()?.compile_into_spirv(&text, kind, job.file, "main", Some(&options))
    };
    let words = run().map_err(|error| error.to_string())?.as_binary().to_vec();
    Ok(Compiled { words, files: files.into_inner() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compile_main(main: &str, included: &str) -> Result<Compiled, String> {
        let read = |name: &str| Ok(if name == "a.comp" { main } else { included }.into());
        compile(Job { file: "a.comp", defines: &[], optimise: true }, read)
    }

    #[test]
    fn an_error_in_an_include_names_its_file_and_line() {
        let error = compile_main("#version 460\n#include \"b.glsl\"\n", "\nint x = y;\n").unwrap_err();
        assert!(error.contains("b.glsl:2"), "{error}");
    }

    #[test]
    fn a_file_counts_as_included_once_and_only_if_it_really_is() {
        let main = "#version 460\n// #include \"comment.glsl\"\n#include \"b.glsl\"\n#include \"b.glsl\"\n\
            #ifdef OFF\n#include \"off.glsl\"\n#endif\nvoid main() {}\n";
        assert_eq!(compile_main(main, "int x = 1;\n").unwrap().files, ["a.comp", "b.glsl"]);
    }
}
