//! `cellide pairs`: the touching pairs in a file, or between two.

use std::fmt;
use std::path::{Path, PathBuf};

use cellide::io::{Frame, Geometry};
use cellide::{
    Aabb, Backend, Bodies, Boundary, DEFAULT_MAX_PAIRS, Domain, Method, PairFinder, Sphere,
};

use crate::common::{Common, count, one_of, open_output, other_backend};
use crate::input::Input;
use crate::timing::{Timed, best_of, compare, hash};
use crate::{Result, console};

#[derive(clap::Args)]
pub struct Args {
    /// A table, a .npy array or a LAMMPS dump
    file: PathBuf,
    /// Find only the pairs between FILE and this file
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    /// Also pair bodies whose gap is at most M
    #[arg(
        long,
        value_name = "M",
        default_value_t = 0.0,
        allow_negative_numbers = true
    )]
    margin: f64,
    /// How to search; the answer is the same
    #[arg(long, default_value = "grid", value_parser = one_of(&[("grid", Method::Grid), ("brute", Method::Brute)]))]
    method: Method,
    /// The grid's cell size, as S or X,Y,Z; the answer is the same [default: chosen to fit]
    #[arg(long, value_name = "S", allow_negative_numbers = true, value_parser = cell_size)]
    cell_size: Option<[f64; 3]>,
    /// Refuse a search with more pairs than this
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_PAIRS, value_parser = count)]
    max_pairs: usize,
    /// Search K times, and report the best time
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    repeat: u32,
    /// Write the sorted pairs to a .csv or .npy file
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    input: Input,
}

#[derive(serde::Serialize)]
struct Summary {
    bodies: usize,
    against: Option<usize>,
    dim: usize,
    periodic: String,
    pairs: usize,
    backend: String,
    adapter: Option<String>,
    hash: String,
    seconds: f64,
    bytes: usize,
    /// The back end that gave the same pairs.
    verified: Option<String>,
}

pub fn run(args: &Args, common: &Common) -> Result {
    let inputs = [Some(args.file.as_path()), args.against.as_deref()]
        .into_iter()
        .flatten();
    let output = args
        .output
        .as_deref()
        .map(|path| open_output(path, inputs))
        .transpose()?;
    let first = Set::read(&args.file, &args.input)?;
    let second = args
        .against
        .as_deref()
        .map(|path| Set::read(path, &args.input))
        .transpose()?;
    let job = Job {
        args,
        domain: shared_domain(&first, second.as_ref())?,
        first,
        second,
    };
    let found = job
        .search(common.backend, args.method, args.repeat)
        .map_err(|error| job.explain(error))?;
    let verified = common.verify.then(|| job.verify(&found)).transpose()?;
    if let Some(output) = output {
        let _spinner = console::progress("writing", None);
        output.write_pairs(&found.pairs)?;
    }
    let axes = "xyz".chars().zip(job.domain.boundaries());
    common.print(&Summary {
        bodies: job.first.bodies().len(),
        against: job.second.as_ref().map(|set| set.bodies().len()),
        dim: job.domain.dim(),
        periodic: axes
            .filter(|&(_, boundary)| boundary == Boundary::Periodic)
            .map(|(axis, _)| axis)
            .collect(),
        pairs: found.pairs.len(),
        backend: found.report.backend.to_string(),
        adapter: found.report.adapter,
        hash: hash(&found.pairs),
        seconds: found.seconds,
        bytes: found.report.bytes,
        verified,
    })
}

struct Job<'a> {
    args: &'a Args,
    domain: Domain,
    first: Set<'a>,
    second: Option<Set<'a>>,
}

impl Job<'_> {
    fn search(&self, backend: Backend, method: Method, repeats: u32) -> cellide::Result<Timed> {
        let mut finder = PairFinder::new(backend)?;
        finder
            .set_domain(self.domain)
            .set_method(method)
            .set_margin(self.args.margin)
            .set_cell_size(self.args.cell_size)
            .set_max_pairs(self.args.max_pairs);
        let bar = console::progress("searching", (repeats > 1).then_some(repeats.into()));
        best_of(repeats, &mut finder, &bar, |finder| match &self.second {
            Some(second) => finder.find_between(self.first.bodies(), second.bodies()),
            None => finder.find(self.first.bodies()),
        })
    }

    /// Returns the name of the back end that agreed.
    fn verify(&self, found: &Timed) -> Result<String> {
        let check = other_backend(found.report.backend, |other| {
            self.search(other, Method::Grid, 1)
        })?;
        let [used, other] = [found, &check].map(|timed| timed.report.backend.to_string());
        compare((&used, &found.pairs), (&other, &check.pairs))?;
        Ok(other)
    }

    /// Adds the files' names to an error about a body.
    fn explain(&self, error: cellide::Error) -> String {
        let first = self.first.path.display();
        match (&error, &self.second) {
            (cellide::Error::Body { .. }, None) => format!("{first}: {error}"),
            (cellide::Error::Body { .. }, Some(second)) => {
                format!("{first} against {}: {error}", second.path.display())
            }
            _ => error.to_string(),
        }
    }
}

/// One file's bodies, in the precision that the file had.
struct Set<'a> {
    path: &'a Path,
    domain: Domain,
    shapes: Shapes,
}

enum Shapes {
    Spheres32(Vec<Sphere<f32>>),
    Spheres64(Vec<Sphere<f64>>),
    Boxes32(Vec<Aabb<f32>>),
    Boxes64(Vec<Aabb<f64>>),
}

impl<'a> Set<'a> {
    fn read(path: &'a Path, input: &Input) -> Result<Self> {
        let Frame {
            geometry,
            domain,
            single_precision,
            ..
        } = input.read(path)?;
        let shapes = match geometry {
            Geometry::Spheres(wide) => {
                narrowed(&wide, single_precision).map_or(Shapes::Spheres64(wide), Shapes::Spheres32)
            }
            Geometry::Boxes(wide) => {
                narrowed(&wide, single_precision).map_or(Shapes::Boxes64(wide), Shapes::Boxes32)
            }
            _ => {
                return Err(
                    format!("{}: it holds neither spheres nor boxes", path.display()).into(),
                );
            }
        };
        Ok(Self {
            path,
            domain,
            shapes,
        })
    }

    fn bodies(&self) -> Bodies<'_> {
        match &self.shapes {
            Shapes::Spheres32(spheres) => spheres.into(),
            Shapes::Spheres64(spheres) => spheres.into(),
            Shapes::Boxes32(boxes) => boxes.into(),
            Shapes::Boxes64(boxes) => boxes.into(),
        }
    }
}

/// The bodies as `f32` again, unless an option gave them a radius that `f32` would round.
fn narrowed<Wide: bytemuck::Pod, Narrow: bytemuck::Pod>(
    bodies: &[Wide],
    was_f32: bool,
) -> Option<Vec<Narrow>> {
    let values: &[f64] = bytemuck::cast_slice(bodies);
    let is_exact = was_f32 && values.iter().all(|&value| f64::from(value as f32) == value);
    is_exact.then(|| {
        let mut narrow = vec![Narrow::zeroed(); bodies.len()];
        let slots = bytemuck::cast_slice_mut::<_, f32>(&mut narrow);
        slots
            .iter_mut()
            .zip(values)
            .for_each(|(slot, &value)| *slot = value as f32);
        narrow
    })
}

/// Two files must agree on the dimension, and on the box if both are periodic.
fn shared_domain(first: &Set, second: Option<&Set>) -> Result<Domain> {
    let Some(second) = second else {
        return Ok(first.domain);
    };
    let (ours, theirs) = (first.domain, second.domain);
    let names = format!("{} and {}", first.path.display(), second.path.display());
    let is_periodic = |domain: Domain| domain.boundaries().contains(&Boundary::Periodic);
    if ours.dim() != theirs.dim() {
        return Err(format!(
            "{names} are {}D and {}D; give both a z column, or neither",
            ours.dim(),
            theirs.dim()
        )
        .into());
    }
    if is_periodic(ours) && is_periodic(theirs) && ours != theirs {
        return Err(format!(
            "{names} have different periodic boxes; choose one with --box and --periodic"
        )
        .into());
    }
    Ok(if is_periodic(theirs) { theirs } else { ours })
}

fn cell_size(text: &str) -> std::result::Result<[f64; 3], String> {
    let sizes: Option<Vec<f64>> = text
        .split(',')
        .map(|size| size.trim().parse().ok())
        .collect();
    match sizes.as_deref() {
        Some(&[size]) => Ok([size; 3]),
        Some(&[x, y]) => Ok([x, y, x.max(y)]),
        Some(&[x, y, z]) => Ok([x, y, z]),
        _ => Err("give one number, or one for each axis".to_owned()),
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let against = self
            .against
            .map_or(String::new(), |count| format!(" against {count}"));
        let adapter = self
            .adapter
            .as_ref()
            .map_or(String::new(), |name| format!(" ({name})"));
        let periodic = if self.periodic.is_empty() {
            "none"
        } else {
            &self.periodic
        };
        writeln!(out, "bodies    {}{against}", self.bodies)?;
        writeln!(out, "domain    {}D, periodic axes: {periodic}", self.dim)?;
        writeln!(out, "pairs     {}", self.pairs)?;
        writeln!(out, "backend   {}{adapter}", self.backend)?;
        writeln!(out, "seconds   {:.6}", self.seconds)?;
        writeln!(out, "hash      {}", self.hash)?;
        self.verified
            .iter()
            .try_for_each(|other| writeln!(out, "verified  the {other} back end agrees"))
    }
}
