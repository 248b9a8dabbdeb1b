//! `cellide pairs --images` and `--cutoff`: a row for each periodic image within reach.

use std::time::Instant;

use cellide::{Backend, Cutoff, NeighbourFinder, NeighbourLists, Pair, Report, UnitCell};

use super::set::Set;
use crate::Result;
use crate::common::count;
use crate::console;

/// The options that belong to the search for touching pairs.
const OF_PAIRS: [&str; 4] = ["against", "method", "stats", "cell_size"];

#[derive(clap::Args)]
#[command(next_help_heading = "Every periodic image")]
#[group(skip)]
#[command(group = clap::ArgGroup::new("every_image").multiple(true).conflicts_with_all(OF_PAIRS))]
pub struct ImageOptions {
    /// List each image that is nearer than the sum of the radii and the margin, with its shift
    #[arg(long, group = "every_image")]
    images: bool,
    /// As --images, for centres nearer than R; or by pair of types, as in Si:O=1.9,O:O=2.8
    #[arg(long, value_name = "R", group = "every_image", allow_negative_numbers = true, value_parser = cutoffs,
        conflicts_with_all = ["margin", "radius", "scale_radii"])]
    cutoff: Option<Cutoffs>,
    /// List each pair from both sides
    #[arg(long, requires = "every_image")]
    full: bool,
    /// List only each body's K nearest, which makes the list full
    #[arg(long, value_name = "K", requires = "every_image", value_parser = count)]
    nearest: Option<usize>,
}

#[derive(Clone)]
enum Cutoffs {
    Uniform(f64),
    ByTypes(Vec<([String; 2], f64)>),
}

/// One frame's list, with a pair and a shift for each row.
pub struct Images {
    pub pairs: Vec<Pair>,
    pub shifts: Vec<[i32; 3]>,
    pub lists: NeighbourLists,
    pub is_half: bool,
    pub cell: UnitCell,
    pub seconds: f64,
    pub report: Report,
}

impl ImageOptions {
    pub fn is_on(&self) -> bool {
        self.images || self.cutoff.is_some()
    }

    pub fn needs_radii(&self) -> bool {
        self.cutoff.is_none()
    }

    /// Runs the search `repeats` times, and keeps the best time.
    pub fn search(
        &self,
        finder: &mut NeighbourFinder,
        set: &Set,
        margin: f64,
        repeats: u32,
    ) -> Result<Images> {
        let name = set.path.display();
        let boxes =
            || format!("{name} holds boxes, and --images and --cutoff need points or spheres");
        let points = set.centres().ok_or_else(boxes)?;
        if !(0.0..=1e150).contains(&margin) {
            return Err(format!("--margin is {margin}, and must be from 0 to 1e150").into());
        }
        let radii: Vec<f64>;
        let table;
        let cutoff = match (&self.cutoff, &set.types) {
            (None, _) => {
                let each = (0..points.len()).filter_map(|body| set.radius(body));
                radii = each.map(|radius| radius + 0.5 * margin).collect();
                Cutoff::Radii(&radii)
            }
            (Some(Cutoffs::Uniform(cutoff)), _) => Cutoff::Uniform(*cutoff),
            (Some(Cutoffs::ByTypes(given)), Some(types)) => {
                table = Table::new(given, types);
                Cutoff::Species {
                    species: &table.species,
                    table: &table.cutoffs,
                }
            }
            (Some(_), None) => {
                return Err(format!("{name} has no types; give --cutoff one number").into());
            }
        };
        let is_half = !self.full && self.nearest.is_none();
        finder.set_half(is_half).set_nearest(self.nearest);
        let bar = console::progress("searching", (repeats > 1).then_some(repeats.into()));
        let mut seconds = f64::INFINITY;
        let mut lists = NeighbourLists::default();
        for _ in 0..repeats {
            let started = Instant::now();
            let found = finder
                .update(&points, set.cell, cutoff)
                .and_then(|_| finder.lists());
            std::mem::swap(
                &mut lists,
                found.map_err(|error| format!("{name}: {error}"))?,
            );
            seconds = seconds.min(started.elapsed().as_secs_f64());
            bar.inc(1);
        }
        let rows = lists.indices().len();
        cellide::check_memory(rows, "pairs", size_of::<(Pair, [i32; 3])>())?;
        let row = |i: usize| {
            lists
                .get(i)
                .unwrap_or_default()
                .iter()
                .map(move |&j| Pair::new(i as u32, j))
        };
        let mut shifts = lists.shifts().to_vec();
        shifts.resize(rows, [0; 3]);
        let mut report = finder.report().cloned().unwrap_or_default();
        if report.backend == Backend::Auto {
            report.backend = Backend::Cpu;
        }
        Ok(Images {
            pairs: (0..points.len()).flat_map(row).collect(),
            shifts,
            lists,
            is_half,
            cell: set.cell,
            seconds,
            report,
        })
    }
}

impl Images {
    /// Each row's i, j and shift.
    pub fn rows(&self) -> impl Iterator<Item = [i32; 5]> {
        let both = self.pairs.iter().zip(&self.shifts);
        both.map(|(pair, &[x, y, z])| [pair.i as i32, pair.j as i32, x, y, z])
    }
}

/// Cut-offs by pair of types, in the library's form. All the types that are not named share one
/// species, which has no neighbours.
struct Table {
    species: Vec<u32>,
    cutoffs: Vec<f64>,
}

impl Table {
    fn new(given: &[([String; 2], f64)], types: &cellide::io::Types) -> Self {
        let mut named: Vec<&String> = given.iter().flat_map(|(names, _)| names).collect();
        named.sort_unstable();
        named.dedup();
        for name in named.iter().filter(|name| !types.names().contains(name)) {
            log::warn!("--cutoff names the type {name:?}, which no body has");
        }
        let species_of = |name: &String| named.binary_search(&name).unwrap_or(named.len());
        let width = named.len() + 1;
        let mut cutoffs = vec![0.0; width * width];
        for (names, cutoff) in given {
            let [a, b] = names.each_ref().map(species_of);
            cutoffs[a * width + b] = *cutoff;
            cutoffs[b * width + a] = *cutoff;
        }
        let of_type: Vec<_> = types.names().iter().map(species_of).collect();
        let species = types
            .indices()
            .iter()
            .map(|&index| of_type[index as usize] as u32);
        Self {
            species: species.collect(),
            cutoffs,
        }
    }
}

fn cutoffs(text: &str) -> std::result::Result<Cutoffs, String> {
    let length = |text: &str| match text.trim().parse() {
        Ok(length) if (0.0..=1e150).contains(&length) => Ok(length),
        _ => Err(format!(
            "{text:?} is not a length; give one from 0 to 1e150, or pairs as in Si:O=1.9,O:O=2.8"
        )),
    };
    if !text.contains('=') {
        return length(text).map(Cutoffs::Uniform);
    }
    let mut given: Vec<([String; 2], f64)> = Vec::new();
    for part in text.split(',') {
        let pieces = part
            .rsplit_once('=')
            .and_then(|(names, value)| Some((names.split_once(':')?, value)));
        let ((a, b), value) = pieces.ok_or(format!("{part:?} must have the form A:B=R"))?;
        let mut names = [a, b].map(|name| name.trim().to_owned());
        names.sort_unstable();
        if given.iter().any(|(known, _)| *known == names) {
            return Err(format!("{a}:{b} is given twice"));
        }
        given.push((names, length(value)?));
    }
    Ok(Cutoffs::ByTypes(given))
}
