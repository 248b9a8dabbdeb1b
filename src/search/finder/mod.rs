//! [`PairFinder`], the front of every batch search.
//!
//! `pair_finder` has the search itself, and `crossover` decides where `Backend::Auto` runs it. The
//! other files add the calls that follow a search with more work: exact `contacts`, `impacts` in time
//! order, the first impact of two `meshes`, and neighbour `rows` for a solver. `distributed` searches across
//! ranks.

mod contacts;
mod crossover;
mod distributed;
mod impacts;
mod meshes;
mod options;
mod pair_finder;
mod rows;
#[cfg(test)]
mod tests;

pub use contacts::PairContact;
pub use distributed::DistributedPairs;
pub use impacts::{Keep, PairImpact};
pub use meshes::MeshImpact;
pub use options::{Backend, Method, Report};
pub use pair_finder::PairFinder;
