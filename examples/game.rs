//! A game's loop. A player walks through sleeping barrels and rocks, and shoves those that it meets.
//! cellide tracks which bounding boxes touch, and parry tests the capsules and hulls inside them.

use std::collections::BTreeSet;
use std::error::Error;

use cellide::index::{Cast, CastAction, Handle};
use cellide::{Aabb, BroadPhase, Domain, Filter};
use parry3d::math::{Pose, Vector};
use parry3d::query::{self, Ray};
use parry3d::shape::SharedShape;

const GROUND: u64 = 0;
const PLAYER: u64 = 1;
const DT: f32 = 1.0 / 60.0;

/// An entity's id is its place in the list.
struct Entity {
    handle: Handle,
    shape: SharedShape,
    pose: Pose,
    velocity: Vector,
}

fn bounds(shape: &SharedShape, pose: &Pose) -> Aabb {
    let aabb = shape.compute_aabb(pose);
    Aabb::new(aabb.mins.into(), aabb.maxs.into())
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut phase = BroadPhase::new(Domain::OPEN)?;
    let mut entities = populate(&mut phase)?;
    entities[PLAYER as usize].velocity = Vector::new(3.0, 0.0, 0.4);
    let mut awake = BTreeSet::from([PLAYER]);

    for frame in 0..=600 {
        // Only the bodies that are awake are moved, so the others cost nothing.
        for &id in &awake {
            let entity = &mut entities[id as usize];
            entity.pose.translation += entity.velocity * DT;
            entity.velocity *= if id == PLAYER { 1.0 } else { 0.95 };
            phase.move_to(entity.handle, bounds(&entity.shape, &entity.pose))?;
        }
        awake.retain(|&id| entities[id as usize].velocity.length() > 0.05);
        phase.update()?;

        // Events suit triggers and sounds. A solver would also make and drop its contacts here.
        for (verb, pairs) in [("leaves", phase.ended()), ("nears", phase.began())] {
            for [_, other] in pairs.iter().filter(|pair| pair[0] == PLAYER) {
                println!("frame {frame}: the player {verb} {other}");
            }
        }

        // The narrow phase needs only the standing pairs of the bodies that are awake.
        for id in awake.clone() {
            let partners = phase.partners(entities[id as usize].handle)?;
            for other in partners.filter(|&other| other != GROUND && other != PLAYER) {
                let [a, b] = [id, other].map(|id| &entities[id as usize]);
                let Some(contact) = query::contact(&a.pose, &*a.shape, &b.pose, &*b.shape, 0.0)?
                else {
                    continue;
                };
                let away = contact.normal1.with_y(0.0);
                let closing = (a.velocity - b.velocity).dot(away).max(0.0);
                entities[other as usize].velocity += 1.5 * closing * away;
                awake.insert(other);
            }
        }

        if frame % 120 == 0 {
            let seen = look_ahead(&phase, &entities)?;
            let seen = seen.map_or("nothing".into(), |(id, far)| format!("{id} at {far:.2} m"));
            println!(
                "frame {frame}: {} of {} are awake, and the player sees {seen}",
                awake.len(),
                phase.len()
            );
        }
    }
    Ok(())
}

/// The ground, the player, and a field of barrels and rocks.
fn populate(phase: &mut BroadPhase) -> Result<Vec<Entity>, Box<dyn Error>> {
    let corners = [
        [-0.5, -0.8, -0.4],
        [0.6, -0.8, -0.3],
        [0.0, -0.8, 0.6],
        [0.1, 0.5, 0.0],
    ];
    let rock = SharedShape::convex_hull(&corners.map(Vector::from)).ok_or("the rock is flat")?;
    let capsule = SharedShape::capsule_y(0.4, 0.4);
    let ground = (
        SharedShape::cuboid(200.0, 1.0, 200.0),
        Vector::new(0.0, -1.0, 0.0),
    );
    let player = (capsule.clone(), Vector::new(-3.0, 0.8, 0.0));
    let props = (0..4900).map(|number| {
        let place = Vector::new((number % 70) as f32 * 2.5, 0.8, (number / 70) as f32 * 2.5);
        ([&capsule, &rock][number % 2].clone(), place)
    });
    let mut entities = Vec::new();
    for ((shape, place), id) in [ground, player].into_iter().chain(props).zip(0..) {
        let pose = Pose::from_translation(place);
        let handle = phase.insert(bounds(&shape, &pose), Filter::ALL, id)?;
        phase.set_static(handle, id == GROUND)?;
        entities.push(Entity {
            handle,
            shape,
            pose,
            velocity: Vector::ZERO,
        });
    }
    Ok(entities)
}

/// The first real shape in the player's way, and its distance. The ray starts inside the player.
fn look_ahead(phase: &BroadPhase, entities: &[Entity]) -> cellide::Result<Option<(u64, f64)>> {
    let player = &entities[PLAYER as usize];
    let ray = Ray::new(player.pose.translation, player.velocity.normalize());
    let cast = Cast::ray(ray.origin.into(), ray.dir.into(), 50.0);
    let first = phase.cast(cast, Filter::ALL, |hit| {
        let entity = &entities[hit.id as usize];
        match entity.shape.cast_ray(&entity.pose, &ray, f32::MAX, true) {
            Some(distance) if hit.id != PLAYER => CastAction::Clip(distance.into()),
            _ => CastAction::Skip,
        }
    })?;
    Ok(first.map(|hit| (hit.id, hit.distance)))
}
