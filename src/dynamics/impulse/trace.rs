//! A body's path through a window in single precision, for ruling out impacts cheaply.

use glam::DVec3;

use super::body::{Body, CHUNK};
use crate::dynamics::scales::bounds;
use crate::parallel;

/// A trace's radius grows by this share of its largest coordinate. That is some thirty roundings,
/// which covers making the trace and testing it.
const ROUNDING: f64 = 4e-6;

/// It also grows by this much, so that no square in a test underflows.
const LEAST_RADIUS: f64 = 1e-12;

/// Past this, a square in a test might overflow.
pub(super) const LARGEST_COORDINATE: f64 = 1e9;

/// The bits of a trace's history that hold a share of the window, and their unit.
pub(super) const SHARE_BITS: u32 = 0xffff;
pub(super) const SHARE_UNIT: f32 = 1.0 / (1 << 15) as f32;

/// A swept sphere around the body's latest leg, extended over the whole window. It is in a frame
/// that falls freely, where every leg is straight.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(32))]
pub(super) struct Trace {
    /// At the start of the window.
    pub position: [f32; 3],
    /// Padded for rounding. It is infinite if the other fields are out of range.
    pub radius: f32,
    /// From the start of the window to its end.
    pub displacement: [f32; 3],
    /// Bounds how far from this line the body was on its earlier legs in the window.
    ///
    /// The low 16 bits are the share of the window at its last impact. The high 16 bits are the top
    /// half of an `f32`: the sum of the sizes of its changes of velocity. Going back in time from
    /// the last impact, the earlier legs leave the line no faster than that.
    pub history: u32,
}

/// The origin and the unit of length of traces, which bring a scene of any size into the range of
/// `f32`. If the bodies move far from the origin, their traces get more padding for rounding, and
/// so still hold them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Frame {
    origin: DVec3,
    /// Units of the frame in one of the scene.
    pub scale: f64,
}

impl Frame {
    /// Centred on the bodies, which then lie within about a unit.
    pub fn around(bodies: &[Body]) -> Self {
        let Some(first) = bodies.first() else {
            return Self {
                origin: DVec3::ZERO,
                scale: 1.0,
            };
        };
        let (low, high) = bounds(bodies.iter().map(|body| body.leg.position));
        let extent = (high - low).max_element().max(first.radius);
        Self {
            origin: 0.5 * (low + high),
            scale: if extent > 1e-100 { 1.0 / extent } else { 1.0 },
        }
    }

    #[inline(always)]
    pub fn place(&self, position: DVec3) -> DVec3 {
        (position - self.origin) * self.scale
    }
}

/// Makes the traces of one window.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Tracer {
    frame: Frame,
    gravity: DVec3,
    start: f64,
    duration: f64,
    inverse_duration: f64,
    /// The padding that every trace gets.
    least_padding: f64,
}

impl Tracer {
    pub fn new(frame: Frame, gravity: DVec3, start: f64, end: f64) -> Self {
        // Far from the scene's origin, or after a long fall, even f64 rounds by enough to matter.
        let furthest = frame.origin.abs().max_element() + gravity.length() * end * end;
        Self {
            frame,
            gravity,
            start,
            duration: end - start,
            inverse_duration: (end - start).recip(),
            least_padding: LEAST_RADIUS + 16.0 * f64::EPSILON * furthest * frame.scale,
        }
    }

    /// The share of the window that has passed at `time`.
    #[inline(always)]
    pub fn share(&self, time: f64) -> f32 {
        ((time - self.start) * self.inverse_duration) as f32
    }

    /// The trace of a body that has no earlier legs in the window.
    #[inline(always)]
    pub fn trace(&self, body: &Body) -> Trace {
        let scale = self.frame.scale;
        let leg = &body.leg;
        let (position, velocity) = match leg.start == self.start {
            true => (leg.position, leg.velocity),
            false => leg.at(self.start, self.gravity),
        };
        let position = self.frame.place(position);
        let displacement = velocity * (self.duration * scale);
        let radius = body.radius * scale;
        // Impacts are solved from where the leg began, so that place adds rounding too.
        let departure = self.frame.place(body.leg.position);
        let largest =
            (position.abs() + displacement.abs() + departure.abs()).max_element() + radius;
        Trace {
            position: position.as_vec3().into(),
            radius: match largest < LARGEST_COORDINATE {
                true => (radius + ROUNDING * largest + self.least_padding) as f32,
                false => f32::INFINITY,
            },
            displacement: displacement.as_vec3().into(),
            history: 0,
        }
    }

    /// The trace of a body whose velocity has just changed by `change`. `before` is its previous
    /// trace.
    #[inline(always)]
    pub fn after_impact(&self, body: &Body, before: &Trace, change: DVec3) -> Trace {
        let change = change.length() * (self.duration * self.frame.scale);
        let changes = f32::from_bits(before.history & !SHARE_BITS) + change as f32;
        // Both halves of the history are rounded up, so that they stay upper bounds. If the sum
        // overflows to infinity, no pair with this body is ever ruled out.
        let changes = ((1.00001 * changes).min(f32::MAX).to_bits() | SHARE_BITS) + 1;
        let share = (self.share(body.leg.start).min(1.0) / SHARE_UNIT) as u32 + 2;
        Trace {
            history: changes | share.max(before.history & SHARE_BITS),
            ..self.after_undo(body, before)
        }
    }

    /// The trace of a body that is back on an earlier leg. The bounds of its longer history, in
    /// `before`, hold for the part that is left.
    #[inline(always)]
    pub fn after_undo(&self, body: &Body, before: &Trace) -> Trace {
        let trace = self.trace(body);
        Trace {
            radius: trace.radius.max(before.radius),
            history: before.history,
            ..trace
        }
    }
}

/// A trace for each slot.
#[derive(Default)]
pub(super) struct Traces {
    list: Vec<Trace>,
    /// The tracer that made them, if they were made in advance of their window.
    made_by: Option<Tracer>,
}

impl Traces {
    /// Room for traces that the caller makes ahead of their window.
    pub fn room_in_advance(&mut self, count: usize, tracer: Tracer) -> &mut [Trace] {
        self.made_by = Some(tracer);
        self.list.resize(count, Trace::default());
        &mut self.list
    }

    /// Discards traces that were made in advance. Call it when the bodies change between steps.
    pub fn forget(&mut self) {
        self.made_by = None;
    }

    /// The traces of a window that is about to run. They are made now, unless that was done in
    /// advance.
    pub fn for_window(&mut self, bodies: &[Body], tracer: &Tracer) -> &mut [Trace] {
        if self.made_by.take() != Some(*tracer) {
            self.list.clear();
            parallel::extend(&mut self.list, bodies.len(), CHUNK, |slot| {
                tracer.trace(&bodies[slot])
            });
        }
        &mut self.list
    }
}
