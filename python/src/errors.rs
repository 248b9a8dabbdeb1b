//! The library's errors as Python's exceptions.

use cellide::Error;
use pyo3::exceptions::{PyMemoryError, PyOSError, PyRuntimeError, PyValueError};
use pyo3::{PyErr, create_exception};

create_exception!(
    cellide._native,
    BodyError,
    PyValueError,
    "A body is out of range."
);
create_exception!(
    cellide,
    TooManyPairsError,
    PyValueError,
    "More than `max_pairs` pairs touch."
);

/// A Python exception that `?` can make from a `PyErr` or from the library's error, with or without
/// the GIL.
pub struct Failure(PyErr);

pub type Result<T> = std::result::Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        Self(match error {
            Error::Body { .. } => BodyError::new_err(message),
            Error::Setting { .. } | Error::File { .. } => PyValueError::new_err(message),
            Error::TooManyPairs { cause: Some(_), .. } => {
                TooManyPairsError::new_err(message.replace('`', ""))
            }
            Error::TooManyPairs { limit, .. } => too_many_pairs(limit),
            Error::OutOfMemory { .. } => PyMemoryError::new_err(message),
            Error::Io { cause, .. } if cause.kind() == std::io::ErrorKind::OutOfMemory => {
                PyMemoryError::new_err(message)
            }
            // With a number, Python picks the subclass, such as FileNotFoundError.
            Error::Io { path, cause, .. } => match cause.raw_os_error() {
                Some(number) => {
                    PyOSError::new_err((number, cause.to_string(), path.into_os_string()))
                }
                None => PyOSError::new_err(message),
            },
            _ => PyRuntimeError::new_err(message),
        })
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

pub fn too_many_pairs(limit: usize) -> PyErr {
    TooManyPairsError::new_err(format!(
        "more than {limit} pairs touch; check the sizes and the margin, or raise max_pairs"
    ))
}

pub fn refuse<T>(message: impl Into<String>) -> Result<T> {
    Err(Failure(PyValueError::new_err(message.into())))
}

/// The value that goes with a name.
pub fn choose<T: Copy>(argument: &str, given: &str, choices: &[(&str, T)]) -> Result<T> {
    let names: Vec<_> = choices
        .iter()
        .map(|(name, _)| format!("{name:?}"))
        .collect();
    match choices.iter().find(|(name, _)| *name == given) {
        Some(&(_, value)) => Ok(value),
        None => refuse(format!(
            "{argument} is {given:?}, and must be one of {}",
            names.join(", ")
        )),
    }
}
