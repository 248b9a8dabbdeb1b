//! The number types in which an index can store its bodies.

/// `f32` or `f64`. It is sealed.
pub trait Real: Copy + Default + Into<f64> + Send + Sync + sealed::Sealed {}

impl Real for f32 {}
impl Real for f64 {}

mod sealed {
    pub trait Sealed {}
    impl Sealed for f32 {}
    impl Sealed for f64 {}
}
