//! The viewer's probe: a sphere under the mouse that queries an [`Index`], to show which bodies and
//! cells each structure tests.

use glam::DVec3;

use super::camera::Bounds;
use super::marks::Marks;
use super::subject::{Cast, Subject};
use super::view::View;
use crate::index::{Handle, Index, Structure};
use crate::{Aabb, Boundary, Domain, Particle, Result, Shape, Sphere};

/// The structures in the order of their number keys, with their names in 2D and in 3D.
const STRUCTURES: [(Structure, [&str; 2]); 5] = [
    (Structure::Naive, ["naive"; 2]),
    (Structure::Sweep, ["sorted sweep"; 2]),
    (Structure::TREE, ["AABB tree"; 2]),
    (Structure::ORTHTREE, ["quadtree", "octree"]),
    (Structure::GRID, ["grid"; 2]),
];

/// The most cells that are drawn in 2D and in 3D. In 3D they hide each other, so there are fewer.
const MAX_CELLS: [usize; 2] = [2000, 200];
/// The index is rebuilt after this many refits, because a refitted tree gets slower as its bodies
/// mix.
const REFITS_PER_REBUILD: u32 = 8;
pub struct Probe {
    pub is_on: bool,
    pub shows_cells: bool,
    /// The chosen structure's position in `STRUCTURES`.
    pub choice: usize,
    /// The mouse's position, in the window's pixels.
    pub pointer: Option<[f64; 2]>,
    /// The probe's radius, as a fraction of the scene's diagonal.
    pub share: f64,
    /// The statistics of the last query, as lines of text.
    pub lines: Vec<String>,
    index: Option<Index<f64>>,
    refits: u32,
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
            refits: 0,
        }
    }

    /// Its centre and radius, if the mouse is in the window.
    pub fn sphere(&self, view: &View, window: [u32; 2]) -> Option<(DVec3, f64)> {
        let centre = view.point_under(self.pointer?, window);
        Some((centre, self.share * view.bounds.diagonal()))
    }

    /// Brings the index up to date and queries it. While the probe is off, the index is dropped.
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
        let index = self.updated_index(subject)?;
        let dim_index = view.dim() - 2;
        let sphere = self.sphere(view, window);
        let census = index.census();
        let mut rows = vec![("structure", STRUCTURES[self.choice].1[dim_index].to_owned())];
        let mut cells = Vec::new();
        if self.shows_cells {
            let (centre, radius) = sphere.unwrap_or((view.camera.target, -1.0));
            cells = nearest_cells(&index, centre, radius, MAX_CELLS[dim_index]);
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

    /// An index of the subject's bodies: the last one, refitted if they have moved, or a new one.
    fn updated_index(&mut self, subject: Subject) -> Result<Index<f64>> {
        let shapes = shapes_of(&subject.cast()?);
        let domain = unwalled(subject.domain())?;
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
            if self.refits < REFITS_PER_REBUILD {
                self.refits += 1;
                return index.move_all(&shapes).map(|()| index);
            }
        }
        self.refits = 0;
        Index::build(structure, domain, &shapes)
    }
}

/// The shapes to index: each sphere as it is, and the axis-aligned bounds of each box.
pub fn shapes_of(cast: &Cast) -> Vec<Shape<f64>> {
    let shape = |(index, body): (usize, &Particle)| {
        let centre = DVec3::from(body.position);
        let reach = cast.reach(index);
        match cast.form(index).half_extents {
            Some(_) => Aabb::new((centre - reach).into(), (centre + reach).into()).into(),
            None => Sphere::new(body.position, body.radius).into(),
        }
    };
    cast.particles.iter().enumerate().map(shape).collect()
}

/// The domain with its walls opened. An index refuses bodies beyond the walls, and a file may have
/// some.
pub fn unwalled(domain: Domain) -> Result<Domain> {
    let min = domain.min();
    let max = domain.max();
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
    centre: DVec3,
    radius: f64,
    most: usize,
) -> Vec<(Bounds, bool)> {
    let mut cells = Vec::new();
    index.for_each_node(|cell, _| {
        let low = cell.min.into();
        let high = cell.max.into();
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
