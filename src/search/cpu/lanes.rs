//! Vector operations for which WebAssembly has no quick instruction, in forms that it runs well.

use fearless_simd::{f32x8, mask32x8, prelude::*, u32x8};

use super::storage::{LANES, Real};

const IS_WASM: bool = cfg!(target_arch = "wasm32");

/// Writes the lanes that `keep` selects to the start of `out`, and may spoil the rest of its first eight.
#[inline(always)]
pub fn store_selected<S: Simd>(simd: S, values: u32x8<S>, keep: mask32x8<S>, out: &mut [u32]) {
    let out = &mut out[..LANES];
    if !IS_WASM {
        return values.compress(keep).store_slice(out);
    }
    // Each half is one shuffle. The whole vector would be packed byte by byte.
    let (low, high) = simd.split_u32x8(values);
    let (keep_low, keep_high) = simd.split_mask32x8(keep);
    let low_count = (keep_low.to_bitmask() & 15).count_ones() as usize;
    low.compress(keep_low).store_slice(&mut out[..4]);
    high.compress(keep_high)
        .store_slice(&mut out[low_count..][..4]);
}

/// The larger of each two lanes. WebAssembly's own maximum takes many instructions to handle NaN.
#[inline(always)]
pub fn larger<S: Simd, T: Real>(a: T::Lanes<S>, b: T::Lanes<S>) -> T::Lanes<S> {
    match IS_WASM {
        true => b.simd_lt(a).select(a, b),
        false => a.max(b),
    }
}

/// The counterpart of [`larger`].
#[inline(always)]
pub fn smaller<S: Simd, T: Real>(a: T::Lanes<S>, b: T::Lanes<S>) -> T::Lanes<S> {
    match IS_WASM {
        true => a.simd_lt(b).select(a, b),
        false => a.min(b),
    }
}

/// It goes by way of a float's exponent, since WebAssembly cannot shift each lane by its own count.
#[inline(always)]
pub fn power_of_two<S: Simd>(exponents: u32x8<S>) -> u32x8<S> {
    if !IS_WASM {
        return u32x8::splat(exponents.simd, 1) << exponents;
    }
    // Adding 2^23 leaves a small whole number in the low bits, more cheaply than a conversion.
    let floats: f32x8<S> = ((exponents + 127) << 23).bitcast();
    let shifted: u32x8<S> = (floats + 8_388_608.0).bitcast();
    shifted & 0xFFFF
}
