//! The rigid solver, against conservation laws, closed forms and itself.

#[path = "../common/adapter.rs"]
mod adapter;
mod bad_input;
mod chains;
mod common;
mod impacts;
mod repeatable;
mod resting;
mod seams;
