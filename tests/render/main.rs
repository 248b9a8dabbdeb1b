//! Drawing, held to what the pixels must show.

mod colours;
mod command;
mod common;
mod controls;
mod probe;
mod resident;
mod shapes;
mod solids;
