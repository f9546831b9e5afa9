//! Completes the link line for distributions whose shaderc archive is not self-contained.

fn main() {
    // Debian 12 leaves glslang and SPIRV-Tools out of libshaderc_combined.a. Probing spirv.pc links them.
    if pkg_config::probe_library("spirv").is_ok() {
        println!("cargo:rustc-link-lib=stdc++");
    }
}
