//! What a start says beside the bodies' motion, and how that goes back into a file.

use cellide::io::{Frame, Geometry, Types};
use cellide::{Boundary, Domain, Particle, Sphere, State};

pub struct Labels {
    pub domain: Domain,
    /// The file's columns. Its rows are the bodies' ids in the simulation.
    ids: Option<Vec<i64>>,
    types: Option<Types>,
    images: Option<Vec<[i32; 3]>>,
    kinds: Vec<u32>,
    /// These fix the columns, so that every frame has the same.
    has_frozen: bool,
    pub has_spins: bool,
    /// Whether grains come or go.
    pub has_flow: bool,
}

impl Labels {
    pub fn new(domain: Domain, particles: &[Particle]) -> Self {
        let kinds: std::collections::BTreeSet<u32> =
            particles.iter().map(|body| body.kind).collect();
        Self {
            domain,
            ids: None,
            types: None,
            images: None,
            kinds: kinds.into_iter().collect(),
            has_frozen: particles.iter().any(|body| body.is_frozen),
            has_spins: false,
            has_flow: false,
        }
    }

    pub fn of_file(frame: Frame, particles: &[Particle]) -> Self {
        Self {
            ids: frame.ids,
            types: frame.types,
            images: frame.images,
            has_spins: frame.spins.is_some(),
            ..Self::new(frame.domain, particles)
        }
    }

    /// The file's number for the body with this id in the simulation.
    pub fn file_id(&self, id: u64) -> Option<i64> {
        self.ids.as_ref()?.get(id as usize).copied()
    }

    /// The kind of a type that the user named. Walls are of kind 0.
    pub fn kind_named(&self, name: &str) -> Result<u32, String> {
        let names = match &self.types {
            Some(types) => types.names().to_vec(),
            None => self.kinds.iter().map(u32::to_string).collect(),
        };
        match names.iter().position(|known| known == name.trim()) {
            Some(index) => Ok(numbers_of(&names).map_or(index as u32, |all| all[index])),
            None if name.trim() == "0" => Ok(0),
            None => {
                let known = names[..names.len().min(20)].join(", ");
                Err(format!(
                    "no grain is of the type {name:?}; the types are {known}"
                ))
            }
        }
    }

    /// A state with the input's ids and types, and image counts that carry on from the input's.
    pub fn frame(&self, state: &State) -> Frame {
        let mut frame = self.frame_of(state.particles());
        if self.ids.is_some() || self.has_flow {
            frame.ids = Some(
                state
                    .ids()
                    .map(|id| self.file_id(id).unwrap_or(id as i64))
                    .collect(),
            );
        }
        if let Some(types) = &self.types {
            let name = |id: u64| &types.names()[types.indices()[id as usize] as usize];
            frame.types = Some(state.ids().map(name).collect());
        }
        if self.domain.boundaries().contains(&Boundary::Periodic) {
            let carried = |(id, image): (u64, &[i32; 3])| {
                let earlier = self.images.as_ref().map_or([0; 3], |all| all[id as usize]);
                [0, 1, 2].map(|axis| image[axis].saturating_add(earlier[axis]))
            };
            frame.images = Some(state.ids().zip(state.images()).map(carried).collect());
        }
        frame
    }

    /// The columns that the bodies themselves give.
    pub fn frame_of(&self, particles: &[Particle]) -> Frame {
        let sphere = |body: &Particle| Sphere::new(body.position, body.radius);
        let each = || particles.iter();
        let mut frame = Frame::new(Geometry::Spheres(each().map(sphere).collect()));
        frame.velocities = Some(each().map(|body| body.velocity).collect());
        frame.masses = Some(each().map(|body| body.mass).collect());
        frame.spins = self
            .has_spins
            .then(|| each().map(|body| body.spin).collect());
        frame.frozen = self
            .has_frozen
            .then(|| each().map(|body| body.is_frozen).collect());
        if self.types.is_none() && self.kinds.iter().any(|&kind| kind != 0) {
            frame.types = Some(each().map(|body| body.kind.to_string()).collect());
        }
        frame.domain = self.domain;
        frame
    }
}

/// Types that are all whole numbers keep them. Other names are numbered in order of first use.
pub fn kinds_of(types: &Types) -> Vec<u32> {
    let numbers = numbers_of(types.names());
    let kind = |&index: &u32| numbers.as_ref().map_or(index, |all| all[index as usize]);
    types.indices().iter().map(kind).collect()
}

fn numbers_of(names: &[String]) -> Option<Vec<u32>> {
    names.iter().map(|name| name.parse().ok()).collect()
}
