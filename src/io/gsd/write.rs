//! A frame as the `hoomd` schema's arrays: in `f32`, and within a box centred on the origin.

use super::chunk::{Chunk, chunk};
use super::schema::{Entry, NAMES, Name, kind, listed};
use super::write_types::{self, ShapedTypes};
use crate::io::common::extent::enclosing;
use crate::io::common::fault::{Fault, Outcome, check_memory};
use crate::io::common::forms;
use crate::io::frame::{Frame, Types};
use crate::{Boundary, Form};

/// A mask with a bit for each optional array that the frame has data for.
pub fn mask(frame: &Frame) -> u32 {
    let has_boxes = frame.has_oriented_boxes();
    let present = [
        (Name::Types, frame.types.is_some()),
        (Name::Mass, frame.masses.is_some()),
        (Name::Diameter, frame.geometry.spheres().is_some()),
        (Name::Velocity, frame.velocities.is_some()),
        (Name::Time, frame.time.is_some()),
        (Name::Id, frame.ids.is_some()),
        (Name::Spin, frame.spins.is_some()),
        (Name::Frozen, frame.frozen.is_some()),
        (Name::Orientation, frame.forms.is_some()),
        (Name::HalfExtents, frame.forms.is_some()),
        (Name::TypeShapes, has_boxes),
        (Name::UnsplitTypes, has_boxes && frame.types.is_some()),
    ];
    let bits = present.map(|(name, is_present)| u32::from(is_present) << name as u32);
    bits.iter().sum()
}

/// A frame's arrays. Those of other ranks' bodies are made only as they are written.
pub struct Chunks<'a> {
    frame: &'a Frame,
    number: u64,
    first_mask: u32,
    cell: Cell,
    /// The arrays of the frame's own bodies, and of the frame as a whole.
    own: Vec<Chunk>,
}

pub fn chunks(frame: &Frame, number: u64, first_mask: u32) -> Outcome<Chunks<'_>> {
    let cell = Cell::of(frame)?;
    let own = chunks_of_run(frame, &cell, number, first_mask)?;
    Ok(Chunks {
        frame,
        number,
        first_mask,
        cell,
        own,
    })
}

impl Chunks<'_> {
    fn has_row_per_body(&self, chunk: &Chunk) -> bool {
        use Name::*;
        let names = [
            Position,
            Image,
            TypeId,
            Mass,
            Diameter,
            Velocity,
            Spin,
            Orientation,
            HalfExtents,
            Id,
            Frozen,
        ];
        let name = listed(self.first_mask).nth(chunk.entry.name.into());
        !self.frame.is_empty() && names.iter().any(|&each| name == Some(each as usize))
    }

    /// Each whole array's entry, and its length in bytes.
    pub(super) fn entries(&self) -> Vec<(Entry, u64)> {
        let [own, total] = [self.frame.len(), self.frame.total()].map(|count| count as u64);
        let whole = |chunk: &Chunk| match (self.has_row_per_body(chunk), chunk.bytes.len() as u64) {
            (true, length) => (
                Entry {
                    rows: total,
                    ..chunk.entry
                },
                length / own * total,
            ),
            (false, length) => (chunk.entry, length),
        };
        self.own.iter().map(whole).collect()
    }

    /// Visits all the bytes, in pieces. Each comes with its array's position among the
    /// [`entries`](Self::entries), and its offset in that array.
    pub(super) fn for_each_piece(
        &self,
        mut visit: impl FnMut(usize, u64, &[u8]) -> Outcome<()>,
    ) -> Outcome<()> {
        self.frame.for_each_run(|run, first| {
            if first == 0 {
                return (self.own.iter().enumerate())
                    .try_for_each(|(array, chunk)| visit(array, 0, &chunk.bytes));
            }
            let chunks = chunks_of_run(run, &self.cell, self.number, self.first_mask)?;
            let mut of_bodies = chunks
                .iter()
                .enumerate()
                .filter(|(_, chunk)| self.has_row_per_body(chunk));
            of_bodies.try_for_each(|(array, chunk)| {
                visit(
                    array,
                    (chunk.bytes.len() / run.len() * first) as u64,
                    &chunk.bytes,
                )
            })
        })
    }
}

/// The arrays of some bodies, in the order of their names, as the index requires. Readers take a missing
/// array from frame 0, so those in `first_mask` are written even if they hold only defaults.
fn chunks_of_run(frame: &Frame, cell: &Cell, number: u64, first_mask: u32) -> Outcome<Vec<Chunk>> {
    let wanted = mask(frame) | first_mask;
    if frame.has_oriented_boxes() && first_mask >> Name::HalfExtents as u32 & 1 == 0 {
        return Err(Fault::new(format!(
            "frame {number} has boxes, and the first has no forms; use .xyz or .dump"
        )));
    }
    check_memory(frame.len(), "bodies", Frame::BYTES_PER_BODY)?;
    let bodies = 0..frame.len();
    let (positions, images): (Vec<_>, Vec<_>) =
        bodies.clone().map(|body| cell.place(frame, body)).unzip();
    if !positions.iter().all(|&at| cell.is_inside(at)) {
        log::warn!(
            "some bodies are outside the box along an axis that is not periodic, which GSD's schema \
             forbids, so HOOMD-blue will reject the file; give a larger box"
        );
    }
    let periodic = [0, 1, 2].map(|axis| [u8::from(frame.domain.is_periodic(axis))]);
    let mut chunks = vec![
        chunk(
            Name::Step,
            kind::U64,
            1,
            [frame.step.unwrap_or(number).to_le_bytes()],
        ),
        chunk(Name::Dimensions, kind::U8, 1, [[frame.domain.dim() as u8]]),
        floats(Name::Box, 1, cell.lengths.into_iter().chain(cell.ratios))?,
        chunk(
            Name::Count,
            kind::U32,
            1,
            [(frame.total() as u32).to_le_bytes()],
        ),
        floats(Name::Position, 3, positions.into_iter().flatten())?,
        chunk(
            Name::Image,
            kind::I32,
            3,
            images.into_iter().flatten().map(i32::to_le_bytes),
        ),
        chunk(Name::Periodic, kind::U8, 1, periodic),
        chunk(Name::Time, kind::F64, 1, frame.time.map(f64::to_le_bytes)),
    ];
    let wants = |name: Name| wanted >> name as u32 & 1 == 1;
    let has_shapes = first_mask >> Name::TypeShapes as u32 & 1 == 1;
    let default_types: Option<Types> = (frame.types.is_none()
        && (has_shapes || wants(Name::Types)))
    .then(|| bodies.clone().map(|_| "A").collect());
    let types = frame.types.as_ref().or(default_types.as_ref());
    let shaped = (types.filter(|_| has_shapes))
        .map(|types| ShapedTypes::new(types, frame.forms.as_deref().unwrap_or_default()));
    if let Some(shaped) = &shaped {
        chunks.extend(shaped.chunks(wants(Name::Types))?);
    } else if let Some(types) = types {
        chunks.extend(write_types::plain(types)?);
    }
    if wants(Name::Mass) {
        let mass = |body| frame.masses.as_ref().map_or(1.0, |all| all[body]);
        chunks.push(floats(Name::Mass, 1, bodies.clone().map(mass))?);
    }
    if wants(Name::Diameter) {
        let spheres = frame.geometry.spheres();
        let diameter = |body: usize| match &shaped {
            // OVITO would scale the shape by any other diameter.
            Some(shaped) if shaped.has_shape(body) => 0.0,
            _ => spheres.map_or(1.0, |all| 2.0 * all[body].radius),
        };
        chunks.push(floats(Name::Diameter, 1, bodies.clone().map(diameter))?);
    } else if number == 0 {
        log::warn!("the bodies have no sizes, and in a GSD file that means a diameter of 1");
    }
    for (name, column) in [
        (Name::Velocity, &frame.velocities),
        (Name::Spin, &frame.spins),
    ] {
        if wants(name) {
            let vector = |body| column.as_ref().map_or([0.0; 3], |all| all[body]);
            chunks.push(floats(name, 3, bodies.clone().flat_map(vector))?);
        }
    }
    if wants(Name::Orientation) {
        let each = || {
            bodies
                .clone()
                .map(|body| frame.forms.as_ref().map_or(&Form::SPHERE, |all| &all[body]))
        };
        chunks.push(floats(
            Name::Orientation,
            4,
            each().flat_map(forms::scalar_first),
        )?);
        chunks.push(floats(
            Name::HalfExtents,
            3,
            each().flat_map(forms::half_extents),
        )?);
    }
    if wants(Name::Id) {
        let id = |body| frame.ids.as_ref().map_or(body as i64, |all| all[body]);
        chunks.push(chunk(
            Name::Id,
            kind::I64,
            1,
            bodies.clone().map(id).map(i64::to_le_bytes),
        ));
    }
    if wants(Name::Frozen) {
        let flag = |body| [u8::from(frame.frozen.as_ref().is_some_and(|all| all[body]))];
        chunks.push(chunk(Name::Frozen, kind::U8, 1, bodies.map(flag)));
    }
    let names: Vec<usize> = listed(first_mask).collect();
    chunks.retain_mut(|Chunk { entry, .. }| {
        let name = usize::from(entry.name);
        let Ok(id) = names.binary_search(&name) else {
            if entry.rows > 0 {
                log::warn!(
                    "{} is left out, since the first frame has none",
                    NAMES[name]
                );
            }
            return false;
        };
        entry.name = id as u16;
        entry.rows > 0 || (Name::Id as usize..=Name::HalfExtents as usize).contains(&name)
    });
    chunks.sort_by_key(|chunk| chunk.entry.name);
    Ok(chunks)
}

fn floats(name: Name, width: usize, values: impl Iterator<Item = f64>) -> Outcome<Chunk> {
    let is_size = matches!(name, Name::Mass | Name::Diameter | Name::HalfExtents);
    let narrow = |value: f64| match value as f32 {
        narrow if narrow.is_finite() && !(is_size && narrow == 0.0 && value != 0.0) => {
            Ok(narrow.to_le_bytes())
        }
        _ => Err(Fault::new(format!(
            "{} holds {value:?}, which is out of the range of GSD's 32-bit floats; use other \
             units, or .xyz",
            NAMES[name as usize]
        ))),
    };
    let values = values.map(narrow).collect::<Outcome<Vec<_>>>()?;
    Ok(chunk(name, kind::F32, width, values))
}

/// The box as HOOMD describes it, and the centre that is subtracted from every position.
struct Cell {
    centre: [f64; 3],
    lengths: [f64; 3],
    ratios: [f64; 3],
}

impl Cell {
    fn of(frame: &Frame) -> Outcome<Self> {
        let domain = &frame.domain;
        let [xy, xz, yz] = frame.domain.tilt();
        let mut centre = [0.5 * (xy + xz), 0.5 * yz, 0.0];
        let mut lengths = [0.0; 3];
        for axis in 0..domain.dim() {
            // An open axis is widened equally at both ends, so that bodies do not appear to jump
            // between frames.
            let (low, high) = enclosing(frame, axis)?;
            let middle = 0.5 * (domain.min()[axis] + domain.max()[axis]);
            centre[axis] += middle;
            lengths[axis] = 2.0 * (high - middle).max(middle - low);
            // Rounding to f32 can put the furthest body on the upper face, which is outside.
            let face = (0.5 * lengths[axis]) as f32;
            let mut is_on_face = false;
            if domain.boundaries()[axis] == Boundary::Open {
                frame.for_each_run(|run, _| {
                    is_on_face |= (0..run.len())
                        .any(|body| (run.geometry.sphere(body).0[axis] - middle) as f32 >= face);
                    Ok(())
                })?;
            }
            if is_on_face {
                lengths[axis] = (lengths[axis] as f32).next_up().into();
            }
        }
        let ratio = |tilt: f64, axis: usize| {
            if tilt == 0.0 {
                0.0
            } else {
                tilt / lengths[axis]
            }
        };
        let ratios = [ratio(xy, 1), ratio(xz, 2), ratio(yz, 2)];
        Ok(Self {
            centre,
            lengths,
            ratios,
        })
    }

    /// A body's position, wrapped into the box, and its image flags.
    fn place(&self, frame: &Frame, body: usize) -> ([f64; 3], [i32; 3]) {
        let centre = frame.geometry.sphere(body).0;
        let mut at = [0, 1, 2].map(|axis| centre[axis] - self.centre[axis]);
        let mut image = frame.images.as_ref().map_or([0; 3], |all| all[body]);
        for axis in (0..frame.domain.dim()).rev() {
            let shear = self.shear(at, axis);
            if frame.domain.is_periodic(axis) {
                let periods = ((at[axis] - shear) / self.lengths[axis] + 0.5).floor();
                let edge = frame.domain.edge(axis);
                at = [0, 1, 2].map(|along| at[along] - periods * edge[along]);
                image[axis] = image[axis].saturating_add(periods as i32);
            } else if !self.is_inside_along(at, axis) {
                continue;
            }
            // HOOMD refuses a body on the upper face, where rounding to f32 could put it.
            let half = 0.5 * self.lengths[axis];
            let highest = ((shear + half) as f32).next_down();
            at[axis] = at[axis].min(highest.into()).max(shear - half);
        }
        (at, image)
    }

    /// Where the middle of the box is along an axis, level with the point `at`.
    fn shear(&self, at: [f64; 3], axis: usize) -> f64 {
        let [xy, xz, yz] = self.ratios;
        [xy * (at[1] - yz * at[2]) + xz * at[2], yz * at[2], 0.0][axis]
    }

    /// Whether a point is inside, to within the rounding to f32.
    fn is_inside_along(&self, at: [f64; 3], axis: usize) -> bool {
        let reach = self.lengths[axis] * (0.5 + f64::from(f32::EPSILON));
        (at[axis] - self.shear(at, axis)).abs() <= reach
    }

    fn is_inside(&self, at: [f64; 3]) -> bool {
        (0..3).all(|axis| self.is_inside_along(at, axis))
    }
}
