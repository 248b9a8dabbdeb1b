//! Making frames of the `hoomd` schema's arrays.

use super::container::{Container, Entries, text_of};
use super::schema::{Entry, NAMES, Name, kind, unsigned};
use super::shapes;
use crate::Ranks;
use crate::io::common::fault::{Fault, Outcome, check_memory, claimed_count};
use crate::io::common::forms;
use crate::io::common::layout::Field;
use crate::io::common::source::FrameReader;
use crate::io::common::source::Input;
use crate::io::frame::{Frame, Geometry, Types};
use crate::{Boundary, Domain, Form, Sphere};

pub struct Gsd {
    container: Container,
    /// Frame 0 supplies the arrays that a later frame lacks.
    first: Option<Entries>,
    ranks: Ranks,
}

impl Gsd {
    pub fn open(input: Input, ranks: &Ranks) -> Outcome<Self> {
        let container = Container::open(input)?;
        let first = None;
        Ok(Self {
            container,
            first,
            ranks: ranks.clone(),
        })
    }

    fn next_arrays(&mut self) -> Outcome<Option<Arrays<'_>>> {
        let own = self.container.next_entries()?;
        Ok(own.map(|own| Arrays {
            container: &self.container,
            first: *self.first.get_or_insert(own),
            own,
            ranks: &self.ranks,
            total: 0,
        }))
    }
}

impl FrameReader for Gsd {
    fn next_frame(&mut self) -> Outcome<Option<Frame>> {
        let number = self.container.frames_read;
        let frame = (self.next_arrays()).and_then(|next| next.map(Arrays::frame).transpose());
        frame.map_err(|fault| match fault {
            Fault::Content { reason, .. } => Fault::new(format!("frame {number}: {reason}")),
            other => other,
        })
    }

    fn skip_frame(&mut self) -> Outcome<bool> {
        Ok(self.next_arrays()?.is_some())
    }
}

/// The arrays of one frame: its own, and those of frame 0 to fall back on.
struct Arrays<'a> {
    container: &'a Container,
    own: Entries,
    first: Entries,
    /// Each reads only its block of the bodies.
    ranks: &'a Ranks,
    /// The number of bodies in all, once that has been read.
    total: usize,
}

impl Arrays<'_> {
    fn frame(mut self) -> Outcome<Frame> {
        let count = self.setting(Name::Count, Field::Step)?;
        self.total = claimed_count(count.map_or(0, |[count]| count as u64), self.ranks.count())
            .map_err(Fault::new)?;
        let count = self.ranks.block(self.total).len();
        // A count above the file's length is false, and is refused below as that.
        if count as u64 <= self.container.length {
            // Each array is held as bytes, as numbers and as a column.
            check_memory(count, "bodies", 2 * Frame::BYTES_PER_BODY)?;
        }
        let centres = match self.column(Name::Position, Field::X)? {
            Some(centres) => centres,
            None if count as u64 <= self.container.length => vec![[0.0; 3]; count],
            None => {
                let reason = format!("{count} bodies are claimed, and none has a position");
                return Err(Fault::new(reason));
            }
        };
        let scalars = |name, field| {
            let column = self.column::<1>(name, field)?;
            Outcome::Ok(column.map(Vec::into_flattened))
        };
        let diameters = scalars(Name::Diameter, Field::Diameter)?;
        let radius = |body: usize| diameters.as_ref().map_or(0.5, |all| 0.5 * all[body]);
        let spheres = centres.into_iter().enumerate();
        let spheres = spheres.map(|(body, centre)| Sphere::new(centre, radius(body)));
        let mut spheres: Vec<_> = spheres.collect();
        let forms = self.forms(&mut spheres, diameters.is_some())?;
        let mut frame = Frame::new(Geometry::Spheres(spheres));
        frame.forms = forms;
        frame.velocities = self.column(Name::Velocity, Field::Vx)?;
        frame.spins = self.column(Name::Spin, Field::Wx)?;
        frame.masses = scalars(Name::Mass, Field::Mass)?;
        frame.ids = converted(scalars(Name::Id, Field::Id)?, |id| id as i64);
        frame.frozen = converted(scalars(Name::Frozen, Field::Frozen)?, |flag| flag == 1.0);
        frame.images = converted(self.column(Name::Image, Field::Ix)?, |image| {
            image.map(|counts| counts as i32)
        });
        frame.types = self.types(scalars(Name::TypeId, Field::Step)?, count)?;
        frame.share_type_names(self.ranks)?;
        frame.step = (self.setting(Name::Step, Field::Step)?).map(|[step]| step as u64);
        if self.own[Name::Time as usize].is_some() {
            frame.time = self.setting(Name::Time, Field::Time)?.map(|[time]| time);
        }
        frame.domain = self.domain()?;
        if frame.domain.dim() == 2 {
            frame.geometry.move_centres(|centre| centre[2] = 0.0);
        }
        frame.single_precision =
            (self.entry(Name::Position)).is_some_and(|at| at.kind == kind::F32);
        Ok(frame)
    }

    fn forms(
        &self,
        spheres: &mut [Sphere<f64>],
        has_diameters: bool,
    ) -> Outcome<Option<Vec<Form>>> {
        // Our own log has each body's shape, so it makes those of the types needless.
        let halves = match self.column(Name::HalfExtents, Field::Hx)? {
            Some(halves) => Some(halves),
            None => self.type_shapes(spheres, has_diameters)?,
        };
        let quaternions = self.column(Name::Orientation, Field::Qx)?;
        if halves.is_none() && quaternions.is_none() {
            return Ok(None);
        }
        let form = |(body, sphere): (usize, &mut Sphere<f64>)| {
            let half = halves.as_ref().map_or([0.0; 3], |all| all[body]);
            let [w, x, y, z] = quaternions
                .as_ref()
                .map_or([1.0, 0.0, 0.0, 0.0], |all| all[body]);
            forms::read(half, [x, y, z, w], &mut sphere.radius)
                .map_err(|reason| Fault::new(format!("body {body}: {reason}")))
        };
        spheres
            .iter_mut()
            .enumerate()
            .map(form)
            .collect::<Outcome<_>>()
            .map(Some)
    }

    /// Sizes the bodies by `particles/type_shapes`, and returns their half extents if any is a box.
    fn type_shapes(
        &self,
        spheres: &mut [Sphere<f64>],
        has_diameters: bool,
    ) -> Outcome<Option<Vec<[f64; 3]>>> {
        let Some(definitions) = self.texts(Name::TypeShapes)? else {
            return Ok(None);
        };
        let names = (self.texts(Name::Types)?).unwrap_or_else(|| vec!["A".to_owned()]);
        let ids = self.column(Name::TypeId, Field::Step)?;
        let id = |body: usize| {
            ids.as_ref()
                .map_or(0, |ids: &Vec<[f64; 1]>| ids[body][0] as usize)
        };
        let ids = (0..spheres.len()).map(id);
        let dim = self.domain()?.dim();
        shapes::apply(&definitions, &names, ids, has_diameters, dim, spheres).map_err(Fault::new)
    }

    /// Reads an array whose rows are text.
    fn texts(&self, name: Name) -> Outcome<Option<Vec<String>>> {
        let Some(entry) = self.entry(name) else {
            return Ok(None);
        };
        let bytes = self.container.array(NAMES[name as usize], &entry)?;
        let rows = bytes.chunks(entry.width as usize);
        check_memory(rows.len(), "types", 2 * size_of::<String>())?;
        Ok(Some(rows.map(text_of).collect()))
    }

    fn domain(&self) -> Outcome<Domain> {
        let [lx, ly, lz, xy, xz, yz] =
            (self.setting(Name::Box, Field::X)?).unwrap_or([1.0, 1.0, 1.0, 0.0, 0.0, 0.0]);
        let periodic = (self.setting(Name::Periodic, Field::Frozen)?).unwrap_or([1.0; 3]);
        let [x, y, z] = periodic.map(|flag| match flag == 1.0 {
            true => Boundary::Periodic,
            false => Boundary::Wall,
        });
        let lz = match self.setting(Name::Dimensions, Field::Step)? {
            Some([2.0]) => 0.0,
            Some([3.0]) | None => lz,
            Some([dim]) => return Err(Fault::new(format!("it has {dim} dimensions, not 2 or 3"))),
        };
        // GSD gives the tilts as ratios, and centres the tilted box on the origin.
        let tilt = [xy * ly, xz * lz, yz * lz];
        let min = [lx + tilt[0] + tilt[1], ly + tilt[2], lz].map(|span| -0.5 * span);
        let max = [min[0] + lx, min[1] + ly, min[2] + lz];
        let domain = match lz == 0.0 {
            true => Domain::new([min[0], min[1]], [max[0], max[1]], [x, y]),
            false => Domain::new(min, max, [x, y, z]),
        };
        let domain = domain.and_then(|domain| domain.with_tilt(tilt));
        domain.map_err(|error| Fault::new(error.to_string()))
    }

    fn types(&self, ids: Option<Vec<f64>>, count: usize) -> Outcome<Option<Types>> {
        // In our files of boxes, the schema's types are split by shape. The bodies' own types, if they
        // had any, are in a log.
        let is_split =
            self.entry(Name::HalfExtents).is_some() && self.entry(Name::TypeShapes).is_some();
        let table = if is_split {
            Name::UnsplitTypes
        } else {
            Name::Types
        };
        let (bytes, width) = match self.entry(table) {
            Some(entry) => (
                self.container.array("the types", &entry)?,
                entry.width as usize,
            ),
            None if is_split || ids.is_none() => return Ok(None),
            None => (b"A".to_vec(), 1),
        };
        let mut types = Types::default();
        let mut names = std::collections::HashMap::new();
        for body in 0..count {
            let id = ids.as_ref().map_or(0, |ids| ids[body] as usize);
            let Some(name) = bytes.chunks(width).nth(id) else {
                let known = bytes.len() / width;
                let reason =
                    format!("body {body}: its typeid is {id}, and there are {known} types");
                return Err(Fault::new(reason));
            };
            let index = *names
                .entry(id)
                .or_insert_with(|| types.index_of(&text_of(name)));
            types.push_index(index);
        }
        Ok(Some(types))
    }

    fn entry(&self, name: Name) -> Option<Entry> {
        self.own[name as usize].or(self.first[name as usize])
    }

    /// Reads an array that describes the whole frame. Its values are checked by the rule of
    /// `field`.
    fn setting<const N: usize>(&self, name: Name, field: Field) -> Outcome<Option<[f64; N]>> {
        let Some(entry) = self.entry(name) else {
            return Ok(None);
        };
        Ok(self.rows(name, &entry, field, 1, 0..1)?.pop())
    }

    /// Reads an array with a row for each body. It falls back on frame 0's only if that has as many
    /// rows.
    fn column<const N: usize>(&self, name: Name, field: Field) -> Outcome<Option<Vec<[f64; N]>>> {
        let count = self.total;
        let first = self.first[name as usize].filter(|entry| entry.rows == count as u64);
        let entry = self.own[name as usize].or(first);
        entry
            .map(|entry| self.rows(name, &entry, field, count, self.ranks.block(count)))
            .transpose()
    }

    fn rows<const N: usize>(
        &self,
        name: Name,
        entry: &Entry,
        field: Field,
        count: usize,
        own: std::ops::Range<usize>,
    ) -> Outcome<Vec<[f64; N]>> {
        let name = NAMES[name as usize];
        let found = entry.rows * u64::from(entry.width);
        let wanted = count as u64 * N as u64;
        let (true, Some(size)) = (found == wanted, kind::size(entry.kind)) else {
            return Err(Fault::new(format!(
                "{name} has {found} values, and must have {wanted}"
            )));
        };
        let bytes = self
            .container
            .rows(name, entry, own.clone(), (N * size) as u64)?;
        let row = |(index, bytes): (usize, &[u8])| {
            let row: [f64; N] =
                std::array::from_fn(|at| value(entry.kind, &bytes[at * size..][..size]));
            match row
                .iter()
                .find_map(|&value| Some((value, field.broken_rule(value)?)))
            {
                Some((value, rule)) => Err(Fault::new(format!(
                    "row {index} of {name} holds {value:?}, which must be {rule}"
                ))),
                None => Ok(row),
            }
        };
        own.zip(bytes.chunks(N * size)).map(row).collect()
    }
}

fn converted<A, B>(column: Option<Vec<A>>, convert: impl Fn(A) -> B) -> Option<Vec<B>> {
    column.map(|values| values.into_iter().map(convert).collect())
}

/// Decodes one element, given the code of its type.
fn value(code: u8, bytes: &[u8]) -> f64 {
    let bits = unsigned(bytes);
    let unused_bits = 64 - 8 * bytes.len();
    match code {
        kind::F32 => f32::from_bits(bits as u32).into(),
        kind::F64 => f64::from_bits(bits),
        kind::I8..=kind::I64 => ((bits << unused_bits) as i64 >> unused_bits) as f64,
        _ => bits as f64,
    }
}
