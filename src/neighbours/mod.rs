//! The neighbours of points within a cut-off, with one entry for each periodic image.
//!
//! Each `system` is made into an open one: `images` wraps its bodies into the cell, and adds *ghosts*,
//! the images just outside it. `cells` sorts them all, and a `window` on those gives a body's
//! *candidates* by a quick test in f32. A Verlet list, or the pair finder, keeps the candidates in
//! `stored` rows instead. Either way, `neighbourhood` then measures each doubtful one as a `neighbour`,
//! in f64, and compares it with the `cutoff`.
//!
//! `finder` builds all that, `visit` hands the neighbours to a closure, and `lists` lists them.
//!
//! | Term | Meaning |
//! |---|---|
//! | key | An image's position among its system's, in order of body and then shift |
//! | slot | Its position in order of cell |
//! | home | The one image of a body that is in the cell |
//! | row, rank | A home's position in order of cell, among those of its system and of the whole batch |

mod cells;
mod cutoff;
mod finder;
mod images;
mod lists;
mod neighbour;
mod neighbourhood;
mod stored;
mod system;
mod visit;
mod window;

pub use cutoff::Cutoff;
pub use finder::NeighbourFinder;
pub use neighbour::{Neighbour, Neighbours};
