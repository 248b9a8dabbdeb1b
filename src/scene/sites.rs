//! Evenly spaced sites for any number of bodies, in a periodic unit cube or square.

/// For few sites a checkerboard can be a poor fit, so up to this many, helices are tried too.
const MAX_HELIX_SITES: usize = 200;

/// A helix may have this many more sites than were asked for.
const MAX_HELIX_VACANCIES: usize = 3;

/// The sites of one lattice.
#[derive(Clone, Copy)]
pub(super) struct Sites {
    pub dim: usize,
    pattern: Pattern,
}

#[derive(Clone, Copy)]
enum Pattern {
    /// The black cells of a checkerboard with this many cells along each axis. In the right
    /// proportions they form a face-centred cubic or a hexagonal lattice. Each count is even,
    /// except that z is 1 in 2D.
    Checkerboard([usize; 3]),
    /// `count` sites, evenly spaced along a line that wraps around each axis `turns` times.
    Helix { count: usize, turns: [usize; 3] },
}

impl Sites {
    /// The lattice with at least `count` sites that keeps them furthest apart.
    pub fn widest_spaced(count: usize, dim: usize) -> Self {
        let count = count.max(1);
        let patterns = checkerboards(count, dim).chain(helices(count, dim));
        let all = patterns.map(|pattern| Self { dim, pattern });
        let spaced = all.map(|sites| (sites.spacing(), sites));
        let widest_spaced = spaced.max_by(|a, b| a.0.total_cmp(&b.0));
        widest_spaced.expect("every count fits some checkerboard").1
    }

    pub fn count(&self) -> usize {
        match self.pattern {
            Pattern::Checkerboard([x, y, z]) => x * y * z / 2,
            Pattern::Helix { count, .. } => count,
        }
    }

    /// The first site is at the origin, and z is zero in 2D.
    pub fn position(&self, index: usize) -> [f64; 3] {
        match self.pattern {
            Pattern::Checkerboard(cells) => {
                let row = 2 * index / cells[0];
                let column = 2 * index % cells[0];
                let z = row / cells[1];
                let y = row % cells[1];
                let cell = [column + (y + z) % 2, y, z];
                [0, 1, 2].map(|axis| cell[axis] as f64 / cells[axis] as f64)
            }
            Pattern::Helix { count, turns } => {
                turns.map(|turns| (index * turns % count) as f64 / count as f64)
            }
        }
    }

    /// The distance between the nearest sites, including periodic images.
    pub fn spacing(&self) -> f64 {
        let least_squared = match self.pattern {
            Pattern::Checkerboard(cells) => {
                let squared = |axis: usize| (cells[axis % self.dim] as f64).powi(-2);
                let nearest = |axis| (4.0 * squared(axis)).min(squared(axis) + squared(axis + 1));
                (0..self.dim).map(nearest).fold(1.0, f64::min)
            }
            Pattern::Helix { count, .. } => {
                let squared = |along: f64| along.min(1.0 - along).powi(2);
                let from_origin = |index| self.position(index).map(squared).iter().sum();
                (1..=count / 2).map(from_origin).fold(1.0, f64::min)
            }
        };
        least_squared.sqrt()
    }
}

fn checkerboards(count: usize, dim: usize) -> impl Iterator<Item = Pattern> {
    let root = (2.0 * count as f64).powf(1.0 / dim as f64) as usize;
    let rows = (2..=root + 4).step_by(2);
    let layers = if dim == 2 {
        (1..=1).step_by(2)
    } else {
        rows.clone()
    };
    layers.flat_map(move |z| {
        let board = move |y: usize| [(2 * count).div_ceil(y * z).next_multiple_of(2), y, z];
        rows.clone().map(board).map(Pattern::Checkerboard)
    })
}

fn helices(least: usize, dim: usize) -> impl Iterator<Item = Pattern> {
    (least..=MAX_HELIX_SITES.min(least + MAX_HELIX_VACANCIES)).flat_map(move |count| {
        (0..=count / 2).flat_map(move |y| {
            let layers = 0..=if dim == 2 { 0 } else { y };
            layers.map(move |z| Pattern::Helix {
                count,
                turns: [1, y, z],
            })
        })
    })
}
