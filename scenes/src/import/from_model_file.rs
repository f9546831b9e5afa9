//! An OBJ, PLY or STL file as a scene: one model, with one instance at the origin.

use std::path::Path;

use glam::DVec3;
use gleaner_assets::FileError;
use gleaner_assets::model_file::{self, ModelFile};
use gleaner_world::Transform;

use crate::blueprint::{AuthoredModel, Blueprint, Placement};
use crate::options::LoadOptions;

pub(super) fn read(path: &Path, options: &LoadOptions) -> Result<Blueprint, FileError> {
    let ModelFile { mesh, warnings, files, .. } = model_file::load(path, &options.allow_files)?;
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    Ok(Blueprint {
        models: vec![AuthoredModel::new(name, mesh)],
        placements: vec![Placement::new(0, Transform::at(DVec3::ZERO))],
        warnings,
        files,
        ..Blueprint::default()
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_obj_file_is_a_scene_by_itself_and_a_model_in_a_map() {
        let folder = tempfile::tempdir().unwrap();
        let read = |path: &Path| Blueprint::read(path, &LoadOptions::default(), &mut |_| {}).unwrap();
        for (name, file) in [("sign", "model.obj"), ("roof", "Roof.OBJ")] {
            let home = folder.path().join("models").join(name);
            std::fs::create_dir_all(&home).unwrap();
            std::fs::write(home.join(file), "mtllib lost.mtl\nv 0 0 0\nv 2 0 0\nv 2 3 0\nv 0 3 0\nf 1 2 3 4").unwrap();
            let alone = read(&home.join(file));
            assert_eq!(alone.bounds(), [DVec3::ZERO, DVec3::new(2.0, 3.0, 0.0)]);

            let map = folder.path().join("map.json");
            let node = json!({"name": name, "type": "Object3D", "position": [5, 0, 0], "rotation": [0, 0, 0], "scale": [1, 1, 1]});
            std::fs::write(&map, node.to_string()).unwrap();
            let placed = read(&map);
            assert_eq!(placed.bounds(), alone.bounds().map(|corner| corner + DVec3::X * 5.0));
            assert_eq!(placed.warnings, alone.warnings);
            assert!(placed.warnings[0].contains("lost.mtl") && placed.files.contains(&home.join(file)));
        }
    }
}
