//! `PairFinder`.

use cellide::{Method, PairFinder};
use pyo3::prelude::*;

use crate::bodies::{Set, SetView, Space, flat};
use crate::errors::{Result, choose};
use crate::runtime::{Shared, backend, run, run_or_leave};

/// So many pairs are sorted too quickly for Ctrl-C to matter.
const FEW_PAIRS: usize = 1 << 20;

#[pyclass(frozen)]
pub struct Finder(Shared<PairFinder>);

#[pymethods]
impl Finder {
    #[new]
    fn new(py: Python, backend_name: &str, method: &str, max_pairs: usize) -> Result<Self> {
        let methods: Vec<_> = Method::ALL
            .iter()
            .map(|&method| (method.name(), method))
            .collect();
        let method = choose("method", method, &methods)?;
        let backend = backend(backend_name)?;
        let mut finder = py.detach(|| PairFinder::new(backend))?;
        finder.set_method(method).set_max_pairs(max_pairs);
        let mut report = finder.report().clone();
        report.backend = backend;
        let shared = Shared::new(finder);
        shared.note(&report)?;
        Ok(Self(shared))
    }

    /// The sorted pairs, and if asked the vectors between their centres.
    fn find<'py>(
        &self,
        py: Python<'py>,
        first: Set,
        second: Option<Set>,
        space: Space,
        margin: f64,
        with_vectors: bool,
    ) -> Result<(Bound<'py, PyAny>, Bound<'py, PyAny>)> {
        let first = first.view()?;
        let second = second.as_ref().map(Set::view).transpose()?;
        let domain = space.domain()?;
        let (mut list, first, second) = self.0.run(py, |finder, interrupt| {
            finder
                .set_domain(domain)
                .set_margin(margin)
                .set_interrupt(Some(interrupt.at_once.clone()));
            let first = first.pack()?;
            let second = second.as_ref().map(SetView::pack).transpose()?;
            let list = match &second {
                Some(second) => finder.find_between(first.bodies(), second.bodies()),
                None => finder.find(first.bodies()),
            }?;
            let mut list = std::mem::take(list);
            if list.len() <= FEW_PAIRS {
                list.sort();
            }
            self.0.note(finder.report())?;
            Ok((list, first, second))
        })?;
        if list.len() > FEW_PAIRS {
            list = run_or_leave(py, move || Ok(std::mem::take(list.sort())))?;
        }
        let partners = second.as_ref().unwrap_or(&first);
        let vectors = match with_vectors {
            true => run(py, |_| {
                Ok(list.separations(first.bodies(), partners.bodies())?)
            })?,
            false => Vec::new(),
        };
        let mut pairs = Vec::from(list);
        py.detach(|| pairs.shrink_to_fit());
        Ok((flat::<i32, _>(py, pairs), flat::<f64, _>(py, vectors)))
    }

    /// The last search's back end and adapter.
    fn report(&self) -> Result<(String, Option<String>)> {
        let finder = self.0.lock()?;
        Ok((
            finder.report().backend.to_string(),
            finder.report().adapter.clone(),
        ))
    }
}
