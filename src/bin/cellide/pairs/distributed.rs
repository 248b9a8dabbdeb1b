//! `cellide pairs` on many ranks.

use std::time::Instant;

use cellide::{Boundary, PairFinder, Ranks};

use super::Args;
use super::set::Set;
use super::summary::Summary;
use crate::common::{Common, open_output};
use crate::{Result, launch};

pub fn run(args: &Args, common: &Common, ranks: &Ranks) -> Result {
    for (option, is_given) in [
        ("--against", args.against.is_some()),
        ("--all-frames", args.all_frames),
        ("--stats", args.stats),
        ("--verify", common.verify),
        ("a search for every periodic image", args.images.is_on()),
        (
            "--ids, --distances, --per-body or --clusters",
            args.files.needs_all_bodies(),
        ),
    ] {
        launch::refuse(option, is_given)?;
    }
    let output = args
        .files
        .output
        .as_deref()
        .map(|path| open_output(path, [args.file.as_path()]))
        .transpose()?;
    let mut finder = PairFinder::new(common.backend)?;
    let set = Set::new(&args.file, args.input.read_unsized(&args.file, None)?)?;
    launch::refuse("a file of oriented boxes", set.has_oriented_boxes())?;
    let (block, bodies) = ranks.locate(set.bodies().len());
    let ids: Vec<u64> = block.collect();
    finder
        .set_domain(set.domain)
        .set_method(args.method)
        .set_margin(args.margin)
        .set_cell_size(args.cell_size)
        .set_max_pairs(args.max_pairs);

    let mut seconds = f64::INFINITY;
    let mut search = || {
        let started = Instant::now();
        let found = finder.find_distributed(ranks, set.bodies(), &ids);
        seconds = seconds.min(started.elapsed().as_secs_f64());
        found.map_err(|error| match error {
            cellide::Error::Body { .. } => format!("{}: {error}", args.file.display()).into(),
            other => Box::<dyn std::error::Error>::from(other),
        })
    };
    (1..args.repeat).try_for_each(|_| search().map(drop))?;
    let found = search()?;
    let hash = format!("{:016x}", found.hash());
    output.map_or(Ok(()), |output| output.write_distributed_pairs(&found))?;

    let report = finder.report();
    let axes = "xyz".chars().zip(set.domain.boundaries());
    common.print(&Summary {
        step: set.step,
        bodies: bodies as usize,
        dim: set.domain.dim(),
        periodic: axes
            .filter(|&(_, boundary)| boundary == Boundary::Periodic)
            .map(|(axis, _)| axis)
            .collect(),
        pairs: found.total() as usize,
        method: args.method.name(),
        backend: report.backend.to_string(),
        adapter: report.adapter.clone(),
        ranks: ranks.count(),
        hash,
        seconds,
        device_seconds: report.device_seconds,
        bytes: report.bytes,
        ..Summary::default()
    })
}
