//! The two ways to score several classes.

/// How several classes are turned into binary problems.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strategy {
    /// Each class against all the others.
    #[default]
    OneVsRest,
    /// Each pair of classes, in both directions (Hand and Till).
    OneVsOne,
}
