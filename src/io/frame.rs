//! One snapshot of bodies, with whatever a file says about them.

use std::collections::HashMap;

use glam::DMat3;

use super::blocks::OtherBlocks;
use super::common::fault::{Outcome, check_memory};
use crate::{Aabb, Domain, Error, Form, Result, Sphere, UnitCell};

/// One snapshot. Each column that is present has an entry per body, in the file's order.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    /// Where the bodies are, and their sizes if known. In 2D, z is zero.
    pub geometry: Geometry,
    /// Shapes and orientations, which need [`Geometry::Spheres`]. For a box, that holds its
    /// bounding sphere.
    pub forms: Option<Vec<Form>>,
    /// Velocities.
    pub velocities: Option<Vec<[f64; 3]>>,
    /// Angular velocities.
    pub spins: Option<Vec<[f64; 3]>>,
    /// Whether each body is held still.
    pub frozen: Option<Vec<bool>>,
    /// Masses.
    pub masses: Option<Vec<f64>>,
    /// The ids that the file gives the bodies.
    pub ids: Option<Vec<i64>>,
    /// Each body's type.
    pub types: Option<Types>,
    /// Image flags: how many of each box edge to add to a position to unwrap it.
    pub images: Option<Vec<[i32; 3]>>,
    /// The dimension and the box. If the file has a box, each axis is periodic or walled. Otherwise
    /// all are open.
    pub domain: Domain,
    /// The number of time steps taken.
    pub step: Option<u64>,
    /// The simulated time.
    pub time: Option<f64>,
    /// Whether the geometry was stored as `f32`. A `.npy` file is then written as `f32` too.
    pub single_precision: bool,
    pub(super) file_edges: FileEdges,
    pub(super) others: OtherBlocks,
}

/// If the reader replaced the file's edges: the domain that it made, and the matrix that converts
/// counts of the file's edges to counts of that domain's.
#[derive(Clone, Debug, Default)]
pub(super) struct FileEdges(pub Option<Box<(Domain, DMat3)>>);

/// Frames with the same bodies and domain are equal, however their files gave the box.
impl PartialEq for FileEdges {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// The positions and sizes of a frame's bodies.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Geometry {
    /// Centres, from a file that gives no sizes.
    Points(Vec<[f64; 3]>),
    /// Spheres, or disks in 2D.
    Spheres(Vec<Sphere<f64>>),
    /// Axis-aligned boxes.
    Boxes(Vec<Aabb<f64>>),
}

/// A type name for each body, such as `1` or `glass`. It collects from an iterator of names.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Types {
    names: Vec<String>,
    lookup: HashMap<String, u32>,
    indices: Vec<u32>,
}

impl Frame {
    /// About what a body takes, with a velocity, a mass, a type and image counts.
    pub(crate) const BYTES_PER_BODY: usize = 80;

    /// A frame in open 3D space, with no other columns.
    pub fn new(geometry: Geometry) -> Self {
        Self {
            geometry,
            forms: None,
            velocities: None,
            spins: None,
            frozen: None,
            masses: None,
            ids: None,
            types: None,
            images: None,
            domain: Domain::OPEN,
            step: None,
            time: None,
            single_precision: false,
            file_edges: FileEdges::default(),
            others: OtherBlocks::default(),
        }
    }

    /// The cell for a [`NeighbourFinder`](crate::NeighbourFinder). If the file's cell was left-handed or
    /// strongly skewed, this has the file's edges and not the domain's, so that shifts count those.
    pub fn unit_cell(&self) -> UnitCell {
        let cell = UnitCell::from(self.domain);
        let is_unchanged = |read: &Domain| {
            (0..self.domain.dim()).all(|axis| read.edge(axis) == self.domain.edge(axis))
        };
        match self.file_edges.0.as_deref() {
            Some((read, counts)) if is_unchanged(read) => {
                let edges =
                    DMat3::from_cols_array_2d(&[0, 1, 2].map(|axis| read.edge(axis))) * *counts;
                let periodic = [0, 1, 2].map(|axis| self.domain.is_periodic(axis));
                let mut own = UnitCell::new(edges.to_cols_array_2d(), periodic).unwrap_or(cell);
                own.is_flat = cell.is_flat;
                own
            }
            _ => cell,
        }
    }

    /// The number of bodies.
    pub fn len(&self) -> usize {
        match &self.geometry {
            Geometry::Points(points) => points.len(),
            Geometry::Spheres(spheres) => spheres.len(),
            Geometry::Boxes(boxes) => boxes.len(),
        }
    }

    /// Whether there are no bodies.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether any of its [forms](Self::forms) is a box, so that its spheres only bound the bodies.
    pub fn has_oriented_boxes(&self) -> bool {
        (self.forms.iter().flatten()).any(|form| form.half_extents.is_some())
    }

    /// Whether every body lies in the plane z = 0, and moves within it.
    pub(super) fn is_flat(&self) -> bool {
        let (columns, values) = self.geometry.as_table();
        let is_flat = values.chunks(columns.len()).all(|row| row[2] == 0.0)
            && (self.velocities.iter().flatten()).all(|velocity| velocity[2] == 0.0);
        !self.on_any_rank(!is_flat)
    }

    /// For a frame that is being read: whether this holds for any rank's block of it.
    pub(super) fn on_any_rank(&self, holds: bool) -> bool {
        self.others.ranks.any(holds)
    }

    /// Refuses a frame in which some column does not have one entry for each body.
    pub(crate) fn check_lengths(&self) -> Result<()> {
        if self.forms.is_some() && self.geometry.spheres().is_none() {
            return Err(Error::setting(
                "forms",
                "need a geometry of spheres, which give their centres",
            ));
        }
        let lengths = [
            ("forms", self.forms.as_ref().map(Vec::len)),
            ("velocities", self.velocities.as_ref().map(Vec::len)),
            ("spins", self.spins.as_ref().map(Vec::len)),
            ("frozen", self.frozen.as_ref().map(Vec::len)),
            ("masses", self.masses.as_ref().map(Vec::len)),
            ("ids", self.ids.as_ref().map(Vec::len)),
            (
                "types",
                self.types.as_ref().map(|types| types.indices.len()),
            ),
            ("images", self.images.as_ref().map(Vec::len)),
        ];
        for (name, length) in lengths {
            if let Some(length) = length.filter(|&length| length != self.len()) {
                let reason = format!("{length} were given for {} bodies", self.len());
                return Err(Error::setting(name, reason));
            }
        }
        Ok(())
    }

    /// Adds the bodies of a frame that has the same columns.
    pub(super) fn append(&mut self, more: Self) -> Outcome<()> {
        self.check_room(more.len())?;
        fn extend<T>(column: &mut Option<Vec<T>>, more: Option<Vec<T>>) {
            if let (Some(column), Some(more)) = (column, more) {
                column.extend(more);
            }
        }
        match (&mut self.geometry, more.geometry) {
            (Geometry::Points(points), Geometry::Points(more)) => points.extend(more),
            (Geometry::Spheres(spheres), Geometry::Spheres(more)) => spheres.extend(more),
            (Geometry::Boxes(boxes), Geometry::Boxes(more)) => boxes.extend(more),
            _ => unreachable!("the parts of a frame come from one layout"),
        }
        self.time = self.time.or(more.time);
        extend(&mut self.forms, more.forms);
        extend(&mut self.velocities, more.velocities);
        extend(&mut self.spins, more.spins);
        extend(&mut self.frozen, more.frozen);
        extend(&mut self.masses, more.masses);
        extend(&mut self.ids, more.ids);
        extend(&mut self.images, more.images);
        if let (Some(types), Some(more)) = (&mut self.types, more.types) {
            let ours: Vec<u32> = more.names.iter().map(|name| types.index_of(name)).collect();
            types
                .indices
                .extend(more.indices.iter().map(|&index| ours[index as usize]));
        }
        Ok(())
    }

    /// Checks that there is memory for the columns to grow by `more` bodies.
    pub(super) fn check_room(&self, more: usize) -> Outcome<()> {
        fn width<T>(column: &Option<Vec<T>>) -> usize {
            column.as_ref().map_or(0, |_| size_of::<T>())
        }
        let (capacity, shape) = match &self.geometry {
            Geometry::Points(all) => (all.capacity(), size_of::<[f64; 3]>()),
            Geometry::Spheres(all) => (all.capacity(), size_of::<Sphere<f64>>()),
            Geometry::Boxes(all) => (all.capacity(), size_of::<Aabb<f64>>()),
        };
        if self.len() + more <= capacity {
            return Ok(());
        }
        let widths = [
            shape,
            width(&self.forms),
            width(&self.velocities),
            width(&self.spins),
            width(&self.frozen),
            width(&self.masses),
            width(&self.ids),
            width(&self.images),
            self.types.as_ref().map_or(0, |_| size_of::<u32>()),
        ];
        // Full columns double.
        check_memory(more.max(capacity), "further bodies", widths.iter().sum())
    }
}

impl Geometry {
    /// The spheres, if that is what it holds.
    pub fn spheres(&self) -> Option<&[Sphere<f64>]> {
        match self {
            Self::Spheres(spheres) => Some(spheres),
            _ => None,
        }
    }

    /// The centre and the radius of a sphere or a point.
    pub(super) fn sphere(&self, body: usize) -> ([f64; 3], f64) {
        let (columns, values) = self.as_table();
        let row = &values[body * columns.len()..][..columns.len()];
        ([row[0], row[1], row[2]], row.get(3).copied().unwrap_or(0.0))
    }

    /// Calls `change` on the centre of each sphere or point. Boxes are left alone.
    pub(super) fn move_centres(&mut self, change: impl Fn(&mut [f64; 3])) {
        match self {
            Self::Points(points) => points.iter_mut().for_each(change),
            Self::Spheres(spheres) => {
                (spheres.iter_mut()).for_each(|sphere| change(&mut sphere.centre))
            }
            Self::Boxes(_) => {}
        }
    }

    /// The geometry as a table: its column names, and its values row by row.
    pub(super) fn as_table(&self) -> (&'static [&'static str], &[f64]) {
        match self {
            Self::Points(points) => (&["x", "y", "z"], points.as_flattened()),
            Self::Spheres(spheres) => (&["x", "y", "z", "r"], bytemuck::cast_slice(spheres)),
            Self::Boxes(boxes) => (
                &["xmin", "ymin", "zmin", "xmax", "ymax", "zmax"],
                bytemuck::cast_slice(boxes),
            ),
        }
    }
}

impl Types {
    /// The distinct names, in order of first use.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Each body's position in [`names`](Self::names).
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    pub(super) fn listed(names: &[String], indices: Vec<u32>) -> Self {
        let mut types = Self {
            indices,
            ..Self::default()
        };
        names.iter().for_each(|name| _ = types.index_of(name));
        types
    }

    pub(super) fn push(&mut self, name: &str) {
        // Consecutive rows usually share a type, and checking that first saves a hash lookup.
        let previous = self.indices.last().copied();
        let repeated = previous.filter(|&index| self.names[index as usize] == name);
        let index = repeated.unwrap_or_else(|| self.index_of(name));
        self.indices.push(index);
    }

    pub(super) fn push_index(&mut self, index: u32) {
        self.indices.push(index);
    }

    /// The rank of each name in sorted order. Unlike its index, that does not depend on the order
    /// of the bodies.
    pub(super) fn ranks(&self) -> Vec<u32> {
        let mut order: Vec<usize> = (0..self.names.len()).collect();
        order.sort_by_key(|&at| (self.names[at].parse::<i64>().ok(), &self.names[at]));
        let mut ranks = vec![0; order.len()];
        (0..).zip(order).for_each(|(rank, at)| ranks[at] = rank);
        ranks
    }

    /// A number for each name, for formats that need one. If every name is a small integer, it is
    /// that integer. Otherwise it is the name's rank, counted from 1.
    pub(crate) fn numbers(&self) -> Vec<u32> {
        let own = |name: &String| {
            let number = name.parse::<u16>().ok().map(u32::from);
            number.filter(|number| number.to_string() == *name)
        };
        let given: Option<Vec<u32>> = self.names.iter().map(own).collect();
        given.unwrap_or_else(|| self.ranks().iter().map(|rank| rank + 1).collect())
    }

    /// The index of a name, which is added if it is new.
    pub(super) fn index_of(&mut self, name: &str) -> u32 {
        if let Some(&index) = self.lookup.get(name) {
            return index;
        }
        let index = self.names.len() as u32;
        self.names.push(name.to_owned());
        self.lookup.insert(name.to_owned(), index);
        index
    }
}

impl<S: AsRef<str>> FromIterator<S> for Types {
    fn from_iter<I: IntoIterator<Item = S>>(names: I) -> Self {
        let mut types = Self::default();
        names.into_iter().for_each(|name| types.push(name.as_ref()));
        types
    }
}
