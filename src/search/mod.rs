//! The batch search: every touching pair of a set of bodies, found from scratch.
//!
//! `finder` is the front. It checks a `request`, and hands it to one of the two grids, `cpu` and
//! `gpu`, or to `structures` or `brute`. `tiles` divides a search that is too large for a device.

mod brute;
pub(crate) mod cpu;
mod cut;
pub(crate) mod finder;
pub(crate) mod gpu;
mod request;
mod structures;
mod tiles;
mod validate;

use brute::brute_force;
pub(crate) use request::{Search, Settings};
use tiles::Tile;
pub(crate) use validate::check_worlds;
