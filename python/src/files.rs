//! Reading and writing particle files.

use std::path::PathBuf;

use cellide::io::{Frame, Output, ReadOptions};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyIterator};

use crate::errors::{Failure, Result};
use crate::frames::{Columns, columns_of};
use crate::runtime::{Shared, run};

#[pyclass(frozen)]
pub struct Reader(Shared<cellide::io::Reader>);

#[pymethods]
impl Reader {
    #[new]
    fn new(
        py: Python,
        path: PathBuf,
        format: Option<&str>,
        columns: Option<Vec<String>>,
    ) -> Result<Self> {
        let mut options = ReadOptions::new();
        if let Some(format) = format {
            options = options.format(format.parse()?);
        }
        if let Some(columns) = columns {
            options = options.columns(columns);
        }
        Ok(Self(Shared::new(run(py, |_| Ok(options.open(path)?))?)))
    }

    fn next<'py>(&self, py: Python<'py>) -> Result<Option<Bound<'py, PyDict>>> {
        let frame = self.0.run(py, |reader, _| Ok(reader.next().transpose()?))?;
        frame.map(|frame| columns_of(py, frame)).transpose()
    }

    fn read_frame<'py>(&self, py: Python<'py>, index: usize) -> Result<Bound<'py, PyDict>> {
        columns_of(
            py,
            self.0.run(py, |reader, _| Ok(reader.read_frame(index)?))?,
        )
    }
}

/// Writes on the calling thread and not on the pool, because `frames` may be the user's generator,
/// which expects to run there.
#[pyfunction]
pub fn write(py: Python, path: PathBuf, frames: Py<PyIterator>, is_plain: bool) -> Result<()> {
    let next = || {
        Python::attach(|py| {
            let columns = frames.bind(py).clone().next()?;
            let frame = || -> Result<Frame> {
                py.check_signals()?;
                columns?.extract::<Columns>()?.frame()
            };
            Some(frame())
        })
    };
    py.detach(|| {
        let output = Output::new(path)?;
        let output = if is_plain { output.plain()? } else { output };
        output.write_frames::<Failure>(std::iter::from_fn(next))
    })?;
    // `run` raises the warnings that the library has logged.
    run(py, |_| Ok(()))
}
