//! A wall that is the triangles of a mesh. They stay in the mesh's own frame, and positions are
//! carried into it, so that moving the wall costs nothing.

use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3, DVec4};

use crate::Domain;
use crate::query::{Mesh, TriangleTree};
use crate::stored::{Stored, Words};

#[derive(Clone)]
pub(crate) struct MeshSurface {
    pub tree: Arc<TriangleTree>,
    /// Where the tree's centre is now.
    pub centre: DVec3,
    /// The rotation from the mesh's axes to the world's.
    pub turn: DQuat,
    pub is_closed: bool,
    /// Whether the user called it a container. Bodies must then start inside it.
    pub holds_inside: bool,
}

/// One position as the periodic images of a mesh see it, in the mesh's frame. The nearest image comes
/// first.
#[derive(Default)]
pub(crate) struct Images {
    points: [DVec3; 8],
    len: usize,
}

impl std::ops::Deref for Images {
    type Target = [DVec3];

    fn deref(&self) -> &[DVec3] {
        &self.points[..self.len]
    }
}

impl MeshSurface {
    pub fn new(tree: TriangleTree, is_closed: bool) -> Self {
        Self {
            centre: tree.centre,
            tree: Arc::new(tree),
            turn: DQuat::IDENTITY,
            is_closed,
            holds_inside: false,
        }
    }

    pub fn shift(&mut self, by: &DAffine3) {
        self.centre = by.transform_point3(self.centre);
        self.turn = (DQuat::from_mat3(&by.matrix3) * self.turn).normalize();
    }

    /// A hard body is taken to be at least this large, so that a point meets the mesh too.
    pub fn least_radius(&self) -> f64 {
        1e-4 * self.tree.scale
    }

    /// From the mesh's frame.
    pub fn in_world(&self, point: DVec3) -> DVec3 {
        self.centre + self.turn * point
    }

    /// The corners of the box around it.
    pub fn corners(&self) -> [DVec3; 8] {
        std::array::from_fn(|corner| {
            let signs = [1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 });
            self.in_world(self.tree.half_extents * DVec3::from(signs))
        })
    }

    /// Each periodic image of a mesh has the period around its centre to itself. A position that is
    /// within `reach` of the end of that period also sees the next image.
    #[inline(always)]
    pub fn images(&self, position: DVec3, reach: f64, domain: &Domain) -> Images {
        let mut images = Images::default();
        self.find_images(position, reach, domain, &mut images);
        images
    }

    /// The same, in room that is used again.
    #[inline(always)]
    pub fn find_images(&self, position: DVec3, reach: f64, domain: &Domain, images: &mut Images) {
        images.points[0] = position - self.centre;
        images.len = 1;
        // A tilted edge also shifts the lower axes, so z goes first.
        for axis in (0..3).rev().filter(|&axis| domain.is_periodic(axis)) {
            let period = domain.length(axis);
            let edge = DVec3::from(domain.edge(axis));
            for at in 0..images.len {
                let mut offset = images.points[at];
                if offset[axis].abs() >= 0.5 * period {
                    offset -= edge * (offset[axis] / period).round();
                    images.points[at] = offset;
                }
                if offset[axis].abs() > 0.5 * period - reach {
                    images.points[images.len] = offset - edge * offset[axis].signum();
                    images.len += 1;
                }
            }
        }
        if self.turn != DQuat::IDENTITY {
            let points = images.points[..images.len].iter_mut();
            points.for_each(|point| *point = self.turn.conjugate() * *point);
        }
    }

    /// The vector from a triangle to the image that is nearest to it, and that image.
    #[inline(always)]
    pub fn offset_from(&self, triangle: u32, images: &Images) -> (DVec3, DVec3) {
        let mut best = (self.tree.offset_from(triangle, images[0]), images[0]);
        for &image in &images[1..] {
            let offset = self.tree.offset_from(triangle, image);
            if offset.length_squared() < best.0.length_squared() {
                best = (offset, image);
            }
        }
        best
    }

    /// The plane with this normal, of any length, that just has a triangle behind it: its unit normal,
    /// and then its height.
    #[inline]
    pub fn support(&self, triangle: u32, normal: DVec3) -> DVec4 {
        let normal = normal.normalize_or_zero();
        let [a, b, c] = self.tree.corners(triangle);
        normal.extend(DVec3::new(normal.dot(a), normal.dot(b), normal.dot(c)).max_element())
    }

    /// Visits the triangles that are within `reach` of a position, in any order and perhaps twice.
    #[inline]
    pub fn for_each_near(
        &self,
        position: DVec3,
        reach: f64,
        domain: &Domain,
        mut visit: impl FnMut(u32),
    ) {
        for &image in self.images(position, reach, domain).iter() {
            self.tree.for_each_near(image, reach, |triangle| {
                if self.tree.offset_from(triangle, image).length_squared() <= reach * reach {
                    visit(triangle);
                }
            });
        }
    }

    /// The distance to the nearest triangle of any image within `reach`, and the direction away from it.
    pub fn distance(&self, position: DVec3, reach: f64, domain: &Domain) -> (f64, DVec3) {
        let images = self.images(position, reach, domain);
        let offsets = images.iter().map(|&image| self.tree.nearest(image).1);
        let nearest = offsets.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        let offset = nearest.unwrap_or_default();
        (offset.length(), self.turn * offset.normalize_or(DVec3::Z))
    }

    /// Whether the mesh is closed, and the position is inside it.
    pub fn encloses(&self, position: DVec3, domain: &Domain) -> bool {
        self.is_closed && self.tree.encloses(self.images(position, 0.0, domain)[0])
    }

    pub fn has_triangles_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.tree, &other.tree) || self.tree.mesh == other.tree.mesh
    }
}

impl PartialEq for MeshSurface {
    fn eq(&self, other: &Self) -> bool {
        (self.centre, self.turn, self.holds_inside)
            == (other.centre, other.turn, other.holds_inside)
            && self.has_triangles_of(other)
    }
}

impl std::fmt::Debug for MeshSurface {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{:?} at {}", self.tree.mesh, self.centre)
    }
}

/// The triangles are stored as they were prepared, since contacts name them by their order.
impl Stored for Box<MeshSurface> {
    fn put(&self, words: &mut Vec<u64>) {
        let mesh = &self.tree.mesh;
        (mesh.vertices().to_vec(), mesh.triangles().to_vec()).put(words);
        (
            self.centre,
            self.turn.to_array(),
            self.is_closed,
            self.holds_inside,
        )
            .put(words);
    }

    fn take(words: &mut Words) -> Option<Self> {
        let (vertices, triangles) = Stored::take(words)?;
        let (centre, turn, is_closed, holds_inside) = Stored::take(words)?;
        Some(Box::new(MeshSurface {
            tree: Arc::new(TriangleTree::new(Mesh::new(vertices, triangles).ok()?)),
            centre,
            turn: Some(DQuat::from_array(turn)).filter(|turn| turn.is_normalized())?,
            is_closed,
            holds_inside,
        }))
    }
}
