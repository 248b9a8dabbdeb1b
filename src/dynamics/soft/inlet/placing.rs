//! Finding room for an inlet's grains, by trying random places.

use std::collections::HashMap;

use glam::{DVec3, I64Vec3};

use super::Inlet;
use super::feed::{Feed, Mix, volume_of};
use crate::contact::Placed;
use crate::dynamics::Particle;
use crate::dynamics::solver::Physics;
use crate::geometry::Lattice;
use crate::{Result, check_memory};

/// A grain finds no room if this many random places in a row are occupied: in a plain inlet, in any
/// other with a rate, and in one that is filled at once.
const PLAIN_TRIES: u32 = 40;
const TRIES: u32 = 200;
const FILLING_TRIES: u32 = 5000;

/// Random placing never gets this dense, even with mixed sizes.
const DENSEST: f64 = 0.7;

/// An inlet checks that there is memory for the grains that it has added, after each so many.
const GRAINS_PER_CHECK: usize = 1 << 16;

impl Feed {
    /// As many of the grains that are due as find room, up to `most`. `number` is the inlet's index, and
    /// `others` has the centre and the radius of every grain in its [surroundings](Inlet::surroundings).
    ///
    /// Fine grains that are placed first leave no gap for a coarse one. So grains go in by rounds, the
    /// largest of each round first. A round that does not fit is taken out again, and halved.
    pub fn pour(
        &mut self,
        number: usize,
        others: &[(DVec3, f64)],
        most: usize,
        physics: &Physics,
        walls: &[Placed],
        age: f64,
    ) -> Result<Vec<Particle>> {
        let inlet = &physics.granular.inlets[number];
        let dim = physics.domain.dim();
        let mix = Mix::new(inlet, number, &physics.granular, dim);
        if let (Some(packing), None) = (inlet.options.packing, self.volume_left) {
            let inside = others.iter().filter(|&&(centre, _)| inlet.holds(centre));
            let taken: f64 = inside.map(|&(_, radius)| volume_of(radius, dim)).sum();
            self.volume_left = Some(packing * inlet.volume(dim) - taken);
        }
        let backlog = self.backlog_in(&mix, age);
        if backlog == 0 {
            return Ok(Vec::new());
        }
        let sides = (inlet.max - inlet.min + 2.0 * inlet.reach()).to_array();
        let capacity = mix.count_in(DENSEST * sides[..dim].iter().product::<f64>());
        let mut round = match inlet.is_plain() {
            true => 1,
            // The backlog may be an estimate, and a short last round would have to fit among the rest.
            false => usize::try_from(backlog.saturating_mul(2).min(capacity).max(1))
                .unwrap_or(usize::MAX),
        };
        let bytes_each = physics.solver.bytes_per_body();
        check_memory(round / 2, "new grains", bytes_each)?;
        let mut placer = Placer::new(&mix, others, physics, walls);
        let mut added = Vec::new();
        let mut checked = 0;
        while round > 0 {
            let mut after = *self;
            let mut grains = Vec::new();
            while grains.len() < round.min(most - added.len())
                && let Some(choice) = after.next(&mix, age)
            {
                after.count(&mix, choice);
                grains.push(inlet.grains[choice]);
            }
            if grains.is_empty() {
                break;
            }
            if placer.place_all(&mut grains, &mut after.tries)? {
                *self = after;
                added.append(&mut grains);
            } else {
                self.tries = after.tries;
                round = grains.len() / 2;
            }
            // How many will find room is not known beforehand.
            if added.len() >= checked + GRAINS_PER_CHECK {
                checked = added.len();
                check_memory(checked, "new grains", bytes_each)?;
            }
        }
        Ok(added)
    }
}

/// What a new grain must keep clear of.
struct Placer<'a> {
    mix: &'a Mix<'a>,
    physics: &'a Physics,
    /// The shape's [`cumulative_sizes`](super::Shape::cumulative_sizes).
    sizes: Vec<f64>,
    /// Each wall, and whether grains go inside it if it is a closed mesh.
    walls: Vec<(&'a Placed, bool)>,
    crowd: Occupancy<'a>,
}

impl<'a> Placer<'a> {
    fn new(
        mix: &'a Mix,
        others: &[(DVec3, f64)],
        physics: &'a Physics,
        walls: &'a [Placed],
    ) -> Self {
        let inlet = mix.inlet;
        let sizes = inlet.options.shape.cumulative_sizes();
        // It fills a mesh that is a container, or that holds most of the inlet.
        let fills_inside = |wall: &Placed| {
            let Some(mesh) = wall.surface.mesh().filter(|mesh| mesh.is_closed) else {
                return false;
            };
            let is_inside = |&index: &u32| {
                let share = [index % 4, index / 4 % 4, index / 16]
                    .map(|step| (f64::from(step) + 0.5) / 4.0);
                mesh.encloses(inlet.point(share.into(), &sizes), &physics.domain)
            };
            mesh.holds_inside || (0..64).filter(is_inside).count() > 32
        };
        Self {
            mix,
            physics,
            walls: walls
                .iter()
                .map(|wall| (wall, fills_inside(wall)))
                .collect(),
            sizes,
            crowd: Occupancy::around(inlet, others, &physics.lattice),
        }
    }

    /// Gives every grain a position, or returns false and keeps none of them.
    fn place_all(&mut self, grains: &mut [Particle], tries: &mut u64) -> Result<bool> {
        let inlet = self.mix.inlet;
        let most_tries = match (inlet.is_plain(), inlet.is_instant()) {
            (true, _) => PLAIN_TRIES,
            (_, true) => FILLING_TRIES,
            _ => TRIES,
        };
        grains.sort_by(|a, b| b.radius.total_cmp(&a.radius));
        let before = self.crowd.history.len();
        for grain in grains {
            if inlet.is_instant() {
                crate::interrupt::check()?;
            }
            let mut places = (0..most_tries).map(|_| {
                let share =
                    [0, 1, 2].map(|lane| self.mix.draw(*tries, lane) as f64 / u64::MAX as f64);
                *tries += 1;
                inlet.point(share.into(), &self.sizes)
            });
            let Some(place) = places.find(|&place| self.has_room(place, grain.radius)) else {
                self.crowd.undo_to(before);
                return Ok(false);
            };
            grain.position = place.into();
            self.crowd.add(place, grain.radius);
        }
        Ok(true)
    }

    fn has_room(&self, place: DVec3, radius: f64) -> bool {
        let Physics {
            domain, lattice, ..
        } = self.physics;
        let clears = |&(wall, is_inside): &(&Placed, bool)| match wall.surface.mesh() {
            Some(mesh) => {
                let mut is_clear = true;
                mesh.for_each_near(place, radius, domain, |_| is_clear = false);
                is_clear && mesh.encloses(place, domain) == is_inside
            }
            None => wall.clearance(place, radius, lattice).gap >= 0.0,
        };
        self.crowd.has_room(place, radius) && self.walls.iter().all(clears)
    }
}

/// A hash grid of the grains, and their periodic images, that reach into an inlet.
struct Occupancy<'a> {
    inlet: &'a Inlet,
    lattice: &'a Lattice,
    /// The largest radius that the inlet adds.
    reach: f64,
    /// The centre and the radius of each grain that reaches into a cell.
    cells: HashMap<I64Vec3, Vec<(DVec3, f64)>>,
    cell_size: f64,
    /// The cell of each entry, in the order in which they were made.
    history: Vec<I64Vec3>,
    /// The grains that are so much larger than the inlet's that they would fill too many cells.
    oversized: Vec<(DVec3, f64)>,
}

impl<'a> Occupancy<'a> {
    fn around(inlet: &'a Inlet, grains: &[(DVec3, f64)], lattice: &'a Lattice) -> Self {
        let reach = inlet.reach();
        let least = (inlet.grains.iter()).fold(reach, |least, body| body.radius.min(least));
        let mut crowd = Self {
            inlet,
            lattice,
            reach,
            cells: HashMap::new(),
            cell_size: (6.0 * least).max(0.5 * reach),
            history: Vec::new(),
            oversized: Vec::new(),
        };
        for &(centre, radius) in grains {
            crowd.add(centre, radius);
        }
        crowd
    }

    /// The cells that the box around a sphere reaches into.
    fn cells_under(&self, centre: DVec3, radius: f64) -> impl Iterator<Item = I64Vec3> + use<> {
        let cell = |corner: DVec3| {
            ((corner - self.inlet.min) / self.cell_size)
                .floor()
                .as_i64vec3()
        };
        let low = cell(centre - radius);
        let sides = cell(centre + radius) - low + 1;
        (0..sides.element_product()).map(move |index| {
            low + I64Vec3::new(
                index % sides.x,
                index / sides.x % sides.y,
                index / (sides.x * sides.y),
            )
        })
    }

    fn add(&mut self, position: DVec3, radius: f64) {
        let lattice = self.lattice;
        let Inlet { min, max, .. } = self.inlet;
        let middle = min.midpoint(*max);
        let half = 0.5 * (*max - *min) + radius + self.reach;
        let has_many_images = 2.0 * half.max_element() > lattice.shortest_period();
        lattice.for_each_image(position - middle, has_many_images, |shift| {
            let image = position - shift;
            if !(image - middle).abs().cmple(half).all() {
                return;
            }
            if radius > 2.0 * self.reach {
                return self.oversized.push((image, radius));
            }
            for cell in self.cells_under(image, radius) {
                self.cells.entry(cell).or_default().push((image, radius));
                self.history.push(cell);
            }
        });
    }

    /// Takes out all that was added since the history had this length.
    fn undo_to(&mut self, length: usize) {
        for cell in self.history.drain(length..) {
            self.cells.get_mut(&cell).and_then(Vec::pop);
        }
    }

    fn has_room(&self, position: DVec3, radius: f64) -> bool {
        let cells = self.cells_under(position, radius);
        let near = cells.filter_map(|cell| self.cells.get(&cell)).flatten();
        (near.chain(&self.oversized)).all(|&(at, size)| at.distance(position) >= size + radius)
    }
}
