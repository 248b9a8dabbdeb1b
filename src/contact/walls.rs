//! All the walls of a simulation, and which of them are near a point.

use std::ops::Range;

use glam::DVec3;

use super::{MAX_SERVOS, Placed, Servo, ServoState, Surface, Wall};
use crate::geometry::{BoxTreeNode, Lattice, build_box_tree};
use crate::{Boundary, Domain, Error, Result};

/// The box's walls, lower then upper along each walled axis, and then the user's in their order.
#[derive(Clone, Debug)]
pub(crate) struct Walls {
    all: Vec<Wall>,
    /// The age of the simulation at which each began to move.
    births: Vec<f64>,
    /// How far each one's servo has moved it since then.
    pub servo_states: Vec<ServoState>,
    /// For each, the number of its first part of its own, and then the number of all the parts.
    first_parts: Vec<u32>,
    box_walls: usize,
    planes: Vec<u32>,
    /// The indices of the walls that are neither planes nor spheres.
    others: Vec<u32>,
    /// A bounding-box tree of the spherical walls, which are called obstacles. There may be very
    /// many.
    tree: Vec<Node>,
    domain: Domain,
}

/// A shader keeps two flags beside a part's number, which follows those of the grains.
const MAX_PARTS: u64 = 1 << 29;

/// A wall that is given again within this share of a grain's size is taken not to have moved.
pub(crate) const SAME_PLACE: f64 = 1e-3;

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
        let servos = added
            .iter()
            .filter(|wall| wall.motion.drive.servo.is_some())
            .count();
        let parts: u64 = added
            .iter()
            .map(|wall| u64::from(wall.surface.faces()))
            .sum();
        for (count, most, what) in [
            (servos as u64, MAX_SERVOS as u64, "servos"),
            (parts, MAX_PARTS, "triangles"),
        ] {
            if count > most {
                let reason = format!("there are {count} {what} in all, and the limit is {most}");
                return Err(Error::setting("wall", reason));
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
        let mut first_parts = vec![all.len() as u32];
        for wall in &all {
            let has_parts = wall.surface.faces() > 1 || wall.surface.mesh().is_some();
            first_parts.push(
                first_parts[first_parts.len() - 1] + u32::from(has_parts) * wall.surface.faces(),
            );
        }
        Self {
            servo_states: vec![ServoState::default(); all.len()],
            first_parts,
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

    /// The numbers by which contacts name a wall's triangles or faces. A wall that touches a grain at one
    /// point has just its own number, and the others' parts are numbered on from the last wall.
    #[inline(always)]
    pub fn parts(&self, wall: usize) -> Range<u32> {
        let own = self.first_parts[wall]..self.first_parts[wall + 1];
        if own.is_empty() {
            wall as u32..wall as u32 + 1
        } else {
            own
        }
    }

    pub fn part_count(&self) -> u32 {
        self.first_parts[self.all.len()]
    }

    /// A part's wall, and its position among that wall's parts.
    #[inline(always)]
    pub fn wall_of(&self, part: u32) -> (usize, u32) {
        if (part as usize) < self.all.len() {
            return (part as usize, 0);
        }
        let wall = self.first_parts.partition_point(|&first| first <= part) - 1;
        (wall, part - self.first_parts[wall])
    }

    /// Each wall that has a servo, with its number.
    pub fn servos(&self) -> impl Iterator<Item = (usize, Servo)> {
        (self.all.iter().enumerate())
            .filter_map(|(number, wall)| Some((number, wall.motion.drive.servo?)))
    }

    /// Where each is at this age of the simulation.
    pub fn placed(&self, age: f64) -> impl ExactSizeIterator<Item = Placed> {
        (0..self.all.len()).map(move |wall| self.place(wall, age, self.servo_states[wall]))
    }

    pub fn place(&self, wall: usize, age: f64, servo: ServoState) -> Placed {
        let Wall {
            motion, surface, ..
        } = &self.all[wall];
        motion.place(surface.clone(), age - self.births[wall], servo)
    }

    /// One wall where it is at this age, with nothing left of its motion but the pivot.
    pub fn stopped(&self, wall: usize, age: f64) -> Wall {
        let Placed { surface, pivot, .. } = self.place(wall, age, self.servo_states[wall]);
        let mut stopped = Wall {
            surface,
            motion: Default::default(),
            ..self.all[wall]
        };
        stopped.motion.pivot = pivot;
        stopped
    }

    /// How many of the walls are the box's own.
    pub fn box_walls(&self) -> usize {
        self.box_walls
    }

    /// A still copy of the walls, where they are at this age. The queries below ignore motion, so
    /// ask them of this copy.
    pub fn at(&self, age: f64) -> Self {
        if self.all.iter().all(|wall| wall.motion.is_still()) {
            return self.clone();
        }
        let all = (0..self.all.len())
            .map(|wall| self.stopped(wall, age))
            .collect();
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

    /// As [`numbers_in`](Self::numbers_in), but a wall that has no equal may instead be one that stands in
    /// its place at this age, to within a small share of `size`.
    pub fn successors(&self, others: &Self, age: f64, size: f64) -> Vec<Option<u32>> {
        let mut numbers = self.numbers_in(others);
        let theirs: Vec<_> = others.placed(age).collect();
        for (wall, ours) in self.placed(age).enumerate() {
            let is_in_place = |&at: &u32| {
                let distance = ours
                    .surface
                    .distance_from(&theirs[at as usize].surface, size);
                !numbers.contains(&Some(at))
                    && distance.is_some_and(|distance| distance <= SAME_PLACE * size)
            };
            numbers[wall] = numbers[wall].or_else(|| (0..others.len() as u32).find(is_in_place));
        }
        numbers
    }

    /// Sets when each wall began to move, as these replace the `earlier` walls. One that was there
    /// before keeps its start, and a new one starts at `age`.
    pub fn follow(&mut self, earlier: &Self, age: f64) {
        if self.all.iter().any(|wall| !wall.motion.is_still()) {
            for (wall, same) in self.numbers_in(earlier).into_iter().enumerate() {
                self.births[wall] = same.map_or(age, |at| earlier.births[at as usize]);
                self.servo_states[wall] =
                    same.map_or_else(ServoState::default, |at| earlier.servo_states[at as usize]);
            }
        }
    }

    /// Gives the walls that have the restitution `old` the restitution `new`. Their motion goes on.
    #[cfg(feature = "io")]
    pub fn replace_restitution(&mut self, old: Option<f64>, new: Option<f64>) {
        for wall in self.all.iter_mut().filter(|wall| wall.restitution == old) {
            wall.restitution = new;
        }
    }

    /// Makes one wall's motion start at this age.
    pub fn restart(&mut self, wall: usize, age: f64) {
        self.births[wall] = age;
        self.servo_states[wall] = ServoState::default();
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
        if let Some(mesh) = wall.surface.mesh() {
            let radius = mesh.least_radius().max(radius);
            let (distance, normal) = mesh.distance(position, 2.0 * radius, &self.domain);
            return (distance - radius, normal);
        }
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
            if let Some(mesh) = self.all[index as usize].surface.mesh() {
                if mesh.holds_inside && mesh.is_closed && !mesh.encloses(position, &self.domain) {
                    let number = index as usize - self.box_walls;
                    fault = Some(format!(
                        "its centre {position} is outside wall number {number}, which is a \
                         container; move or remove the body"
                    ));
                }
                return;
            }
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
