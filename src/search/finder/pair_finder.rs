//! The finder: it checks a search, and hands it to a method and a back end.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use web_time::Instant;

use super::crossover::Crossover;
use super::options::{Backend, Method, Report};
use crate::device::wait::{blocking, check_can_wait};
use crate::geometry::{Body, with_slice};
use crate::index::Structure;
use crate::pairs::{Origin, Sink, half_period, largest_radii, warn_of_images};
use crate::search::cpu::CpuGrid;
use crate::search::gpu::GpuGrid;
use crate::search::structures::search_once;
use crate::search::{Search, Settings, brute_force};
use crate::stopwatch::Stopwatch;
use crate::{Bodies, Domain, Error, Pair, PairList, Result, check_memory};

/// About the most that any method but brute force takes for each body, without the pairs.
const BYTES_PER_BODY: usize = 96;

/// Finds every touching pair. Keep one between frames: it reuses its buffers.
///
/// ```
/// use cellide::{Backend, Pair, PairFinder, Sphere};
///
/// let spheres = [0.0, 1.0, 5.0].map(|x: f32| Sphere::new([x, 0.0, 0.0], 0.5));
/// let mut finder = PairFinder::new(Backend::Auto)?;
/// assert_eq!(finder.find(&spheres)?[..], [Pair::new(0, 1)]);
/// # Ok::<(), cellide::Error>(())
/// ```
pub struct PairFinder {
    pub(super) backend: Backend,
    pub(super) method: Method,
    pub(super) counts: bool,
    pub(super) interrupt: Option<Arc<AtomicBool>>,
    pub(super) settings: Settings,
    pub(super) cpu: CpuGrid,
    pub(super) gpu: GpuSlot,
    pub(super) crossover: Crossover,
    pub(super) pairs: PairList,
    pub(super) report: Report,
    /// The most bodies in a search so far, for which the buffers have grown.
    pub(super) most_bodies: usize,
    /// Whether it has yet to warn that periodic images are left out.
    pub(super) may_warn: bool,
    /// The settings and the number of bodies when it last looked for that.
    pub(super) last_checked: Option<(Settings, usize)>,
}

/// `Auto` opens the GPU only when it first picks it, since that takes a while.
pub(super) enum GpuSlot {
    Untried,
    Open(Box<GpuGrid>),
    Unusable { failure: Option<String> },
}

impl PairFinder {
    /// A finder for open 3D space, with no margin.
    ///
    /// # Errors
    /// [`Error::NoAdapter`] if `backend` is [`Backend::Gpu`] and there is none.
    pub fn new(backend: Backend) -> Result<Self> {
        let gpu = match backend {
            Backend::Gpu => GpuSlot::Open(Box::new(GpuGrid::new(true)?)),
            _ => GpuSlot::Untried,
        };
        Ok(Self {
            backend,
            method: Method::Grid,
            counts: false,
            interrupt: None,
            settings: Settings::default(),
            cpu: CpuGrid::default(),
            gpu,
            crossover: Crossover::default(),
            pairs: PairList::default(),
            report: Report::default(),
            most_bodies: 0,
            may_warn: true,
            last_checked: None,
        })
    }

    /// A finder for cellide's own use, whose lists are not the user's to be warned about.
    pub(crate) fn internal(backend: Backend) -> Result<Self> {
        let mut finder = Self::new(backend)?;
        finder.may_warn = false;
        Ok(finder)
    }

    /// Sets the dimension and the periodic axes.
    pub fn set_domain(&mut self, domain: Domain) -> &mut Self {
        self.settings.domain = domain;
        self
    }

    /// Also pairs bodies whose Euclidean gap is at most `margin`.
    pub fn set_margin(&mut self, margin: f64) -> &mut Self {
        self.settings.margin = margin;
        self
    }

    /// Refuses a search with more pairs than this. The default is
    /// [`DEFAULT_MAX_PAIRS`](crate::DEFAULT_MAX_PAIRS).
    pub fn set_max_pairs(&mut self, max_pairs: usize) -> &mut Self {
        self.settings.max_pairs = max_pairs;
        self
    }

    /// Asks for cells of this size on each axis, or with `None` leaves it to the finder. Bodies
    /// that are larger get cells that fit them. It changes the speed, and never the answer.
    pub fn set_cell_size(&mut self, cell_size: Option<[f64; 3]>) -> &mut Self {
        self.settings.cell_size = cell_size;
        self
    }

    /// Chooses how pairs are found.
    pub fn set_method(&mut self, method: Method) -> &mut Self {
        self.method = method;
        self
    }

    /// Whether methods other than the grid count their [work](Report::work), which slows them.
    pub fn set_counting(&mut self, counts: bool) -> &mut Self {
        self.counts = counts;
        self
    }

    /// Gives a flag that another thread can set, to end a search early with [`Error::Interrupted`].
    pub fn set_interrupt(&mut self, flag: Option<Arc<AtomicBool>>) -> &mut Self {
        self.interrupt = flag;
        self
    }

    /// Every touching pair within one set, with `i < j`.
    ///
    /// # Errors
    /// If a body or a setting is out of range, more than `max_pairs` touch, memory runs out, or the
    /// GPU fails under [`Backend::Gpu`].
    pub fn find<'a>(&mut self, bodies: impl Into<Bodies<'a>>) -> Result<&mut PairList> {
        self.search(bodies.into(), None)
    }

    /// Every touching pair with `i` from `first` and `j` from `second`.
    ///
    /// # Errors
    /// As for [`find`](Self::find).
    pub fn find_between<'a, 'b>(
        &mut self,
        first: impl Into<Bodies<'a>>,
        second: impl Into<Bodies<'b>>,
    ) -> Result<&mut PairList> {
        self.search(first.into(), Some(second.into()))
    }

    /// [`find`](Self::find), without blocking while a GPU works. A browser can use its GPU in no other
    /// way, and an engine can poll the future once a frame. It needs no particular executor, and may be
    /// dropped at any time. The host's own work, which is all of a search on the CPU, is done while
    /// it is polled.
    ///
    /// ```
    /// use cellide::{Backend, Pair, PairFinder, Sphere};
    ///
    /// # pollster::block_on(async {
    /// let has_gpu = cellide::request_adapter().await.is_ok();
    /// let mut finder = PairFinder::new(if has_gpu { Backend::Gpu } else { Backend::Cpu })?;
    /// let spheres = [0.0, 1.0, 5.0].map(|x: f32| Sphere::new([x, 0.0, 0.0], 0.5));
    /// assert_eq!(finder.find_async(&spheres).await?[..], [Pair::new(0, 1)]);
    /// # Ok::<(), cellide::Error>(()) }).unwrap();
    /// ```
    ///
    /// # Errors
    /// As for [`find`](Self::find).
    pub async fn find_async<'a>(&mut self, bodies: impl Into<Bodies<'a>>) -> Result<&mut PairList> {
        self.search_async(bodies.into(), None).await
    }

    /// [`find_between`](Self::find_between), awaited as [`find_async`](Self::find_async) is.
    ///
    /// # Errors
    /// As for [`find`](Self::find).
    pub async fn find_between_async<'a, 'b>(
        &mut self,
        first: impl Into<Bodies<'a>>,
        second: impl Into<Bodies<'b>>,
    ) -> Result<&mut PairList> {
        self.search_async(first.into(), Some(second.into())).await
    }

    /// How the last successful search ran.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// A small search on the CPU takes little longer than setting up a future, so it gets none.
    fn search(&mut self, bodies: Bodies, against: Option<Bodies>) -> Result<&mut PairList> {
        let settings = self.settings;
        let search = Search {
            bodies,
            against,
            settings: &settings,
        };
        let wants_gpu = self.begin(&search)?;
        self.search_on(wants_gpu, &search)?;
        Ok(self.end(&search))
    }

    async fn search_async(
        &mut self,
        bodies: Bodies<'_>,
        against: Option<Bodies<'_>>,
    ) -> Result<&mut PairList> {
        let settings = self.settings;
        let search = Search {
            bodies,
            against,
            settings: &settings,
        };
        if !(self.begin(&search)? && self.search_on_gpu(&search).await?) {
            self.search_on_cpu(&search)?;
        }
        Ok(self.end(&search))
    }

    /// Checks a search, and returns whether it is for the GPU.
    fn begin(&mut self, search: &Search) -> Result<bool> {
        search.validate_settings()?;
        let count = search.count();
        if count > self.most_bodies && self.method != Method::Brute {
            let what = if self.most_bodies == 0 {
                "bodies"
            } else {
                "further bodies"
            };
            check_memory(count - self.most_bodies, what, BYTES_PER_BODY)?;
            self.most_bodies = count;
        }
        self.wants_gpu(count)
    }

    fn end(&mut self, search: &Search) -> &mut PairList {
        self.note_time(search.count());
        self.check_reach(search);
        self.report.bytes += self.pairs.pairs.capacity() * size_of::<Pair>();
        self.pairs.origin = Origin {
            first: search.bodies.len(),
            second: search.against.map(|set| set.len()),
            domain: search.settings.domain,
            vacant: Vec::new(),
        };
        &mut self.pairs
    }

    /// Warns once if two images of a body can touch another. That takes a pass over the radii, so the
    /// later frames of one scene skip it.
    fn check_reach(&mut self, search: &Search) {
        let domain = search.settings.domain;
        let scene = Some((*search.settings, search.count()));
        if !self.may_warn
            || !domain.any_periodic()
            || std::mem::replace(&mut self.last_checked, scene) == scene
        {
            return;
        }
        let radii = |set: Bodies| with_slice!(set.slice, bodies => largest_radii(bodies.iter().map(Body::rounded)));
        let [largest, next] = radii(search.bodies);
        let partner = search.against.map_or(next, |set| radii(set)[0]);
        self.warn_if_too_wide(largest + partner);
    }

    /// Warns once if two bodies whose radii add up to `radii` can touch through two images.
    pub(super) fn warn_if_too_wide(&mut self, radii: f64) {
        let Settings { domain, margin, .. } = self.settings;
        if self.may_warn && radii + margin > half_period(domain) {
            warn_of_images();
            self.may_warn = false;
        }
    }

    pub(super) fn wants_gpu(&self, count: usize) -> Result<bool> {
        let is_grid = self.method == Method::Grid;
        match self.backend {
            Backend::Gpu if is_grid => Ok(true),
            Backend::Gpu => {
                let reason = "only the grid runs on the GPU; use the cpu or auto back end";
                Err(Error::setting("method", reason))
            }
            Backend::Auto => Ok(is_grid && self.crossover.pick(count) == Backend::Gpu),
            Backend::Cpu => Ok(false),
        }
    }

    /// Tells `Auto` how long the last search took.
    pub(super) fn note_time(&mut self, bodies: usize) {
        if self.backend == Backend::Auto && self.method == Method::Grid {
            let seconds = self.report.stages.iter().map(|stage| stage.seconds).sum();
            self.crossover.record(bodies, self.report.backend, seconds);
        }
    }

    pub(super) fn search_on(&mut self, wants_gpu: bool, search: &Search) -> Result<()> {
        if wants_gpu && blocking(self.search_on_gpu(search))? {
            return Ok(());
        }
        self.search_on_cpu(search)
    }

    /// Returns false if the CPU must do it after all.
    async fn search_on_gpu(&mut self, search: &Search<'_>) -> Result<bool> {
        let find = async |grid: &mut GpuGrid, sink: &Sink, watch: &mut Stopwatch| {
            grid.find(search, sink, watch).await
        };
        Ok(self.on_gpu(search.count(), find).await?.is_some())
    }

    /// Runs a search on the GPU, and reports it. `None` if the CPU must do it after all.
    pub(super) async fn on_gpu<T>(
        &mut self,
        bodies: usize,
        search: impl AsyncFnOnce(&mut GpuGrid, &Sink, &mut Stopwatch) -> Result<T>,
    ) -> Result<Option<T>> {
        match check_can_wait() {
            Err(_) if self.backend == Backend::Auto => return Ok(None),
            allowed => allowed?,
        }
        if matches!(self.gpu, GpuSlot::Untried) {
            self.gpu = match GpuGrid::new(false) {
                Ok(grid) => GpuSlot::Open(Box::new(grid)),
                Err(Error::NoAdapter { .. }) => GpuSlot::Unusable { failure: None },
                Err(error) => GpuSlot::failed(&error),
            };
        }
        let GpuSlot::Open(grid) = &mut self.gpu else {
            return Ok(None);
        };
        let mut watch = Stopwatch::start();
        let started = Instant::now();
        let deadline = self.crossover.patience(bodies).map(|time| started + time);
        let sink = Sink::new(&mut self.pairs.pairs, self.settings.max_pairs)
            .until(self.interrupt.as_deref())
            .with_deadline(deadline);
        let found = match search(grid, &sink, &mut watch).await {
            Err(Error::Interrupted) if sink.check_interrupt().is_ok() => {
                self.crossover.abandon_gpu(started.elapsed().as_secs_f64());
                return Ok(None);
            }
            Err(error @ Error::Gpu { .. }) if self.backend == Backend::Auto => {
                self.gpu = GpuSlot::failed(&error);
                return Ok(None);
            }
            result => result?,
        };
        self.report = Report {
            backend: Backend::Gpu,
            adapter: Some(grid.adapter_name().to_owned()),
            fallback: None,
            stages: watch.stages,
            device_seconds: watch.device_seconds,
            bytes: grid.bytes(),
            work: None,
        };
        Ok(Some(found))
    }

    fn search_on_cpu(&mut self, search: &Search) -> Result<()> {
        let mut watch = Stopwatch::start();
        let sink = Sink::new(&mut self.pairs.pairs, search.settings.max_pairs)
            .until(self.interrupt.as_deref());
        let structure = match self.method {
            Method::Grid => None,
            Method::Brute => self.counts.then_some(Structure::Naive),
            Method::Sweep => Some(Structure::Sweep),
            Method::Tree => Some(Structure::TREE),
            Method::Orthtree => Some(Structure::ORTHTREE),
        };
        let once = |structure| search_once(structure, self.counts, search, &sink, &mut watch);
        let work = structure.map(once).transpose()?;
        if self.method == Method::Grid {
            self.cpu.find(search, &sink, &mut watch)?;
        } else if work.is_none() {
            brute_force(search, &sink)?;
            watch.lap("pairs");
        }
        self.report = Report {
            backend: Backend::Cpu,
            adapter: None,
            fallback: match &self.gpu {
                GpuSlot::Unusable { failure } => failure.clone(),
                _ => None,
            },
            stages: watch.stages,
            device_seconds: watch.device_seconds,
            bytes: work.map_or(self.cpu.bytes(), |(_, census)| census.bytes),
            work: work.filter(|_| self.counts),
        };
        Ok(())
    }
}

impl GpuSlot {
    pub(super) fn failed(error: &Error) -> Self {
        log::warn!("{error}; carrying on on the CPU");
        let failure = Some(error.to_string());
        Self::Unusable { failure }
    }
}
