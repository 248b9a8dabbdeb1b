//! The calls that only read a broad phase. They give their results to a callback, so that many threads
//! can make them at once and nobody has a buffer to size.

use std::ffi::c_void;

use crate::broad_phase::{BodyHandle, BroadPhase, HandleKey, IdPair, share};
use crate::choices::CastAction;
use crate::pointers::{Out, borrow};
use crate::shape::{Filter, Shape, read_filter, read_shape};
use crate::status::{Failure, Result, Status, call};

/// A shape that moves in a straight line without turning. With a point it is a ray.
#[repr(C)]
pub struct Cast {
    /// The shape at the start.
    pub shape: Shape,
    /// It may have any length but zero. Distances are not scaled by it.
    pub direction: [f64; 3],
    /// How far the shape goes. It may be INFINITY, unless an axis is periodic.
    pub max_distance: f64,
}

/// A body that a cast meets. In a periodic domain, each image of a body is a hit of its own.
#[derive(Default)]
#[repr(C)]
pub struct Hit {
    /// The body's handle, or zero if nothing was hit.
    pub body: BodyHandle,
    /// The body's id.
    pub id: u64,
    /// How far the cast went. It is zero if the cast starts inside the body.
    pub distance: f64,
    /// Add this to the body's position to get the periodic image that was hit.
    pub shift: [f64; 3],
}

/// Receives a pair. Return true to go on, or false to stop.
pub type PairVisitor =
    Option<unsafe extern "C" fn(context: *mut c_void, pair: *const IdPair) -> bool>;

/// Receives a body's id. Return true to go on, or false to stop.
pub type IdVisitor = Option<unsafe extern "C" fn(context: *mut c_void, id: u64) -> bool>;

/// Receives a hit. Return true to go on, or false to stop.
pub type HitVisitor = Option<unsafe extern "C" fn(context: *mut c_void, hit: *const Hit) -> bool>;

/// Returns a `cellide_cast_action` for a hit. `*distance` starts as the hit's. If your real shape lies
/// inside the stored one, set it to the distance to that.
pub type CastTest =
    Option<unsafe extern "C" fn(context: *mut c_void, hit: *const Hit, distance: *mut f64) -> u32>;

impl Hit {
    fn new(hit: cellide::index::Hit, key: HandleKey) -> Self {
        Self {
            body: key.encode(hit.handle),
            id: hit.id,
            distance: hit.distance,
            shift: hit.shift,
        }
    }
}

unsafe fn read_cast(cast: *const Cast) -> Result<cellide::index::Cast<f64>> {
    let cast = unsafe { borrow(cast, "cast") }?;
    let shape = unsafe { read_shape(&cast.shape, "cast.shape") }?;
    Ok(cellide::index::Cast::shape(
        shape,
        cast.direction,
        cast.max_distance,
    ))
}

fn required<Visitor>(visit: Option<Visitor>) -> Result<Visitor> {
    visit.ok_or_else(|| Failure::argument("visit", "is NULL"))
}

/// Visits all the pairs that touched at the last update. The same edits give the same order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellide_broad_phase_touching(
    phase: *const BroadPhase,
    visit: PairVisitor,
    context: *mut c_void,
) -> Status {
    call(|| {
        let state = unsafe { share(phase) }?;
        let visit = required(visit)?;
        for [a, b] in state.phase.touching() {
            if !unsafe { visit(context, &IdPair { a, b }) } {
                break;
            }
        }
        Ok(())
    })
}

/// Visits each body that touches `shape` once, in no fixed order. Queries and casts see an edit at once,
/// and see the bodies that a body with their `filter` could pair with.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellide_broad_phase_query(
    phase: *const BroadPhase,
    shape: *const Shape,
    filter: *const Filter,
    visit: IdVisitor,
    context: *mut c_void,
) -> Status {
    call(|| {
        let state = unsafe { share(phase) }?;
        let shape = unsafe { read_shape(shape, "shape") }?;
        let filter = unsafe { read_filter(filter) }?;
        let visit = required(visit)?;
        let stops = |id| !unsafe { visit(context, id) };
        state.phase.query_any(shape, filter, stops)?;
        Ok(())
    })
}

/// Finds the first hit that `test` takes, or with a NULL `test` the first of all. `test` is shown the
/// bodies roughly from near to far. If nothing is hit, the call succeeds and `hit->body` is zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellide_broad_phase_cast(
    phase: *const BroadPhase,
    cast: *const Cast,
    filter: *const Filter,
    test: CastTest,
    context: *mut c_void,
    hit: *mut Hit,
) -> Status {
    use cellide::index::CastAction::{Clip, Skip, Stop};

    call(|| {
        let out = unsafe { Out::new(hit, "hit") }?;
        let state = unsafe { share(phase) }?;
        let cast = unsafe { read_cast(cast) }?;
        let filter = unsafe { read_filter(filter) }?;
        let mut refusal = None;
        let first = state.phase.cast(cast, filter, |hit| {
            let mut distance = hit.distance;
            let Some(test) = test else {
                return Clip(distance);
            };
            let answer = unsafe { test(context, &Hit::new(hit, state.key), &mut distance) };
            match CastAction::decode(answer, "the result of `test`") {
                Ok(CastAction::Skip) => Skip,
                Ok(CastAction::Clip) => Clip(distance),
                Ok(CastAction::Stop) => Stop(distance),
                Err(failure) => {
                    refusal = Some(failure);
                    Stop(0.0)
                }
            }
        })?;
        if let Some(failure) = refusal {
            return Err(failure);
        }
        if let Some(first) = first {
            out.set(Hit::new(first, state.key));
        }
        Ok(())
    })
}

/// Visits every hit along a cast, from near to far.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellide_broad_phase_cast_all(
    phase: *const BroadPhase,
    cast: *const Cast,
    filter: *const Filter,
    visit: HitVisitor,
    context: *mut c_void,
) -> Status {
    call(|| {
        let state = unsafe { share(phase) }?;
        let cast = unsafe { read_cast(cast) }?;
        let filter = unsafe { read_filter(filter) }?;
        let visit = required(visit)?;
        for hit in state
            .phase
            .cast_all(cast, filter, |hit| Some(hit.distance))?
        {
            if !unsafe { visit(context, &Hit::new(hit, state.key)) } {
                break;
            }
        }
        Ok(())
    })
}
