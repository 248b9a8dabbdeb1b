//! The simulation against closed forms, published values and a plain all-pairs integration.

#[path = "../common/adapter.rs"]
mod adapter;
mod bad_input;
#[cfg(feature = "cli")]
mod command;
mod common;
mod distributions;
mod event;
mod exact;
mod gas;
mod overlaps;
mod repeatable;
mod responses;
mod resting;
mod series;
mod starts;
mod tunnelling;
mod units;
mod walls;
