//! `gleaner._native`: moves arrays and words between Python and the program's commands.
//!
//! `python/gleaner/` has the package's interface, and gives each array its type and shape before it comes here.

mod building;
mod errors;
mod workbench;
mod worker;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    let python = module.py();
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("GleanerError", python.get_type::<errors::GleanerError>())?;
    module.add("LoadError", python.get_type::<errors::LoadError>())?;
    module.add("ShaderError", python.get_type::<errors::ShaderError>())?;
    module.add_class::<building::Builder>()?;
    module.add_class::<workbench::View>()?;
    module.add_class::<workbench::Workbench>()
}
