//! What only the page uses, a file for each of its needs. None of it is in the package's interface.

mod benchmark;
mod file;
mod picture;
