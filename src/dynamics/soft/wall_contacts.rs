//! One grain's contacts with one wall, in f64. `shaders/soft/common/mesh.wgsl` does the same.
//!
//! Most walls touch a grain at one point. A mesh, and the inside of a box or a can, are made of *parts*:
//! triangles or faces. Each part has a contact of its own, with its own history.

use glam::{DVec3, DVec4};

use super::geometry::wall_contact;
use super::history::History;
use super::law::Contact;
use super::stepper::{Grain, World};
use crate::contact::{Clearance, Images, MeshSurface, Placed, Surface};
use crate::geometry::Lattice;

/// A triangle's nearest point bears on a grain only if it stands in front of the tangent plane at every
/// nearer triangle's. So the triangles of a flat sheet or a ridge give one contact, and a groove gives
/// two. The plane is first moved to this share of its distance, which merges faces within 5 degrees of
/// each other, and allows for cracks between them.
pub(crate) const HIDING_SHARE: f64 = 0.996;

/// A new contact takes the history of a triangle that it hides, if the cosine between their normals is
/// above the first of these, and that triangle is within the second of these, in radii, of touching.
pub(crate) const HANDOVER_COSINE: f64 = 0.94;
pub(crate) const HANDOVER_GAP: f64 = 0.1;

/// A part of a wall that a grain may touch.
#[derive(Clone, Copy)]
pub(super) struct WallContact {
    /// Which grain.
    pub slot: u32,
    /// Numbered as in [`Walls::parts`](crate::contact::Walls::parts).
    pub part: u32,
    pub history: History,
    /// For a triangle, a plane that it lies behind: the tangent plane at its nearest point, when that was
    /// last found. A grain that is clear of the plane is clear of the triangle, which is much quicker to
    /// test. The fourth number is the plane's height.
    support: DVec4,
}

impl WallContact {
    pub fn new(slot: u32, part: u32, history: History) -> Self {
        Self {
            slot,
            part,
            history,
            support: DVec4::ZERO,
        }
    }
}

/// A triangle's nearest point, in the mesh's frame.
#[derive(Clone, Copy)]
struct Nearest {
    /// Its position among the grain's listed parts.
    at: usize,
    /// From there to the grain's centre.
    offset: DVec3,
    distance_squared: f64,
    centre: DVec3,
    has_history: bool,
    is_bearing: bool,
}

impl Nearest {
    /// The order in the list breaks ties, so that equal points count once.
    #[inline(always)]
    fn hides(&self, other: &Self) -> bool {
        (self.distance_squared, self.at) < (other.distance_squared, other.at)
            && self.offset.dot(other.offset) >= HIDING_SHARE * self.distance_squared
    }
}

/// Room that [`WallsNow::resolve`] uses again for each grain.
#[derive(Default)]
pub(super) struct Scratch {
    images: Images,
    nearest: Vec<Nearest>,
}

/// The walls at one moment.
#[derive(Clone, Copy)]
pub(super) struct WallsNow<'a> {
    pub world: &'a World,
    pub lattice: &'a Lattice,
    pub placed: &'a [Placed],
}

impl WallsNow<'_> {
    /// Visits the parts of a wall that may come within `gap` of a sphere, in any order and perhaps twice.
    #[inline]
    pub fn for_each_near(
        &self,
        wall: usize,
        centre: DVec3,
        radius: f64,
        gap: f64,
        mut visit: impl FnMut(u32),
    ) {
        let placed = &self.placed[wall];
        let parts = self.world.walls.parts(wall);
        if let Surface::Mesh(mesh) = &placed.surface {
            return mesh.for_each_near(centre, radius + gap, &self.world.domain, |triangle| {
                visit(parts.start + triangle)
            });
        }
        for (part, face) in parts.zip(0..) {
            if placed
                .face_clearance(face, centre, radius, self.lattice)
                .gap
                <= gap * placed.surface.steepness()
            {
                visit(part);
            }
        }
    }

    /// The contact with one part, whether or not another hides it, and the vector to the contact point
    /// from the wall's anchor.
    pub fn measure(&self, grain: &Grain, part: u32) -> Option<(Contact, DVec3)> {
        let (wall, face) = self.world.walls.wall_of(part);
        let placed = &self.placed[wall];
        let clearance = match &placed.surface {
            Surface::Mesh(mesh) => {
                let images = mesh.images(grain.position, self.furthest(grain), &self.world.domain);
                let (offset, centre) = mesh.offset_from(face, &images);
                clearance_from(mesh, offset, centre, grain.radius)
            }
            _ => placed.face_clearance(face, grain.position, grain.radius, self.lattice),
        };
        wall_contact(grain, placed, clearance, self.world.reach)
    }

    /// Calls `apply` for each part of this wall that bears on the grain, with its history. `listed` is in
    /// order of part. The histories of the others end, or are handed to the contact that takes over.
    #[inline(always)]
    pub fn resolve(
        &self,
        grain: &Grain,
        wall: usize,
        listed: &mut [WallContact],
        Scratch { images, nearest }: &mut Scratch,
        mut apply: impl FnMut(&mut WallContact, &Contact),
    ) {
        let placed = &self.placed[wall];
        let first_part = self.world.walls.parts(wall).start;
        let reach = self.world.reach;
        let Surface::Mesh(mesh) = &placed.surface else {
            for listed in listed {
                let clearance = placed.face_clearance(
                    listed.part - first_part,
                    grain.position,
                    grain.radius,
                    self.lattice,
                );
                match wall_contact(grain, placed, clearance, reach) {
                    Some((contact, _)) => apply(listed, &contact),
                    None => listed.history = History::default(),
                }
            }
            return;
        };
        mesh.find_images(
            grain.position,
            self.furthest(grain),
            &self.world.domain,
            images,
        );
        let touching = grain.radius + reach;
        // The margin covers the rounding of a supporting plane.
        let clear = touching + 1e-12 * (mesh.tree.scale + touching);
        nearest.clear();
        for (at, listed) in listed.iter_mut().enumerate() {
            let has_history = listed.history != History::default();
            let is_clear =
                |image: &DVec3| listed.support.truncate().dot(*image) - listed.support.w > clear;
            if !has_history && images.iter().all(is_clear) {
                continue;
            }
            let (offset, centre) = mesh.offset_from(listed.part - first_part, images);
            let distance_squared = offset.length_squared();
            let is_bearing = distance_squared < touching * touching;
            if !is_bearing {
                listed.support = mesh.support(listed.part - first_part, offset);
            }
            if is_bearing || has_history {
                nearest.push(Nearest {
                    at,
                    offset,
                    distance_squared,
                    centre,
                    has_history,
                    is_bearing,
                });
            }
        }
        // The last triangle that hid another is the likeliest to hide the next.
        let mut hider = 0;
        for index in 0..nearest.len() {
            let own = nearest[index];
            let mut others = std::iter::once(hider).chain(0..nearest.len());
            if own.is_bearing
                && let Some(other) = others.find(|&other| nearest[other].hides(&own))
            {
                hider = other;
                nearest[index].is_bearing = false;
            }
            if !nearest[index].is_bearing {
                continue;
            }
            let clearance = clearance_from(mesh, own.offset, own.centre, grain.radius);
            let Some((contact, _)) = wall_contact(grain, placed, clearance, reach) else {
                nearest[index].is_bearing = false;
                continue;
            };
            if !own.has_history {
                self.take_history(grain, &own, listed, nearest);
            }
            apply(&mut listed[own.at], &contact);
        }
        // A history must outlast that loop, since a later contact may take it.
        for ended in nearest
            .iter()
            .filter(|own| own.has_history && !own.is_bearing)
        {
            listed[ended.at].history = History::default();
        }
    }

    /// Gives a new contact the history of the hidden triangle whose normal is most like its own.
    #[cold]
    fn take_history(
        &self,
        grain: &Grain,
        own: &Nearest,
        listed: &mut [WallContact],
        nearest: &[Nearest],
    ) {
        let mut best = (HANDOVER_COSINE, None);
        for theirs in nearest {
            let cosine = own.offset.dot(theirs.offset)
                / (own.distance_squared * theirs.distance_squared).sqrt();
            let is_near = theirs.distance_squared < self.furthest(grain).powi(2);
            if listed[theirs.at].history != History::default()
                && own.hides(theirs)
                && is_near
                && cosine > best.0
            {
                best = (cosine, Some(theirs.at));
            }
        }
        if let Some(donor) = best.1 {
            listed[own.at].history = std::mem::take(&mut listed[donor].history);
        }
    }

    /// No triangle further than this from the grain's centre plays any part.
    #[inline(always)]
    pub fn furthest(&self, grain: &Grain) -> f64 {
        (1.0 + HANDOVER_GAP) * grain.radius + self.world.reach
    }
}

#[inline(always)]
fn clearance_from(mesh: &MeshSurface, offset: DVec3, centre: DVec3, radius: f64) -> Clearance {
    let distance = offset.length();
    let normal = if distance > 0.0 {
        offset / distance
    } else {
        DVec3::Z
    };
    Clearance {
        gap: distance - radius,
        normal: mesh.turn * normal,
        lever: mesh.turn * (centre - normal * (0.5 * (radius + distance))),
    }
}
