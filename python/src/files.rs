//! Reading and writing particle files.

use std::path::PathBuf;
use std::sync::mpsc::channel;

use cellide::io::{Frame, Output, ReadOptions};
use cellide::{Error, interruptible};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyIterator};

use crate::errors::{Failure, Result};
use crate::frames::{Columns, columns_of};
use crate::runtime::{Shared, Watch, new_pool, run};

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

/// What the writer tells the calling thread.
enum Message {
    WantsFrame,
    Ended(Result<()>),
}

/// `frames` may be the user's generator, which expects to run on the calling thread, and may use
/// the pool. So this thread makes the frames, and a pool of its own writes them.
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
    let pool = new_pool()?;
    let mut watch = Watch::default();
    let flag = watch.interrupt.at_once.clone();
    let outcome = py.detach(|| {
        pool.in_place_scope(|scope| {
            let (to_caller, messages) = channel();
            let (to_writer, given) = channel();
            scope.spawn(move |_| {
                let frames = std::iter::from_fn(|| {
                    _ = to_caller.send(Message::WantsFrame);
                    given
                        .recv()
                        .unwrap_or_else(|_| Some(Err(Error::Interrupted.into())))
                });
                let written = interruptible(&flag, || {
                    let output = Output::new(path)?;
                    let output = if is_plain { output.plain()? } else { output };
                    output.write_frames::<Failure>(frames)
                });
                _ = to_caller.send(Message::Ended(written));
            });
            loop {
                match watch.receive(&messages)? {
                    Message::WantsFrame if watch.interrupt.is_set() => break None,
                    Message::WantsFrame => _ = to_writer.send(next()),
                    Message::Ended(written) => break Some(written),
                }
            }
        })
    });
    watch.finish(py, outcome)
}
