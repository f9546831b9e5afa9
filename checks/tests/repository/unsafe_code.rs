//! `unsafe` is only in the Vulkan layer and at the edges to C.

use proc_macro2::{TokenStream, TokenTree};

use crate::workspace;

/// Folders and files.
const ALLOWED: &[&str] = &["gpu", "assets/src/gltf/meshopt.rs"];

/// Comments and strings do not count.
fn has_unsafe(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(word) => word == "unsafe",
        TokenTree::Group(group) => has_unsafe(group.stream()),
        _ => false,
    })
}

#[test]
fn unsafe_is_only_in_the_vulkan_layer_and_at_the_edges_to_c() {
    let mut files = workspace::files("rs");
    files.retain(|file| has_unsafe(std::fs::read_to_string(workspace::root().join(file)).unwrap().parse().unwrap()));
    assert!(!files.is_empty(), "even the Vulkan layer seems to have no unsafe code");
    files.retain(|file| !ALLOWED.iter().any(|allowed| file.starts_with(allowed)));
    assert!(files.is_empty(), "unsafe code in {files:#?}");
}
