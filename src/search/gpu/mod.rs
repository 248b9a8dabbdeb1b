//! The GPU grid. Its stages are the shaders in `shaders/search/`, which `kernels` lists.
//!
//! `index` records the stages from `bounds` to `gather`, `pairs` those that search the index, and
//! `neighbours` those that turn pairs into lists. They only record work on buffers that are already
//! on the device, and `resident` offers them to engines as they are.
//!
//! For bodies on the host, `session` goes through a search tile by tile: it picks a `frame` in which
//! f32 is precise enough (see `precision`), and runs `upload`, those stages and `download`. `grid`
//! wraps that, and deals with a device that fails.

mod caps;
mod download;
mod frame;
mod grid;
mod index;
pub mod kernels;
pub mod layout;
mod neighbours;
mod pairs;
mod precision;
pub mod resident;
mod row_buffers;
mod rows;
mod session;
mod sort;
#[cfg(test)]
pub(crate) mod tests;
mod upload;

#[cfg(test)]
pub(crate) use caps::Caps;
pub(crate) use grid::GpuGrid;
pub(crate) use layout::Periods;
pub(crate) use rows::TraceWords;
