//! The structures to choose from, and their settings.

use crate::{Domain, Error, Result};

/// An f32 has 24 significant bits, so deeper cells could separate nothing more.
const MAX_DEPTH: u32 = 24;
/// A fully subdivided tree may have at most `2^MAX_FULL_BITS` leaves.
const MAX_FULL_BITS: u32 = 21;

/// How an [`Index`](super::Index) keeps its bodies. It changes the speed, and never an answer.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Structure {
    /// Brute force: every search tests every body.
    Naive,
    /// Sweep and prune: the bodies are sorted along the axis on which they spread furthest.
    Sweep,
    /// A balanced bounding volume hierarchy, with up to eight boxes in a node. A body that is
    /// inserted later goes where the surface area grows least.
    Tree(Build),
    /// A quadtree in 2D and an octree in 3D.
    Orthtree {
        /// The most levels below the root: up to 24, or with full subdivision 10 in 2D and 7 in 3D.
        max_depth: u32,
        /// Whether only crowded cells are split, or all cells down to `max_depth`.
        subdivision: Subdivision,
    },
    /// The occupied cells of a grid, in a hash table.
    Grid {
        /// The cells' size along each axis, or `None` to suit the bodies.
        cell_size: Option<[f64; 3]>,
    },
}

/// How a tree is made from its first bodies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Build {
    /// By splitting them again and again across their longest axis.
    #[default]
    TopDown,
    /// By grouping neighbours along a space-filling curve, and then the groups.
    BottomUp,
    /// By inserting them one at a time.
    Online,
}

/// Where an orthtree splits its cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Subdivision {
    /// Where they are crowded.
    #[default]
    AsNeeded,
    /// Everywhere, down to the depth limit.
    Full,
}

impl Structure {
    /// A tree that is built top-down, which suits most uses.
    pub const TREE: Self = Self::Tree(Build::TopDown);

    /// An orthtree that splits as needed, up to 20 times.
    pub const ORTHTREE: Self = Self::Orthtree {
        max_depth: 20,
        subdivision: Subdivision::AsNeeded,
    };

    /// A grid whose cells suit the bodies.
    pub const GRID: Self = Self::Grid { cell_size: None };

    pub(super) fn validate(&self, domain: &Domain) -> Result<()> {
        match *self {
            Self::Orthtree {
                max_depth,
                subdivision,
            } => {
                let (limit, case) = match subdivision {
                    Subdivision::Full => (
                        MAX_FULL_BITS / domain.dim() as u32,
                        " with full subdivision",
                    ),
                    Subdivision::AsNeeded => (MAX_DEPTH, ""),
                };
                let reason = || format!("is {max_depth}, and must be at most {limit}{case}");
                (max_depth <= limit)
                    .then_some(())
                    .ok_or_else(|| Error::setting("max_depth", reason()))
            }
            Self::Grid { cell_size } => crate::geometry::validate_cell_size(cell_size, domain),
            _ => Ok(()),
        }
    }
}
