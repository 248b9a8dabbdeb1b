//! What the formats share.
//!
//! | File | Job |
//! |---|---|
//! | `source` | The trait that each reader implements |
//! | `fault` | Errors, before a file's name is attached |
//! | `layout` | What each column means, and how a row becomes a body |
//! | `text` | Parsing and formatting lines of text |
//! | `forms`, `extent` | Shapes as columns, and a finite box around a frame |
//! | `cell` | Turning a box of any three edges into a domain |
//! | `gzip` | Compression |
//! | `atomic` | Writing that leaves the old file if it fails |
//! | `series` | Files that grow record by record, and can be resumed |
//! | `conventions` | The numbering and the columns that a trajectory keeps |
//! | `cut` | Keeping what resuming cuts from such a file |
//! | `lock` | Reserving a file for one run |
//! | `temporary` | Removing unfinished files after a signal |

pub mod atomic;
pub mod cell;
pub mod conventions;
pub mod cut;
pub mod extent;
pub mod fault;
pub mod forms;
pub mod gzip;
pub mod layout;
pub mod lock;
pub mod series;
pub mod source;
pub mod temporary;
pub mod text;
