//! One body's shape and filter.

use cellide::{Aabb, Sphere};

use crate::choices::Kind;
use crate::pointers::borrow;
use crate::status::Result;

/// Collision groups. Two bodies pair only if each one's `groups` shares a bit with the other's `mask`.
#[repr(C)]
pub struct Filter {
    pub groups: u32,
    pub mask: u32,
}

/// One body, or the probe of a query. The fields that its kind does not have are ignored, and so is
/// z in 2D. A `float` converts to a `double` exactly, so it gives the same pairs as in a finder.
#[repr(C)]
pub struct Shape {
    /// A `cellide_kind`.
    pub kind: u32,
    /// For a point or a sphere.
    pub centre: [f64; 3],
    /// For a sphere.
    pub radius: f64,
    /// For a box, the lowest corner.
    pub min: [f64; 3],
    /// For a box, the highest corner.
    pub max: [f64; 3],
}

pub(crate) unsafe fn read_shape(shape: *const Shape, name: &str) -> Result<cellide::Shape<f64>> {
    let shape = unsafe { borrow(shape, name) }?;
    let kind = Kind::decode(shape.kind, format_args!("{name}.kind"))?;
    Ok(match kind {
        Kind::Point => Sphere::new(shape.centre, 0.0).into(),
        Kind::Sphere => Sphere::new(shape.centre, shape.radius).into(),
        Kind::Box => Aabb::new(shape.min, shape.max).into(),
    })
}

pub(crate) unsafe fn read_filter(filter: *const Filter) -> Result<cellide::Filter> {
    if filter.is_null() {
        return Ok(cellide::Filter::ALL);
    }
    let filter = unsafe { borrow(filter, "filter") }?;
    Ok(cellide::Filter::new(filter.groups, filter.mask))
}
