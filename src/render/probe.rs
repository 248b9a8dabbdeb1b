//! The viewer's probe: a sphere under the mouse, which asks one of the classic structures.

use glam::DVec3;

use super::camera::{Bounds, Space};
use super::colour::{HIT, Rgba, TESTED, UNTESTED};
use super::mesh::{Layer, Mesh};
use super::subject::Cast;
use super::{Subject, View};
use crate::index::{Handle, Index, Structure};
use crate::{Aabb, Boundary, Domain, Particle, Result, Shape, Sphere};

/// In the order of their keys, with their names in 2D and in 3D.
const STRUCTURES: [(Structure, [&str; 2]); 5] = [
    (Structure::Naive, ["naive"; 2]),
    (Structure::Sweep, ["sorted sweep"; 2]),
    (Structure::TREE, ["AABB tree"; 2]),
    (Structure::ORTHTREE, ["quadtree", "octree"]),
    (Structure::GRID, ["grid"; 2]),
];

/// The most cells that are drawn in 2D, and in 3D, where they hide each other.
const MOST_CELLS: [usize; 2] = [2000, 200];
/// A refitted tree grows loose as its bodies mix.
const MOVES_TO_A_BUILD: u32 = 8;
/// In the probe's radii: how wide a tunnel to it is cleared of untested bodies.
const TUNNEL: f64 = 2.5;

const RING: Rgba = [255, 255, 255, 255];
const CELL: Rgba = [70, 170, 120, 130];
const MET_CELL: Rgba = [120, 245, 170, 255];

pub struct Probe {
    pub is_on: bool,
    pub shows_cells: bool,
    /// Its place in `STRUCTURES`.
    pub choice: usize,
    /// In the window's pixels.
    pub pointer: Option<[f64; 2]>,
    /// Its radius, over the scene's diagonal.
    pub share: f64,
    /// The figures of the last look.
    pub lines: Vec<String>,
    index: Option<Index<f64>>,
    moves: u32,
}

/// What a probe adds to one picture.
#[derive(Clone, Debug)]
pub struct Marks {
    /// The centre and the radius.
    sphere: Option<(DVec3, f64)>,
    /// For each body that was tested, whether it was hit.
    outcomes: Vec<Option<bool>>,
    /// With whether the probe touches them.
    cells: Vec<(Bounds, bool)>,
}

impl Probe {
    pub fn new() -> Self {
        Self {
            is_on: false,
            shows_cells: true,
            choice: 2,
            pointer: None,
            share: 0.04,
            lines: Vec::new(),
            index: None,
            moves: 0,
        }
    }

    /// Its centre and radius, if the mouse is in the window.
    pub fn sphere(&self, view: &View, window: [u32; 2]) -> Option<(DVec3, f64)> {
        let centre = view.point_under(self.pointer?, window);
        Some((centre, self.share * view.bounds.diagonal()))
    }

    /// Brings the structure up to date and asks it. Nothing is kept while the probe is off.
    pub fn look(
        &mut self,
        subject: Subject,
        view: &View,
        window: [u32; 2],
    ) -> Result<Option<Marks>> {
        self.lines.clear();
        if !self.is_on {
            self.index = None;
            return Ok(None);
        }
        let (index, flavour) = (self.follow(subject)?, view.dim() - 2);
        let (sphere, census) = (self.sphere(view, window), index.census());
        let mut rows = vec![("structure", STRUCTURES[self.choice].1[flavour].to_owned())];
        let mut cells = Vec::new();
        if self.shows_cells {
            let around = sphere.unwrap_or((view.camera.target, -1.0));
            cells = nearest_cells(&index, around, MOST_CELLS[flavour]);
        }
        if census.nodes > 0 {
            rows.push(("nodes", format!("{}, {} drawn", census.nodes, cells.len())));
            rows.push(("depth", census.depth.to_string()));
        }
        let mut outcomes = vec![None; index.len()];
        if let Some((centre, radius)) = sphere {
            let note = |body: Handle, is_hit| outcomes[body.slot()] = Some(is_hit);
            let counters = index.query_counted(Sphere::new(centre.into(), radius), note)?;
            rows.extend([
                ("visited", counters.nodes_visited.to_string()),
                ("tested", counters.tests.to_string()),
                ("hit", counters.hits.to_string()),
            ]);
        }
        self.lines = rows.iter().map(super::readout::row).collect();
        self.index = Some(index);
        Ok(Some(Marks {
            sphere,
            outcomes,
            cells,
        }))
    }

    fn follow(&mut self, subject: Subject) -> Result<Index<f64>> {
        let (shapes, domain) = (shapes_of(&subject.cast()?), unwalled(subject.domain())?);
        let structure = STRUCTURES[self.choice].0;
        let suits = |old: &Index<f64>| {
            (old.structure(), old.domain(), old.len()) == (structure, domain, shapes.len())
        };
        if let Some(mut index) = self.index.take().filter(suits) {
            if index
                .iter()
                .map(|(_, shape)| shape)
                .eq(shapes.iter().copied())
            {
                return Ok(index);
            }
            if self.moves < MOVES_TO_A_BUILD {
                self.moves += 1;
                return index.move_all(&shapes).map(|()| index);
            }
        }
        self.moves = 0;
        Index::build(structure, domain, &shapes)
    }
}

/// Spheres as they are, and the upright box around each box.
pub fn shapes_of(cast: &Cast) -> Vec<Shape<f64>> {
    let shape = |(index, body): (usize, &Particle)| {
        let (centre, reach) = (DVec3::from(body.position), cast.reach(index));
        match cast.form(index).half_extents {
            Some(_) => Aabb::new((centre - reach).into(), (centre + reach).into()).into(),
            None => Sphere::new(body.position, body.radius).into(),
        }
    };
    cast.particles.iter().enumerate().map(shape).collect()
}

/// An index refuses bodies beyond the walls, and a file may have some.
pub fn unwalled(domain: Domain) -> Result<Domain> {
    let (min, max) = (domain.min(), domain.max());
    let kinds = (domain.boundaries()).map(|kind| match kind {
        Boundary::Wall => Boundary::Open,
        other => other,
    });
    match domain.dim() {
        _ if kinds == domain.boundaries() => return Ok(domain),
        2 => Domain::new([min[0], min[1]], [max[0], max[1]], [kinds[0], kinds[1]]),
        _ => Domain::new(min, max, kinds),
    }?
    .with_tilt(domain.tilt())
}

fn nearest_cells(
    index: &Index<f64>,
    (centre, radius): (DVec3, f64),
    most: usize,
) -> Vec<(Bounds, bool)> {
    let mut cells = Vec::new();
    index.for_each_node(|cell, _| {
        let (low, high) = (cell.min.into(), cell.max.into());
        cells.push((
            Bounds { low, high },
            centre.distance(centre.max(low).min(high)),
        ));
    });
    if cells.len() > most {
        cells.select_nth_unstable_by(most, |a, b| a.1.total_cmp(&b.1));
        cells.truncate(most);
    }
    cells
        .into_iter()
        .map(|(cell, gap)| (cell, gap <= radius))
        .collect()
}

impl Marks {
    /// A body's colour, which is clear if it would hide the probe.
    pub fn colour(&self, index: usize, centre: DVec3, space: &Space) -> Rgba {
        let (colour, tunnel) = match self.outcomes[index] {
            Some(true) => return HIT,
            Some(false) => (TESTED, 1.0),
            None => (UNTESTED, TUNNEL),
        };
        let hides = |(probe, radius): (DVec3, f64)| {
            let (offset, out) = (
                space.direction(centre - probe),
                space.towards_eye(space.point(probe)),
            );
            offset.dot(out) > 0.0 && offset.reject_from(out).length() < tunnel * radius
        };
        let is_hidden = space.perspective > 0.0 && self.sphere.is_some_and(hides);
        if is_hidden { [0; 4] } else { colour }
    }

    pub fn draw(&self, mesh: &mut Mesh, dim: usize) {
        for is_met in [false, true] {
            let (layer, colour) = match (is_met, dim) {
                (true, _) => (Layer::Front, MET_CELL),
                (false, 2) => (Layer::Front, CELL),
                (false, _) => (Layer::Glass, CELL),
            };
            for (cell, _) in self.cells.iter().filter(|cell| cell.1 == is_met) {
                (cell.edges(dim)).for_each(|edge| mesh.line(layer, edge, 1.0, colour));
            }
        }
        if let Some((centre, radius)) = self.sphere {
            mesh.ring(centre, radius, RING);
        }
    }
}
