//! Conservative advancement: stepping through time by steps in which no impact can happen.

/// After this many steps the time reached is reported as an impact. That is too early, so nothing
/// is missed.
const MAX_ADVANCES: u32 = 100_000;

/// The finest tolerance, as a fraction of the coordinates. It is close to their rounding error.
pub(super) const MIN_RELATIVE_TOLERANCE: f64 = 1e-13;

/// Makes a duration finite and not negative. `min` ignores NaN, so NaN means no limit.
#[inline(always)]
pub(super) fn clamp_duration(duration: f64) -> f64 {
    0.0_f64.max(duration.min(f64::MAX))
}

/// Conservative advancement. At each time, `safe_delay` returns `None` if the shapes are within the
/// tolerance, and otherwise a step in which they cannot touch.
#[inline(always)]
pub(super) fn advance(
    duration: f64,
    mut safe_delay: impl FnMut(f64) -> Option<f64>,
) -> Option<f64> {
    let mut time = 0.0;
    for _ in 0..MAX_ADVANCES {
        let Some(delay) = safe_delay(time) else { break };
        let next = time + delay;
        if next > duration {
            return None;
        } else if next <= time || next.is_nan() {
            break;
        }
        time = next;
    }
    Some(time)
}
