//! The [`BroadPhase`] itself: its bodies, and the edits that the next update will act on.

use std::collections::HashMap;

use super::batch::Batch;
use super::cache::PairCache;
use crate::geometry::Body;
use crate::index::{FatIndex, Handle, Real};
use crate::{Backend, Domain, Error, Filter, Pair, Result, Shape};

/// Keeps the touching pairs of a scene from frame to frame, and reports those that began and ended.
/// A frame costs time only for the bodies that changed.
///
/// ```
/// use cellide::{Aabb, BroadPhase, Domain, Filter};
///
/// let mut phase = BroadPhase::new(Domain::OPEN)?;
/// phase.insert(Aabb::new([-9.0_f32, -9.0, -1.0], [9.0, 9.0, 0.0]), Filter::ALL, 7)?;
/// let cart = phase.insert(Aabb::new([0.0; 3], [1.0; 3]), Filter::ALL, 8)?;
/// phase.update()?;
/// assert_eq!(phase.began(), [[7, 8]]);
///
/// phase.move_to(cart, Aabb::new([0.0, 0.0, 2.0], [1.0, 1.0, 3.0]))?;
/// phase.update()?;
/// assert_eq!(phase.ended(), [[7, 8]]);
/// # Ok::<(), cellide::Error>(())
/// ```
///
/// Bodies are spheres and boxes, as in an [`Index`](crate::index::Index), and a pair is its two ids,
/// the lower first. Queries see an edit at once, and the pairs see it at the next
/// [`update`](Self::update). A call that fails changes nothing.
pub struct BroadPhase<T = f32> {
    pub(super) bodies: FatIndex<T>,
    /// For each slot of the index.
    pub(super) proxies: Vec<Proxy<T>>,
    handles: HashMap<u64, Handle>,
    /// The slots whose proxies have a change.
    pub(super) changed: Vec<u32>,
    /// How many of those need new candidates.
    pub(super) renewed: usize,
    pub(super) cache: PairCache,
    /// Scratch space for the new candidates.
    pub(super) found: Vec<Pair>,
    pub(super) began: Vec<[u64; 2]>,
    pub(super) ended: Vec<[u64; 2]>,
    /// The number of slots when the buffers were last sized.
    pub(super) reserved_slots: usize,
    pub(super) batch: Batch,
}

/// What is kept about a body, apart from its present shape.
#[derive(Clone, Copy)]
pub(super) struct Proxy<T> {
    pub change: Change,
    pub labels: Labels,
    /// The body as it was at the last update.
    pub last_labels: Labels,
    pub last_shape: Shape<T>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Labels {
    pub id: u64,
    pub filter: Filter,
    pub is_static: bool,
}

impl Labels {
    #[inline(always)]
    pub fn allows(&self, other: &Self) -> bool {
        self.filter.allows(other.filter) & !(self.is_static & other.is_static)
    }
}

/// What has happened in a slot since the last update. Each calls for more work than the one before.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Change {
    None,
    /// The body moved within its fat box, so its candidates still hold.
    Moved,
    /// The body has a new fat box or new labels, and needs new candidates.
    Renewed,
    /// A body was removed or inserted, or both. No pair carries on.
    Replaced,
}

impl<T: Real> BroadPhase<T> {
    /// An empty scene. The domain is 2D or 3D, and each axis is open, walled or periodic.
    ///
    /// # Errors
    /// None at present.
    pub fn new(domain: Domain) -> Result<Self> {
        Ok(Self {
            bodies: FatIndex::new(domain)?,
            proxies: Vec::new(),
            handles: HashMap::new(),
            changed: Vec::new(),
            renewed: 0,
            cache: PairCache::new(),
            found: Vec::new(),
            began: Vec::new(),
            ended: Vec::new(),
            reserved_slots: 0,
            batch: Batch::new(Backend::Auto, domain)?,
        })
    }

    /// Chooses where the pairs are searched in a frame in which many bodies have moved far. The
    /// default is [`Backend::Auto`].
    ///
    /// # Errors
    /// As for [`PairFinder::new`](crate::PairFinder::new).
    pub fn set_backend(&mut self, backend: Backend) -> Result<&mut Self> {
        self.batch = Batch::new(backend, self.bodies.index.domain())?;
        Ok(self)
    }

    /// Adds a body, which events and queries will call `id`.
    ///
    /// # Errors
    /// If another body has that id, or the body is not finite, is inverted, or is outside the walls.
    pub fn insert(&mut self, body: impl Into<Shape<T>>, filter: Filter, id: u64) -> Result<Handle> {
        if self.handles.contains_key(&id) {
            return Err(Error::setting("id", format!("{id} is given to two bodies")));
        }
        let shape = body.into();
        let handle = self.bodies.insert(shape).map_err(naming(id))?;
        let labels = Labels {
            id,
            filter,
            is_static: false,
        };
        if handle.slot() == self.proxies.len() {
            self.proxies.push(Proxy {
                change: Change::None,
                labels,
                last_labels: labels,
                last_shape: shape,
            });
            self.cache.add_slot();
            let slots = self.proxies.len();
            self.changed.reserve(slots - self.changed.len());
            // A table that is at most half full clears out its removed entries without growing.
            self.handles.reserve(2 * (slots + 1) - self.handles.len());
        }
        self.proxies[handle.slot()].labels = labels;
        self.handles.insert(id, handle);
        self.note(handle.slot(), Change::Replaced);
        Ok(handle)
    }

    /// Takes a body out, and returns it. The next update ends all its pairs, even if a new body has
    /// taken its id by then.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn remove(&mut self, handle: Handle) -> Result<Shape<T>> {
        let shape = self.bodies.remove(handle)?;
        self.handles.remove(&self.proxies[handle.slot()].labels.id);
        self.note(handle.slot(), Change::Replaced);
        Ok(shape)
    }

    /// Gives a body a new place, size or shape.
    ///
    /// # Errors
    /// If the handle is stale, or the body is not finite, is inverted, or is outside the walls.
    pub fn move_to(&mut self, handle: Handle, body: impl Into<Shape<T>>) -> Result<()> {
        let shape = body.into();
        self.bodies.index.check_handle(handle)?;
        let slot = handle.slot() as u32;
        if self.bodies.shape(slot).rounded() == shape.rounded() {
            return Ok(());
        }
        let change = match self.bodies.move_to(slot, shape) {
            Ok(true) => Change::Renewed,
            Ok(false) => Change::Moved,
            Err(error) => return Err(naming(self.proxies[handle.slot()].labels.id)(error)),
        };
        self.note(handle.slot(), change);
        Ok(())
    }

    /// Changes which bodies this one may pair with.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn set_filter(&mut self, handle: Handle, filter: Filter) -> Result<()> {
        self.relabel(handle, |labels| labels.filter = filter)
    }

    /// Marks a body as part of the scenery, or unmarks it. Two static bodies never pair. A static
    /// body may still be moved. A sleeping body needs no mark: it costs nothing, and keeps its pairs.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn set_static(&mut self, handle: Handle, is_static: bool) -> Result<()> {
        self.relabel(handle, |labels| labels.is_static = is_static)
    }

    /// A body as it was last given.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn get(&self, handle: Handle) -> Result<Shape<T>> {
        self.bodies.index.get(handle)
    }

    /// The handle of the body with this id, if there is one.
    pub fn handle(&self, id: u64) -> Option<Handle> {
        self.handles.get(&id).copied()
    }

    /// The number of bodies.
    pub fn len(&self) -> usize {
        self.bodies.index.len()
    }

    /// Whether there are no bodies.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn relabel(&mut self, handle: Handle, edit: impl FnOnce(&mut Labels)) -> Result<()> {
        self.bodies.index.check_handle(handle)?;
        let labels = &mut self.proxies[handle.slot()].labels;
        let old = *labels;
        edit(labels);
        if *labels != old {
            self.note(handle.slot(), Change::Renewed);
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn note(&mut self, slot: usize, change: Change) {
        let known = &mut self.proxies[slot].change;
        if *known == Change::None {
            self.changed.push(slot as u32);
        }
        self.renewed += usize::from(*known < Change::Renewed && change >= Change::Renewed);
        if change > *known {
            *known = change;
        }
    }
}

/// An index calls a bad body by its slot, which means nothing to the caller.
fn naming(id: u64) -> impl FnOnce(Error) -> Error {
    move |error| match error {
        Error::Body { index, reason } => Error::body(index, format!("{reason} (its id is {id})")),
        other => other,
    }
}

impl<T: Real> std::fmt::Debug for BroadPhase<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("BroadPhase");
        fields.field("len", &self.len()).finish_non_exhaustive()
    }
}
