//! The library's errors as JavaScript's `CellideError`.

use cellide::Error;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "../lib/errors.js")]
extern "C" {
    type CellideError;

    #[wasm_bindgen(constructor)]
    fn new(code: &str, message: &str) -> CellideError;
}

/// An exception that `?` can make from the library's error.
pub struct Failure(JsValue);

pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    /// `code` is an `ErrorCode` of `package/lib/errors.js`.
    pub fn new(code: &str, message: &str) -> Self {
        Self(CellideError::new(code, message).into())
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let code = match error {
            Error::Body { .. } => "body",
            Error::Setting { .. } => "setting",
            Error::TooManyPairs { .. } => "too-many-pairs",
            Error::OutOfMemory { .. } => "out-of-memory",
            Error::BlowUp { .. } => "blow-up",
            Error::File { .. } | Error::Io { .. } => "scene",
            Error::NoAdapter { .. } | Error::CannotDraw { .. } => "no-adapter",
            Error::Gpu { .. } => "gpu",
            _ => "internal",
        };
        let message = (error.to_string())
            .replace("max_pairs", "maxPairs")
            .replace("max_distance", "maxDistance");
        Self::new(code, &message)
    }
}

impl From<Failure> for JsValue {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}
