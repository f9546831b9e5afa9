//! A file as one mesh: glTF, OBJ with MTL, PLY or STL. Each keeps its own axes and units.

mod images;
mod map_statement;
mod mtl;
mod obj;
mod obj_text;
mod ply;
mod ply_rows;
mod polygon;
mod side_files;
mod stl;
mod surface;
#[cfg(test)]
mod tests;
mod text;

use std::path::{Path, PathBuf};

use crate::bounds::Bounds;
use crate::error::{Cause, FileError};
use crate::light::PlacedLight;
use crate::mesh::Mesh;
use crate::{gltf, limits};
use side_files::SideFiles;

/// [`load`] adds the file's name to the cause.
type Result<T> = std::result::Result<T, Cause>;

/// A mesh that lies this many times its own size from the origin is visibly rounded by single precision.
const TOO_FAR: f32 = 2000.0;

/// What a model's file holds.
#[derive(Debug)]
pub struct ModelFile {
    /// All that it draws.
    pub mesh: Mesh,
    /// Its point lights and spot lights.
    pub lights: Vec<PlacedLight>,
    /// What is not drawn as authored, and why. Each starts with the file's name.
    pub warnings: Vec<String>,
    /// The file itself, and those that it refers to, whether they are there or not.
    pub files: Vec<PathBuf>,
}

/// Reads a file in the format that its extension names. It may refer to files in its own folder, and in the
/// `allowed_folders`.
pub fn load(path: &Path, allowed_folders: &[PathBuf]) -> std::result::Result<ModelFile, FileError> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let read = match extension.to_str() {
        Some("glb" | "gltf") => flatten(gltf::load_for_model(path, allowed_folders)?),
        Some("obj") => read_with(obj::read, path, allowed_folders),
        Some("ply") => read_with(ply::read, path, allowed_folders),
        Some("stl") => read_with(stl::read, path, allowed_folders),
        _ => Err(Cause::unsupported("not a model: expected a .gltf, .glb, .obj, .ply or .stl file")),
    };
    let mut model = read.map_err(|cause| FileError::new(path, cause))?;
    for warning in &mut model.warnings {
        *warning = format!("{}: {warning}", path.display());
    }
    model.files.insert(0, path.into());
    Ok(model)
}

fn flatten(mut scene: gltf::Scene) -> Result<ModelFile> {
    let mesh = scene.flatten().map_err(|cause| Cause::new(cause.kind(), format!("as one model, {cause}")))?;
    Ok(ModelFile { mesh, lights: scene.staging.lights, warnings: Vec::from_iter(scene.warnings), files: scene.files })
}

/// Turns a file's bytes into a mesh.
type Reader = fn(Vec<u8>, &mut SideFiles) -> Result<Mesh>;

fn read_with(reader: Reader, path: &Path, allowed_folders: &[PathBuf]) -> Result<ModelFile> {
    let bytes = limits::read(path, limits::FILE_BYTES)?;
    if bytes.starts_with(b"version https://git-lfs") {
        return Err("it is a Git LFS pointer; `git lfs pull` fetches the file itself".into());
    }
    let mut side_files = SideFiles::of(path, allowed_folders);
    let mesh = reader(bytes, &mut side_files)?;
    let bounds = Bounds::of(mesh.positions());
    if bounds.is_empty() {
        return Err(Cause::unsupported("it has no faces that can be drawn, and points and lines are not"));
    }
    if bounds.center().length() > TOO_FAR * 2.0 * bounds.half_size().length() {
        side_files.warn("it lies so far from its origin that its positions are rounded; export it with an offset");
    }
    Ok(ModelFile {
        mesh,
        lights: Vec::new(),
        warnings: Vec::from_iter(side_files.warnings),
        files: Vec::from_iter(side_files.paths),
    })
}
