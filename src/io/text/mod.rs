//! What the text formats share: lines, then fields, then rows parsed on every thread.

mod counted;
mod fields;
mod lines;
mod rows;

pub use fields::{Delimiter, FORMULA_STARTS, number, unquoted};
pub use lines::{BYTE_ORDER_MARK, Lines};
pub use rows::{Piece, RowParser, TYPE_COMMENT, comment_text, without_comment};
