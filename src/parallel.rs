//! Parallel loops on the current rayon pool.
//!
//! Each use of a rayon iterator compiles a copy of its scheduler. These functions all end in one
//! that is not generic, which keeps the build short. They cost a virtual call and a lock for each
//! item, so an item should be a chunk of work: `parallel::for_each(bodies.chunks_mut(4096), …)`.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

/// Cuts `0..count` into consecutive ranges of `length`. The last may be shorter.
pub(crate) fn ranges(count: usize, length: usize) -> impl Iterator<Item = Range<usize>> {
    (0..count.div_ceil(length)).map(move |number| number * length..count.min((number + 1) * length))
}

/// Calls `task` on every item.
pub(crate) fn for_each<T: Send>(items: impl IntoIterator<Item = T>, task: impl Fn(T) + Sync) {
    let items = to_share(items);
    run(items.len(), &|index| task(take(&items[index])));
}

/// The results of `task`, in the order of the items. So a fold over them is repeatable.
pub(crate) fn map<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    task: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let items = to_share(items);
    let results: Vec<Mutex<Option<R>>> = items.iter().map(|_| Mutex::new(None)).collect();
    run(items.len(), &|index| {
        let result = task(take(&items[index]));
        *lock(&results[index]) = Some(result);
    });
    results.iter().map(take).collect()
}

/// Calls `task` on every item until it fails, and returns the error of the earliest item that
/// does. Each call gets scratch space that `new_scratch` made, and that earlier calls may have used.
pub(crate) fn try_for_each_with<T: Send, S, E: Send>(
    items: impl IntoIterator<Item = T>,
    new_scratch: impl Fn() -> S + Sync,
    task: impl Fn(&mut S, T) -> Result<(), E> + Sync,
) -> Result<(), E> {
    let items = to_share(items);
    let failure: Mutex<Option<(usize, E)>> = Mutex::new(None);
    let is_past_failure = |index| lock(&failure).as_ref().is_some_and(|(at, _)| *at < index);
    run_in_ranges(items.len(), &|range| {
        let mut scratch = new_scratch();
        for index in range.take_while(|&index| !is_past_failure(index)) {
            if let Err(error) = task(&mut scratch, take(&items[index])) {
                let mut failure = lock(&failure);
                if failure.as_ref().is_none_or(|(at, _)| index < *at) {
                    *failure = Some((index, error));
                }
            }
        }
    });
    let failure = lock(&failure).take();
    failure.map_or(Ok(()), |(_, error)| Err(error))
}

/// [`try_for_each_with`] for a task that needs no scratch space.
pub(crate) fn try_for_each<T: Send, E: Send>(
    items: impl IntoIterator<Item = T>,
    task: impl Fn(T) -> Result<(), E> + Sync,
) -> Result<(), E> {
    try_for_each_with(items, || (), |(), item| task(item))
}

/// [`try_for_each_with`] for a task that cannot fail.
pub(crate) fn for_each_with<T: Send, S>(
    items: impl IntoIterator<Item = T>,
    new_scratch: impl Fn() -> S + Sync,
    task: impl Fn(&mut S, T) + Sync,
) {
    let items = to_share(items);
    run_in_ranges(items.len(), &|range| {
        let mut scratch = new_scratch();
        range.for_each(|index| task(&mut scratch, take(&items[index])));
    });
}

/// `value(0)` up to `value(count - 1)`. A thread makes `chunk` of them at a time.
pub(crate) fn collect<R: Send>(
    count: usize,
    chunk: usize,
    value: impl Fn(usize) -> R + Sync,
) -> Vec<R> {
    let mut values = Vec::new();
    extend(&mut values, count, chunk, value);
    values
}

/// Like [`collect`], but appends to `values`.
pub(crate) fn extend<R: Send>(
    values: &mut Vec<R>,
    count: usize,
    chunk: usize,
    value: impl Fn(usize) -> R + Sync,
) {
    values.reserve(count);
    let places = values.spare_capacity_mut()[..count].chunks_mut(chunk);
    for_each(places.enumerate(), |(number, places)| {
        for (place, index) in places.iter_mut().zip(number * chunk..) {
            place.write(value(index));
        }
    });
    // SAFETY: the loop wrote all `count` places. A panic in it does not get this far.
    unsafe { values.set_len(values.len() + count) };
}

/// The results of `task(index, item)`, which may also change the item. A thread takes `chunk`
/// items at a time.
pub(crate) fn map_mut<T: Send, R: Send>(
    items: &mut [T],
    chunk: usize,
    task: impl Fn(usize, &mut T) -> R + Sync,
) -> Vec<R> {
    let count = items.len();
    let mut results = Vec::with_capacity(count);
    let places = results.spare_capacity_mut()[..count].chunks_mut(chunk);
    let chunks = items.chunks_mut(chunk).zip(places).enumerate();
    for_each(chunks, |(number, (items, places))| {
        for ((item, place), index) in items.iter_mut().zip(places).zip(number * chunk..) {
            place.write(task(index, item));
        }
    });
    // SAFETY: the loop wrote all `count` places. A panic in it does not get this far.
    unsafe { results.set_len(count) };
    results
}

/// Appends a copy of a long slice to `values`.
pub(crate) fn append<T: Copy + Send + Sync>(values: &mut Vec<T>, more: &[T]) {
    let chunk = (1 << 18) / size_of::<T>();
    values.reserve(more.len());
    let places = values.spare_capacity_mut()[..more.len()].chunks_mut(chunk);
    for_each(places.zip(more.chunks(chunk)), |(places, more)| {
        places.write_copy_of_slice(more);
    });
    // SAFETY: as in `extend`.
    unsafe { values.set_len(values.len() + more.len()) };
}

/// Runs two tasks, at once if a thread is free.
pub(crate) fn join<A: Send, B: Send>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    let (first, second) = (Mutex::new(Some(first)), Mutex::new(Some(second)));
    let results = (Mutex::new(None), Mutex::new(None));
    run(2, &|index| match index {
        0 => *lock(&results.0) = Some(take(&first)()),
        _ => *lock(&results.1) = Some(take(&second)()),
    });
    (take(&results.0), take(&results.1))
}

/// Runs `task` on a thread of the pool, from where parallel loops start sooner than from outside.
pub(crate) fn inside_pool<R: Send>(task: impl FnOnce() -> R + Send) -> R {
    rayon::scope(|_| task())
}

fn run(count: usize, task: &(dyn Fn(usize) + Sync)) {
    if count <= 1 {
        return (0..count).for_each(task);
    }
    (0..count).into_par_iter().for_each(task);
}

/// Gives each thread several ranges, so that it can share scratch space within one and still even
/// out the load.
fn run_in_ranges(count: usize, task: &(dyn Fn(Range<usize>) + Sync)) {
    let length = count.div_ceil(16 * rayon::current_num_threads()).max(1);
    run(count.div_ceil(length), &|number| {
        task(number * length..count.min((number + 1) * length));
    });
}

/// Puts each item where any thread can take it.
fn to_share<T>(items: impl IntoIterator<Item = T>) -> Vec<Mutex<Option<T>>> {
    items
        .into_iter()
        .map(|item| Mutex::new(Some(item)))
        .collect()
}

fn take<T>(place: &Mutex<Option<T>>) -> T {
    lock(place)
        .take()
        .expect("each place is filled and taken once")
}

/// Locks a mutex, even one that another thread held when it panicked.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_the_order_of_the_items() {
        let squares: Vec<usize> = (0..1000).map(|n| n * n).collect();
        assert_eq!(map(0..1000, |n| n * n), squares);
        assert_eq!(collect(1000, 7, |n| n * n), squares);
        let mut roots: Vec<usize> = (0..1000).collect();
        let square = |index, root: &mut usize| index * std::mem::take(root);
        assert_eq!(map_mut(&mut roots, 7, square), squares);
        assert_eq!(roots, [0; 1000]);
        assert_eq!(join(|| 1, || "two"), (1, "two"));
        assert!(ranges(1000, 7).flatten().eq(0..1000));
    }

    #[test]
    fn the_earliest_failure_is_the_one_returned() {
        let fail_from = |n: usize| if n % 100 == 37 { Err(n) } else { Ok(()) };
        assert_eq!(try_for_each(0..5000, fail_from), Err(37));
        assert_eq!(try_for_each(0..37, fail_from), Ok(()));
    }
}
