//! When a falling body meets a fixed plane or sphere.

use glam::DVec3;

use super::{Approach, meeting};

/// When a `gap` to a plane closes, from a `closing` speed that grows at the rate `pull`.
#[inline]
pub(super) fn plane_meeting(gap: f64, closing: f64, pull: f64) -> Option<Approach> {
    if closing <= 0.0 && pull <= 0.0 {
        return None;
    }
    let squared = closing * closing + 2.0 * pull * gap;
    let (delay, speed) = if closing > 0.0 && gap <= 0.0 {
        (0.0, closing)
    } else if squared > 0.0 {
        let speed = squared.sqrt();
        if closing > 0.0 {
            (2.0 * gap / (closing + speed), speed)
        } else {
            ((speed - closing) / pull, speed)
        }
    } else if closing <= 0.0 {
        // Too slow to climb out of the wall, it bounces from the depth where it is.
        (-2.0 * closing / pull, -closing)
    } else {
        return None;
    };
    Some(Approach { delay, speed })
}

/// When a falling centre that is `offset` from a fixed point comes within `distance` of it. The
/// squared distance is a quartic in time. That is searched between each two of its extrema, so that
/// no graze is missed.
pub(super) fn sphere_meeting(
    offset: DVec3,
    velocity: DVec3,
    gravity: DVec3,
    distance: f64,
) -> Option<Approach> {
    let pull = gravity.length();
    if pull == 0.0 || distance == 0.0 {
        return meeting(offset, velocity, distance);
    }
    let clearance = Quartic([
        offset.length_squared() - distance * distance,
        2.0 * offset.dot(velocity),
        velocity.length_squared() + offset.dot(gravity),
        velocity.dot(gravity),
        0.25 * pull * pull,
    ]);
    // By this time the fall has carried the body away for good.
    let speed = velocity.length();
    let span = offset.length() + distance;
    let latest = 2.0 * (speed + (speed * speed + 2.0 * pull * span).sqrt()) / pull;
    let delay = clearance.first_descent(latest)?;
    let arrival = offset + (velocity + gravity * (0.5 * delay)) * delay;
    let closing = -(arrival.normalize_or_zero()).dot(velocity + gravity * delay);
    let speed = closing.max(0.0);
    Some(Approach { delay, speed })
}

/// A polynomial in time, as its coefficients from the constant term up.
#[derive(Clone, Copy)]
struct Quartic([f64; 5]);

impl Quartic {
    fn at(&self, time: f64) -> f64 {
        (self.0.iter().rev()).fold(0.0, |sum, coefficient| sum * time + coefficient)
    }

    fn derivative(&self) -> Self {
        let [_, a, b, c, d] = self.0;
        Self([a, 2.0 * b, 3.0 * c, 4.0 * d, 0.0])
    }

    /// The first time before `end` at which it falls through zero. If it starts below zero and
    /// turns down again before reaching it, this is when it falls through its starting value.
    fn first_descent(mut self, end: f64) -> Option<f64> {
        let cuts = self.monotonic_pieces(end);
        for (from, to) in cuts.into_iter().zip(cuts.into_iter().skip(1)) {
            let high = self.at(from);
            let low = self.at(to);
            if high <= 0.0 && self.derivative().at(0.5 * (from + to)) < 0.0 && from < to {
                self.0[0] = 0.0;
                if self.at(to) < 0.0 {
                    return Some(self.root(from, to));
                }
                return None;
            } else if high > 0.0 && low < 0.0 {
                return Some(self.root(from, to));
            }
        }
        None
    }

    /// Times from zero to `end` that cut it into monotonic pieces. Some may coincide.
    fn monotonic_pieces(&self, end: f64) -> [f64; 5] {
        let derivative = self.derivative();
        let [c, b, a, ..] = derivative.derivative().0;
        let discriminant = b * b - 4.0 * a * c;
        let mut inflections = [0.0, 0.0, 0.0, end];
        if discriminant > 0.0 {
            let half = -0.5 * (b + discriminant.sqrt().copysign(b));
            let one = half / a;
            let other = c / half;
            inflections[1] = one.min(other).clamp(0.0, end);
            inflections[2] = one.max(other).clamp(0.0, end);
        }
        let mut cuts = [0.0, 0.0, 0.0, 0.0, end];
        for piece in 0..3 {
            let from = inflections[piece];
            let to = inflections[piece + 1];
            cuts[piece + 1] = match (derivative.at(from) < 0.0) == (derivative.at(to) < 0.0) {
                true => cuts[piece],
                false => derivative.root(from, to),
            };
        }
        cuts
    }

    /// The one root in a bracket, by Newton's method. A step that would leave the bracket is
    /// replaced by bisection.
    fn root(&self, mut from: f64, mut to: f64) -> f64 {
        let derivative = self.derivative();
        let starts_negative = self.at(from) < 0.0;
        let mut time = from;
        for _ in 0..200 {
            let value = self.at(time);
            if value == 0.0 {
                break;
            } else if (value < 0.0) == starts_negative {
                from = time;
            } else {
                to = time;
            }
            let newton = time - value / derivative.at(time);
            if newton == time || to - from <= f64::EPSILON * to {
                break;
            }
            time = match from < newton && newton < to {
                true => newton,
                false => 0.5 * (from + to),
            };
        }
        time
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn a_parabola_meets_a_sphere_where_small_steps_first_enter_it() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut hits = 0;
        for case in 0..2000 {
            let mut vector = || DVec3::from([(); 3].map(|()| random.random_range(-2.0..2.0)));
            let mut offset = vector();
            let velocity = 0.5 * vector();
            let gravity = vector() + 0.1;
            if case % 2 == 0 {
                // It has just bounced.
                offset = offset.normalize() * offset.dot(velocity).signum();
            } else if offset.length() < 1.0 {
                continue;
            }
            let at = |time: f64| offset + velocity * time + gravity * (0.5 * time * time);
            let mut times = (1..4000).map(|step| f64::from(step) * 2e-3);
            let entered = times.find(|&time| at(time).length() < 1.0);
            let found = sphere_meeting(offset, velocity, gravity, 1.0);
            if let Some(found) = found {
                assert!((at(found.delay).length() - 1.0).abs() < 1e-12, "{case}");
            }
            if let Some(entered) = entered {
                assert!((found.unwrap().delay - entered).abs() <= 2e-3, "{case}");
                hits += 1;
            }
        }
        assert!(hits > 100);
    }
}
