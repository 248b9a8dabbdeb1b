//! Questions about two shapes, as pure functions.

mod touch;

pub(crate) use touch::touches;
