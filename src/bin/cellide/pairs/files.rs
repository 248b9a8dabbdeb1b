//! What `cellide pairs` writes: a row for each pair, and a row for each body.

use std::path::{Path, PathBuf};

use cellide::io::{Output, TableOutput};
use cellide::{Clusters, NeighbourLists, Pair, PairList};

use super::images::Images;
use super::set::Set;
use crate::Result;
use crate::common::refuse_inputs;

#[derive(clap::Args)]
#[command(next_help_heading = "Results")]
pub struct FileOptions {
    /// Write the sorted pairs to a .csv, .csv.gz or .npy file
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Add the file's own ids to the pairs
    #[arg(long, requires = "output")]
    ids: bool,
    /// Add the distance between the centres, and for spheres the gap
    #[arg(long, requires = "output")]
    distances: bool,
    /// Write each body's number of contacts and its cluster to a .csv or .csv.gz file
    #[arg(long, value_name = "FILE")]
    per_body: Option<PathBuf>,
    /// Count the connected clusters
    #[arg(long)]
    clusters: bool,
}

type Column<'a> = (&'static str, Box<dyn Fn(usize) -> f64 + Sync + 'a>);

fn column<'a>(name: &'static str, value: impl Fn(usize) -> f64 + Sync + 'a) -> Column<'a> {
    (name, Box::new(value))
}

/// One frame's rows.
#[derive(Clone, Copy)]
pub enum List<'a> {
    Pairs(&'a PairList),
    /// With whether the bodies' radii chose them, so that the gaps mean something.
    Images(&'a Images, bool),
}

impl<'a> List<'a> {
    pub fn pairs(self) -> &'a [Pair] {
        match self {
            Self::Pairs(list) => list,
            Self::Images(images, _) => &images.pairs,
        }
    }

    fn separations(self, [first, second]: [&Set; 2]) -> Result<Vec<[f64; 3]>> {
        match self {
            Self::Pairs(list) => Ok(list.separations(first.bodies(), second.bodies())?),
            Self::Images(images, _) => {
                cellide::check_memory(images.pairs.len(), "pairs", size_of::<[f64; 3]>())?;
                let centres = first.centres().unwrap_or_default();
                let between = |(pair, &shift): (&Pair, _)| {
                    images.cell.separation(
                        centres[pair.i as usize],
                        centres[pair.j as usize],
                        shift,
                    )
                };
                Ok(images
                    .pairs
                    .iter()
                    .zip(&images.shifts)
                    .map(between)
                    .collect())
            }
        }
    }

    /// How many partners each body of the first set has.
    fn contacts(self) -> Vec<usize> {
        let lengths = |lists: &NeighbourLists| -> Vec<usize> {
            lists
                .offsets()
                .windows(2)
                .map(|ends| ends[1] - ends[0])
                .collect()
        };
        match self {
            Self::Pairs(list) => lengths(&list.neighbour_lists()),
            Self::Images(images, _) => {
                let mut counts = lengths(&images.lists);
                for pair in images.pairs.iter().filter(|_| images.is_half) {
                    counts[pair.j as usize] += 1;
                }
                counts
            }
        }
    }
}

pub struct Files<'a> {
    options: &'a FileOptions,
    /// The pairs' file if it holds only the i, j and shifts of one frame, and so may be an array too.
    bare: Option<Output>,
    /// The pairs' file if it has further columns.
    pairs: Option<TableOutput>,
    bodies: Option<TableOutput>,
}

impl FileOptions {
    /// Whether any result needs more than the list of pairs.
    pub fn needs_all_bodies(&self) -> bool {
        self.ids || self.distances || self.clusters || self.per_body.is_some()
    }

    pub fn open(&self, inputs: &[&Path], has_frames: bool) -> Result<Files<'_>> {
        for path in self.output.iter().chain(&self.per_body) {
            refuse_inputs(path, inputs.iter().copied())?;
        }
        if let (Some(pairs), Some(bodies)) = (&self.output, &self.per_body)
            && resolve(pairs)? == resolve(bodies)?
        {
            let name = pairs.display();
            return Err(format!("{name} is named for two outputs; give each its own").into());
        }
        let is_bare = !(has_frames || self.ids || self.distances);
        let output = |wanted: bool| self.output.as_ref().filter(|_| wanted);
        Ok(Files {
            options: self,
            bare: output(is_bare).map(Output::new).transpose()?,
            pairs: output(!is_bare).map(TableOutput::new).transpose()?,
            bodies: self.per_body.as_ref().map(TableOutput::new).transpose()?,
        })
    }

    pub fn wants_clusters(&self) -> bool {
        self.clusters || self.per_body.is_some()
    }
}

/// Where a file is or would be, however its folder is spelled.
fn resolve(path: &Path) -> Result<PathBuf> {
    let whole = std::path::absolute(path)?;
    let folder = whole.parent().and_then(|folder| folder.canonicalize().ok());
    let new = folder
        .zip(whole.file_name())
        .map(|(folder, name)| folder.join(name));
    Ok(whole.canonicalize().ok().or(new).unwrap_or(whole))
}

impl Files<'_> {
    /// Adds one frame's results. `frame` is its number, if there are several. `sets` are the bodies
    /// that i and j refer to: the same set twice, unless the search was between two files.
    pub fn add(
        &mut self,
        frame: Option<usize>,
        sets: [&Set; 2],
        list: List,
        clusters: Option<&Clusters>,
    ) -> Result {
        let frame_column = || Vec::from_iter(frame.map(|at| column("frame", move |_| at as f64)));
        if let Some(output) = self.bare.take() {
            match list {
                List::Pairs(pairs) => output.write_pairs(pairs)?,
                List::Images(images, _) => {
                    output.write_shifted_pairs(&images.pairs, &images.shifts)?
                }
            }
        }
        if let Some(table) = &mut self.pairs {
            let mut columns = frame_column();
            columns.extend(pair_columns(self.options, sets, list)?);
            table.append(list.pairs().len(), &columns)?;
        }
        if let Some((table, clusters)) = self.bodies.as_mut().zip(clusters) {
            let mut columns = frame_column();
            columns.extend(body_columns(sets[0], list.contacts(), clusters));
            table.append(sets[0].bodies().len(), &columns)?;
        }
        Ok(())
    }

    pub fn finish(self) -> Result {
        let mut tables = self.pairs.into_iter().chain(self.bodies);
        Ok(tables.try_for_each(TableOutput::finish)?)
    }
}

fn pair_columns<'a>(
    options: &FileOptions,
    [first, second]: [&'a Set; 2],
    list: List<'a>,
) -> Result<Vec<Column<'a>>> {
    let pairs = list.pairs();
    let i = move |row: usize| pairs[row].i as usize;
    let j = move |row: usize| pairs[row].j as usize;
    let mut columns = vec![
        column("i", move |row| i(row) as f64),
        column("j", move |row| j(row) as f64),
    ];
    if let List::Images(images, _) = list {
        let shift = |(axis, name)| {
            column(name, move |row| {
                f64::from(images.shifts[row][axis as usize])
            })
        };
        columns.extend((0_u8..).zip(["sx", "sy", "sz"]).map(shift));
    }
    if options.ids {
        let ours = first.required_ids()?;
        let theirs = second.required_ids()?;
        columns.push(column("id_i", move |row| ours[i(row)] as f64));
        columns.push(column("id_j", move |row| theirs[j(row)] as f64));
    }
    if options.distances {
        let separations = list.separations([first, second])?;
        let length = |[x, y, z]: [f64; 3]| (x * x + y * y + z * z).sqrt();
        let distances: Vec<f64> = separations.into_iter().map(length).collect();
        let gap = |(row, distance): (usize, &f64)| {
            Some(distance - (first.radius(i(row))? + second.radius(j(row))?))
        };
        let gaps: Vec<f64> = distances.iter().enumerate().map_while(gap).collect();
        columns.push(column("distance", move |row| distances[row]));
        if first.has_radii() && second.has_radii() && !matches!(list, List::Images(_, false)) {
            columns.push(column("gap", move |row| gaps[row]));
        }
    }
    Ok(columns)
}

fn body_columns<'a>(set: &'a Set, contacts: Vec<usize>, clusters: &'a Clusters) -> Vec<Column<'a>> {
    let mut columns = vec![column("i", |body| body as f64)];
    columns.extend((set.ids.as_ref()).map(|ids| column("id", |body| ids[body] as f64)));
    let size = |body: usize| clusters.sizes()[clusters.labels()[body] as usize];
    columns.extend([
        column("contacts", move |body| contacts[body] as f64),
        column("cluster", |body| clusters.labels()[body].into()),
        column("cluster_size", move |body| size(body).into()),
    ]);
    columns
}
