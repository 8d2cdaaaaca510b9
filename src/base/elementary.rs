//! `exp` and `ln` from additions, multiplications and divisions alone. Unlike the platform's, they
//! give the same bits everywhere, and having no branch they vectorize. Both are good to about two
//! units in the last place.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

const MANTISSA_BITS: u32 = f64::MANTISSA_DIGITS - 1;
/// ln 2 in two parts. The first ends in 21 zero bits, so its product with an exponent is exact.
const LN_2_HIGH: f64 = f64::from_bits(0x3FE6_2E42_FEE0_0000);
const LN_2_LOW: f64 = f64::from_bits(0x3DEA_39EF_3579_3C76);
/// Floats near this are 1 apart. Adding it rounds to an integer, and leaves that in the low bits.
const INTEGER_SHIFT: f64 = (3_u64 << (MANTISSA_BITS - 1)) as f64;
/// Below this, e^x is not a normal float.
const LEAST_EXPONENT: f64 = -708.0;

/// The Taylor coefficients of e^x, 1/n!, with as many terms as matter for |x| <= ln(2)/2.
const EXP_SERIES: [f64; 14] = {
    let (mut terms, mut n) = ([1.0; 14], 1);
    while n < terms.len() {
        terms[n] = terms[n - 1] / n as f64;
        n += 1;
    }
    terms
};

/// The coefficients 2/(2n + 1) of ln((1 + s)/(1 - s))/s as a series in s^2, with as many terms as
/// matter for |s| < 0.172.
const LN_SERIES: [f64; 11] = {
    let (mut terms, mut n) = ([0.0; 11], 0);
    while n < terms.len() {
        terms[n] = 2.0 / (2 * n + 1) as f64;
        n += 1;
    }
    terms
};

/// Evaluates a polynomial at `x` by Horner's rule. `terms` are its coefficients, the constant first.
#[inline(always)]
fn polynomial<const N: usize>(terms: &[f64; N], x: f64) -> f64 {
    let mut sum = terms[N - 1];
    for n in (0..N - 1).rev() {
        sum = sum * x + terms[n];
    }
    sum
}

/// e^x for `x <= 0`. It is 0 where it would be subnormal, and at minus infinity.
#[inline(always)]
pub(crate) fn exp(x: f64) -> f64 {
    let shifted = x * LOG2_E + INTEGER_SHIFT;
    let doublings = shifted - INTEGER_SHIFT;
    let rest = (x - doublings * LN_2_HIGH) - doublings * LN_2_LOW;
    let power = f64::from_bits((shifted.to_bits() << MANTISSA_BITS).wrapping_add(1_f64.to_bits()));
    let value = polynomial(&EXP_SERIES, rest) * power;
    if x < LEAST_EXPONENT { 0.0 } else { value }
}

/// The natural logarithm of a finite `x >= 1`.
#[inline(always)]
pub(crate) fn ln(x: f64) -> f64 {
    // x is 2^doublings times a number between the square roots of 1/2 and 2.
    let doublings = x.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()) >> MANTISSA_BITS;
    let rest = f64::from_bits(x.to_bits().wrapping_sub(doublings << MANTISSA_BITS));
    let doublings = f64::from_bits(INTEGER_SHIFT.to_bits() | doublings) - INTEGER_SHIFT;
    let s = (rest - 1.0) / (rest + 1.0);
    doublings * LN_2_HIGH + (s * polynomial(&LN_SERIES, s * s) + doublings * LN_2_LOW)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_agree_with_the_standard_library() {
        let is_close = |got: f64, expected: f64| (got - expected).abs() <= 6e-16 * expected;
        for step in 0..100_000 {
            let x = 700.0 * (f64::from(step) / 1e5).powi(4);
            assert!(is_close(exp(-x), (-x).exp()), "exp(-{x})");
            assert!(is_close(ln(x.exp()), x.exp().ln()), "ln(e^{x})");
        }
        assert_eq!([exp(0.0), exp(-1e300), exp(f64::NEG_INFINITY), ln(1.0)], [1.0, 0.0, 0.0, 0.0]);
    }
}
