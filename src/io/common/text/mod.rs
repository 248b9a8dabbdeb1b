//! What the text formats share. For reading, `lines` buffers the file, `fields` splits a line, and
//! `rows` parses rows in parallel, or with `counted` as many as a header claims. For writing,
//! `cells` formats rows in parallel.

mod cells;
mod counted;
mod fields;
mod lines;
mod rows;

pub use cells::{Cells, text_cell, write_lines};
pub use fields::{Delimiter, number, unquoted};
pub use lines::{BYTE_ORDER_MARK, Lines};
pub use rows::{RowBatch, RowParser, TYPE_COMMENT, check_type_name, comment_text, without_comment};
