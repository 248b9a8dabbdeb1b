//! A set of bodies as C describes it, and as the searches take it.

use bytemuck::Pod;
use cellide::{Aabb, MAX_BODIES, Sphere};

use crate::choices::{Kind, Precision};
use crate::pointers::read_sized;
use crate::status::{Failure, Result};
use crate::strided::{Array, Buffer, Column};

/// A set of bodies of one kind, in your own arrays. A position is 2 or 3 adjacent numbers, as the
/// search's `dim` says. Leave the arrays that the kind does not have as zero.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Bodies {
    /// `sizeof(cellide_bodies)`.
    pub struct_size: usize,
    /// The number of bodies. If it is zero, the arrays may be NULL.
    pub count: usize,
    /// A `cellide_kind`.
    pub kind: u32,
    /// A `cellide_precision`, for positions and radii.
    pub precision: u32,
    /// For points and spheres, a position each.
    pub centres: Array,
    /// For spheres, a number each.
    pub radii: Array,
    /// For boxes, the lowest corner.
    pub min: Array,
    /// For boxes, the highest corner.
    pub max: Array,
    /// A `cellide_filter` each. If `data` is NULL, every body is in all groups and pairs with all.
    pub filters: Array,
}

/// The copies of one set, which are kept so that later searches need not allocate.
#[derive(Default)]
pub(crate) struct Copies {
    shapes: Buffer,
    filters: Buffer,
}

/// A set whose fields have been checked, apart from the pointers and strides of its arrays.
pub(crate) struct Set {
    given: Bodies,
    name: &'static str,
    dim: usize,
    pub(crate) kind: Kind,
    pub(crate) precision: Precision,
}

impl Set {
    /// The caller's arrays must stay valid while the set, or anything made from it, is in use.
    pub(crate) unsafe fn new(
        bodies: *const Bodies,
        dim: usize,
        name: &'static str,
    ) -> Result<Self> {
        let given = unsafe { read_sized(bodies, name) }?;
        let kind = Kind::decode(given.kind, format_args!("{name}.kind"))?;
        let precision = Precision::decode(given.precision, format_args!("{name}.precision"))?;
        if given.count > MAX_BODIES {
            let reason = format!("is {}, and the limit is {MAX_BODIES}", given.count);
            return Err(Failure::argument(format!("{name}.count"), reason));
        }
        let arrays = [
            ("centres", given.centres, kind != Kind::Box),
            ("radii", given.radii, kind == Kind::Sphere),
            ("min", given.min, kind == Kind::Box),
            ("max", given.max, kind == Kind::Box),
        ];
        for (field, array, is_used) in arrays {
            if !is_used && !array.data.is_null() {
                let reason = "is given, but bodies of this `kind` have none";
                return Err(Failure::argument(format!("{name}.{field}"), reason));
            }
        }
        Ok(Self {
            given,
            name,
            dim,
            kind,
            precision,
        })
    }

    pub(crate) fn len(&self) -> usize {
        self.given.count
    }

    pub(crate) fn has_filters(&self) -> bool {
        !self.given.filters.data.is_null()
    }

    pub(crate) fn bodies<'a>(&self, copies: &'a mut Copies) -> Result<cellide::Bodies<'a>> {
        let shapes = &mut copies.shapes;
        let bodies: cellide::Bodies = match (self.kind, self.precision) {
            (Kind::Point, Precision::F32) => self.points::<f32>(shapes)?.into(),
            (Kind::Point, Precision::F64) => self.points::<f64>(shapes)?.into(),
            (Kind::Sphere, Precision::F32) => self.spheres::<f32>(shapes)?.into(),
            (Kind::Sphere, Precision::F64) => self.spheres::<f64>(shapes)?.into(),
            (Kind::Box, Precision::F32) => self.boxes::<f32>(shapes)?.into(),
            (Kind::Box, Precision::F64) => self.boxes::<f64>(shapes)?.into(),
        };
        if !self.has_filters() {
            return Ok(bodies);
        }
        let column = self.column::<u32>(self.given.filters, 2, "filters")?;
        let filters = copies.filters.rows(&[&column], |body| {
            let [groups, mask] = column.get(body);
            cellide::Filter::new(groups, mask)
        })?;
        Ok(bodies.with_filters(filters))
    }

    pub(crate) fn points<'a, T: Pod>(&self, buffer: &'a mut Buffer) -> Result<&'a [[T; 3]]> {
        let centres = self.column::<T>(self.given.centres, self.dim, "centres")?;
        buffer.rows(&[&centres], |body| centres.get::<3>(body))
    }

    fn spheres<'a, T: Pod>(&self, buffer: &'a mut Buffer) -> Result<&'a [Sphere<T>]> {
        let centres = self.column::<T>(self.given.centres, self.dim, "centres")?;
        let radii = self.column::<T>(self.given.radii, 1, "radii")?;
        buffer.rows(&[&centres, &radii], |body| {
            let [radius] = radii.get(body);
            Sphere::new(centres.get(body), radius)
        })
    }

    fn boxes<'a, T: Pod>(&self, buffer: &'a mut Buffer) -> Result<&'a [Aabb<T>]> {
        let min = self.column::<T>(self.given.min, self.dim, "min")?;
        let max = self.column::<T>(self.given.max, self.dim, "max")?;
        buffer.rows(&[&min, &max], |body| {
            Aabb::new(min.get(body), max.get(body))
        })
    }

    fn column<T: Pod>(&self, array: Array, width: usize, field: &str) -> Result<Column<T>> {
        let name = format_args!("{}.{field}", self.name);
        // SAFETY: the caller of `new` vouched for the arrays.
        unsafe { Column::new(array, width, self.len(), name) }
    }
}
