//! Seams between flush tiles, which a body must cross as if the tiles were one slab.
//!
//! A body sinks a little into the tile that carries it. Taken alone, the next tile then presents
//! its side or its edge as an obstacle: a ghost collision with an internal edge. But if a plane
//! separates the body from the first tile, and the next tile just reaches that same plane, then the
//! body can touch it only along the plane's normal. A tile that stands out from the plane is a real
//! step, and keeps its own contact.
//!
//! The contacts with flush tiles that are fixed are [joined](join) into the one manifold that a
//! slab would give. Tiles that can move, or are not quite level, each need a manifold of their own,
//! so there the ghost contacts are only [removed](remove_ghosts).

use glam::DVec3;

use super::body::{Body, BodyPair, Shape};
use super::manifold::{Manifold, ManifoldPoint, NEAR, SLOP};
use super::pairs::PairsByBody;
use super::step::{CHUNK, Step};
use super::warm_start::{WarmStart, WarmStarts};
use crate::parallel;
use crate::query::{Ball, Plane, Solid};

/// Fixed tiles are flush if their heights differ by at most this share of the moving body's
/// inradius.
const FLUSH: f64 = 0.1 * SLOP;

/// A contact is with the surface of the tiles, and not with a side of one, if its normal has at
/// least this cosine with the surface's.
const ALIGNED: f64 = 0.99;

/// Two faces are parallel if their normals have at least this cosine, which is for 0.8 degrees.
const PARALLEL: f64 = 0.9999;

/// Whether a body is a frozen box or a plane.
pub(super) fn is_fixed_tile(body: &Body) -> bool {
    body.is_frozen && body.shape != Shape::Ball
}

/// [Joins](join) every body's contacts with fixed, flush tiles.
pub(super) fn join_all(manifolds: &mut Vec<Manifold>, bodies: &[Body], step: &Step) {
    if !bodies[..step.first_wall as usize].iter().any(is_fixed_tile) {
        return;
    }
    let is_on_tile = |manifold: &mut Manifold| is_fixed_tile(&bodies[manifold.pair[1] as usize]);
    let mut on_tiles: Vec<Manifold> = manifolds.extract_if(.., is_on_tile).collect();
    on_tiles.sort_by_key(|manifold| manifold.pair);
    let of_each_body = on_tiles.chunk_by_mut(|a, b| a.pair[0] == b.pair[0]);
    let mut several: Vec<_> = of_each_body.filter(|own| own.len() > 1).collect();
    parallel::for_each(several.chunks_mut(64), |chunk| {
        for own in chunk {
            let body = &bodies[own[0].pair[0] as usize];
            join(own, body, bodies, |pair| step.coefficients(pair, bodies));
            for manifold in own.iter_mut().filter(|manifold| manifold.spans_seam) {
                manifold.classify([body, &bodies[manifold.pair[1] as usize]], step);
            }
        }
    });
    on_tiles.retain(|manifold| !manifold.points().is_empty());
    manifolds.append(&mut on_tiles);
}

/// Takes one body's manifolds with tiles, and joins those on each flush surface into one for each
/// `material`. The others on that surface are left with no points. Returns, for each manifold, the
/// index of the one that stands for it.
pub(super) fn join<Material: PartialEq>(
    manifolds: &mut [Manifold],
    body: &Body,
    bodies: &[Body],
    material: impl Fn(BodyPair) -> Material,
) -> Vec<usize> {
    // Positions are measured from the body's centre, as in a manifold.
    let solid = body.solid().shifted(-body.position);
    let tile_of = |manifold: &Manifold| &bodies[manifold.pair[1] as usize];
    let tiles: Vec<Solid> = (manifolds.iter())
        .map(|manifold| {
            (tile_of(manifold).solid()).shifted(manifold.between - tile_of(manifold).position)
        })
        .collect();
    let mut joined_to: Vec<usize> = (0..manifolds.len()).collect();
    // The nearest tile goes first, because it is the one that the body is over.
    let mut left = joined_to.clone();
    left.sort_by(|&a, &b| manifolds[a].gap().total_cmp(&manifolds[b].gap()));
    while left.len() > 1 {
        let nearest = left[0];
        let flush_with = |plane: Plane| -> (Plane, Vec<usize>) {
            let is_flush = |&index: &usize| is_flush(&tiles[index], &plane, body);
            (plane, left.iter().copied().filter(is_flush).collect())
        };
        let surface = separating_planes(&solid, &tiles[nearest], &manifolds[nearest], body)
            .map(flush_with)
            .max_by_key(|(_, members)| members.len());
        let Some((plane, mut members)) = surface.filter(|(_, members)| members.len() > 1) else {
            left.remove(0);
            continue;
        };
        left.retain(|index| *index != nearest && !members.contains(index));
        while let Some(&first) = members.first() {
            let shared = material(manifolds[first].pair);
            // A ball touches a plane at one point, which is on the nearest tile.
            let is_alike = |index: &mut usize| {
                body.shape == Shape::Ball || material(manifolds[*index].pair) == shared
            };
            let alike: Vec<usize> = members.extract_if(.., is_alike).collect();
            let parts = alike
                .iter()
                .map(|&index| (&manifolds[index], &tiles[index]));
            let mut points = points_on(&plane, &solid, body, parts);
            if points.is_empty() && first == nearest {
                points = manifolds[nearest].points().to_vec();
            }
            for &index in &alike {
                manifolds[index].set_points(&[], body);
                joined_to[index] = if points.is_empty() { nearest } else { first };
            }
            manifolds[first].normal = -plane.normal;
            manifolds[first].spans_seam = true;
            manifolds[first].set_points(&points, body);
        }
    }
    joined_to
}

/// The forces that a body had in the last step on a tile that is flush with this manifold's. They
/// go on carrying it once it has crossed the seam.
pub(super) fn warm_start_across<'a>(
    manifold: &Manifold,
    warm_starts: &'a WarmStarts,
    bodies: &[Body],
    step: &Step,
) -> Option<&'a WarmStart> {
    let [body, tile] = manifold.pair.map(|index| &bodies[index as usize]);
    if !is_fixed_tile(tile) || manifold.gap() > SLOP * body.inradius {
        return None;
    }
    let plane = supporting_plane(&tile.solid(), -manifold.normal)?;
    let material = |pair| step.coefficients(pair, bodies);
    warm_starts.of(manifold.pair[0]).find(|warm_start| {
        // A checkpoint may name a wall that is not there.
        bodies
            .get(warm_start.pair[1] as usize)
            .is_some_and(|other| {
                is_fixed_tile(other)
                    && is_flush(&other.solid(), &plane, body)
                    && material(warm_start.pair) == material(manifold.pair)
            })
    })
}

/// A body's contact with a box or a plane.
struct TileContact<'a> {
    index: u32,
    manifold: &'a Manifold,
    tile: &'a Body,
    solid: &'a Solid,
    /// What moves the tile to its image nearest to the body.
    shift: DVec3,
    /// The normal of the contact, out of the tile.
    outward: DVec3,
}

impl TileContact<'_> {
    /// The plane of the tile's face whose normal is nearest to this direction.
    #[inline]
    fn nearest_face(&self, direction: DVec3) -> Plane {
        let (normal, distance) = match self.solid {
            Solid::Box(tile) => {
                let local = tile.along_axes(direction);
                let axis = local.abs().max_position();
                (tile.axes.col(axis) * local[axis].signum(), tile.half[axis])
            }
            Solid::Plane(wall) => (wall.normal, 0.0),
            Solid::Ball(ball) => (direction, ball.radius),
        };
        let point = self.tile.position + self.shift + normal * distance;
        Plane { point, normal }
    }
}

/// Removes each contact with the side or the edge of a tile that is level with, or just below, the
/// face of another tile that the body touches.
pub(super) fn remove_ghosts(manifolds: &mut Vec<Manifold>, bodies: &[Body], solids: &[Solid]) {
    let is_box = |body: &u32| matches!(bodies[*body as usize].shape, Shape::Box { .. });
    let may_slide = |manifold: &Manifold| manifold.is_resting && manifold.pair.iter().any(is_box);
    if !manifolds.iter().any(may_slide) {
        return;
    }
    let pairs: Vec<_> = manifolds.iter().map(|manifold| manifold.pair).collect();
    let by_body = PairsByBody::new(bodies.len(), &pairs);
    let ghosts = parallel::map(parallel::ranges(bodies.len(), CHUNK), |range| {
        let mut ghosts = Vec::new();
        let mut contacts = Vec::new();
        for own in range.filter(|&own| !bodies[own].is_frozen) {
            let body = &bodies[own];
            contacts.clear();
            contacts.extend(by_body.of(own as u32).iter().filter_map(|&index| {
                let manifold = &manifolds[index as usize];
                let (other, sign) = match manifold.pair.map(|body| body as usize) {
                    [first, second] if first == own => (second, 1.0),
                    [first, _] => (first, -1.0),
                };
                let tile = &bodies[other];
                let shift = body.position + manifold.between * sign - tile.position;
                (tile.shape != Shape::Ball).then(|| TileContact {
                    index,
                    manifold,
                    tile,
                    solid: &solids[other],
                    shift,
                    outward: manifold.normal * -sign,
                })
            }));
            find_ghosts(body, &solids[own], &contacts, &mut ghosts);
        }
        ghosts
    });
    for index in ghosts.into_iter().flatten() {
        let manifold = &mut manifolds[index as usize];
        manifold.set_points(&[], &bodies[manifold.pair[0] as usize]);
    }
    manifolds.retain(|manifold| !manifold.points().is_empty());
}

/// Appends the indices of the ghosts among one body's contacts.
fn find_ghosts(body: &Body, solid: &Solid, contacts: &[TileContact], ghosts: &mut Vec<u32>) {
    let earlier = ghosts.len();
    let slop = SLOP * body.inradius;
    for carrier in contacts {
        // A ghost hides no other contact, or two contacts could remove each other.
        if !carrier.manifold.is_resting || ghosts[earlier..].contains(&carrier.index) {
            continue;
        }
        let face = carrier.nearest_face(carrier.outward);
        if !is_on_face(body, carrier.outward, face.normal) {
            continue;
        }
        for other in contacts.iter().filter(|other| other.index != carrier.index) {
            let own_face = other.nearest_face(face.normal);
            if own_face.normal.dot(face.normal) < PARALLEL
                || other.manifold.spans_seam
                || is_on_face(body, other.outward, own_face.normal)
            {
                continue;
            }
            let inradius = body.inradius.min(other.tile.inradius);
            // Tiles that can move give under their loads, and so are never exactly level.
            let are_fixed = carrier.tile.is_frozen && other.tile.is_frozen;
            let highest = if are_fixed { FLUSH } else { SLOP } * inradius;
            let rise = face.height_of(body.position) - own_face.height_of(body.position);
            if (-NEAR * inradius..=highest).contains(&rise)
                && solid.gap(&face.into()) >= carrier.manifold.gap() - slop
            {
                ghosts.push(other.index);
            }
        }
    }
}

/// Whether a contact with this outward normal is with a tile's face, and not with an edge or a
/// side.
fn is_on_face(body: &Body, outward: DVec3, face_normal: DVec3) -> bool {
    // A ball's normal is exactly that of the face under it. A box's may be that of its own face.
    let least = if body.shape == Shape::Ball {
        1.0 - 1e-12
    } else {
        ALIGNED
    };
    outward.dot(face_normal) >= least
}

/// The plane with this outward normal that just touches a tile, if there is one.
fn supporting_plane(tile: &Solid, normal: DVec3) -> Option<Plane> {
    let point = match tile {
        Solid::Box(tile) => tile.centre + normal * tile.reach(normal),
        Solid::Plane(wall) if wall.normal.distance(normal) < 1e-6 => wall.point,
        _ => return None,
    };
    Some(Plane { point, normal })
}

fn is_flush(tile: &Solid, plane: &Plane, body: &Body) -> bool {
    supporting_plane(tile, plane.normal)
        .is_some_and(|own| plane.height_of(own.point).abs() <= FLUSH * body.inradius)
}

/// The planes on a tile that separate the body from it about as well as their contact does: that
/// of the contact itself, and then those of the tile's faces.
fn separating_planes(
    solid: &Solid,
    tile: &Solid,
    manifold: &Manifold,
    body: &Body,
) -> impl Iterator<Item = Plane> {
    let faces = match tile {
        Solid::Box(tile) => Some([0, 1, 2].map(|axis| {
            let normal = tile.axes.col(axis);
            normal * -normal.dot(tile.centre).signum()
        })),
        _ => None,
    };
    // A box that rocks slightly dips a corner behind the plane of the face that carries it.
    let slack = if body.shape == Shape::Ball {
        FLUSH
    } else {
        SLOP
    };
    let least_gap = manifold.gap() - slack * body.inradius;
    std::iter::once(-manifold.normal)
        .chain(faces.into_iter().flatten())
        .filter_map(move |normal| supporting_plane(tile, normal))
        .filter(move |&plane| solid.gap(&plane.into()) >= least_gap)
}

/// The points at which a body meets tiles that are flush with a plane: those of its contacts with
/// their surface, and those of its corners that are over one of them.
fn points_on<'a>(
    plane: &Plane,
    solid: &Solid,
    body: &Body,
    parts: impl Iterator<Item = (&'a Manifold, &'a Solid)> + Clone,
) -> Vec<ManifoldPoint> {
    let is_ball = body.shape == Shape::Ball;
    let mut points: Vec<ManifoldPoint> = (parts.clone())
        .filter(|(manifold, _)| !is_ball && -manifold.normal.dot(plane.normal) >= ALIGNED)
        .flat_map(|(manifold, _)| manifold.points().iter().copied())
        .collect();
    let surface = Solid::from(*plane);
    let gaps = points.iter().map(|point| point.gap);
    let margin = gaps.fold(solid.gap(&surface), f64::max) + FLUSH * body.inradius;
    if let Some(contact) = solid.contact(&surface, margin) {
        for point in contact.points() {
            let offset = DVec3::from(point.position);
            let foot = Solid::from(Ball {
                centre: offset - plane.normal * plane.height_of(offset),
                radius: 2.0 * FLUSH * body.inradius,
            });
            if is_ball || parts.clone().any(|(_, tile)| foot.gap(tile) <= 0.0) {
                points.push(ManifoldPoint {
                    offset,
                    gap: -point.depth,
                });
            }
        }
    }
    points
}
