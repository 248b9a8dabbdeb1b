//! `cellide pairs`: the touching pairs in a file, or between two.
//!
//! `set.rs` prepares a frame's bodies for the search, `images.rs` is the search for every periodic
//! image, `files.rs` writes the results, and `summary.rs` prints them. `distributed.rs` is the search
//! on many ranks.

mod distributed;
mod files;
mod images;
pub mod set;
mod summary;

use std::path::{Path, PathBuf};

use cellide::io::Frame;
use cellide::{
    Backend, Boundary, Clusters, DEFAULT_MAX_PAIRS, Domain, Method, NeighbourFinder, PairFinder,
    Report,
};

use crate::common::{Common, count, one_of, other_backend};
use crate::input::Input;
use crate::timing::{Timed, best_of, compare, hash, hash_words};
use crate::{Result, console};
use files::{FileOptions, Files, List};
use images::{ImageOptions, Images};
use set::{Set, shared_domain};
use summary::{Stats, Summary, Trajectory};

#[derive(clap::Args)]
pub struct Args {
    /// A table, a .npy array, or a LAMMPS, XYZ or GSD file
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
    /// How to search; the answer is the same, and all but grid run on the CPU
    #[arg(long, default_value = "grid", value_parser = one_of(&Method::ALL.iter().map(|&method| (method.name(), method)).collect::<Vec<_>>()))]
    method: Method,
    /// Print the stages' times, and for methods other than grid the work that they did
    #[arg(long)]
    stats: bool,
    /// The grid's cell size, as S or X,Y,Z; the answer is the same [default: chosen to fit]
    #[arg(long, value_name = "S", allow_negative_numbers = true, value_parser = cell_size)]
    cell_size: Option<[f64; 3]>,
    /// Refuse a search with more pairs than this
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_PAIRS, value_parser = count)]
    max_pairs: usize,
    /// Search K times, and report the best time
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    repeat: u32,
    /// Search every frame of a trajectory
    #[arg(long, conflicts_with = "frame")]
    all_frames: bool,
    #[command(flatten)]
    images: ImageOptions,
    #[command(flatten)]
    files: FileOptions,
    #[command(flatten)]
    input: Input,
}

pub fn run(args: &Args, common: &Common) -> Result {
    if common.backend == Backend::Gpu && args.method != Method::Grid {
        let method = args.method.name();
        return Err(format!(
            "--method {method} runs only on the CPU; leave out --backend gpu, or use --method grid"
        )
        .into());
    }
    let ranks = crate::launch::ranks();
    if ranks.count() > 1 {
        return distributed::run(args, common, &ranks);
    }
    let inputs: Vec<&Path> = [&args.file]
        .into_iter()
        .chain(&args.against)
        .map(PathBuf::as_path)
        .collect();
    let mut session = Session {
        args,
        common,
        files: args.files.open(&inputs, args.all_frames)?,
        finder: PairFinder::new(if args.images.is_on() {
            Backend::Cpu
        } else {
            common.backend
        })?,
        checker: None,
        image_finders: Vec::new(),
    };
    if args.all_frames {
        let frames = session.every_frame()?;
        session.files.finish()?;
        return common.print(&Trajectory::new(frames));
    }
    let read = |path| args.set(path, args.input.read_unsized(path, None)?);
    let first = read(&args.file)?;
    let second = args.against.as_deref().map(read).transpose()?;
    let summary = session.frame(None, &first, second.as_ref())?;
    session.files.finish()?;
    common.print(&summary)
}

impl Args {
    fn set<'a>(&self, path: &'a Path, frame: Frame) -> Result<Set<'a>> {
        match self.images.needs_radii() {
            true => Set::new(path, frame),
            false => Set::of_points(path, frame),
        }
    }
}

/// The finders and the open files, which are kept from frame to frame.
struct Session<'a> {
    args: &'a Args,
    common: &'a Common,
    files: Files<'a>,
    finder: PairFinder,
    /// The finder for `--verify`, with the back end that it is there to check.
    checker: Option<(Backend, PairFinder)>,
    /// For every periodic image: the finder, and then the one for `--verify`.
    image_finders: Vec<NeighbourFinder>,
}

impl Session<'_> {
    /// Searches every frame. A second file is read in step with the first, unless it has just one
    /// frame, which is then used throughout.
    fn every_frame(&mut self) -> Result<Vec<Summary>> {
        let args = self.args;
        let sets = |path| {
            Result::Ok(
                args.input
                    .frames(path)?
                    .map(move |frame| args.set(path, frame?)),
            )
        };
        let mut others = args.against.as_deref().map(sets).transpose()?;
        let mut second = None;
        let mut second_frames_read = 0;
        let mut summaries = Vec::new();
        let _spinner = console::progress("reading frames", None);
        for (number, first) in sets(&args.file)?.enumerate() {
            if let Some(next) = others.as_mut().and_then(Iterator::next) {
                second = Some(next?);
                second_frames_read += 1;
            } else if second_frames_read > 1 {
                return Err(self.unequal_lengths("fewer").into());
            }
            summaries.push(self.frame(Some(number), &first?, second.as_ref())?);
        }
        match others.as_mut().and_then(Iterator::next) {
            Some(_) => Err(self.unequal_lengths("more").into()),
            None => Ok(summaries),
        }
    }

    fn unequal_lengths(&self, relation: &str) -> String {
        format!(
            "the file of --against has {relation} frames than {}; it must have as many, or one",
            self.args.file.display()
        )
    }

    fn frame(
        &mut self,
        number: Option<usize>,
        first: &Set,
        second: Option<&Set>,
    ) -> Result<Summary> {
        let args = self.args;
        let place = number.map_or(String::new(), |number| format!("frame {number}: "));
        if args.images.is_on() {
            let (images, verified) = self
                .find_images(first)
                .map_err(|error| format!("{place}{error}"))?;
            let clusters = args
                .files
                .wants_clusters()
                .then(|| images.lists.clusters())
                .flatten();
            let list = List::Images(&images, args.images.needs_radii());
            return Ok(Summary {
                hash: hash_words(images.rows().flatten().map(i32::cast_unsigned)),
                seconds: images.seconds,
                bytes: size_of_val(images.lists.indices()) + size_of_val(images.lists.shifts()),
                verified,
                ..self.write(number, (first, None), list, clusters, &images.report)?
            });
        }
        let domain = shared_domain(first, second)?;
        let query = Query {
            args,
            domain,
            first,
            second,
        };
        let found = query
            .search(&mut self.finder, args.method, args.repeat)
            .map_err(|error| place + &query.explain(error))?;
        let verified = self
            .common
            .verify
            .then(|| self.verify(&query, &found))
            .transpose()?;
        let stats = args.stats.then(|| self.stats(&query, &found)).transpose()?;
        let clusters = args.files.wants_clusters().then(|| found.pairs.clusters());
        Ok(Summary {
            hash: hash(&found.pairs),
            seconds: found.seconds,
            stats,
            verified,
            ..self.write(
                number,
                (first, second),
                List::Pairs(&found.pairs),
                clusters,
                &found.report,
            )?
        })
    }

    /// Returns the list, and with `--verify` the name of the back end that agreed.
    fn find_images(&mut self, set: &Set) -> Result<(Images, Option<String>)> {
        let Self {
            args,
            common,
            image_finders: finders,
            ..
        } = self;
        if finders.is_empty() {
            finders.push(NeighbourFinder::new(common.backend)?);
            finders.extend(
                common
                    .verify
                    .then(|| other_backend(common.backend, NeighbourFinder::new))
                    .transpose()?,
            );
        }
        let mut search = |number: usize, repeats| {
            let finder = finders[number].set_max_pairs(args.max_pairs);
            args.images.search(finder, set, args.margin, repeats)
        };
        let found = search(0, args.repeat)?;
        if !common.verify {
            return Ok((found, None));
        }
        let check = search(1, 1)?;
        let [used, other] = if common.backend == Backend::Gpu {
            ["gpu", "cpu"]
        } else {
            ["cpu", "gpu"]
        };
        compare((used, &found.pairs), (other, &check.pairs))?;
        match found.shifts == check.shifts {
            true => Ok((found, Some(other.to_owned()))),
            false => Err("verification failed: the two back ends found different shifts".into()),
        }
    }

    /// Writes a frame's results, and returns the part of its summary that any kind of list has.
    fn write(
        &mut self,
        number: Option<usize>,
        (first, second): (&Set, Option<&Set>),
        list: List,
        clusters: Option<Clusters>,
        report: &Report,
    ) -> Result<Summary> {
        let domain = shared_domain(first, second)?;
        let spinner = console::progress("writing", None);
        let sets = [first, second.unwrap_or(first)];
        self.files.add(number, sets, list, clusters.as_ref())?;
        drop(spinner);
        let sizes = clusters.as_ref().map(|clusters| clusters.sizes());
        let axes = "xyz".chars().zip(domain.boundaries());
        Ok(Summary {
            step: first.step,
            bodies: first.bodies().len(),
            against: second.map(|set| set.bodies().len()),
            dim: domain.dim(),
            periodic: axes
                .filter(|&(_, boundary)| boundary == Boundary::Periodic)
                .map(|(axis, _)| axis)
                .collect(),
            pairs: list.pairs().len(),
            method: self.args.method.name(),
            backend: report.backend.to_string(),
            adapter: report.adapter.clone(),
            ranks: 1,
            device_seconds: report.device_seconds,
            bytes: report.bytes,
            clusters: sizes.map(<[u32]>::len),
            largest_cluster: sizes.map(|sizes| sizes.iter().copied().max().unwrap_or(0)),
            ..Summary::default()
        })
    }

    /// Counting the work slows a search, so it is done in a further search that is not timed.
    fn stats(&mut self, query: &Query, found: &Timed) -> Result<Stats> {
        let mut work = None;
        if self.args.method != Method::Grid {
            let counted = query.search(self.finder.set_counting(true), self.args.method, 1)?;
            self.finder.set_counting(false);
            work = counted.report.work;
        }
        Ok(Stats::new(&found.report, work))
    }

    /// Returns the name of the back end that agreed.
    fn verify(&mut self, query: &Query, found: &Timed) -> Result<String> {
        let used = found.report.backend;
        let kept = self.checker.take().filter(|(checked, _)| *checked == used);
        let check = other_backend(used, |other| {
            let finder = kept.map_or_else(|| PairFinder::new(other), |(_, finder)| Ok(finder))?;
            query.search(&mut self.checker.insert((used, finder)).1, Method::Grid, 1)
        })?;
        let [used, other] = [found, &check].map(|timed| timed.report.backend.to_string());
        compare((&used, &found.pairs), (&other, &check.pairs))?;
        Ok(other)
    }
}

/// One frame's search, which may be repeated with other finders and methods.
struct Query<'a> {
    args: &'a Args,
    domain: Domain,
    first: &'a Set<'a>,
    second: Option<&'a Set<'a>>,
}

impl Query<'_> {
    fn search(
        &self,
        finder: &mut PairFinder,
        method: Method,
        repeats: u32,
    ) -> cellide::Result<Timed> {
        finder
            .set_domain(self.domain)
            .set_method(method)
            .set_margin(self.args.margin)
            .set_cell_size(self.args.cell_size)
            .set_max_pairs(self.args.max_pairs);
        let bar = console::progress("searching", (repeats > 1).then_some(repeats.into()));
        if self.first.has_oriented_boxes() || self.second.is_some_and(Set::has_oriented_boxes) {
            let first = self.first.solids()?;
            let second = self.second.map(Set::solids).transpose()?;
            return best_of(repeats, finder, &bar, |finder| {
                finder.find_solid_pairs(&first, second.as_deref())
            });
        }
        best_of(repeats, finder, &bar, |finder| match &self.second {
            Some(second) => finder.find_between(self.first.bodies(), second.bodies()),
            None => finder.find(self.first.bodies()),
        })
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
