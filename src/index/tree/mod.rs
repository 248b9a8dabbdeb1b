//! A bounding volume hierarchy with every leaf at one depth. It grows at the root, as a B-tree
//! does, so no order of insertions can unbalance it.
//!
//! `hierarchy` has the tree and `node` its nodes. `build` makes a whole tree at once, `edit`
//! inserts and removes single bodies, and `ordered` has the ray cast and the nearest-neighbour
//! search.

mod build;
mod edit;
mod hierarchy;
mod node;
mod ordered;

pub(super) use self::hierarchy::Tree;
pub(super) use self::ordered::Ray;
