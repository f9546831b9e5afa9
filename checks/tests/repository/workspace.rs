//! The repository's files and crates.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// What cargo prints, when it is run in the root with these arguments.
pub fn cargo(arguments: &str) -> String {
    let output = Command::new(env!("CARGO")).args(arguments.split(' ')).current_dir(root()).output().unwrap();
    assert!(output.status.success(), "cargo {arguments}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// A library, a program, a test binary or an example.
pub struct Crate {
    pub package: String,
    pub root_file: PathBuf,
}

pub fn crates() -> Vec<Crate> {
    let metadata: Value = serde_json::from_str(&cargo("metadata --no-deps --offline --format-version 1")).unwrap();
    let mut crates = Vec::new();
    for package in metadata["packages"].as_array().unwrap() {
        for target in package["targets"].as_array().unwrap() {
            crates.push(Crate {
                package: package["name"].as_str().unwrap().into(),
                root_file: target["src_path"].as_str().unwrap().into(),
            });
        }
    }
    crates
}

/// The files with this extension, relative to the root, but for what is built or hidden.
pub fn files(extension: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    let mut folders = vec![root().to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in folder.read_dir().unwrap() {
            let entry = entry.unwrap();
            let name = entry.file_name().to_string_lossy().into_owned();
            let path = entry.path();
            if name == "target" || name.starts_with('.') {
                continue;
            } else if entry.file_type().unwrap().is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|own| own == extension) {
                files.push(path.strip_prefix(root()).unwrap().to_owned());
            }
        }
    }
    files.sort();
    files
}
