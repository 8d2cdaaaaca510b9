//! The values that the normal and Student's t distributions exceed with a given chance.

use statrs::distribution::{Continuous, ContinuousCDF, Normal, StudentsT};

/// From here on, the series in `1 / freedom` is closer than the library's tail areas are.
const MIN_FREEDOM_FOR_SERIES: f64 = 1e4;
/// Newton's method doubles its digits with each step, so after one this small it has them all.
const LAST_STEP: f64 = 1e-8;
/// At worst a step only doubles the value, and no quantile is above 2^53.
const MAX_STEPS: usize = 100;

pub(super) fn normal(tail: f64) -> f64 {
    -Normal::standard().inverse_cdf(tail)
}

/// The library's own quantiles go wrong at many degrees of freedom, and bisection is slow. This
/// starts from Fisher's series and takes a few of Newton's steps.
pub(super) fn student(tail: f64, freedom: f64) -> f64 {
    let z = normal(tail);
    let square = z * z;
    let terms = [
        (square + 1.0) / 4.0,
        ((5.0 * square + 16.0) * square + 3.0) / 96.0,
        (((3.0 * square + 19.0) * square + 17.0) * square - 15.0) / 384.0,
    ];
    let mut t = z * (1.0 + terms.iter().rev().fold(0.0, |sum, term| (sum + term) / freedom));
    if freedom < MIN_FREEDOM_FOR_SERIES
        && let Ok(student) = StudentsT::new(0.0, 1.0, freedom)
    {
        for _ in 0..MAX_STEPS {
            let step = (student.sf(t) - tail) / student.pdf(t);
            t += step;
            if step.abs() <= LAST_STEP * (1.0 + t) {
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
            for tail in [0.4, 0.05, 0.025, 1e-4, 1e-12] {
                let left = StudentsT::new(0.0, 1.0, freedom).unwrap().sf(student(tail, freedom));
                assert!((left / tail - 1.0).abs() < 1e-8, "{freedom}, {tail}: {left}");
            }
        }
    }
}
