//! scikit-learn's ranking metrics, with its defaults, results, warnings and refusals.
//!
//! ```
//! use rocauc::metrics::{CurveOptions, DetCurve, det_curve, auc, roc_curve};
//!
//! let curve = roc_curve(&[0, 0, 1, 1], &[0.1, 0.4, 0.35, 0.8], &CurveOptions::default())?.value;
//! assert_eq!(curve.tpr, [0.0, 0.5, 0.5, 1.0, 1.0]);
//! assert_eq!(auc(&curve.fpr, &curve.tpr)?, 0.75);
//! # Ok::<(), rocauc::Error>(())
//! ```

mod curves;
mod scores;

pub use self::curves::{
    CurveOptions, DetCurve, PrecisionRecallCurve, RocCurve, auc, det_curve, precision_recall_curve,
    roc_curve,
};
pub use self::scores::{RocAucOptions, average_precision_score, roc_auc_score};
