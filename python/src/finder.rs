//! `PairFinder`.

use cellide::{Method, PairFinder, PairList};
use pyo3::prelude::*;

use crate::bodies::{PackedSet, Set, SetView, Space, flat};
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
        let (mut list, first, second) =
            self.search(py, (first, second), space, margin, FEW_PAIRS)?;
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

    /// Each body's cluster.
    fn clusters<'py>(
        &self,
        py: Python<'py>,
        first: Set,
        second: Option<Set>,
        space: Space,
        margin: f64,
    ) -> Result<Bound<'py, PyAny>> {
        let sets = (first.view()?, second.as_ref().map(Set::view).transpose()?);
        let (list, ..) = self.search(py, sets, space, margin, 0)?;
        let labels = run_or_leave(py, move || {
            Ok(list
                .clusters()
                .labels()
                .iter()
                .map(|&label| label.into())
                .collect())
        })?;
        Ok(flat::<i64, i64>(py, labels))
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

impl Finder {
    /// Returns the list, sorted if it has at most `most_sorted` pairs, and the sets as they were searched.
    fn search<'a>(
        &self,
        py: Python,
        (first, second): (SetView<'a>, Option<SetView<'a>>),
        space: Space,
        margin: f64,
        most_sorted: usize,
    ) -> Result<(PairList, PackedSet<'a>, Option<PackedSet<'a>>)> {
        let domain = space.domain()?;
        self.0.run(py, |finder, interrupt| {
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
            if list.len() <= most_sorted {
                list.sort();
            }
            self.0.note(finder.report())?;
            Ok((list, first, second))
        })
    }
}
