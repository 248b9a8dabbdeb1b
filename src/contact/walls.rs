//! All the walls of a simulation, and which of them are near a point.

use glam::DVec3;

use super::{Placed, Surface, Wall};
use crate::geometry::{BoxTreeNode, Lattice, build_box_tree};
use crate::{Boundary, Domain, Error, Result};

/// The box's walls, lower then upper along each walled axis, and then the user's in their order.
#[derive(Clone, Debug)]
pub(crate) struct Walls {
    all: Vec<Wall>,
    /// The age of the simulation at which each began to move.
    births: Vec<f64>,
    box_walls: usize,
    planes: Vec<u32>,
    /// The indices of the walls that are neither planes nor spheres.
    others: Vec<u32>,
    /// A bounding-box tree of the spherical walls, which are called obstacles. There may be very
    /// many.
    tree: Vec<Node>,
    domain: Domain,
}

type Node = BoxTreeNode<u32>;

impl std::ops::Deref for Walls {
    type Target = [Wall];

    fn deref(&self) -> &[Wall] {
        &self.all
    }
}

impl Walls {
    /// Checks the `added` walls. Those with no restitution of their own take this one.
    pub fn new(domain: Domain, added: &[Wall], restitution: Option<f64>) -> Result<Self> {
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
        for wall in &mut all {
            wall.restitution = wall.restitution.or(restitution);
        }
        Ok(Self::sorted(all, box_walls, domain))
    }

    fn sorted(all: Vec<Wall>, box_walls: usize, domain: Domain) -> Self {
        let mut planes = Vec::new();
        let mut others = Vec::new();
        let mut tree = Vec::new();
        for (each, wall) in all.iter().zip(0..) {
            match each.surface {
                Surface::Plane { .. } => planes.push(wall),
                Surface::Sphere { centre, radius } => {
                    let low = centre - radius;
                    let high = centre + radius;
                    tree.push(Node {
                        item: wall,
                        low,
                        high,
                    });
                }
                _ => others.push(wall),
            }
        }
        build_box_tree(&mut tree);
        Self {
            births: vec![0.0; all.len()],
            all,
            box_walls,
            planes,
            others,
            tree,
            domain,
        }
    }

    /// Those that the user added.
    pub fn added(&self) -> &[Wall] {
        &self.all[self.box_walls..]
    }

    /// The age at which each added wall began to move.
    pub fn births(&self) -> &[f64] {
        &self.births[self.box_walls..]
    }

    pub fn births_mut(&mut self) -> &mut [f64] {
        &mut self.births[self.box_walls..]
    }

    /// Where each is at this age of the simulation.
    pub fn placed(&self, age: f64) -> impl ExactSizeIterator<Item = Placed> {
        let each = self.all.iter().zip(&self.births);
        each.map(move |(wall, birth)| wall.motion.place(wall.surface.clone(), age - birth))
    }

    /// A still copy of the walls, where they are at this age. The queries below ignore motion, so
    /// ask them of this copy.
    pub fn at(&self, age: f64) -> Self {
        if self.all.iter().all(|wall| wall.motion.is_still()) {
            return self.clone();
        }
        let mut all = self.all.clone();
        for (wall, placed) in all.iter_mut().zip(self.placed(age)) {
            wall.surface = placed.surface;
            wall.motion = Default::default();
        }
        Self::sorted(all, self.box_walls, self.domain)
    }

    /// For each of these walls, the index of an equal one in `others`, if there is one. No index is
    /// used twice.
    pub fn numbers_in(&self, others: &Self) -> Vec<Option<u32>> {
        let mut is_taken = vec![false; others.len()];
        let find = |wall: &Wall| {
            let index = (0..others.len()).find(|&at| !is_taken[at] && others[at] == *wall)?;
            is_taken[index] = true;
            Some(index as u32)
        };
        self.all.iter().map(find).collect()
    }

    /// Sets when each wall began to move, as these replace the `earlier` walls. One that was there
    /// before keeps its start, and a new one starts at `age`.
    pub fn follow(&mut self, earlier: &Self, age: f64) {
        if self.all.iter().any(|wall| !wall.motion.is_still()) {
            let birth = |same: Option<u32>| same.map_or(age, |at| earlier.births[at as usize]);
            self.births = self.numbers_in(earlier).into_iter().map(birth).collect();
        }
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

    /// Visits the walls that may be within `reach` of `centre`, as
    /// [`for_each_obstacle`](Self::for_each_obstacle) does. Walls that are not obstacles are always
    /// visited.
    #[inline]
    pub fn for_each_near(&self, centre: DVec3, reach: f64, mut visit: impl FnMut(u32, DVec3)) {
        for &plane in self.planes() {
            visit(plane, DVec3::ZERO);
        }
        for &other in &self.others {
            let anchor = self.all[other as usize].surface.parts().0;
            visit(other, Lattice::new(self.domain).nearest(centre - anchor));
        }
        if self.has_obstacles() {
            self.for_each_obstacle(centre, reach, &mut visit);
        }
    }

    /// Visits each image of an obstacle whose surface is within `reach` of `centre`, with its
    /// index and the lattice vector to take from a position before asking that wall. On a
    /// periodic axis, `reach` must not be many periods.
    pub fn for_each_obstacle(&self, centre: DVec3, reach: f64, visit: &mut dyn FnMut(u32, DVec3)) {
        self.search_images(3, DVec3::ZERO, centre, reach, visit);
    }

    /// Searches the periodic images along the first `axes` axes. It takes the highest axis first,
    /// since a tilted edge also shifts the lower ones.
    fn search_images(
        &self,
        axes: usize,
        shift: DVec3,
        centre: DVec3,
        reach: f64,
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
        let at = centre[axis] - shift[axis];
        let period = self.domain.length(axis);
        let first = ((at - reach - root.high[axis]) / period).ceil() as i64;
        let last = ((at + reach - root.low[axis]) / period).floor() as i64;
        for periods in first..=last {
            let shift = shift + DVec3::from(self.domain.edge(axis)) * periods as f64;
            self.search_images(axis, shift, centre, reach, visit);
        }
    }

    /// A sphere's gap to the nearest image of a wall, and the direction that would widen it.
    #[inline]
    pub fn touch(&self, index: u32, mut position: DVec3, radius: f64) -> (f64, DVec3) {
        let wall = &self.all[index as usize];
        if let Surface::Sphere { centre, .. } = wall.surface {
            position = centre + DVec3::from(self.domain.separation(centre.into(), position.into()));
        } else if let Some(field) = wall.surface.field() {
            position -= Lattice::new(self.domain).nearest(position - field.centre);
        }
        let (distance, normal) = wall.surface.distance(position);
        (distance - radius, normal)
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
                     on the wall's open side; move or remove the body"
                ));
            }
        });
        fault
    }
}

/// Visits the obstacles whose subtree's box is within `reach`. A subtree's root is its middle node.
fn search(nodes: &[Node], position: DVec3, reach: f64, visit: &mut impl FnMut(u32)) {
    let middle = nodes.len() / 2;
    if let Some(root) = nodes.get(middle)
        && (root.low - position)
            .max(position - root.high)
            .max_element()
            <= reach
    {
        visit(root.item);
        search(&nodes[..middle], position, reach, visit);
        search(&nodes[middle + 1..], position, reach, visit);
    }
}
