//! Running the library beside the interpreter: without the GIL, open to Ctrl-C, and after a fork.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::{Duration, Instant};

use cellide::{Backend, Report, interruptible};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::{Result, choose};

const SIGNAL_PERIOD: Duration = Duration::from_millis(20);

/// How long a step may go on after Ctrl-C before it is cut short.
const PATIENCE: Duration = Duration::from_secs(1);

/// `timeout` sends its signal twice, to the process and then to its group. So signals this close
/// together count as one.
const REPEAT_PERIOD: Duration = Duration::from_millis(60);

/// The thread pool, with the id of the process that made it. A fork copies no threads, so a child must
/// make its own. It is locked only under the GIL, so a fork never finds it locked.
static POOL: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);
static THREADS: AtomicUsize = AtomicUsize::new(0);
static WARNINGS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// The processes that imported the module and that first opened a GPU, or zero.
static IMPORTER: AtomicU32 = AtomicU32::new(0);
static GPU_OPENER: AtomicU32 = AtomicU32::new(0);

/// Flags that are set when the user presses Ctrl-C. Work runs under the first, unless it chooses a
/// later one with [`interruptible`].
#[derive(Clone, Default)]
pub struct Interrupt {
    pub at_once: Arc<AtomicBool>,
    /// Set once [`PATIENCE`] has run out, or with `repeated`.
    pub overdue: Arc<AtomicBool>,
    /// Set by a second Ctrl-C.
    pub repeated: Arc<AtomicBool>,
}

impl Interrupt {
    pub fn is_set(&self) -> bool {
        self.at_once.load(Relaxed)
    }

    pub fn check(&self) -> Result<()> {
        match self.is_set() {
            true => Err(cellide::Error::Interrupted.into()),
            false => Ok(()),
        }
    }
}

pub fn start() {
    IMPORTER.store(std::process::id(), Relaxed);
    if log::set_logger(&Collector).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
    }
}

#[pyfunction]
pub fn set_threads(count: usize) {
    THREADS.store(count, Relaxed);
    forget_if_forked(locked(&POOL).take());
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Drops a pool of this process, and leaks one from a parent: dropping a pool signals its threads,
/// which a forked child does not have.
fn forget_if_forked(pool: Option<(u32, Arc<ThreadPool>)>) {
    std::mem::forget(pool.filter(|(process, _)| *process != std::process::id()));
}

fn pool() -> PyResult<Arc<ThreadPool>> {
    let mut kept = locked(&POOL);
    if let Some((_, pool)) = kept
        .as_ref()
        .filter(|(process, _)| *process == std::process::id())
    {
        return Ok(pool.clone());
    }
    let pool = Arc::new(new_pool()?);
    forget_if_forked(kept.replace((std::process::id(), pool.clone())));
    Ok(pool)
}

pub fn new_pool() -> PyResult<ThreadPool> {
    let builder = ThreadPoolBuilder::new().num_threads(THREADS.load(Relaxed));
    (builder.build()).map_err(|error| PyRuntimeError::new_err(error.to_string()))
}

/// Runs `work` on the pool, while this thread lets go of the GIL and watches for signals.
pub fn run<T: Send>(py: Python, work: impl FnOnce(&Interrupt) -> Result<T> + Send) -> Result<T> {
    let pool = pool()?;
    let mut watch = Watch::default();
    let interrupt = watch.interrupt.clone();
    let outcome = py.detach(|| {
        let (sender, receiver) = channel();
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| {
                _ = sender.send(interruptible(&interrupt.at_once, || work(&interrupt)));
            });
            watch.receive(&receiver)
        })
    });
    watch.finish(py, outcome)
}

/// Like [`run`], for work that owns its data and changes nothing else. After Ctrl-C it returns at
/// once, and leaves the work to end on the pool. That suits a sort, which cannot be stopped but
/// soon ends.
pub fn run_or_leave<T: Send + 'static>(
    py: Python,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let mut watch = Watch {
        leaves: true,
        ..Watch::default()
    };
    let flag = watch.interrupt.at_once.clone();
    let (sender, receiver) = channel();
    // A panic that left a spawned task would abort the process.
    pool()?.spawn(move || {
        _ = sender.send(catch_unwind(AssertUnwindSafe(|| {
            interruptible(&flag, work)
        })));
    });
    let watching = &mut watch;
    let outcome = py.detach(move || watching.receive(&receiver));
    let outcome = outcome.map(|ended| ended.unwrap_or_else(|panic| resume_unwind(panic)));
    watch.finish(py, outcome)
}

/// The calling thread's part while another works: it runs Python's signal handlers, and raises the
/// library's warnings.
#[derive(Default)]
pub struct Watch {
    pub interrupt: Interrupt,
    /// The first exception from either, and when it came.
    raised: Option<(PyErr, Instant)>,
    /// Whether to stop waiting after that.
    leaves: bool,
}

impl Watch {
    /// Waits for a message, without the GIL. There is none if the sender has gone.
    pub fn receive<T>(&mut self, receiver: &Receiver<T>) -> Option<T> {
        while !(self.leaves && self.raised.is_some()) {
            match receiver.recv_timeout(SIGNAL_PERIOD) {
                Err(RecvTimeoutError::Timeout) => _ = Python::try_attach(|py| self.look(py)),
                ended => return ended.ok(),
            }
        }
        None
    }

    fn look(&mut self, py: Python) {
        let signalled = py.check_signals();
        let Some((_, since)) = &self.raised else {
            if let Err(error) = signalled.and_then(|()| raise_warnings(py)) {
                self.raised = Some((error, Instant::now()));
                self.interrupt.at_once.store(true, Relaxed);
            }
            return;
        };
        let is_repeated = signalled.is_err() && since.elapsed() > REPEAT_PERIOD;
        self.interrupt.repeated.fetch_or(is_repeated, Relaxed);
        (self.interrupt.overdue).fetch_or(is_repeated || since.elapsed() > PATIENCE, Relaxed);
    }

    /// The call's result. A signal's exception takes the place of any other.
    pub fn finish<T>(self, py: Python, outcome: Option<Result<T>>) -> Result<T> {
        let warned = raise_warnings(py);
        if let Some((error, _)) = self.raised {
            return Err(error.into());
        }
        warned?;
        outcome
            .unwrap_or_else(|| Err(PyRuntimeError::new_err("the work ended with no result").into()))
    }
}

pub fn raise_warnings(py: Python) -> PyResult<()> {
    let warnings = std::mem::take(&mut *locked(&WARNINGS));
    warnings.into_iter().try_for_each(|text| {
        // That function blames the first caller outside the package.
        py.import("cellide._arrays")?
            .call_method1("warn", (text,))?;
        Ok(())
    })
}

/// In a forked child, `auto` is the CPU: the parent may have loaded a driver.
pub fn backend(name: &str) -> Result<Backend> {
    let choices = [
        ("auto", Backend::Auto),
        ("cpu", Backend::Cpu),
        ("gpu", Backend::Gpu),
    ];
    match choose("backend", name, &choices)? {
        Backend::Auto if IMPORTER.load(Relaxed) != std::process::id() => Ok(Backend::Cpu),
        Backend::Gpu => claim_gpu().map(|()| Backend::Gpu),
        other => Ok(other),
    }
}

/// Notes that this process uses a GPU, or fails if it was forked from one that did. Call it before a
/// GPU is opened, where that can be foreseen.
pub fn claim_gpu() -> Result<()> {
    match GPU_OPENER.compare_exchange(0, std::process::id(), Relaxed, Relaxed) {
        Err(opener) if opener != std::process::id() => Err(forked_gpu().into()),
        _ => Ok(()),
    }
}

fn forked_gpu() -> PyErr {
    PyRuntimeError::new_err(
        "this process was forked from one that had opened the GPU, and a driver does not survive a \
         fork; use multiprocessing.get_context(\"spawn\"), or backend=\"cpu\"",
    )
}

/// A value that Python's threads share, one at a time, and that may hold a GPU.
pub struct Shared<T> {
    value: Arc<Mutex<T>>,
    process: u32,
    has_gpu: AtomicBool,
}

impl<T: Send> Shared<T> {
    pub fn new(value: T) -> Self {
        Self {
            value: Arc::new(Mutex::new(value)),
            process: std::process::id(),
            has_gpu: AtomicBool::new(false),
        }
    }

    /// Notes whether the last work was on a GPU.
    pub fn note(&self, report: &Report) -> Result<()> {
        if report.backend == Backend::Gpu {
            self.has_gpu.store(true, Relaxed);
            claim_gpu()?;
        }
        Ok(())
    }

    /// Fails if another thread has the value. Waiting for it could deadlock: on the GIL, on the pool,
    /// or on a thread that a fork left behind.
    pub fn lock(&self) -> Result<MutexGuard<'_, T>> {
        if self.has_parents_gpu() {
            return Err(forked_gpu().into());
        }
        self.value.try_lock().map_err(|error| {
            PyRuntimeError::new_err(match error {
                TryLockError::WouldBlock => {
                    "another thread is using this object; give each its own"
                }
                TryLockError::Poisoned(_) => {
                    "an earlier call failed within this object; make a new one"
                }
            })
            .into()
        })
    }

    pub fn run<R: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut T, &Interrupt) -> Result<R> + Send,
    ) -> Result<R> {
        let value = &mut *self.lock()?;
        run(py, |interrupt| work(value, interrupt))
    }
}

impl<T> Shared<T> {
    /// Whether the value holds a GPU that a parent process opened.
    fn has_parents_gpu(&self) -> bool {
        self.has_gpu.load(Relaxed) && self.process != std::process::id()
    }
}

impl<T> Drop for Shared<T> {
    fn drop(&mut self) {
        // Closing a device waits for the driver's threads, which a child does not have.
        if self.has_parents_gpu() {
            std::mem::forget(self.value.clone());
        }
    }
}

/// Keeps the library's warnings until a thread with the GIL can raise them.
struct Collector;

impl log::Log for Collector {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target().starts_with("cellide")
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) {
            locked(&WARNINGS).push(record.args().to_string());
        }
    }

    fn flush(&self) {}
}
