//! `cellide bench --methods`: the batch grid and every structure, at the same tasks.
//!
//! `trial.rs` times one method on one set of bodies, `body.rs` makes that generic over the kind of
//! body, and `table.rs` prints the results.

mod body;
mod table;
mod trial;

use std::path::PathBuf;

use cellide::index::{Build, Structure};
use cellide::scene::{BodySet, Scene};
use cellide::{Backend, Boundary, Domain, Sphere};

use self::body::Body;
pub use self::table::Times;
use self::table::{Comparison, Summary};
use self::trial::Trial;
use super::subject::Subject;
use crate::common::{Common, one_of};
use crate::input::Input;
use crate::pairs::set::{Set, Shapes};
use crate::{Result, console};

/// A method's name, and its structure unless it is the batch grid.
type NamedMethod = (&'static str, Option<Structure>);

const METHODS: [NamedMethod; 8] = [
    ("grid", None),
    ("brute", Some(Structure::Naive)),
    ("sweep", Some(Structure::Sweep)),
    ("tree", Some(Structure::TREE)),
    ("bottom-up-tree", Some(Structure::Tree(Build::BottomUp))),
    ("online-tree", Some(Structure::Tree(Build::Online))),
    ("orthtree", Some(Structure::ORTHTREE)),
    ("incremental-grid", Some(Structure::GRID)),
];

pub const DEFAULT_BODIES: usize = 100_000;

#[derive(clap::Args)]
#[command(next_help_heading = "Comparing methods")]
pub struct MethodArgs {
    /// Compare all methods, or those named, on the CPU: building, querying, moving and all pairs
    #[arg(long, value_name = "A,B", num_args = 0..=1, require_equals = true, value_delimiter = ',',
        value_parser = one_of(&METHODS.map(|method| (method.0, method))))]
    methods: Option<Vec<NamedMethod>>,
    /// Compare the methods on this file's bodies
    #[arg(long, value_name = "FILE", conflicts_with_all = ["scenes", "bodies"])]
    input: Option<PathBuf>,
    /// Skip a method's search for all pairs if its queries predict longer than this
    #[arg(long, value_name = "SECONDS", default_value_t = 5.0, value_parser = seconds)]
    time_limit: f64,
    #[command(flatten)]
    reading: Input,
}

impl MethodArgs {
    pub fn are_wanted(&self) -> Result<bool> {
        if self.input.is_none() && self.reading.is_given() {
            return Err("the options for reading bodies need a file; add --input FILE".into());
        }
        Ok(self.methods.is_some() || self.input.is_some())
    }

    fn methods(&self) -> &[NamedMethod] {
        let named = self.methods.as_deref().filter(|named| !named.is_empty());
        named.unwrap_or(&METHODS)
    }
}

/// The options of `cellide bench` that a comparison uses.
pub struct Request<'a> {
    pub options: &'a MethodArgs,
    pub subjects: &'a [Subject],
    /// The numbers of bodies.
    pub sizes: Vec<usize>,
    pub repeat: u32,
    pub seed: u64,
}

pub fn run(request: &Request, common: &Common) -> Result {
    if common.backend == Backend::Gpu {
        return Err("methods are compared on the CPU; leave out --backend gpu".into());
    }
    let mut comparisons = Vec::new();
    if let Some(path) = &request.options.input {
        let set = Set::new(path, request.options.reading.read(path)?)?;
        let name = path.display().to_string();
        let domain = without_walls(set.domain)?;
        if set.has_oriented_boxes() {
            log::warn!("{name}: oriented boxes are timed as their axis-aligned bounds");
        }
        comparisons.push(match &set.shapes {
            Shapes::Spheres32(bodies) => compare(request, &name, bodies, domain),
            Shapes::Spheres64(bodies) => compare(request, &name, bodies, domain),
            Shapes::Boxes32(bodies) => compare(request, &name, bodies, domain),
            Shapes::Boxes64(bodies) => compare(request, &name, bodies, domain),
        }?);
    } else {
        for scene in scenes(request)? {
            for &bodies in &request.sizes {
                comparisons.push(compare_on_scene(request, scene, bodies)?);
            }
        }
    }
    common.print(&Summary {
        threads: rayon::current_num_threads(),
        repeat: request.repeat,
        comparisons,
    })
}

fn scenes(request: &Request) -> Result<Vec<Scene>> {
    let scene = |subject: &Subject| match subject {
        Subject::Search(scene) => Ok(*scene),
        _ => Err("gas and bed are simulations; give --methods a scene such as uniform".into()),
    };
    match request.subjects.is_empty() {
        true => Ok(vec![Scene::Uniform]),
        false => request.subjects.iter().map(scene).collect(),
    }
}

/// An index holds one set and has no margin, so a scene's two sets are joined, and its margin is
/// added to the radii.
fn compare_on_scene(request: &Request, scene: Scene, bodies: usize) -> Result<Comparison> {
    let sample = scene.generate(bodies, request.seed)?;
    let name = scene.name();
    let half_margin = 0.5 * sample.margin as f32;
    match (&sample.bodies, &sample.against) {
        (BodySet::Spheres(spheres), None) => {
            let grown = |each: &Sphere| Sphere::new(each.centre, each.radius + half_margin);
            compare(
                request,
                name,
                &Vec::from_iter(spheres.iter().map(grown)),
                Domain::OPEN,
            )
        }
        (BodySet::Boxes(boxes), None) => compare(request, name, boxes, Domain::OPEN),
        (BodySet::Boxes(boxes), Some(BodySet::Boxes(fixed))) => {
            compare(request, name, &[&boxes[..], fixed].concat(), Domain::OPEN)
        }
        _ => Err(format!("the shapes of {name} cannot be compared; choose another scene").into()),
    }
}

fn compare<B: Body>(
    request: &Request,
    name: &str,
    bodies: &[B],
    domain: Domain,
) -> Result<Comparison> {
    if bodies.is_empty() {
        return Err(format!("{name} has no bodies to time; give it at least one").into());
    }
    let methods = request.options.methods();
    let bar = console::progress("timing", Some(methods.len() as u64));
    let trial = Trial::new(
        bodies,
        domain,
        request.repeat,
        request.options.time_limit,
        request.seed,
    )
    .map_err(|error| format!("{name}: {error}"))?;
    let time = |&(method, structure): &NamedMethod| {
        let row = match structure {
            Some(structure) => trial.time_index(method, structure),
            None => trial.time_grid(method),
        };
        bar.inc(1);
        row.map_err(|error| format!("{name}, {method}: {error}").into())
    };
    Ok(Comparison {
        subject: name.to_owned(),
        bodies: bodies.len(),
        pairs: trial.pairs.len(),
        hash: crate::timing::hash(&trial.pairs),
        methods: methods.iter().map(time).collect::<Result<_>>()?,
    })
}

/// Walls have no effect on pairs, but an index refuses a body that is beyond one.
fn without_walls(domain: Domain) -> cellide::Result<Domain> {
    if !domain.boundaries().contains(&Boundary::Wall) {
        return Ok(domain);
    }
    let sides = domain.boundaries().map(|side| match side {
        Boundary::Wall => Boundary::Open,
        other => other,
    });
    let min = domain.min();
    let max = domain.max();
    match domain.dim() {
        2 => Domain::new([min[0], min[1]], [max[0], max[1]], [sides[0], sides[1]]),
        _ => Domain::new(min, max, sides),
    }?
    .with_tilt(domain.tilt())
}

fn seconds(text: &str) -> std::result::Result<f64, &'static str> {
    let positive = text.parse().ok().filter(|&seconds: &f64| seconds > 0.0);
    positive.ok_or("it must be a number of seconds above zero")
}
