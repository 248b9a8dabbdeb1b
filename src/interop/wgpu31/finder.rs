//! Records searches into the caller's encoder.

use std::fmt;
use std::sync::Arc;

use super::binding::check_usable;
use super::{BodyBuffer, NeighbourBuffer, PairBuffer};
use crate::device::gpu::Gpu;
use crate::device::recorder::Recorder;
use crate::search::gpu::resident::{Index, Indexed, Lister, Space, space_of};
use crate::search::{Settings, check_worlds};
use crate::{Domain, Error, Result};

/// Records pair searches for the caller to submit, and keeps its working buffers between them.
///
/// The list is exact for boxes with no margin in a domain with no periodic axis. Otherwise it may
/// also hold pairs that miss by a rounding error, which `docs/engines.md` bounds.
///
/// Any number of searches may share an encoder or a submission. A refused search leaves the
/// encoder as it was. After a failed allocation, drop the encoder.
///
/// # Worst case
/// The submission is the caller's, so a search cannot be spread over several. Bodies that all
/// overlap cost a test for each two of them, even if filters exclude the pairs, and some systems
/// reset a device that spends two seconds on one submission. `docs/engines.md` has the bounds.
pub struct ResidentFinder {
    pub(super) gpu: Arc<Gpu>,
    settings: Settings,
    scratch: Option<Scratch>,
}

struct Scratch {
    indices: [Index; 2],
    lister: Lister,
}

/// A set of bodies indexed once, by [`ResidentFinder::encode_static`]. It holds its own copy of them.
pub struct StaticIndex {
    index: Index,
    settings: Settings,
}

#[derive(Clone, Copy)]
enum Against<'a> {
    Itself,
    Bodies(&'a BodyBuffer<'a>),
    Static(&'a StaticIndex),
}

#[derive(Clone, Copy)]
enum Target<'a> {
    Pairs(&'a PairBuffer),
    Neighbours(&'a NeighbourBuffer),
}

impl ResidentFinder {
    /// A finder for open 3D space with no margin. It sets no callbacks and needs no features, but
    /// its sort uses `SUBGROUP` if the device has it.
    ///
    /// # Errors
    /// If one of the device's limits is too low. WebGPU's defaults are enough.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self> {
        check_limits(&device.limits())?;
        Ok(Self {
            gpu: Arc::new(Gpu::on(device.clone(), queue.clone())),
            settings: Settings::default(),
            scratch: None,
        })
    }

    /// Sets the space that later searches are in.
    pub fn set_domain(&mut self, domain: Domain) -> &mut Self {
        self.settings.domain = domain;
        self
    }

    /// Also pairs bodies whose gap is at most `margin`.
    pub fn set_margin(&mut self, margin: f64) -> &mut Self {
        self.settings.margin = margin;
        self
    }

    /// Asks for a cell size, or with `None` leaves it to the shaders. No touching pair depends on it.
    pub fn set_cell_size(&mut self, cell_size: Option<[f64; 3]>) -> &mut Self {
        self.settings.cell_size = cell_size;
        self
    }

    /// Records a search for the pairs `i < j` among `bodies`.
    ///
    /// # Errors
    /// If a setting is out of range, a buffer does not match its description, the bodies are more
    /// than the device's bindings hold, or an allocation fails.
    pub fn encode(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        bodies: &BodyBuffer,
        pairs: &PairBuffer,
    ) -> Result<()> {
        self.search(encoder, bodies, Against::Itself, Target::Pairs(pairs))
    }

    /// Records a search for the pairs with `i` in `first` and `j` in `second`.
    ///
    /// # Errors
    /// As [`encode`](Self::encode).
    pub fn encode_between(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        first: &BodyBuffer,
        second: &BodyBuffer,
        pairs: &PairBuffer,
    ) -> Result<()> {
        self.search(
            encoder,
            first,
            Against::Bodies(second),
            Target::Pairs(pairs),
        )
    }

    /// Records the indexing of bodies that do not move. Submit it before, or with, the first
    /// search against the result.
    ///
    /// # Errors
    /// As [`encode`](Self::encode).
    pub fn encode_static(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        bodies: &BodyBuffer,
    ) -> Result<StaticIndex> {
        let gpu = &*self.gpu;
        let space = self.space()?;
        let bodies = gpu.guarded(|| bodies.check(gpu, space.dim))?;
        gpu.guarded(|| {
            let mut index = Index::new(gpu);
            let settings = self.settings;
            bodies.record(&mut Recorder::new(gpu, encoder), &space, &mut index, true);
            // Cached bind groups would keep the index's buffers alive after the caller drops it. It
            // is built only once, so they would never be used again.
            gpu.cache.clear();
            Ok(StaticIndex { index, settings })
        })
    }

    /// Records a search for the pairs with `i` in `bodies` and `j` in `fixed`.
    ///
    /// # Errors
    /// As [`encode`](Self::encode), or if `fixed` was built with another domain, margin or device.
    pub fn encode_against(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        bodies: &BodyBuffer,
        fixed: &StaticIndex,
        pairs: &PairBuffer,
    ) -> Result<()> {
        self.search(
            encoder,
            bodies,
            Against::Static(fixed),
            Target::Pairs(pairs),
        )
    }

    /// Records a search that lists each body's neighbours among `bodies`. A body is not its own
    /// neighbour, and each pair is in the lists of both its bodies.
    ///
    /// # Errors
    /// As [`encode`](Self::encode), or if there are more bodies than `neighbours` has room for.
    pub fn encode_neighbours(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        bodies: &BodyBuffer,
        neighbours: &NeighbourBuffer,
    ) -> Result<()> {
        self.search(
            encoder,
            bodies,
            Against::Itself,
            Target::Neighbours(neighbours),
        )
    }

    /// Records a search that lists, for each body of `first`, its neighbours in `second`.
    ///
    /// # Errors
    /// As [`encode_neighbours`](Self::encode_neighbours).
    pub fn encode_neighbours_between(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        first: &BodyBuffer,
        second: &BodyBuffer,
        neighbours: &NeighbourBuffer,
    ) -> Result<()> {
        self.search(
            encoder,
            first,
            Against::Bodies(second),
            Target::Neighbours(neighbours),
        )
    }

    /// Records a search that lists, for each of `bodies`, its neighbours in `fixed`.
    ///
    /// # Errors
    /// As [`encode_neighbours`](Self::encode_neighbours) and [`encode_against`](Self::encode_against).
    pub fn encode_neighbours_against(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        bodies: &BodyBuffer,
        fixed: &StaticIndex,
        neighbours: &NeighbourBuffer,
    ) -> Result<()> {
        self.search(
            encoder,
            bodies,
            Against::Static(fixed),
            Target::Neighbours(neighbours),
        )
    }

    fn space(&self) -> Result<Space> {
        self.settings.validate()?;
        space_of(&self.settings)
    }

    fn check_static(&self, fixed: &StaticIndex) -> Result<()> {
        let then = &fixed.settings;
        let now = &self.settings;
        if (then.domain, then.margin) != (now.domain, now.margin) {
            let reason = "was built with another domain or margin; call encode_static again";
            return Err(Error::setting("static index", reason));
        }
        check_usable(&self.gpu, "static index", &fixed.index.plan)
    }

    fn search(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        bodies: &BodyBuffer,
        against: Against,
        target: Target,
    ) -> Result<()> {
        if let Against::Static(fixed) = against {
            self.check_static(fixed)?;
        }
        let gpu = &*self.gpu;
        let space = &self.space()?;
        let check = |bodies: &BodyBuffer| gpu.guarded(|| bodies.check(gpu, space.dim));
        let mut sets = vec![check(bodies)?];
        if let Against::Bodies(second) = against {
            sets.push(check(second)?);
        }
        let has_other_worlds = match against {
            Against::Static(fixed) => fixed.index.has_worlds,
            _ => sets[sets.len() - 1].has_worlds(),
        };
        check_worlds([sets[0].has_worlds(), has_other_worlds])?;
        match target {
            Target::Pairs(pairs) => {
                check_usable(gpu, "pairs", &pairs.output.pairs)?;
                check_usable(gpu, "pairs", &pairs.output.status)?;
            }
            Target::Neighbours(neighbours) => neighbours.check(gpu, sets[0].count)?,
        }
        gpu.cache.begin_search();
        // A failure drops the scratch buffers, since it may have left some of them invalid.
        let kept = self.scratch.take();
        self.scratch = Some(gpu.guarded(|| {
            let mut scratch = kept.unwrap_or_else(|| Scratch {
                indices: [Index::new(gpu), Index::new(gpu)],
                lister: Lister::new(gpu),
            });
            let Scratch { indices, lister } = &mut scratch;
            let recorder = &mut Recorder::new(gpu, encoder);
            let is_shared = !matches!(against, Against::Itself);
            for (bodies, index) in sets.iter().zip(&mut *indices) {
                bodies.record(recorder, space, index, is_shared);
            }
            let indexed = Indexed {
                space,
                first: &indices[0],
                second: match against {
                    Against::Itself => None,
                    Against::Bodies(_) => Some(&indices[1]),
                    Against::Static(fixed) => Some(&fixed.index),
                },
            };
            match target {
                Target::Pairs(pairs) => lister.record_pairs(recorder, &indexed, &pairs.output),
                Target::Neighbours(neighbours) => {
                    lister.record_lists(recorder, &indexed, sets[0].count, &neighbours.lists);
                }
            }
            Ok(scratch)
        })?);
        Ok(())
    }
}

fn check_limits(limits: &wgpu::Limits) -> Result<()> {
    macro_rules! at_least {
        ($($name:ident: $least:literal),*) => {$(
            if limits.$name < $least {
                let (name, value) = (stringify!($name), limits.$name);
                let reason = format!("its {name} is {value}, and must be at least {}", $least);
                return Err(Error::setting("device", reason));
            }
        )*};
    }
    at_least!(
        max_storage_buffers_per_shader_stage: 8,
        max_uniform_buffers_per_shader_stage: 4,
        max_uniform_buffer_binding_size: 4096,
        max_storage_buffer_binding_size: 1_048_576,
        max_compute_invocations_per_workgroup: 256,
        max_compute_workgroup_size_x: 256,
        max_compute_workgroup_storage_size: 16_000,
        max_compute_workgroups_per_dimension: 65_535
    );
    Ok(())
}

impl fmt::Debug for ResidentFinder {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("ResidentFinder")
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for StaticIndex {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("StaticIndex")
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}
