//! The rigid solver, against conservation laws, closed forms and itself.

mod bad_input;
mod common;
mod impacts;
mod repeatable;
mod resting;
