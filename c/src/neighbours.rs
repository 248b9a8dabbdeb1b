//! The neighbours of points within a cut-off, with every periodic image.

use cellide::{DEFAULT_MAX_PAIRS, UnitCell};

use crate::bodies::{Bodies, Set};
use crate::choices::{Backend, Kind, Precision};
use crate::domain::periodic_axes;
use crate::guarded::{Guarded, destroy};
use crate::lists::Lists;
use crate::pointers::{Out, borrow, read_sized};
use crate::status::{Failure, Result, Status, call};
use crate::strided::Buffer;

/// Lists the neighbours of points, with an entry for every periodic image, as ASE does. Keep one
/// between frames. Its lists are valid until its next search, or until it is destroyed.
pub struct NeighbourFinder(Guarded<NeighbourState>);

struct NeighbourState {
    finder: cellide::NeighbourFinder,
    points: Buffer,
}

/// The settings of a search for neighbours. Only `struct_size`, `cutoff` and `dim` must be set.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct NeighbourOptions {
    /// `sizeof(cellide_neighbour_options)`.
    pub struct_size: usize,
    /// Points are neighbours if their distance is below this.
    pub cutoff: f64,
    /// 2 or 3. In 2D, all that concerns z is ignored.
    pub dim: u32,
    /// A `cellide_boundary` for each edge.
    pub boundaries: [u32; 3],
    /// The cell's edges as rows, in any orientation. An open edge is ignored.
    pub edges: [[f64; 3]; 3],
    /// Above zero, the finder keeps a Verlet list with this skin from one search to the next. It changes
    /// the speed, and never the lists.
    pub skin: f64,
    /// The search fails if the lists have more entries than this. Zero means 250,000,000.
    pub max_pairs: usize,
    /// Unless it is zero, each pair is listed once: under its lower index, or for a point's own image,
    /// with the shift whose first non-zero number is positive.
    pub half: u64,
}

impl NeighbourOptions {
    fn cell(&self) -> Result<UnitCell> {
        let periodic = periodic_axes(self.dim, self.boundaries, "options")?;
        let edges = match self.dim {
            2 => self.edges.map(|[x, y, _]| [x, y, 0.0]),
            _ => self.edges,
        };
        Ok(UnitCell::new(edges, periodic)?)
    }
}

/// Makes a neighbour finder. `backend` is a `cellide_backend`, and here its automatic choice is the CPU.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellide_neighbour_finder_create(
    backend: u32,
    finder: *mut *mut NeighbourFinder,
) -> Status {
    call(|| {
        let out = unsafe { Out::new(finder, "finder") }?;
        let state = Guarded::new(NeighbourState {
            finder: cellide::NeighbourFinder::new(Backend::decode(backend, "backend")?.into())?,
            points: Buffer::default(),
        });
        out.set(Box::into_raw(Box::new(NeighbourFinder(state))));
        Ok(())
    })
}

/// Frees a neighbour finder and its lists. With NULL it does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellide_neighbour_finder_destroy(finder: *mut NeighbourFinder) -> Status {
    call(|| unsafe { destroy(finder, "finder", |finder| &finder.0) })
}

/// Lists each point's neighbours, in order of index and then shift. The `points` must be of the kind
/// `CELLIDE_KIND_POINT`, with no filters. They may lie outside the cell.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellide_neighbour_finder_find(
    finder: *mut NeighbourFinder,
    points: *const Bodies,
    options: *const NeighbourOptions,
    lists: *mut Lists,
) -> Status {
    call(|| {
        let out = unsafe { Out::new(lists, "lists") }?;
        let mut state = unsafe { borrow(finder, "finder") }?.0.write()?;
        let options = unsafe { read_sized(options, "options") }?;
        let cell = options.cell()?;
        let set = unsafe { Set::new(points, options.dim as usize, "points") }?;
        if set.kind != Kind::Point {
            let reason = "must be CELLIDE_KIND_POINT; a cellide_finder lists spheres and boxes";
            return Err(Failure::argument("points.kind", reason));
        }
        if set.has_filters() {
            let reason = "is given, but only a cellide_finder takes filters";
            return Err(Failure::argument("points.filters", reason));
        }

        let NeighbourState { finder, points } = &mut *state;
        finder.set_skin(options.skin).set_half(options.half != 0);
        finder.set_max_pairs(match options.max_pairs {
            0 => DEFAULT_MAX_PAIRS,
            given => given,
        });
        match set.precision {
            Precision::F32 => finder.update(set.points::<f32>(points)?, cell, options.cutoff)?,
            Precision::F64 => finder.update(set.points::<f64>(points)?, cell, options.cutoff)?,
        };
        out.set(Lists::from(&*finder.lists()?));
        Ok(())
    })
}
