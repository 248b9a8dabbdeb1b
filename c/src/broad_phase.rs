//! A scene that is kept from frame to frame: its edits, and the events of an update.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{RwLockReadGuard, RwLockWriteGuard};

use cellide::index::Handle;

use crate::choices::Backend;
use crate::domain::{Domain, read_domain};
use crate::guarded::{Guarded, destroy};
use crate::pointers::{Out, borrow, start_of};
use crate::shape::{Filter, Shape, read_filter, read_shape};
use crate::status::{Result, Status, call};

/// Keeps a scene's touching pairs from frame to frame, at a cost only for the bodies that changed. A call
/// that fails changes nothing. Wherever it takes a `filter`, NULL is in all groups and pairs with all.
pub struct BroadPhase(Guarded<PhaseState>);

/// Names a body in one broad phase, until the body is removed. It is never zero.
pub type BodyHandle = u64;

/// Two touching bodies, by their ids, the lower first.
#[repr(C)]
pub struct IdPair {
    pub a: u64,
    pub b: u64,
}

/// What an update changed. The arrays are sorted, and are NULL if empty. They are valid until the broad
/// phase is updated again or destroyed, so you may edit bodies as you go through them.
#[derive(Default)]
#[repr(C)]
pub struct Events {
    /// The pairs that touch now, and did not at the update before.
    pub began: *const IdPair,
    pub began_count: usize,
    /// The pairs that no longer touch. Handle these first: if a new body took the id and the place of a
    /// removed one, a pair is in both arrays.
    pub ended: *const IdPair,
    pub ended_count: usize,
}

pub(crate) struct PhaseState {
    pub(crate) phase: cellide::BroadPhase<f64>,
    pub(crate) key: HandleKey,
}

/// Scrambles the generation in the handles that C sees. A live body's generation is even and a key is
/// odd, so a zeroed handle is never valid. Each broad phase has its own key, so another's handles are
/// stale too, unless by a chance of one in 2^31.
#[derive(Clone, Copy)]
pub(crate) struct HandleKey(u64);

impl HandleKey {
    fn next() -> Self {
        static CREATED: AtomicU32 = AtomicU32::new(0);
        let odd = CREATED.fetch_add(2, Ordering::Relaxed) | 1;
        // An odd factor keeps the keys odd and distinct, and spreads them over all the bits.
        Self(u64::from(odd.wrapping_mul(0x9E37_79B9)) << 32)
    }

    pub(crate) fn encode(self, handle: Handle) -> BodyHandle {
        handle.to_bits() ^ self.0
    }

    fn decode(self, body: BodyHandle) -> Handle {
        Handle::from_bits(body ^ self.0)
    }
}

pub(crate) unsafe fn share<'a>(
    phase: *const BroadPhase,
) -> Result<RwLockReadGuard<'a, PhaseState>> {
    unsafe { borrow(phase, "phase") }?.0.read()
}

unsafe fn lock<'a>(phase: *mut BroadPhase) -> Result<RwLockWriteGuard<'a, PhaseState>> {
    unsafe { borrow(phase, "phase") }?.0.write()
}

/// Makes an empty broad phase. `backend` is a `cellide_backend`, for the updates in which so many bodies
/// have moved far that the whole scene is searched.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellide_broad_phase_create(
    backend: u32,
    domain: *const Domain,
    phase: *mut *mut BroadPhase,
) -> Status {
    call(|| {
        let out = unsafe { Out::new(phase, "phase") }?;
        let mut phase = cellide::BroadPhase::new(unsafe { read_domain(domain) }?)?;
        phase.set_backend(Backend::decode(backend, "backend")?.into())?;
        let key = HandleKey::next();
        let state = Guarded::new(PhaseState { phase, key });
        out.set(Box::into_raw(Box::new(BroadPhase(state))));
        Ok(())
    })
}

/// Frees a broad phase, its bodies and its events. With NULL it does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellide_broad_phase_destroy(phase: *mut BroadPhase) -> Status {
    call(|| unsafe { destroy(phase, "phase", |phase| &phase.0) })
}

/// Adds a body. Events and queries call it `id`, which no other body may have. Edits take `*body`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellide_broad_phase_insert(
    phase: *mut BroadPhase,
    shape: *const Shape,
    filter: *const Filter,
    id: u64,
    body: *mut BodyHandle,
) -> Status {
    call(|| {
        let out = unsafe { Out::new(body, "body") }?;
        let mut state = unsafe { lock(phase) }?;
        let shape = unsafe { read_shape(shape, "shape") }?;
        let filter = unsafe { read_filter(filter) }?;
        let handle = state.phase.insert(shape, filter, id)?;
        out.set(state.key.encode(handle));
        Ok(())
    })
}

/// Gives a body a new place, size or kind.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellide_broad_phase_move(
    phase: *mut BroadPhase,
    body: BodyHandle,
    shape: *const Shape,
) -> Status {
    call(|| {
        let PhaseState { phase, key } = &mut *unsafe { lock(phase) }?;
        let shape = unsafe { read_shape(shape, "shape") }?;
        Ok(phase.move_to(key.decode(body), shape)?)
    })
}

/// Takes a body out. The next update ends its pairs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellide_broad_phase_remove(
    phase: *mut BroadPhase,
    body: BodyHandle,
) -> Status {
    call(|| {
        let PhaseState { phase, key } = &mut *unsafe { lock(phase) }?;
        phase.remove(key.decode(body))?;
        Ok(())
    })
}

/// Changes a body's collision groups.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellide_broad_phase_set_filter(
    phase: *mut BroadPhase,
    body: BodyHandle,
    filter: *const Filter,
) -> Status {
    call(|| {
        let PhaseState { phase, key } = &mut *unsafe { lock(phase) }?;
        let filter = unsafe { read_filter(filter) }?;
        Ok(phase.set_filter(key.decode(body), filter)?)
    })
}

/// Marks a body as scenery, or unmarks it. Two static bodies never pair. A sleeping body needs no mark.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellide_broad_phase_set_static(
    phase: *mut BroadPhase,
    body: BodyHandle,
    is_static: bool,
) -> Status {
    call(|| {
        let PhaseState { phase, key } = &mut *unsafe { lock(phase) }?;
        Ok(phase.set_static(key.decode(body), is_static)?)
    })
}

/// Brings the pairs up to date with the edits, and gives those that began and ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellide_broad_phase_update(
    phase: *mut BroadPhase,
    events: *mut Events,
) -> Status {
    call(|| {
        let out = unsafe { Out::new(events, "events") }?;
        let PhaseState { phase, .. } = &mut *unsafe { lock(phase) }?;
        phase.update()?;
        out.set(Events {
            began: start_of(phase.began()).cast(),
            began_count: phase.began().len(),
            ended: start_of(phase.ended()).cast(),
            ended_count: phase.ended().len(),
        });
        Ok(())
    })
}
