//! Reading tables of delimited text. Writing them is in `csv`.
//!
//! `read` reads one body a row, after `header` has worked out the columns. `columns` reads tables
//! of any other numbers.

mod columns;
mod header;
mod read;

pub use columns::read as read_columns;
pub use read::Table;
