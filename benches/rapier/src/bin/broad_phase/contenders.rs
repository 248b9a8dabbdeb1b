//! The three broad phases, behind one call.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use cellide::index::Handle;
use cellide::{Backend, BroadPhase, Domain, Filter};
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d::prelude::*;

use crate::scene::{Frame, SLAB};

#[derive(Default, PartialEq)]
pub struct Events {
    pub began: Vec<[u64; 2]>,
    pub ended: Vec<[u64; 2]>,
}

impl Events {
    pub fn apply_to(&self, pairs: &mut HashSet<[u64; 2]>) {
        self.ended.iter().for_each(|pair| _ = pairs.remove(pair));
        pairs.extend(&self.began);
    }
}

pub trait Contender {
    /// Makes a frame's edits, and returns the time that this took and the events.
    fn run(&mut self, frame: &Frame) -> (Duration, Events);
}

pub struct Cellide {
    phase: BroadPhase,
    /// By id.
    handles: Vec<Handle>,
}

impl Cellide {
    pub fn new() -> Self {
        let mut phase = BroadPhase::new(Domain::OPEN).unwrap();
        phase.set_backend(Backend::Cpu).unwrap();
        let handles = Vec::new();
        Self { phase, handles }
    }
}

impl Contender for Cellide {
    fn run(&mut self, frame: &Frame) -> (Duration, Events) {
        let Self { phase, handles } = self;
        let started = Instant::now();
        for &id in &frame.removed {
            phase.remove(handles[id as usize]).unwrap();
        }
        for &(id, aabb) in &frame.inserted {
            handles.push(phase.insert(aabb, Filter::ALL, id.into()).unwrap());
        }
        for &(id, aabb) in &frame.moved {
            phase.move_to(handles[id as usize], aabb).unwrap();
        }
        phase.update().unwrap();
        let time = started.elapsed();
        let [began, ended] = [phase.began(), phase.ended()].map(<[_]>::to_vec);
        (time, Events { began, ended })
    }
}

/// Parry's tree with fat boxes. Each body that changed is looked up in it, and the result is
/// compared with a list of that body's partners. The slab keeps no list.
#[derive(Default)]
pub struct Parry {
    tree: Bvh,
    /// By id.
    boxes: Vec<Aabb>,
    partners: Vec<Vec<u32>>,
    found: Vec<u32>,
    events: Events,
}

impl Parry {
    const MARGIN: f32 = 0.2;

    /// Makes `found` the partners of a body.
    fn settle(&mut self, id: u32) {
        let mut old = std::mem::take(&mut self.partners[id as usize]);
        for &other in old.iter().filter(|other| !self.found.contains(other)) {
            self.events.ended.push(sorted(id.into(), other.into()));
            self.partners[other as usize].retain(|&partner| partner != id);
        }
        for &other in self.found.iter().filter(|other| !old.contains(other)) {
            self.events.began.push(sorted(id.into(), other.into()));
            if other != SLAB {
                self.partners[other as usize].push(id);
            }
        }
        old.clone_from(&self.found);
        self.partners[id as usize] = old;
    }
}

impl Contender for Parry {
    fn run(&mut self, frame: &Frame) -> (Duration, Events) {
        self.events.began.clear();
        self.events.ended.clear();
        let started = Instant::now();
        for &id in &frame.removed {
            self.tree.remove(id);
            self.found.clear();
            self.settle(id);
        }
        let is_first = self.boxes.is_empty();
        for &(id, aabb) in &frame.inserted {
            self.boxes.push(in_parry(aabb));
            self.partners.push(Vec::new());
            if !is_first {
                self.tree.insert(in_parry(aabb), id);
            }
        }
        if is_first {
            self.tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &self.boxes);
        }
        for &(id, aabb) in &frame.moved {
            self.boxes[id as usize] = in_parry(aabb);
            (self.tree).reinsert_or_update_with_change_detection(in_parry(aabb), id, Self::MARGIN);
        }
        for &(id, _) in frame.inserted.iter().chain(&frame.moved) {
            let own = self.boxes[id as usize];
            if id != SLAB {
                let touches =
                    |&other: &u32| other != id && self.boxes[other as usize].intersects(&own);
                self.found.clear();
                self.found
                    .extend(self.tree.intersect_aabb(&own).filter(touches));
                self.settle(id);
            }
        }
        let time = started.elapsed();
        let [mut began, mut ended] = [&self.events.began, &self.events.ended].map(Vec::clone);
        began.sort_unstable();
        ended.sort_unstable();
        (time, Events { began, ended })
    }
}

/// Only the update is timed, and not the edits of the colliders. It finds the pairs of fat boxes,
/// and leaves the exact test to the narrow phase.
#[derive(Default)]
pub struct Rapier {
    phase: BroadPhaseBvh,
    colliders: ColliderSet,
    /// By id.
    handles: Vec<ColliderHandle>,
    ids: HashMap<ColliderHandle, u64>,
    events: Vec<BroadPhasePairEvent>,
}

impl Contender for Rapier {
    fn run(&mut self, frame: &Frame) -> (Duration, Events) {
        let (mut islands, mut bodies) = (IslandManager::new(), RigidBodySet::new());
        let is_first = self.handles.is_empty();
        let (mut removed, mut modified) = (Vec::new(), Vec::new());
        for &(id, aabb) in &frame.inserted {
            let aabb = in_parry(aabb);
            let half = aabb.half_extents();
            let collider = ColliderBuilder::cuboid(half.x, half.y, half.z)
                .translation(aabb.center())
                .active_collision_types(ActiveCollisionTypes::all());
            self.handles.push(self.colliders.insert(collider));
            self.ids.insert(self.handles[id as usize], id.into());
            modified.push(self.handles[id as usize]);
        }
        for &id in &frame.removed {
            let handle = self.handles[id as usize];
            (self.colliders).remove(
                handle,
                &mut islands,
                &mut bodies,
                &mut SoftBodySet::new(),
                false,
            );
            removed.push(handle);
        }
        for &(id, aabb) in &frame.moved {
            let handle = self.handles[id as usize];
            self.colliders[handle].set_translation(in_parry(aabb).center());
            modified.push(handle);
        }
        let parameters = IntegrationParameters::default();
        self.events.clear();
        let started = Instant::now();
        (self.phase).update(
            &parameters,
            &self.colliders,
            &bodies,
            &modified,
            &removed,
            &mut self.events,
        );
        let time = started.elapsed();
        if is_first {
            // Only a pipeline clears a new collider's flags, with which every move is a reinsertion.
            let (mut broad, mut narrow) = (BroadPhaseBvh::new(), NarrowPhase::new());
            let colliders = &mut self.colliders;
            CollisionPipeline::new().step(
                0.0,
                &mut islands,
                &mut broad,
                &mut narrow,
                &mut bodies,
                colliders,
                &(),
                &(),
            );
        }
        let ids =
            |pair: &ColliderPair| sorted(self.ids[&pair.collider1], self.ids[&pair.collider2]);
        let mut events = Events::default();
        for event in &self.events {
            match event {
                BroadPhasePairEvent::AddPair(pair) => events.began.push(ids(pair)),
                BroadPhasePairEvent::DeletePair(pair) => events.ended.push(ids(pair)),
            }
        }
        (time, events)
    }
}

fn in_parry(aabb: cellide::Aabb) -> Aabb {
    Aabb::new(aabb.min.into(), aabb.max.into())
}

fn sorted(a: u64, b: u64) -> [u64; 2] {
    [a.min(b), a.max(b)]
}
