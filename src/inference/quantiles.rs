//! Upper tails and upper quantiles of the normal distribution and of Student's t.

use statrs::distribution::{Continuous, ContinuousCDF, Normal, StudentsT};

/// From this many degrees of freedom on, Fisher's series in `1 / freedom` is more accurate than the
/// tail areas of `statrs`, so Newton's method could not improve on it.
const MIN_FREEDOM_FOR_SERIES: f64 = 1e4;
/// Newton's method doubles its correct digits with each step, so after a step this small it has them
/// all.
const LAST_STEP: f64 = 1e-8;
/// Newton's method needs a handful of steps. This limit only guards against an endless loop.
const MAX_STEPS: usize = 100;
/// The smallest tail that [`student`] takes. At one degree of freedom, the square of a much greater
/// quantile would overflow.
pub(super) const MIN_TAIL: f64 = 1e-100;

/// Returns the value that a standard normal variable exceeds with the chance `tail`.
pub(super) fn normal(tail: f64) -> f64 {
    -Normal::standard().inverse_cdf(tail)
}

/// The chance that a standard normal value exceeds `value`.
pub(super) fn normal_tail(value: f64) -> f64 {
    Normal::standard().sf(value)
}

/// The chance that Student's t exceeds `value`. Infinite degrees of freedom give the normal's.
pub(super) fn student_tail(value: f64, freedom: f64) -> f64 {
    /// From this many degrees of freedom on, Student's t differs from the normal by less than the
    /// error of its own routine.
    const MAX_FREEDOM: f64 = 1e7;
    match StudentsT::new(0.0, 1.0, freedom) {
        Ok(student) if freedom < MAX_FREEDOM => student.sf(value),
        _ => normal_tail(value),
    }
}

/// Returns the value that Student's t exceeds with the chance `tail`, which is at most a half.
///
/// The quantiles of `statrs` go wrong at many degrees of freedom, and bisection is slow. This function
/// starts from Fisher's series, or far out in the tail from Wallace's bound. It then takes Newton's
/// steps on the logarithms of the value and the tail, which are nearly linear in each other where the
/// tail is heavy.
pub(super) fn student(tail: f64, freedom: f64) -> f64 {
    let z = normal(tail);
    let square = z * z;
    let terms = [
        (square + 1.0) / 4.0,
        ((5.0 * square + 16.0) * square + 3.0) / 96.0,
        (((3.0 * square + 19.0) * square + 17.0) * square - 15.0) / 384.0,
    ];
    let mut t = match square > freedom {
        true => (freedom * (square / freedom).exp_m1()).sqrt(),
        false => z * (1.0 + terms.iter().rev().fold(0.0, |sum, term| (sum + term) / freedom)),
    };
    if freedom < MIN_FREEDOM_FOR_SERIES
        && t > 0.0
        && let Ok(student) = StudentsT::new(0.0, 1.0, freedom)
    {
        for _ in 0..MAX_STEPS {
            let left = student.sf(t);
            let step = (left / tail).ln() * left / (t * student.pdf(t));
            t *= step.exp();
            if step.abs() <= LAST_STEP {
                break;
            }
        }
    }
    t
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn students_quantile_leaves_the_tail_that_was_asked_for() {
        for freedom in [1.0, 2.0, 4.0, 19.0, 500.0, 9999.0, 1e4, 1e5] {
            for tail in [0.499, 0.4, 0.05, 0.025, 1e-4, 1e-12] {
                let left = StudentsT::new(0.0, 1.0, freedom).unwrap().sf(student(tail, freedom));
                assert!((left / tail - 1.0).abs() < 1e-8, "{freedom}, {tail}: {left}");
            }
            let left = student_tail(student(MIN_TAIL, freedom), freedom);
            assert!((left / MIN_TAIL - 1.0).abs() < 1e-4, "{freedom}: {left}");
        }
    }
}
