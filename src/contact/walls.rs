//! All the walls of a simulation, and which of them are near a point.

use glam::DVec3;

use super::wall::{Surface, Wall};
use crate::{Boundary, Domain, Error, Result};

/// The box's walls, lower then upper along each walled axis, and then the user's in their order.
#[derive(Clone, Debug)]
pub(crate) struct Walls {
    all: Vec<Wall>,
    box_walls: usize,
    planes: Vec<u32>,
    /// A tree of the obstacles. The middle of a slice is its root, and the halves its branches.
    tree: Vec<Node>,
    domain: Domain,
}

/// An obstacle, and the bounds of its branch.
#[derive(Clone, Copy, Debug)]
struct Node {
    wall: u32,
    low: DVec3,
    high: DVec3,
}

impl std::ops::Deref for Walls {
    type Target = [Wall];

    fn deref(&self) -> &[Wall] {
        &self.all
    }
}

impl Walls {
    /// Checks the `added` walls. Those with no restitution of their own take this one.
    pub fn new(domain: Domain, added: &[Wall], restitution: f64) -> Result<Self> {
        let walled = (0..3).filter(|&axis| domain.boundaries()[axis] == Boundary::Wall);
        let sides = walled.flat_map(|axis| {
            let inward = DVec3::AXES[axis];
            [(domain.min()[axis], inward), (domain.max()[axis], -inward)]
                .map(|(at, normal)| Wall::plane((inward * at).into(), normal.into()))
        });
        let mut all: Vec<Wall> = sides.chain(added.iter().cloned()).collect();
        let box_walls = all.len() - added.len();
        for (index, wall) in added.iter().enumerate() {
            if let Some(fault) = wall.fault(&domain) {
                return Err(Error::setting("wall", format!("number {index} {fault}")));
            }
        }
        let (mut planes, mut tree) = (Vec::new(), Vec::new());
        for (each, wall) in all.iter_mut().zip(0..) {
            each.restitution.get_or_insert(restitution);
            match each.surface {
                Surface::Plane { .. } => planes.push(wall),
                Surface::Sphere { centre, radius } => {
                    let (low, high) = (centre - radius, centre + radius);
                    tree.push(Node { wall, low, high });
                }
            }
        }
        plant(&mut tree);
        Ok(Self {
            all,
            box_walls,
            planes,
            tree,
            domain,
        })
    }

    /// The indices of the planes, which are few, and near everything.
    #[inline]
    pub fn planes(&self) -> &[u32] {
        &self.planes
    }

    #[inline]
    pub fn has_obstacles(&self) -> bool {
        !self.tree.is_empty()
    }

    /// Visits every plane, and what [`for_each_obstacle`](Self::for_each_obstacle) does.
    #[inline]
    pub fn for_each_near(&self, centre: DVec3, reach: f64, mut visit: impl FnMut(u32, DVec3)) {
        for &plane in self.planes() {
            visit(plane, DVec3::ZERO);
        }
        if self.has_obstacles() {
            self.for_each_obstacle(centre, reach, &mut visit);
        }
    }

    /// Visits each image of an obstacle whose surface is within `reach` of `centre`, with its
    /// index and the lattice vector to take from a position before asking that wall. On a
    /// periodic axis, `reach` must not be many periods.
    pub fn for_each_obstacle(&self, centre: DVec3, reach: f64, visit: &mut dyn FnMut(u32, DVec3)) {
        self.search_images(3, DVec3::ZERO, (centre, reach), visit);
    }

    /// A tilted edge also shifts the lower axes, so z goes first.
    fn search_images(
        &self,
        axes: usize,
        shift: DVec3,
        (centre, reach): (DVec3, f64),
        visit: &mut dyn FnMut(u32, DVec3),
    ) {
        let periodic = (0..axes).rfind(|&axis| self.domain.is_periodic(axis));
        let (Some(axis), Some(root)) = (periodic, self.tree.get(self.tree.len() / 2)) else {
            let position = centre - shift;
            return search(&self.tree, position, reach, &mut |wall| {
                if self.all[wall as usize].gap(position, reach) <= 0.0 {
                    visit(wall, shift);
                }
            });
        };
        let (at, period) = (centre[axis] - shift[axis], self.domain.length(axis));
        let first = ((at - reach - root.high[axis]) / period).ceil() as i64;
        let last = ((at + reach - root.low[axis]) / period).floor() as i64;
        for periods in first..=last {
            let shift = shift + DVec3::from(self.domain.edge(axis)) * periods as f64;
            self.search_images(axis, shift, (centre, reach), visit);
        }
    }

    /// A sphere's gap to the nearest image of a wall, and the direction that would widen it.
    #[inline]
    pub fn touch(&self, index: u32, mut position: DVec3, radius: f64) -> (f64, DVec3) {
        let wall = &self.all[index as usize];
        if let Surface::Sphere { centre, .. } = wall.surface {
            position = centre + DVec3::from(self.domain.separation(centre.into(), position.into()));
        }
        (wall.gap(position, radius), wall.normal_at(position))
    }

    /// Why a body cannot start here: its centre is behind an added wall by more than rounding.
    pub fn fault_at(&self, position: DVec3) -> Option<String> {
        let rounding = 1e-9 * position.abs().max_element();
        let mut fault = None;
        self.for_each_near(position, 0.0, |index, shift| {
            let depth = -self.all[index as usize].gap(position - shift, 0.0);
            let number = (index as usize).checked_sub(self.box_walls);
            if let Some(number) = number.filter(|_| depth > rounding.max(f64::EPSILON)) {
                fault = Some(format!(
                    "its centre {position} is {depth:?} deep in wall number {number}, and must be \
                     in front of a plane or outside an obstacle; move or remove the body"
                ));
            }
        });
        fault
    }
}

/// Splits the obstacles at the median of their longest axis, again and again.
fn plant(nodes: &mut [Node]) {
    let corners = nodes.iter().map(|node| (node.low, node.high));
    let Some((low, high)) = corners.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else {
        return;
    };
    let axis = (high - low).max_position();
    let along = |node: &Node| node.low[axis] + node.high[axis];
    let (before, root, after) =
        nodes.select_nth_unstable_by(nodes.len() / 2, |a, b| along(a).total_cmp(&along(b)));
    (root.low, root.high) = (low, high);
    plant(before);
    plant(after);
}

fn search(nodes: &[Node], position: DVec3, reach: f64, visit: &mut impl FnMut(u32)) {
    let middle = nodes.len() / 2;
    if let Some(root) = nodes.get(middle)
        && (root.low - position)
            .max(position - root.high)
            .max_element()
            <= reach
    {
        visit(root.wall);
        search(&nodes[..middle], position, reach, visit);
        search(&nodes[middle + 1..], position, reach, visit);
    }
}
