//! A hint to the processor, which hides the latency of memory. It changes no result.

const CACHE_LINE: usize = 64;

/// Asks for a value's first cache line.
#[inline(always)]
pub(crate) fn prefetch<T>(value: &T) {
    ask_for(std::ptr::from_ref(value).cast());
}

/// Asks for the whole of the item that is `distance` further on in an array, which need not be that long.
#[inline(always)]
pub(crate) fn prefetch_past<T>(item: &T, distance: usize) {
    let start = std::ptr::from_ref(item).wrapping_add(distance).cast::<i8>();
    for line in 0..size_of::<T>().div_ceil(CACHE_LINE) {
        ask_for(start.wrapping_add(line * CACHE_LINE));
    }
}

#[inline(always)]
fn ask_for(address: *const i8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch neither reads nor faults.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
