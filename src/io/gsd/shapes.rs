//! The shape of each type of body, which `particles/type_shapes` gives as JSON.

use glam::DVec3;
use serde::Deserialize;

use crate::Sphere;
use crate::geometry::MAX_MAGNITUDE;
use crate::io::common::fault::excerpt;

/// Sizes that differ by less than this fraction are equal. They may have passed through `f32`.
const TOLERANCE: f64 = 1e-6;

#[derive(Clone, Copy)]
enum Shape {
    /// The body's diameter gives its size.
    Undefined,
    Sphere {
        radius: f64,
    },
    Box {
        half_extents: [f64; 3],
    },
    /// Any other shape, by the distance from the body's position to its furthest point.
    Bounded {
        radius: f64,
    },
}

/// The keys of all the schema's shapes. Each shape has some of them.
#[derive(Deserialize)]
struct Definition {
    #[serde(rename = "type")]
    class: Option<String>,
    diameter: Option<f64>,
    a: Option<f64>,
    b: Option<f64>,
    c: Option<f64>,
    vertices: Option<Vec<Vec<f64>>>,
    rounding_radius: Option<f64>,
    centers: Option<Vec<Vec<f64>>>,
    diameters: Option<Vec<f64>>,
}

/// Sizes the bodies by their types' shapes, and returns their half extents if any is a box.
/// `definitions` and `names` have an entry for each type, and `ids` has each body's type.
pub fn apply(
    definitions: &[String],
    names: &[String],
    ids: impl Iterator<Item = usize>,
    has_diameters: bool,
    dim: usize,
    spheres: &mut [Sphere<f64>],
) -> Result<Option<Vec<[f64; 3]>>, String> {
    if definitions.len() != names.len() {
        log::warn!(
            "type_shapes is skipped, since it has {} shapes for {} types",
            definitions.len(),
            names.len()
        );
        return Ok(None);
    }
    let count = spheres.len();
    // Only the types that are in use are parsed, so that the others give no warning.
    let mut shapes = vec![None; names.len()];
    let mut halves = None;
    let mut is_overruled = false;
    for (body, (sphere, id)) in spheres.iter_mut().zip(ids).enumerate() {
        let shape = match shapes.get_mut(id) {
            Some(Some(shape)) => *shape,
            Some(slot) => *slot.insert(Shape::parse(&names[id], &definitions[id], dim)?),
            // Reading the types refuses such an id.
            None => continue,
        };
        match shape {
            Shape::Undefined => {}
            // As in OVITO, a body's own diameter comes before its type's, unless it is zero.
            Shape::Sphere { radius } if has_diameters && sphere.radius > 0.0 => {
                is_overruled |= (sphere.radius - radius).abs() > TOLERANCE * radius;
            }
            Shape::Sphere { radius } | Shape::Bounded { radius } => sphere.radius = radius,
            Shape::Box { half_extents } => {
                halves.get_or_insert_with(|| vec![[0.0; 3]; count])[body] = half_extents;
            }
        }
    }
    if is_overruled {
        log::warn!("the bodies' diameters are used, and differ from those in type_shapes");
    }
    Ok(halves)
}

impl Shape {
    /// Reads the shape of the type `name`, and warns if it cannot be kept as it is.
    fn parse(name: &str, json: &str, dim: usize) -> Result<Self, String> {
        if json.trim().is_empty() {
            return Ok(Self::Undefined);
        }
        let name = excerpt(name);
        let refuse = |reason: String| format!("the type_shapes of {name} is unusable: {reason}");
        let definition: Definition =
            serde_json::from_str(json).map_err(|error| refuse(error.to_string()))?;
        let Some(class) = &definition.class else {
            return Ok(Self::Undefined);
        };
        let shape = definition.shape(class, dim).map_err(refuse)?;
        let class = excerpt(class);
        match shape {
            Self::Bounded { radius } => log::warn!(
                "the type {name} has the shape {class}, which stands as its bounding sphere, of \
                 radius {radius:?}"
            ),
            Self::Undefined => log::warn!(
                "the type {name} has the unknown shape {class}, and stands as a sphere of its \
                 bodies' diameter"
            ),
            Self::Sphere { .. } | Self::Box { .. } => {}
        }
        Ok(shape)
    }
}

impl Definition {
    fn shape(&self, class: &str, dim: usize) -> Result<Shape, String> {
        Ok(match class {
            "Sphere" => Shape::Sphere {
                radius: 0.5 * size("diameter", self.diameter)?,
            },
            "Ellipsoid" => {
                let radii = DVec3::new(size("a", self.a)?, size("b", self.b)?, size("c", self.c)?);
                let radius = radii.max_element();
                match radii.min_element() == radius {
                    true => Shape::Sphere { radius },
                    false => Shape::Bounded { radius },
                }
            }
            "Polygon" | "ConvexPolyhedron" | "Mesh" => {
                let vertices = points("vertices", self.vertices.as_deref())?;
                let rounding = size("rounding_radius", self.rounding_radius.or(Some(0.0)))?;
                match half_extents(&vertices).filter(|_| rounding == 0.0 && dim == 3) {
                    Some(half_extents) => Shape::Box { half_extents },
                    None => Shape::Bounded {
                        radius: rounding + largest(vertices.iter().map(|vertex| vertex.length())),
                    },
                }
            }
            "SphereUnion" => {
                let centres = points("centers", self.centers.as_deref())?;
                let diameters = self.diameters.as_deref().unwrap_or_default();
                if diameters.len() != centres.len() {
                    return Err("it must have as many diameters as centers".to_owned());
                }
                let mut radius = 0.0_f64;
                for (centre, &diameter) in centres.iter().zip(diameters) {
                    radius = radius.max(centre.length() + 0.5 * size("diameter", Some(diameter))?);
                }
                Shape::Bounded { radius }
            }
            _ => Shape::Undefined,
        })
    }
}

/// The half extents of the box that has just these corners, if it is centred on the body and lies
/// along the body's axes.
fn half_extents(vertices: &[DVec3]) -> Option<[f64; 3]> {
    let half = (vertices.iter()).fold(DVec3::ZERO, |half, vertex| half.max(vertex.abs()));
    let is_corner = |vertex: &DVec3| vertex.abs().cmpge(half * (1.0 - TOLERANCE)).all();
    let mut has_octant = [false; 8];
    for vertex in vertices {
        has_octant[vertex.cmplt(DVec3::ZERO).bitmask() as usize] = true;
    }
    (vertices.iter().all(is_corner) && has_octant == [true; 8]).then_some(half.into())
}

fn size(key: &str, value: Option<f64>) -> Result<f64, String> {
    match value {
        Some(value) if (0.0..=MAX_MAGNITUDE).contains(&value) => Ok(value),
        Some(value) => Err(format!("{key} is {value:?}, and must be from 0 to 1e150")),
        None => Err(format!("it has no {key}")),
    }
}

fn points(key: &str, rows: Option<&[Vec<f64>]>) -> Result<Vec<DVec3>, String> {
    let point = |row: &Vec<f64>| {
        let point = match row[..] {
            [x, y] => DVec3::new(x, y, 0.0),
            [x, y, z] => DVec3::new(x, y, z),
            _ => return None,
        };
        (point.abs().max_element() <= MAX_MAGNITUDE).then_some(point)
    };
    let points =
        (rows.filter(|rows| !rows.is_empty())).and_then(|rows| rows.iter().map(point).collect());
    points.ok_or_else(|| format!("{key} must list points of 2 or 3 numbers within ±1e150"))
}

fn largest(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0, f64::max)
}
