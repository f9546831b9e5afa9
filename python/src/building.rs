//! Makes a scene of arrays.

use glam::{DVec3, Quat, Vec3, Vec4};
use gleaner::scripting::{AuthoredModel, Blueprint, Placement};
use gleaner::{Material, Mesh, Transform, Vertex};
use numpy::{Element, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// The rows of an array that has `N` columns.
pub fn rows<'a, T: Element, const N: usize>(array: &'a PyReadonlyArray2<T>) -> PyResult<&'a [[T; N]]> {
    Ok(array.as_slice()?.as_chunks().0)
}

/// The models and the instances so far.
#[pyclass(module = "gleaner._native")]
#[derive(Default)]
pub struct Builder {
    pub blueprint: Blueprint,
}

#[pymethods]
impl Builder {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    /// Each vertex is a row of its position, its normal and its colour.
    fn add_model(
        &mut self,
        name: String,
        vertices: PyReadonlyArray2<f32>,
        triangles: PyReadonlyArray2<u32>,
        double_sided: bool,
    ) -> PyResult<()> {
        let vertex = |row: &[f32; 9]| {
            let mut vertex = Vertex::new(Vec3::from_slice(row), Vec3::from_slice(&row[3..]).normalize_or_zero());
            vertex.color = Vec4::from((Vec3::from_slice(&row[6..]), 1.0));
            vertex
        };
        let vertices: Vec<Vertex> = rows(&vertices)?.iter().map(vertex).collect();
        let triangles: &[[u32; 3]] = rows(&triangles)?;
        if triangles.as_flattened().iter().any(|&index| index as usize >= vertices.len()) {
            return Err(PyValueError::new_err(format!(
                "{name}: a triangle names a vertex that the mesh does not have"
            )));
        }
        if !vertices.iter().all(|vertex| vertex.position.abs().cmple(Vec3::splat(1e9)).all()) {
            return Err(PyValueError::new_err(format!("{name}: a position is not a number, or is beyond a billion")));
        }
        let mut material = Material::colored(Vec3::ONE);
        material.double_sided = double_sided;
        let mut mesh = Mesh::default();
        mesh.add(&material, &vertices, triangles);
        self.blueprint.models.push(AuthoredModel::new(name, mesh));
        Ok(())
    }

    fn add_instances(
        &mut self,
        models: PyReadonlyArray1<u32>,
        positions: PyReadonlyArray2<f64>,
        rotations: PyReadonlyArray2<f32>,
        scales: PyReadonlyArray2<f32>,
    ) -> PyResult<()> {
        let transforms = rows(&positions)?.iter().zip(rows(&rotations)?).zip(rows(&scales)?);
        for (index, (&model, ((&position, &rotation), &scale))) in models.as_slice()?.iter().zip(transforms).enumerate()
        {
            let rotation = Quat::from_array(rotation).normalize();
            let transform =
                Transform { position: DVec3::from_array(position), rotation, scale: Vec3::from_array(scale) };
            if model as usize >= self.blueprint.models.len() {
                return Err(PyValueError::new_err(format!("instance {index}: there is no mesh {model}")));
            }
            if !transform.is_valid() {
                let fault = "its rotation is zero, or a value is not a number or is beyond a billion";
                return Err(PyValueError::new_err(format!("instance {index}: {fault}")));
            }
            self.blueprint.placements.push(Placement::new(model as usize, transform));
        }
        Ok(())
    }
}
