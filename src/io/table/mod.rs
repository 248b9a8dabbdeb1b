//! Reading tables of delimited text. Writing them is in `csv`.
//!
//! `read` reads one body a row, after `header` has worked out the columns from their `names` and
//! the `first_rows`. `columns` reads tables of any other numbers.

mod columns;
mod first_rows;
mod header;
mod names;
mod read;

pub use columns::read as read_columns;
pub use read::Table;
