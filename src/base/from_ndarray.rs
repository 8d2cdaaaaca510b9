//! The `ndarray` feature: its vectors and matrices as [`Array`]s, read in place.

use ndarray::{ArrayBase, ArrayRef, ArrayView, ArrayView1, ArrayView2, Data, Dimension};

use crate::base::array::Array;
use crate::base::dtype::{Element, Scalar};

/// Returns an axis's length, and its stride in bytes. The stride can overflow only on an axis of fewer
/// than two elements, where it is never used.
fn axis<T, D: Dimension>(view: &ArrayView<T, D>, axis: usize) -> (usize, isize) {
    (view.shape()[axis], view.strides()[axis].wrapping_mul(size_of::<T>() as isize))
}

impl<'a, T: Element> From<ArrayView1<'a, T>> for Array<'a> {
    fn from(view: ArrayView1<'a, T>) -> Self {
        // SAFETY: the view shares for `'a` every element that its axis describes, and a `T` is
        // laid out as a `T::As`.
        unsafe { Self::from_raw_parts(view.as_ptr().cast(), T::As::DTYPE, axis(&view, 0), None) }
    }
}

/// ```
/// let labels: Vec<usize> = vec![0, 1, 2, 1];
/// let p = ndarray::array![[0.7, 0.2, 0.1], [0.1, 0.6, 0.3], [0.2, 0.3, 0.5], [0.3, 0.4, 0.3]];
/// let all = rocauc::multi_class(&labels, p.view(), &Default::default())?;
/// assert_eq!(all.value.one(), Some(1.0));
/// let second = rocauc::score(&[false, true, false, true], p.column(1), &Default::default())?;
/// assert_eq!(second.value, 1.0);
/// # Ok::<(), rocauc::Error>(())
/// ```
impl<'a, T: Element> From<ArrayView2<'a, T>> for Array<'a> {
    fn from(view: ArrayView2<'a, T>) -> Self {
        let (rows, columns) = (axis(&view, 0), axis(&view, 1));
        // SAFETY: the view shares for `'a` every element that its axes describe, and a `T` is
        // laid out as a `T::As`.
        unsafe { Self::from_raw_parts(view.as_ptr().cast(), T::As::DTYPE, rows, Some(columns)) }
    }
}

impl<'a, T, D: Dimension> From<&'a ArrayRef<T, D>> for Array<'a>
where
    ArrayView<'a, T, D>: Into<Self>,
{
    fn from(array: &'a ArrayRef<T, D>) -> Self {
        array.view().into()
    }
}

impl<'a, T: 'a, S: Data<Elem = T>, D: Dimension> From<&'a ArrayBase<S, D, T>> for Array<'a>
where
    ArrayView<'a, T, D>: Into<Self>,
{
    fn from(array: &'a ArrayBase<S, D, T>) -> Self {
        array.view().into()
    }
}
