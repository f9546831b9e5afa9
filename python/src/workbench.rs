//! An open scene, as Python sees it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::anyhow;
use glam::{DVec3, Quat, Vec3};
use gleaner::scripting::{self, Additions, Call, InstanceRow, Move, Rendered, Wishes};
use numpy::{Element, IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::building::{Builder, rows};
use crate::worker;

/// One frame of a path.
#[pyclass(module = "gleaner._native", frozen)]
pub struct View(scripting::View);

/// The package's `Call`.
#[derive(FromPyObject)]
struct PythonCall<'py> {
    words: Vec<String>,
    shader: Option<String>,
    buffers: BTreeMap<String, PyReadonlyArray1<'py, u32>>,
    mask: Option<PyReadonlyArray1<'py, bool>>,
}

impl PythonCall<'_> {
    fn owned(self) -> PyResult<Call> {
        let mut buffers = Vec::new();
        for (name, words) in self.buffers {
            buffers.push((name, words.to_vec()?));
        }
        let mask = self.mask.map(|mask| mask.to_vec()).transpose()?;
        Ok(Call { words: self.words, additions: Additions { shader: self.shader, buffers, mask } })
    }
}

/// Calls from several threads take turns.
#[pyclass(module = "gleaner._native", frozen)]
pub struct Workbench {
    shared: Arc<Mutex<scripting::Workbench>>,
    /// Those that Python has not taken yet.
    warnings: Arc<Mutex<Vec<String>>>,
}

impl Workbench {
    fn run<T: Send + 'static>(
        &self,
        python: Python<'_>,
        work: impl FnOnce(&mut scripting::Workbench) -> anyhow::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let shared = self.shared.clone();
        let warnings = self.warnings.clone();
        worker::run(python, move |is_interrupted| {
            let mut workbench = shared.lock().map_err(|_| anyhow!("an earlier call on this scene has panicked"))?;
            workbench.set_interrupt(is_interrupted);
            let result = work(&mut workbench);
            warnings.lock().expect("nothing panics while it holds this").extend(workbench.take_warnings());
            result
        })
    }
}

#[pymethods]
impl Workbench {
    #[new]
    fn new(python: Python<'_>, words: Vec<String>, builder: Option<PyRefMut<Builder>>) -> PyResult<Self> {
        let built = builder.map(|mut builder| std::mem::take(&mut builder.blueprint));
        let workbench = worker::run(python, move |flag| scripting::Workbench::open(&words, built, flag))?;
        Ok(Self { shared: Arc::new(Mutex::new(workbench)), warnings: Arc::default() })
    }

    fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut self.warnings.lock().expect("nothing panics while it holds this"))
    }

    fn facts(&self, python: Python<'_>) -> PyResult<String> {
        self.run(python, |workbench| Ok(workbench.facts().to_string()))
    }

    fn views(
        &self,
        python: Python<'_>,
        words: Vec<String>,
        path: PathBuf,
        frames: Option<usize>,
    ) -> PyResult<Vec<View>> {
        let views = self.run(python, move |workbench| workbench.views(&words, &path, frames))?;
        Ok(views.into_iter().map(View).collect())
    }

    fn render<'py>(
        &self,
        python: Python<'py>,
        call: PythonCall,
        view: Option<PyRef<View>>,
        normals: bool,
        costs: bool,
        settles: bool,
    ) -> PyResult<Bound<'py, PyDict>> {
        let call = call.owned()?;
        let view = view.map(|view| view.0);
        let wishes = Wishes { normals, costs, settles };
        let Rendered { picture, normals, figures } =
            self.run(python, move |workbench| workbench.render(call, view, wishes))?;
        let [width, height] = picture.size.map(|side| side as usize);
        let colors: Vec<[u8; 3]> = picture.colors.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect();
        let as_image =
            |normals: Vec<[f32; 3]>| normals.into_flattened().into_pyarray(python).reshape([height, width, 3]);
        let frame = PyDict::new(python);
        frame.set_item("color", colors.into_flattened().into_pyarray(python).reshape([height, width, 3])?)?;
        frame.set_item("depth", picture.depths.into_pyarray(python).reshape([height, width])?)?;
        frame.set_item("ids", picture.ids.into_pyarray(python).reshape([height, width])?)?;
        frame.set_item("normals", normals.map(as_image).transpose()?)?;
        frame.set_item("figures", figures.to_string())?;
        Ok(frame)
    }

    fn bench(&self, python: Python<'_>, call: PythonCall) -> PyResult<String> {
        let call = call.owned()?;
        self.run(python, move |workbench| Ok(workbench.bench(call)?.to_string()))
    }

    fn verify(&self, python: Python<'_>, call: PythonCall) -> PyResult<String> {
        let call = call.owned()?;
        self.run(python, move |workbench| Ok(workbench.verify(call)?.to_string()))
    }

    fn strategy_buffer<'py>(&self, python: Python<'py>, name: String) -> PyResult<Bound<'py, PyArray1<u32>>> {
        Ok(self.run(python, move |workbench| workbench.strategy_buffer(&name))?.into_pyarray(python))
    }

    fn instances<'py>(&self, python: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let rows = self.run(python, |workbench| workbench.instances())?;
        let table = PyDict::new(python);
        table.set_item("ids", PyArray1::from_iter(python, rows.iter().map(|row| row.id)))?;
        table.set_item("models", PyArray1::from_iter(python, rows.iter().map(|row| row.model)))?;
        table.set_item("positions", matrix(python, &rows, |row| row.transform.position.to_array())?)?;
        table.set_item("rotations", matrix(python, &rows, |row| row.transform.rotation.to_array())?)?;
        table.set_item("scales", matrix(python, &rows, |row| row.transform.scale.to_array())?)?;
        Ok(table)
    }

    fn move_instances(
        &self,
        python: Python<'_>,
        ids: PyReadonlyArray1<u32>,
        positions: Option<PyReadonlyArray2<f64>>,
        rotations: Option<PyReadonlyArray2<f32>>,
        scales: Option<PyReadonlyArray2<f32>>,
    ) -> PyResult<()> {
        let positions: &[[f64; 3]] = positions.as_ref().map_or(Ok(&[][..]), rows)?;
        let rotations: &[[f32; 4]] = rotations.as_ref().map_or(Ok(&[][..]), rows)?;
        let scales: &[[f32; 3]] = scales.as_ref().map_or(Ok(&[][..]), rows)?;
        let one = |(index, &id): (usize, &u32)| Move {
            id,
            position: positions.get(index).copied().map(DVec3::from_array),
            rotation: rotations.get(index).copied().map(Quat::from_array),
            scale: scales.get(index).copied().map(Vec3::from_array),
        };
        let moves: Vec<Move> = ids.as_slice()?.iter().enumerate().map(one).collect();
        self.run(python, move |workbench| workbench.move_instances(&moves))
    }
}

/// A row for each instance.
fn matrix<'py, T: Element, const N: usize>(
    python: Python<'py>,
    instances: &[InstanceRow],
    values: fn(&InstanceRow) -> [T; N],
) -> PyResult<Bound<'py, numpy::PyArray2<T>>> {
    PyArray1::from_iter(python, instances.iter().flat_map(values)).reshape([instances.len(), N])
}
