//! What each column of a file means, and how a row of them becomes a body.

use super::fault::excerpt;
use super::forms;
use crate::geometry::MAX_MAGNITUDE;
use crate::io::frame::{Frame, Geometry, Types};
use crate::{Aabb, Domain, Form, Sphere};

/// A quantity that a column may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Field {
    X, Y, Z, Radius, Diameter, Hx, Hy, Hz,
    XMin, YMin, ZMin, XMax, YMax, ZMax,
    Vx, Vy, Vz, Wx, Wy, Wz, Mass, Density, Qx, Qy, Qz, Qw,
    Id, Type, Frozen, Ix, Iy, Iz,
    FrameNumber, Step, Time,
}

use Field::*;

#[rustfmt::skip]
const NAMES: [(&str, Field); 45] = [
    ("x", X), ("y", Y), ("z", Z),
    ("r", Radius), ("radius", Radius), ("d", Diameter), ("diameter", Diameter),
    ("xmin", XMin), ("ymin", YMin), ("zmin", ZMin), ("xmax", XMax), ("ymax", YMax), ("zmax", ZMax),
    ("vx", Vx), ("vy", Vy), ("vz", Vz), ("m", Mass), ("mass", Mass), ("density", Density),
    ("wx", Wx), ("wy", Wy), ("wz", Wz), ("omegax", Wx), ("omegay", Wy), ("omegaz", Wz),
    ("hx", Hx), ("hy", Hy), ("hz", Hz), ("qx", Qx), ("qy", Qy), ("qz", Qz), ("qw", Qw),
    ("quati", Qx), ("quatj", Qy), ("quatk", Qz), ("quatw", Qw),
    ("id", Id), ("type", Type), ("frozen", Frozen), ("ix", Ix), ("iy", Iy), ("iz", Iz),
    ("frame", FrameNumber), ("step", Step), ("time", Time),
];

const HALF_EXTENTS: [Field; 3] = [Hx, Hy, Hz];
const QUATERNION: [Field; 4] = [Qx, Qy, Qz, Qw];

/// Above this, an `f64` cannot represent every whole number.
const MAX_WHOLE: f64 = (1u64 << 53) as f64 - 1.0;

impl Field {
    pub fn named(name: &str) -> Option<Self> {
        let found = NAMES
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name));
        found.map(|&(_, field)| field)
    }

    /// Splits a LAMMPS name for a coordinate, such as `xs`, into its axis and its suffix, in which
    /// `s` stands for scaled and `u` for unwrapped.
    pub fn coordinate(name: &str) -> Option<(Self, &'static str)> {
        let (axis, suffix) = name.split_at_checked(1)?;
        let axis = Self::named(axis).filter(|field| matches!(field, X | Y | Z))?;
        let mut known = ["", "u", "s", "su"].into_iter();
        Some((
            axis,
            known.find(|known| known.eq_ignore_ascii_case(suffix))?,
        ))
    }

    pub fn is_length(self) -> bool {
        self as usize <= ZMax as usize
    }

    /// The rule that `value` breaks for this field, or `None` if it is valid.
    #[inline]
    pub fn broken_rule(self, value: f64) -> Option<&'static str> {
        let whole =
            |low: f64, high: f64| (low..=high).contains(&value) && value as i64 as f64 == value;
        let (is_valid, rule) = match self {
            Frozen => (whole(0.0, 1.0), "0 or 1"),
            Radius | Diameter | Hx | Hy | Hz | Mass | Density => {
                ((0.0..=MAX_MAGNITUDE).contains(&value), "from 0 to 1e150")
            }
            Id => (whole(-MAX_WHOLE, MAX_WHOLE), "a whole number within ±9e15"),
            Step => (whole(0.0, MAX_WHOLE), "a whole number from 0 to 9e15"),
            Ix | Iy | Iz => (
                whole(i32::MIN.into(), i32::MAX.into()),
                "a whole number within ±2e9",
            ),
            _ => (value.abs() <= MAX_MAGNITUDE, "finite and within ±1e150"),
        };
        (!is_valid).then_some(rule)
    }
}

/// One body's numbers. Fields that the file lacks stay zero.
pub struct Row([f64; Time as usize + 1]);

impl Default for Row {
    fn default() -> Self {
        Self([0.0; _])
    }
}

impl Row {
    pub fn get(&self, field: Field) -> f64 {
        self.0[field as usize]
    }

    /// The three consecutive fields that start at `x`.
    fn vector(&self, x: Field) -> [f64; 3] {
        [0, 1, 2].map(|axis| self.0[x as usize + axis])
    }

    #[inline(always)]
    pub fn set(&mut self, column: &Column, value: f64) -> Result<(), String> {
        if let Some(rule) = column.field.broken_rule(value) {
            return Err(column.refusal(value, rule));
        }
        self.0[column.field as usize] = value;
        Ok(())
    }
}

/// A column of the file that is read rather than skipped.
#[derive(Clone, Debug)]
pub struct Column {
    pub index: usize,
    pub name: String,
    pub field: Field,
}

impl Column {
    #[cold]
    fn refusal(&self, value: f64, rule: &str) -> String {
        format!("{} is {value:?}, and must be {rule}", self.name)
    }
}

/// The meaning of each column of a file.
#[derive(Clone, Debug)]
pub struct Layout {
    /// The number of values in a row, including those that are skipped.
    pub width: usize,
    pub columns: Vec<Column>,
    /// A bit for each [`Field`] that some column holds.
    present: u64,
}

impl Layout {
    /// Makes a layout from column names. A name for which `field_of` gives `None` is skipped.
    pub fn new<S: AsRef<str>>(
        names: &[S],
        field_of: impl Fn(&str) -> Option<Field>,
    ) -> Result<Self, String> {
        let mut layout = Self {
            width: names.len(),
            columns: Vec::new(),
            present: 0,
        };
        for (index, name) in names.iter().map(S::as_ref).enumerate() {
            let Some(field) = field_of(name) else {
                continue;
            };
            if let Some(duplicate) = layout.columns.iter().find(|column| column.field == field) {
                return Err(format!(
                    "the columns {:?} and {name:?} mean the same; name all the columns with \
                     `columns`, and put _ for the one to skip",
                    duplicate.name
                ));
            }
            layout.columns.push(Column {
                index,
                name: name.to_owned(),
                field,
            });
            layout.present |= 1 << field as u32;
        }
        layout.check_forms()?;
        if layout.has(Mass) || !layout.has_size() {
            layout.skip(Density);
        }
        layout.check_geometry()?;
        Ok(layout)
    }

    /// Makes a layout from names that a user typed, where an unknown name is an error.
    pub fn from_user<S: AsRef<str>>(names: &[S]) -> Result<Self, String> {
        let field_of = |name: &str| Field::named(name).or(Field::coordinate(name).map(|(x, _)| x));
        let is_unknown = |name: &&str| *name != "_" && field_of(name).is_none();
        if let Some(name) = names.iter().map(S::as_ref).find(is_unknown) {
            let known = NAMES.map(|(known, _)| known).join(", ");
            return Err(format!(
                "{} is not one of {known}, or _ to skip one",
                excerpt(name)
            ));
        }
        Self::new(names, field_of)
    }

    pub fn has(&self, field: Field) -> bool {
        self.present >> field as u32 & 1 == 1
    }

    pub fn skip(&mut self, field: Field) {
        self.columns.retain(|column| column.field != field);
        self.present &= !(1 << field as u32);
    }

    fn has_any(&self, fields: &[Field]) -> bool {
        fields.iter().any(|&field| self.has(field))
    }

    fn has_size(&self) -> bool {
        self.has_any(&[Radius, Diameter, Hx])
    }

    /// Checks the columns of oriented boxes. For spheres, an incomplete quaternion is taken for
    /// some other quantity, such as a heat flux `qx`, and is skipped.
    fn check_forms(&mut self) -> Result<(), String> {
        let is_whole = |fields: &[Field]| fields.iter().all(|&field| self.has(field));
        if self.has_any(&HALF_EXTENTS) {
            let has_quaternion = self.has_any(&QUATERNION);
            if !is_whole(&[Z, Hx, Hy, Hz]) || has_quaternion && !is_whole(&QUATERNION) {
                return Err(
                    "oriented boxes need the columns z, hx, hy and hz, and all or none of qx, qy, \
                            qz and qw; add the rest, or skip these with `columns`"
                        .to_owned(),
                );
            }
        } else if self.is_boxes() && is_whole(&QUATERNION) {
            return Err(
                "boxes from xmin to xmax cannot be turned; give x, y, z, hx, hy and hz".to_owned(),
            );
        } else if !(is_whole(&QUATERNION) && self.has_size()) {
            QUATERNION.into_iter().for_each(|field| self.skip(field));
        }
        Ok(())
    }

    fn is_boxes(&self) -> bool {
        self.has_any(&[XMin, XMax]) && !(self.has(X) && self.has_size())
    }

    pub fn dim(&self) -> usize {
        let depth: &[Field] = if self.is_boxes() { &[ZMin, ZMax] } else { &[Z] };
        2 + usize::from(self.has_any(depth))
    }

    fn check_geometry(&self) -> Result<(), String> {
        let needed: &[&str] = match self.is_boxes() {
            true => &["xmin", "xmax", "ymin", "ymax", "zmin", "zmax"][..2 * self.dim()],
            false => &["x", "y"],
        };
        let is_missing = |name: &&&str| !Field::named(name).is_some_and(|field| self.has(field));
        match needed.iter().find(is_missing) {
            Some(name) => Err(format!(
                "there is no {name} column; name the columns with `columns`"
            )),
            None => Ok(()),
        }
    }

    /// A frame with these columns and no bodies.
    pub fn empty_frame(&self) -> Frame {
        let mut frame = Frame::new(match (self.is_boxes(), self.has_size()) {
            (true, _) => Geometry::Boxes(Vec::new()),
            (false, true) => Geometry::Spheres(Vec::new()),
            (false, false) => Geometry::Points(Vec::new()),
        });
        frame.forms = self.has_any(&[Hx, Qw]).then(Vec::new);
        frame.velocities = self.has_any(&[Vx, Vy, Vz]).then(Vec::new);
        frame.spins = self.has_any(&[Wx, Wy, Wz]).then(Vec::new);
        frame.frozen = self.has(Frozen).then(Vec::new);
        frame.masses = self.has_any(&[Mass, Density]).then(Vec::new);
        frame.ids = self.has(Id).then(Vec::new);
        frame.types = self.has(Type).then(Types::default);
        frame.images = self.has_any(&[Ix, Iy, Iz]).then(Vec::new);
        if self.dim() == 2 {
            frame.domain = Domain::OPEN_2D;
        }
        frame
    }

    /// Adds a body to a frame that came from [`empty_frame`](Self::empty_frame).
    #[inline]
    pub fn push(&self, frame: &mut Frame, row: &Row, type_name: &str) -> Result<(), String> {
        fn push<T>(column: &mut Option<Vec<T>>, value: impl FnOnce() -> T) {
            if let Some(column) = column {
                column.push(value());
            }
        }
        let mut radius = match self.has(Radius) {
            true => row.get(Radius),
            false => 0.5 * row.get(Diameter),
        };
        let mut half = None;
        if let Some(all) = &mut frame.forms {
            let orientation = match self.has(Qw) {
                true => QUATERNION.map(|field| row.get(field)),
                false => Form::SPHERE.orientation,
            };
            let form = forms::read(row.vector(Hx), orientation, &mut radius)?;
            half = form.half_extents;
            all.push(form);
        }
        match &mut frame.geometry {
            Geometry::Points(points) => points.push(row.vector(X)),
            Geometry::Spheres(spheres) => spheres.push(Sphere::new(row.vector(X), radius)),
            Geometry::Boxes(boxes) => boxes.push(checked_box(row.vector(XMin), row.vector(XMax))?),
        }
        push(&mut frame.velocities, || row.vector(Vx));
        push(&mut frame.spins, || row.vector(Wx));
        push(&mut frame.frozen, || row.get(Frozen) == 1.0);
        push(&mut frame.masses, || match self.has(Mass) {
            true => row.get(Mass),
            false => half.map_or_else(
                || mass_of(row.get(Density), radius),
                |[x, y, z]| row.get(Density) * 8.0 * x * y * z,
            ),
        });
        push(&mut frame.ids, || row.get(Id) as i64);
        push(&mut frame.images, || {
            row.vector(Ix).map(|count| count as i32)
        });
        if let Some(types) = &mut frame.types {
            types.push(type_name);
        }
        Ok(())
    }
}

/// The mass for a density, as LAMMPS computes it: with a sphere's volume even in 2D, and for a
/// point the density itself.
pub fn mass_of(density: f64, radius: f64) -> f64 {
    match radius > 0.0 {
        true => density * (4.0 / 3.0 * std::f64::consts::PI * radius.powi(3)),
        false => density,
    }
}

fn checked_box(min: [f64; 3], max: [f64; 3]) -> Result<Aabb<f64>, String> {
    match (0..3).find(|&axis| min[axis] > max[axis]) {
        Some(axis) => {
            let name = ["x", "y", "z"][axis];
            let low = min[axis];
            let high = max[axis];
            Err(format!(
                "the box is inverted: {name}min {low:?} is above {name}max {high:?}"
            ))
        }
        None => Ok(Aabb::new(min, max)),
    }
}
