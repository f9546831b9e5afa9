//! A scene as its files describe it, before anything is cooked.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use glam::{Affine3A, DAffine3, DMat4, DVec3};
use gleaner_assets::{Bounds, FileError, Mesh, gltf, procedural};
use gleaner_jobs::Jobs;
use rustc_hash::FxHashMap;

use crate::load::wait_for_all;
use crate::{Camera, LoadError, LoadOptions, Progress, Transform, demo, map};

/// Instances in a scene at most: about 8 GB on the GPU.
const MAX_INSTANCES: u64 = 200_000_000;

/// One drawn node.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    /// An index into [`Blueprint::models`].
    pub model: usize,
    /// In world space.
    pub transform: Transform,
}

/// One tile of a scene: its meshes and where they stand.
#[derive(Debug, Default)]
pub struct Blueprint {
    /// Names and meshes.
    pub models: Vec<(String, Arc<Mesh>)>,
    /// In the order of the file.
    pub placements: Vec<Placement>,
    /// What is not drawn as authored, and why.
    pub warnings: Vec<String>,
    /// Where the scene is best seen from, if it says.
    pub camera: Option<Camera>,
}

impl Blueprint {
    /// Reads a glTF file, a map or a demo.
    pub fn read(scene: &Path, options: &LoadOptions, progress: &mut dyn FnMut(Progress)) -> Result<Self, LoadError> {
        if let Some(name) = scene.to_str().and_then(|text| text.strip_prefix("demo:")) {
            return demo::by_name(name).map_err(|cause| FileError::new(scene, cause).into());
        }
        match scene.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("gltf" | "glb") => Self::from_gltf(scene),
            Some("json") => Self::from_map(scene, options, progress),
            _ => Err(FileError::new(scene, "not a scene: expected a .gltf, .glb or .json file, or demo:NAME").into()),
        }
    }

    fn from_gltf(path: &Path) -> Result<Self, LoadError> {
        let gltf::Scene { meshes, placements, warnings } = gltf::load(path)?;
        let mut blueprint = Self {
            models: meshes.into_iter().map(|(name, mesh)| (name, Arc::new(mesh))).collect(),
            warnings: warnings.iter().map(|warning| format!("{}: {warning}", path.display())).collect(),
            ..Self::default()
        };
        for (mut model, matrix) in placements {
            let transform = decompose(&matrix).unwrap_or_else(|| {
                // An instance cannot shear or flatten, so this one gets a mesh of its own that already has.
                let ((name, mesh), mut copy) = (&blueprint.models[model], Mesh::default());
                let fits = copy.append(mesh, Affine3A::from_mat3(glam::Mat3::from_mat4(matrix.as_mat4())));
                blueprint.models.push((name.clone(), Arc::new(copy)));
                model = blueprint.models.len() - 1;
                Transform::at(if fits { matrix.w_axis.truncate() } else { DVec3::INFINITY })
            });
            if !transform.is_valid() {
                let name = &blueprint.models[model].0;
                return Err(
                    FileError::new(path, format!("mesh \"{name}\" has a position or scale beyond a billion")).into()
                );
            }
            blueprint.placements.push(Placement { model, transform });
        }
        Ok(blueprint)
    }

    fn from_map(path: &Path, options: &LoadOptions, progress: &mut dyn FnMut(Progress)) -> Result<Self, LoadError> {
        let folder = options.models.clone().unwrap_or_else(|| path.with_file_name("models"));
        if options.models.is_some() {
            std::fs::read_dir(&folder).map_err(|error| FileError::new(&folder, error))?;
        }
        let (mut blueprint, jobs) = (Self::default(), Jobs::new());
        let (mut indices, mut uses, mut reads) = (FxHashMap::default(), Vec::new(), Vec::new());
        for (name, transform) in map::read(path)? {
            let model = *indices.entry(name).or_insert_with_key(|name: &String| {
                let (folder, owned) = (folder.clone(), name.clone());
                reads.push(jobs.job(format!("reading {name}")).spawn(move |_| Ok(read_model(&folder, &owned))));
                uses.push((name.clone(), 0));
                uses.len() - 1
            });
            uses[model].1 += 1;
            blueprint.placements.push(Placement { model, transform });
        }
        let placeholder = Arc::new(procedural::placeholder());
        for ((name, count), read) in uses.into_iter().zip(wait_for_all(&jobs, reads, "reading", progress)?) {
            let (mesh, warnings) = read.unwrap_or_else(|error| {
                let nodes = if count == 1 { "1 node".into() } else { format!("{count} nodes") };
                (placeholder.clone(), vec![format!("{error}; a placeholder cube stands in for \"{name}\" ({nodes})")])
            });
            blueprint.warnings.extend(warnings);
            blueprint.models.push((name, mesh));
        }
        Ok(blueprint)
    }

    /// The corners of the smallest box that holds every triangle; the origin if there is none.
    pub fn bounds(&self) -> [DVec3; 2] {
        let boxes: Vec<Bounds> = self.models.iter().map(|(_, mesh)| Bounds::of(mesh.positions())).collect();
        let rough = |placement: &Placement| {
            let (matrix, bounds) = (placement.transform.matrix(), boxes[placement.model]);
            (matrix.transform_point3(bounds.center().as_dvec3()), matrix.matrix3.abs() * bounds.half_size().as_dvec3())
        };
        let solid = self.placements.iter().filter(|placement| !boxes[placement.model].is_empty());
        // Whatever an instance holds lies within its rough box. So the scene reaches at least as far as the near side
        // of each, and only the instances whose far side is beyond all of those need their vertices looked at.
        let (mut min, mut max) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
        let (inner_min, inner_max) = solid.clone().map(rough).fold((min, max), |(min, max), (center, half_size)| {
            (min.min(center + half_size), max.max(center - half_size))
        });
        for placement in solid {
            let ((center, half_size), matrix) = (rough(placement), placement.transform.matrix());
            if (center - half_size).cmple(inner_min.min(min)).any()
                || (center + half_size).cmpge(inner_max.max(max)).any()
            {
                for position in self.models[placement.model].1.positions() {
                    let position = matrix.transform_point3(position.as_dvec3());
                    (min, max) = (min.min(position), max.max(position));
                }
            }
        }
        if min.is_finite() { [min, max] } else { [DVec3::ZERO; 2] }
    }

    /// Of `tiles` × `tiles` copies, unless that is too many.
    pub fn instance_count(&self, tiles: u32) -> Result<u64, LoadError> {
        let copies = u64::from(tiles).pow(2);
        let count = copies.saturating_mul(self.placements.len() as u64);
        if tiles == 0 || count.max(copies) > MAX_INSTANCES {
            return Err(LoadError(format!(
                "{tiles} × {tiles} tiles: there is room for 1 to {MAX_INSTANCES} instances"
            )));
        }
        Ok(count)
    }

    /// The bounds of `tiles` × `tiles` copies of a scene with `bounds`.
    pub fn tiled_bounds(bounds: [DVec3; 2], tiles: u32) -> [DVec3; 2] {
        [(0, 0), (1, tiles * tiles - 1)].map(|(corner, tile)| bounds[corner] + Self::tile_offset(bounds, tiles, tile))
    }

    /// How far tile `index` of `tiles` × `tiles` is moved. Tiles count along x first.
    pub fn tile_offset([min, max]: [DVec3; 2], tiles: u32, index: u32) -> DVec3 {
        let step = |i: u32| f64::from(i) - f64::from(tiles / 2);
        (max - min) * DVec3::new(step(index % tiles), 0.0, step(index / tiles))
    }
}

/// The matrix as scale, rotation and translation, if it is that.
fn decompose(matrix: &DMat4) -> Option<Transform> {
    let affine = DAffine3::from_mat4(*matrix);
    let (scale, rotation, position) =
        Some(affine).filter(|a| a.matrix3.determinant() != 0.0)?.to_scale_rotation_translation();
    let transform = Transform { position, rotation: rotation.as_quat(), scale: scale.as_vec3() };
    let again = transform.matrix().matrix3;
    (0..3).all(|i| again.col(i).distance(affine.matrix3.col(i)) <= 1e-5 * scale[i].abs()).then_some(transform)
}

fn read_model(folder: &Path, name: &str) -> Result<(Arc<Mesh>, Vec<String>), FileError> {
    let home = folder.join(name);
    if !Path::new(name).components().all(|component| matches!(component, Component::Normal(_))) {
        return Err(FileError::new(&home, "a model's name may not lead out of the models folder"));
    }
    let candidates: [PathBuf; 3] = ["model.glb", "model.gltf", &format!("{name}.gltf")].map(|file| home.join(file));
    let missing = || FileError::new(&home, format!("no model.glb, model.gltf or {name}.gltf"));
    let path = candidates.iter().find(|path| path.exists()).ok_or_else(missing)?;
    let mut scene = gltf::load(path)?;
    let mesh = Arc::new(scene.flatten());
    Ok((mesh, scene.warnings.iter().map(|warning| format!("{}: {warning}", path.display())).collect()))
}
