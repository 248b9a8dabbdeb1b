//! The neighbour list: the pairs that may meet while every body stays within its envelope.

use glam::DVec3;

use super::blocks::sort_into_blocks;
use super::body::{Body, CHUNK};
use super::skin::{Envelopes, Skin};
use super::synchronise::{Summary, synchronise, synchronise_and_renew};
use super::trace::{Frame, Tracer, Traces};
use crate::dynamics::Particle;
use crate::dynamics::solver::Physics;
use crate::pairs::Rows;
use crate::parallel;
use crate::stopwatch::Stopwatch;
use crate::{Backend, PairFinder, Report, Result, Sphere};

/// Bodies move less than a spacing between builds, so their order decays slowly.
const BUILDS_PER_SORT: u32 = 32;

const PAIR_SEARCH: &str = "pair search";

/// A Verlet list. How thick its skin is and when it is rebuilt change the speed of a run, and never
/// the result.
pub(super) struct Neighbours {
    /// For each slot, a sphere about where the body was, which holds it and its skin.
    envelopes: Vec<Sphere<f64>>,
    rows: Rows,
    skin: Skin,
    /// The frame of the traces, centred on the bodies when they were last sorted.
    frame: Frame,
    /// How many times the list has been built.
    builds: u32,
    /// The length of the last step that began.
    dt: f64,
    spans_images: bool,
    /// The sum of the squared speeds when the bodies were last synchronised, which saves the next
    /// build a pass.
    squared_speeds: Option<f64>,
    /// The rms speed at the last build.
    rms_speed: f64,
    /// Whether synchronising the bodies has already made the envelopes of the next build.
    has_new_envelopes: bool,
    /// Whether the list is unlikely to last through another step.
    foresees_escape: bool,
    /// False once a body may have left its skin.
    pub is_current: bool,
}

impl Neighbours {
    /// An empty list, with a skin to suit these bodies.
    pub fn new(particles: &[Particle]) -> Self {
        Self {
            envelopes: Vec::new(),
            rows: Rows::default(),
            skin: Skin::new(particles),
            frame: Frame::around(&[]),
            builds: 0,
            dt: 0.0,
            spans_images: false,
            squared_speeds: None,
            rms_speed: 0.0,
            has_new_envelopes: false,
            foresees_escape: false,
            is_current: false,
        }
    }

    /// Skins that nothing leaves, and no pairs.
    #[cfg(test)]
    pub fn unbounded(count: usize) -> Self {
        Self {
            envelopes: vec![Sphere::new([0.0; 3], 1e100); count],
            ..Self::new(&[])
        }
    }

    /// Drops a list that the coming step would outrun. It would be built again either way, and
    /// doing so first saves cutting the step into two windows.
    pub fn begin_step(&mut self, dt: f64) {
        self.dt = dt;
        self.is_current &= !self.foresees_escape;
    }

    /// Unless the list is current, builds it about the positions at `time`. Slots may change.
    pub fn refresh(
        &mut self,
        bodies: &mut [Body],
        time: f64,
        physics: &Physics,
        finder: &mut PairFinder,
        watch: &mut Stopwatch,
    ) -> Result<()> {
        if self.is_current {
            return Ok(());
        }
        if self.is_due_a_sort() {
            self.frame = Frame::around(bodies);
            sort_into_blocks(bodies, &self.frame);
            watch.lap("sorting");
        }
        self.builds = self.builds.wrapping_add(1);
        self.rms_speed = self.measure_rms_speed(bodies, time, physics);
        if !std::mem::take(&mut self.has_new_envelopes) {
            self.wrap_in_envelopes(bodies, time, physics);
            watch.lap("envelopes");
        }
        self.fill_rows(finder, watch)?;
        (self.skin).adjust(bodies, &self.rows, self.rms_speed * self.dt, physics);
        self.is_current = true;
        self.foresees_escape = false;
        Ok(())
    }

    fn is_due_a_sort(&self) -> bool {
        self.builds.is_multiple_of(BUILDS_PER_SORT)
    }

    /// Lists every two envelopes that touch.
    fn fill_rows(&mut self, finder: &mut PairFinder, watch: &mut Stopwatch) -> Result<()> {
        finder.find_rows(&self.envelopes, &mut self.rows)?;
        watch.lap(PAIR_SEARCH);
        split_search_time(finder.report(), watch);
        Ok(())
    }

    fn measure_rms_speed(&mut self, bodies: &[Body], time: f64, physics: &Physics) -> f64 {
        let squared_speed = |body: &Body| body.leg.reached(time, physics).1.length_squared();
        let of_chunk = |chunk: &[Body]| chunk.iter().map(squared_speed).sum::<f64>();
        let squared_speeds = (self.squared_speeds.take().filter(|_| time == 0.0))
            .unwrap_or_else(|| parallel::map(bodies.chunks(CHUNK), of_chunk).iter().sum());
        (squared_speeds / bodies.len() as f64).sqrt()
    }

    fn wrap_in_envelopes(&mut self, bodies: &[Body], time: f64, physics: &Physics) {
        let sizes = Envelopes::new(self.skin, self.rms_speed, physics);
        self.envelopes.resize(bodies.len(), Sphere::default());
        let chunks = bodies.chunks(CHUNK).zip(self.envelopes.chunks_mut(CHUNK));
        let largest_by_chunk = parallel::map(chunks, |(bodies, envelopes)| {
            let radii = bodies.iter().zip(envelopes).map(|(body, envelope)| {
                let (position, velocity) = body.leg.reached(time, physics);
                *envelope = sizes.around(position, velocity, body.radius);
                envelope.radius
            });
            radii.fold(0.0, f64::max)
        });
        let largest = largest_by_chunk.into_iter().fold(0.0, f64::max);
        self.note_largest_envelope(largest, physics);
    }

    fn note_largest_envelope(&mut self, radius: f64, physics: &Physics) {
        self.spans_images = 8.0 * radius >= physics.lattice.shortest_period();
    }

    /// Calls [`synchronise`] on the bodies, and finds out whether the list still holds. If the list
    /// was meant to last only one step, the same pass makes the next step's envelopes and `traces`.
    pub fn synchronise(
        &mut self,
        bodies: &mut [Body],
        traces: &mut Traces,
        time: Option<f64>,
        physics: &Physics,
    ) -> Summary {
        self.envelopes.resize(bodies.len(), Sphere::default());
        let renews = self.skin.lasts_one_step && !self.is_due_a_sort();
        self.has_new_envelopes = renews && time.is_some();
        traces.forget();
        let summary = match time.filter(|_| renews) {
            Some(time) => {
                let sizes = Envelopes::new(self.skin, self.rms_speed, physics);
                let tracer = Tracer::new(self.frame, physics.gravity, 0.0, self.dt);
                let envelopes = &mut self.envelopes;
                let traces = traces.room_in_advance(bodies.len(), tracer);
                let summary = synchronise_and_renew(
                    bodies, envelopes, &sizes, traces, &tracer, time, physics,
                );
                self.note_largest_envelope(summary.largest_envelope, physics);
                summary
            }
            None => synchronise(bodies, &mut self.envelopes, time, physics),
        };
        self.is_current &= !summary.has_escape && !self.has_new_envelopes;
        self.foresees_escape |= summary.foresees_escape;
        self.squared_speeds = Some(summary.squared_speeds);
        summary
    }

    /// Whether the box is so small that a pair may meet at an image other than the nearest.
    #[inline(always)]
    pub fn spans_images(&self) -> bool {
        self.spans_images
    }

    /// The offset of `position` from the centre of the body's envelope, and the longest that this
    /// offset may get within a step.
    #[inline(always)]
    pub fn strayed(&self, slot: u32, body: &Body, position: DVec3) -> (DVec3, f64) {
        let envelope = &self.envelopes[slot as usize];
        // The last thousandth is kept back for rounding.
        let skin = 0.999 * (envelope.radius - body.radius);
        (position - DVec3::from(envelope.centre), skin)
    }

    #[inline(always)]
    pub fn envelope(&self, slot: u32) -> &Sphere<f64> {
        &self.envelopes[slot as usize]
    }

    #[inline(always)]
    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    pub fn frame(&self) -> &Frame {
        &self.frame
    }
}

/// Reports the main stages of the pair search under their own names, and takes their time off the
/// search's.
fn split_search_time(report: &Report, watch: &mut Stopwatch) {
    for stage in &report.stages {
        let part = match (report.backend, stage.name) {
            (_, "neighbour rows") => "neighbour rows",
            (Backend::Gpu, "tiles" | "upload") => "upload",
            (Backend::Gpu, "download") => "readback",
            (Backend::Gpu, _) => "GPU",
            _ => continue,
        };
        watch.add(part, stage.seconds);
        watch.add(PAIR_SEARCH, -stage.seconds);
    }
    watch.device_seconds += report.device_seconds;
}
