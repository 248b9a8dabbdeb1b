//! A sum of floats that does not depend on their order.

/// Floats whose exponents fall in one run of this many share a bin.
const EXPONENTS_PER_BIN: u64 = 32;
const BINS: usize = 64;

/// The bits of an `f64` below its exponent.
const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;

/// Adds in integers, with no rounding until the total is read. So threads may add in any order,
/// and adding a term's negative takes it out again without trace. It has room for 2^42 terms.
#[derive(Clone, Debug)]
pub(super) struct ExactSum {
    /// Bin `k` counts in units of 2^(32 k - 1074).
    bins: [i128; BINS],
}

impl Default for ExactSum {
    fn default() -> Self {
        Self { bins: [0; BINS] }
    }
}

impl ExactSum {
    #[inline]
    pub fn add(&mut self, term: f64) {
        let bits = term.abs().to_bits();
        // Subnormal numbers have the same unit as the lowest normal ones, but no leading 1.
        let exponent = (bits >> FRACTION_BITS).saturating_sub(1);
        let mantissa = (bits - (exponent << FRACTION_BITS)) as i64;
        let signed = if term < 0.0 { -mantissa } else { mantissa };
        self.bins[(exponent / EXPONENTS_PER_BIN) as usize] +=
            i128::from(signed) << (exponent % EXPONENTS_PER_BIN);
    }

    pub fn merge(&mut self, other: &Self) {
        for (bin, other) in self.bins.iter_mut().zip(&other.bins) {
            *bin += other;
        }
    }

    pub fn total(&self) -> f64 {
        let mut total = 0.0;
        for (&bin, index) in self.bins.iter().zip(0..).filter(|(bin, _)| **bin != 0) {
            // The lowest units are too small for `powi`, but their square roots are not.
            let root_of_unit = 2.0_f64.powi((EXPONENTS_PER_BIN as i32 * index - 1074) / 2);
            total += bin as f64 * root_of_unit * root_of_unit;
        }
        total
    }
}

#[cfg(test)]
mod tests {
    use super::ExactSum;

    fn total(terms: impl IntoIterator<Item = f64>) -> f64 {
        let mut sum = ExactSum::default();
        terms.into_iter().for_each(|term| sum.add(term));
        sum.total()
    }

    #[test]
    fn a_term_of_any_size_survives_a_far_larger_one() {
        for term in [0.0, 5e-324, f64::MIN_POSITIVE, -0.1, 3.0, 1e200, f64::MAX] {
            assert_eq!(total([1e300, term, -1e300]), term);
        }
    }

    #[test]
    fn ten_tenths_make_one() {
        assert_ne!([0.1; 10].iter().sum::<f64>(), 1.0);
        assert_eq!(total([0.1; 10]), 1.0);
    }
}
