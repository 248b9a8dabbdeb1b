//! The search from scratch.

use std::sync::RwLockWriteGuard;

use cellide::{NeighbourLists, PairFinder, check_memory};

use crate::bodies::{Bodies, Copies, Set};
use crate::choices::Backend;
use crate::domain::{Domain, read_domain};
use crate::guarded::{Guarded, destroy};
use crate::lists::Lists;
use crate::pointers::{Out, borrow, start_of};
use crate::status::{Failure, Result, Status, call};

/// Finds every touching pair. Keep one between frames, since it reuses its buffers. Its results are
/// valid until its next search, or until it is destroyed.
pub struct Finder(Guarded<FinderState>);

struct FinderState {
    finder: PairFinder,
    dim: usize,
    is_sorted: bool,
    copies: [Copies; 2],
    lists: NeighbourLists,
}

/// Two touching bodies, by their indices in your arrays.
#[repr(C)]
pub struct Pair {
    pub i: u32,
    pub j: u32,
}

// Lists of the library's pairs are handed to C as they are.
const _: () = assert!(size_of::<Pair>() == size_of::<cellide::Pair>());

unsafe fn lock<'a>(finder: *mut Finder) -> Result<RwLockWriteGuard<'a, FinderState>> {
    unsafe { borrow(finder, "finder") }?.0.write()
}

/// Makes a finder for open 3D space, with no margin. `backend` is a `cellide_backend`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellide_finder_create(backend: u32, finder: *mut *mut Finder) -> Status {
    call(|| {
        let out = unsafe { Out::new(finder, "finder") }?;
        let state = FinderState {
            finder: PairFinder::new(Backend::decode(backend, "backend")?.into())?,
            dim: 3,
            is_sorted: true,
            copies: Default::default(),
            lists: NeighbourLists::default(),
        };
        out.set(Box::into_raw(Box::new(Finder(Guarded::new(state)))));
        Ok(())
    })
}

/// Frees a finder and its results. With NULL it does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellide_finder_destroy(finder: *mut Finder) -> Status {
    call(|| unsafe { destroy(finder, "finder", |finder| &finder.0) })
}

/// Chooses 2D or 3D, the periodic axes and the tilt. Bodies pair once if any of their images touch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellide_finder_set_domain(
    finder: *mut Finder,
    domain: *const Domain,
) -> Status {
    call(|| {
        let mut state = unsafe { lock(finder) }?;
        let domain = unsafe { read_domain(domain) }?;
        state.finder.set_domain(domain);
        state.dim = domain.dim();
        Ok(())
    })
}

/// Makes bodies pair if the gap between them is at most `margin`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellide_finder_set_margin(finder: *mut Finder, margin: f64) -> Status {
    call(|| {
        let mut state = unsafe { lock(finder) }?;
        // The search checks this too, but by then the old margin would be lost.
        if !(0.0..=1e150).contains(&margin) {
            let reason = format!("is {margin:?}, and must be from 0 to 1e150");
            return Err(Failure::argument("margin", reason));
        }
        state.finder.set_margin(margin);
        Ok(())
    })
}

/// Makes a search fail if it has more pairs than this. The default is 250,000,000.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellide_finder_set_max_pairs(
    finder: *mut Finder,
    max_pairs: usize,
) -> Status {
    call(|| {
        unsafe { lock(finder) }?.finder.set_max_pairs(max_pairs);
        Ok(())
    })
}

/// Whether pairs come in order of `i` and then `j`, which is the default. Unsorted pairs are quicker,
/// and their order may change from run to run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellide_finder_set_sorted(finder: *mut Finder, sorted: bool) -> Status {
    call(|| {
        unsafe { lock(finder) }?.is_sorted = sorted;
        Ok(())
    })
}

/// Finds the pairs within one set, each once, with `i < j`. If there are none, `*pairs` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellide_finder_find(
    finder: *mut Finder,
    bodies: *const Bodies,
    pairs: *mut *const Pair,
    count: *mut usize,
) -> Status {
    call(|| unsafe { find(finder, (bodies, "bodies"), None, pairs, count) })
}

/// Finds the pairs with `i` from `first` and `j` from `second`. The sets may differ in kind and in
/// precision.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellide_finder_find_between(
    finder: *mut Finder,
    first: *const Bodies,
    second: *const Bodies,
    pairs: *mut *const Pair,
    count: *mut usize,
) -> Status {
    call(|| unsafe { find(finder, (first, "first"), Some(second), pairs, count) })
}

/// Finds the pairs within one set, as a list for each body. A pair is in both its bodies' lists.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellide_finder_find_lists(
    finder: *mut Finder,
    bodies: *const Bodies,
    lists: *mut Lists,
) -> Status {
    call(|| {
        let out = unsafe { Out::new(lists, "lists") }?;
        let state = &mut *unsafe { lock(finder) }?;
        let set = unsafe { Set::new(bodies, state.dim, "bodies") }?;
        state.lists = NeighbourLists::default();
        let pairs = state.finder.find(set.bodies(&mut state.copies[0])?)?;
        // A body's offset and a pair's two indices each take 8 bytes.
        check_memory(set.len() + pairs.len(), "bodies and pairs in lists", 8)?;
        state.lists = pairs.neighbour_lists();
        out.set(Lists::from(&state.lists));
        Ok(())
    })
}

unsafe fn find(
    finder: *mut Finder,
    (first, first_name): (*const Bodies, &'static str),
    second: Option<*const Bodies>,
    pairs: *mut *const Pair,
    count: *mut usize,
) -> Result<()> {
    // Each is zeroed even if the other is refused.
    let pairs = unsafe { Out::new(pairs, "pairs") };
    let count = unsafe { Out::new(count, "count") }?;
    let pairs = pairs?;
    let state = &mut *unsafe { lock(finder) }?;
    let [first_copies, second_copies] = &mut state.copies;
    let first = unsafe { Set::new(first, state.dim, first_name) }?.bodies(first_copies)?;
    let found = match second {
        None => state.finder.find(first)?,
        Some(second) => {
            let second = unsafe { Set::new(second, state.dim, "second") }?.bodies(second_copies)?;
            state.finder.find_between(first, second)?
        }
    };
    if state.is_sorted {
        found.sort();
    }
    pairs.set(start_of(found).cast());
    count.set(found.len());
    Ok(())
}
