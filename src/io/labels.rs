//! What the input says about its bodies that a simulation does not keep, such as type names and
//! ids, and how that goes back into the frames that are written.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::Ranks;
use crate::io::{Frame, Geometry};
use crate::scene::BodyMesh;
use crate::stored::Stored;
use crate::{
    Boundary, Checkpoint, Domain, Error, Form, Particle, Result, Simulation, Solver, Sphere, State,
};

/// The names of a job's types, and the ids and image counts that its bodies came with.
#[derive(Clone, Debug, Default)]
pub struct Labels {
    pub(crate) domain: Domain,
    /// Each has a block of `ids` and of `images`.
    pub(crate) ranks: Ranks,
    /// The input's ids and image counts, indexed by the simulation's ids. Only the first group of
    /// bodies has them, so they may be shorter than the list of bodies.
    pub(crate) ids: Vec<i64>,
    pub(crate) images: Vec<[i32; 3]>,
    pub(crate) body_meshes: Vec<BodyMesh>,
    pub(crate) columns: Columns,
    /// A type has a name in files, and a number, its kind, in the simulation. These map both ways.
    names: BTreeMap<u32, String>,
    kinds: HashMap<String, u32>,
    /// Every kind below this one is taken.
    free: u32,
}

/// The optional columns, which must be the same in every frame.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Columns {
    pub types: bool,
    pub frozen: bool,
    pub spins: bool,
    /// Whether grains come or go.
    pub flow: bool,
}

impl Labels {
    /// The space that the bodies move in.
    pub fn domain(&self) -> Domain {
        self.domain
    }

    /// Whether grains come or go, in any stage.
    pub(crate) fn has_flow(&self) -> bool {
        self.columns.flow
    }

    /// The input file's number for the body with this [id](State::ids). It is `None` on many ranks.
    pub fn file_id(&self, id: u64) -> Option<i64> {
        self.ids
            .get(id as usize)
            .copied()
            .filter(|_| self.ranks.is_alone())
    }

    /// The lowest id that a [frame](Self::frame) can have.
    pub(crate) fn least_id(&self) -> i64 {
        let least = self.ids.iter().copied().min();
        self.ranks
            .reduce(least, |a, b| a.into_iter().chain(b).min())
            .unwrap_or(0)
    }

    /// The [kind](Particle::kind) of a type. A wall that is given no type has kind 0.
    ///
    /// # Errors
    /// If nothing is of that type.
    pub fn kind_named(&self, name: &str) -> Result<u32> {
        match self.kinds.get(name.trim()) {
            Some(&kind) => Ok(kind),
            None if name.trim() == "0" => Ok(0),
            None => {
                let known: Vec<_> = self.names.values().take(20).map(String::as_str).collect();
                let reason = format!(
                    "no grain is of the type {name:?}; the types are {}",
                    known.join(", ")
                );
                Err(Error::setting("type", reason))
            }
        }
    }

    /// The kind of a type, which is registered if it is new. A type named "3" gets kind 3 if that is
    /// free, and any other gets the lowest free kind.
    pub(crate) fn register(&mut self, name: &str) -> u32 {
        if let Some(&kind) = self.kinds.get(name) {
            return kind;
        }
        while self.names.contains_key(&self.free) {
            self.free += 1;
        }
        let own = name
            .parse()
            .ok()
            .filter(|kind| !self.names.contains_key(kind));
        let kind = own.unwrap_or(self.free);
        self.insert_type(kind, name);
        kind
    }

    /// Gives each kind of generated body a type that is named by its number, as in `type = 1`.
    pub(crate) fn register_kinds(&mut self, bodies: &mut [Particle]) {
        let mut seen = BTreeSet::new();
        let own: Vec<u32> = bodies
            .iter()
            .map(|body| body.kind)
            .filter(|&kind| seen.insert(kind))
            .collect();
        let all = self.ranks.reduce(own, |a, b| [a, b].concat());
        let kinds: BTreeMap<u32, u32> = all
            .into_iter()
            .map(|kind| (kind, self.register(&kind.to_string())))
            .collect();
        bodies
            .iter_mut()
            .for_each(|body| body.kind = kinds[&body.kind]);
    }

    #[cfg(feature = "render")]
    pub(crate) fn type_names(&self) -> &BTreeMap<u32, String> {
        &self.names
    }

    pub(crate) fn name_of(&self, kind: u32) -> &str {
        self.names.get(&kind).map_or("0", String::as_str)
    }

    fn insert_type(&mut self, kind: u32, name: &str) {
        self.columns.types |= name != "0";
        self.names.insert(kind, name.to_owned());
        self.kinds.insert(name.to_owned(), kind);
    }

    /// Takes the box, and the columns that it needs, from a simulation.
    pub(crate) fn fit(&mut self, simulation: &Simulation) {
        let (_, inlets, outlets) = simulation.parts();
        // A preset may have changed the box's boundaries.
        self.domain = simulation.domain();
        self.columns.flow |= inlets.len() + outlets.len() > 0;
        self.columns.spins |= matches!(simulation.solver(), Solver::Soft | Solver::Rigid);
    }

    /// A simulation as it stands, with its step and its time.
    pub(crate) fn present_frame(&self, simulation: &Simulation) -> Result<Frame> {
        let mut frame = self.frame(&simulation.state()?);
        frame.step = Some(simulation.totals().steps);
        frame.time = Some(simulation.time());
        Ok(frame)
    }

    /// A state with the input's ids and types, and image counts that carry on from the input's.
    pub fn frame(&self, state: &State) -> Frame {
        let mut frame = self.frame_of(state.particles(), state.forms());
        let (given, count) = self.of_input(&self.ids, state);
        if count > 0 || self.columns.flow {
            // Bodies with no id in the input are numbered on from the input's largest.
            let largest = self
                .ranks
                .reduce(self.ids.iter().copied().max(), Option::max);
            let first_new_id = largest.map_or(0, |last| last.saturating_add(1));
            let later = |id: u64| first_new_id.saturating_add(id as i64 - count as i64);
            let rest = state.ids().skip(given.len()).map(later);
            frame.ids = Some(given.into_iter().chain(rest).collect());
        }
        if self.domain.boundaries().contains(&Boundary::Periodic) {
            let earlier = self
                .of_input(&self.images, state)
                .0
                .into_iter()
                .chain(std::iter::repeat([0; 3]));
            let carried = |(image, earlier): (&[i32; 3], [i32; 3])| {
                [0, 1, 2].map(|axis| image[axis].saturating_add(earlier[axis]))
            };
            frame.images = Some(state.images().iter().zip(earlier).map(carried).collect());
        }
        frame
    }

    /// A column's values for those first bodies of a state that came from the input, and its whole length.
    fn of_input<T: Stored + Clone>(&self, column: &[T], state: &State) -> (Vec<T>, u64) {
        let count = self.ranks.locate(column.len()).1;
        let ids: Vec<u64> = state.ids().take_while(|&id| id < count).collect();
        (self.ranks.fetch(column, &ids).unwrap_or_default(), count)
    }

    /// A frame of these bodies, without ids or image counts.
    pub(crate) fn frame_of(&self, particles: &[Particle], forms: &[Form]) -> Frame {
        let sphere = |body: &Particle| Sphere::new(body.position, body.radius);
        let name = |body: &Particle| self.name_of(body.kind);
        let each = || particles.iter();
        let columns = self.columns;
        let mut frame = Frame::new(Geometry::Spheres(each().map(sphere).collect()));
        frame.forms = (!forms.is_empty()).then(|| forms.to_vec());
        frame.velocities = Some(each().map(|body| body.velocity).collect());
        frame.masses = Some(each().map(|body| body.mass).collect());
        frame.spins = columns
            .spins
            .then(|| each().map(|body| body.spin).collect());
        frame.frozen = columns
            .frozen
            .then(|| each().map(|body| body.is_frozen).collect());
        frame.types = columns.types.then(|| each().map(name).collect());
        frame.domain = self.domain;
        frame
    }

    pub(crate) fn keep(&self, checkpoint: &mut Checkpoint) {
        let Columns {
            types,
            frozen,
            spins,
            flow,
        } = self.columns;
        let images = self.images.as_flattened().iter().copied().map(i64::from);
        let kinds = self.names.keys().copied().map(i64::from);
        checkpoint.keep(
            "labels/columns",
            &[types, frozen, spins, flow].map(i64::from).to_vec(),
        );
        checkpoint.keep("labels/ids", &self.ids);
        checkpoint.keep("labels/images", &images.collect::<Vec<_>>());
        checkpoint.keep("labels/kinds", &kinds.collect::<Vec<_>>());
        for (number, body_mesh) in self.body_meshes.iter().enumerate() {
            body_mesh.keep(number, checkpoint);
        }
        for (kind, name) in &self.names {
            checkpoint.keep(&format!("labels/type/{kind}"), name);
        }
    }

    /// The labels of the `simulation` that was resumed from the checkpoint.
    pub(crate) fn kept(checkpoint: &Checkpoint, simulation: &Simulation) -> Result<Self> {
        let list = |name| {
            checkpoint
                .kept::<Vec<i64>>(name)
                .map(Option::unwrap_or_default)
        };
        let columns = list("labels/columns")?;
        let images = list("labels/images")?;
        let images = images
            .as_chunks()
            .0
            .iter()
            .map(|image: &[i64; 3]| image.map(|count| count as i32));
        let mut labels = Self {
            domain: simulation.domain(),
            ranks: simulation.ranks().clone(),
            ids: list("labels/ids")?,
            images: images.collect(),
            ..Self::default()
        };
        while let Some(body_mesh) = BodyMesh::kept(labels.body_meshes.len(), checkpoint)? {
            labels.body_meshes.push(body_mesh);
        }
        for kind in list("labels/kinds")? {
            let name: Option<String> = checkpoint.kept(&format!("labels/type/{kind}"))?;
            labels.insert_type(kind as u32, &name.unwrap_or_default());
        }
        let [types, frozen, spins, flow] =
            std::array::from_fn(|index| columns.get(index) == Some(&1));
        labels.columns = Columns {
            types,
            frozen,
            spins,
            flow,
        };
        if columns.is_empty() {
            // A bare simulation has no labels, so make them from its bodies.
            let mut bodies = simulation.state()?.into_particles();
            labels.register_kinds(&mut bodies);
            labels.columns.frozen = labels.ranks.any(bodies.iter().any(|body| body.is_frozen));
            labels.fit(simulation);
        }
        Ok(labels)
    }
}
