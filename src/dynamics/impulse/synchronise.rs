//! The pass that brings every body to the same time, between steps. It does several small jobs at
//! once, because fetching a body from memory takes longer than any of them.

use glam::DVec3;

use super::body::{Body, CHUNK, Leg};
use super::skin::{Envelopes, NEAR};
use super::sum::ExactSum;
use super::trace::{Trace, Tracer};
use crate::Sphere;
use crate::dynamics::solver::Physics;
use crate::parallel;

/// What the pass found.
#[derive(Default)]
pub(super) struct Summary {
    pub kinetic_energy: ExactSum,
    pub squared_speeds: f64,
    /// The number of bodies that had stalled.
    pub stalls: u64,
    /// Whether any body is outside its envelope.
    pub has_escape: bool,
    /// Whether one would be after flying straight on for another step as long as the last.
    pub foresees_escape: bool,
    /// The largest radius among the envelopes, if they were made anew.
    pub largest_envelope: f64,
}

/// Brings every body to `time`, if a step ends then, and starts its first leg of the next. Then
/// wraps it into the box along with its envelope.
pub(super) fn synchronise(
    bodies: &mut [Body],
    envelopes: &mut [Sphere<f64>],
    time: Option<f64>,
    physics: &Physics,
) -> Summary {
    let chunks = bodies.chunks_mut(CHUNK).zip(envelopes.chunks_mut(CHUNK));
    let summaries = parallel::map(chunks, |(bodies, envelopes)| {
        let mut summary = Summary::default();
        for (body, envelope) in bodies.iter_mut().zip(envelopes) {
            let unwrapped = summary.add(body, time, physics);
            let strayed = unwrapped - DVec3::from(envelope.centre);
            envelope.centre = (body.leg.position - strayed).into();

            let skin = (envelope.radius - NEAR * body.radius).max(0.0);
            let ahead = strayed + body.leg.velocity * time.unwrap_or(0.0);
            summary.has_escape |= strayed.length_squared() >= skin * skin;
            summary.foresees_escape |= ahead.length_squared() >= skin * skin;
        }
        summary
    });
    summaries.iter().fold(Summary::default(), Summary::merge)
}

/// Like [`synchronise`], for a list that only ever lasts one step. Instead of checking the
/// envelopes, it makes new ones, and the traces of the next window too.
pub(super) fn synchronise_and_renew(
    bodies: &mut [Body],
    envelopes: &mut [Sphere<f64>],
    sizes: &Envelopes,
    traces: &mut [Trace],
    tracer: &Tracer,
    time: f64,
    physics: &Physics,
) -> Summary {
    let chunks = bodies.chunks_mut(CHUNK).zip(envelopes.chunks_mut(CHUNK));
    let chunks = chunks.zip(traces.chunks_mut(CHUNK));
    let summaries = parallel::map(chunks, |((bodies, envelopes), traces)| {
        let mut summary = Summary::default();
        for ((body, envelope), trace) in bodies.iter_mut().zip(envelopes).zip(traces) {
            summary.add(body, Some(time), physics);
            *envelope = sizes.around(body.leg.position, body.leg.velocity, body.radius);
            *trace = tracer.trace(body);
            if envelope.radius > summary.largest_envelope {
                summary.largest_envelope = envelope.radius;
            }
        }
        summary
    });
    summaries.iter().fold(Summary::default(), Summary::merge)
}

impl Summary {
    /// Synchronises one body, and adds it to the sums. Returns its position before wrapping.
    #[inline(always)]
    fn add(&mut self, body: &mut Body, time: Option<f64>, physics: &Physics) -> DVec3 {
        if let Some(time) = time {
            self.stalls += u64::from(body.leg.is_stalled(physics));
            let (position, velocity) = body.leg.reached(time, physics);
            body.leg = Leg::first(position, velocity);
        }
        let unwrapped = body.leg.position;
        (physics.lattice).wrap(&mut body.leg.position, &mut body.image);
        self.squared_speeds += body.leg.velocity.length_squared();
        self.kinetic_energy.add(body.kinetic_energy());
        unwrapped
    }

    fn merge(mut self, other: &Self) -> Self {
        self.kinetic_energy.merge(&other.kinetic_energy);
        self.squared_speeds += other.squared_speeds;
        self.stalls += other.stalls;
        self.has_escape |= other.has_escape;
        self.foresees_escape |= other.foresees_escape;
        self.largest_envelope = self.largest_envelope.max(other.largest_envelope);
        self
    }
}
