//! The package's exceptions.

use gleaner::RenderError;
use gleaner::scripting::WrongUsage;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::{PyErr, create_exception};

create_exception!(gleaner, GleanerError, PyRuntimeError, "Gleaner could not do what it was asked.");
create_exception!(gleaner, LoadError, GleanerError, "A scene could not be read. The message names the file.");
create_exception!(gleaner, ShaderError, GleanerError, "A shader was refused. The message gives the line.");

pub fn as_exception(error: anyhow::Error) -> PyErr {
    let message = format!("{error:#}");
    match error.downcast_ref() {
        Some(RenderError::Shader(_)) => ShaderError::new_err(message),
        Some(RenderError::InvalidInput(_)) => PyValueError::new_err(message),
        _ if error.is::<WrongUsage>() => PyValueError::new_err(message),
        _ if error.is::<gleaner::LoadError>() => LoadError::new_err(message),
        _ => GleanerError::new_err(message),
    }
}
