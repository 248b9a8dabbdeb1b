//! A bounding volume hierarchy over triangles, in a form that a shader can walk too.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3, Vec3A};

use crate::query::Mesh;
use crate::query::nearest::on_triangle;

const LEAF_SIZE: usize = 4;

/// A triangle whose squared width over length is about this or less needs the slower, careful test.
const SLIVER: f64 = 1e-7;

/// A direction that is parallel to no face and passes through no edge that anyone would draw.
const SKEW: DVec3 = DVec3::new(0.539_146_213_7, 0.312_774_530_9, 0.781_981_704_3);

/// A box around some triangles, in units of the tree's `scale` from its `centre`. The nodes are in
/// depth-first order, so a branch's first child follows it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Node {
    low: [f32; 3],
    /// The first node that is not in this one's subtree.
    next: u32,
    high: [f32; 3],
    /// Eight times a leaf's first triangle, plus their number. It is zero in a branch.
    triangles: u32,
}

pub(crate) struct TriangleTree {
    /// The tree follows from the order of its triangles.
    pub mesh: Mesh,
    /// Those of the box around the mesh.
    pub centre: DVec3,
    pub half_extents: DVec3,
    pub scale: f64,
    pub nodes: Vec<Node>,
}

/// Puts triangles in the order that gives a good tree. `corners` gives an item's vertices.
pub fn sort<T: Copy + Send>(
    vertices: &[[f64; 3]],
    items: &mut [T],
    corners: impl Fn(&T) -> [u32; 3],
) {
    let origin = DVec3::from(vertices[0]);
    let size = (vertices.iter()).fold(1e-300_f64, |size, &vertex| {
        size.max((DVec3::from(vertex) - origin).abs().max_element())
    });
    let keyed = |item: &T| {
        let [a, b, c] = corners(item).map(|at| DVec3::from(vertices[at as usize]) - origin);
        (
            ((a.min(b).min(c) + a.max(b).max(c)) / size).as_vec3(),
            *item,
        )
    };
    let mut keyed: Vec<(Vec3, T)> = items.iter().map(keyed).collect();
    split(&mut keyed);
    (items.iter_mut().zip(keyed)).for_each(|(item, (_, sorted))| *item = sorted);
}

/// How many of a branch's triangles go to its first child. That leaves no leaf but the last short.
fn first_half(count: usize) -> usize {
    (count / 2).next_multiple_of(LEAF_SIZE)
}

fn split<T>(items: &mut [(Vec3, T)]) {
    if items.len() <= LEAF_SIZE {
        return;
    }
    let widen = |[low, high]: [Vec3; 2], item: &(Vec3, T)| [low.min(item.0), high.max(item.0)];
    let [low, high] = items.iter().fold([Vec3::MAX, Vec3::MIN], widen);
    let axis = (high - low).max_position();
    let middle = first_half(items.len());
    items.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (first, second) = items.split_at_mut(middle);
    split(first);
    split(second);
}

impl TriangleTree {
    /// Any order of the triangles works, and that of [`sort`] is quick.
    pub fn new(mesh: Mesh) -> Self {
        let corners = mesh.triangles().as_flattened().iter();
        let corners = corners.map(|&at| DVec3::from(mesh.vertices()[at as usize]));
        let widen = |[low, high]: [DVec3; 2], corner| [low.min(corner), high.max(corner)];
        let [low, high] = corners.fold([DVec3::MAX, DVec3::MIN], widen);
        let count = mesh.triangles().len();
        let mut tree = Self {
            mesh,
            centre: low.midpoint(high),
            half_extents: 0.5 * (high - low),
            scale: (0.5 * (high - low).max_element()).max(1e-300),
            nodes: Vec::with_capacity(2 * count.div_ceil(LEAF_SIZE)),
        };
        tree.add_subtree(0..count);
        tree
    }

    fn add_subtree(&mut self, triangles: std::ops::Range<usize>) -> [Vec3; 2] {
        let own = self.nodes.len();
        self.nodes.push(Node::zeroed());
        let [low, high] = if triangles.len() <= LEAF_SIZE {
            self.nodes[own].triangles = (8 * triangles.start + triangles.len()) as u32;
            let corners = triangles.flat_map(|triangle| self.corners(triangle as u32));
            let corners = corners.map(|corner| (corner / self.scale).as_vec3());
            let widen = |[low, high]: [Vec3; 2], corner| [low.min(corner), high.max(corner)];
            let [low, high] = corners.fold([Vec3::MAX, Vec3::MIN], widen);
            // This covers the rounding here, and that of a point in a shader.
            [low - 8.0 * f32::EPSILON, high + 8.0 * f32::EPSILON]
        } else {
            let middle = triangles.start + first_half(triangles.len());
            let first = self.add_subtree(triangles.start..middle);
            let second = self.add_subtree(middle..triangles.end);
            [first[0].min(second[0]), first[1].max(second[1])]
        };
        let next = self.nodes.len() as u32;
        let node = &mut self.nodes[own];
        (node.low, node.high, node.next) = (low.into(), high.into(), next);
        [low, high]
    }

    pub fn len(&self) -> usize {
        self.mesh.triangles().len()
    }

    /// Here and below, positions are measured from the `centre`.
    #[inline(always)]
    pub fn corners(&self, triangle: u32) -> [DVec3; 3] {
        let [a, b, c] = self.mesh.triangles()[triangle as usize];
        let corner = |at: u32| DVec3::from(self.mesh.vertices()[at as usize]) - self.centre;
        [corner(a), corner(b), corner(c)]
    }

    /// The vector to a point from the nearest point of a triangle.
    #[inline(always)]
    pub fn offset_from(&self, triangle: u32, point: DVec3) -> DVec3 {
        let corners @ [a, b, c] = self.corners(triangle);
        let [ab, ac, from_a] = [b - a, c - a, point - a];
        let [ab_ab, ab_ac, ac_ac] = [ab.dot(ab), ab.dot(ac), ac.dot(ac)];
        let area_squared = ab_ab * ac_ac - ab_ac * ab_ac;
        if area_squared <= SLIVER * (ab_ab + ac_ac).powi(2) + 1e-200 {
            return offset_from_sliver(corners, point);
        }
        let [along_ab, along_ac] = [ab.dot(from_a), ac.dot(from_a)];
        // The barycentric coordinates of the point's shadow, times `area_squared`.
        let weight_b = ac_ac * along_ab - ab_ac * along_ac;
        let weight_c = ab_ab * along_ac - ab_ac * along_ab;
        let is_beyond_bc = weight_b + weight_c >= area_squared;
        if weight_b > 0.0 && weight_c > 0.0 && !is_beyond_bc {
            return from_a.project_onto(ab.cross(ac));
        }
        let from_edge = |from_start: DVec3, edge: DVec3| {
            from_start - edge * (from_start.dot(edge) / edge.length_squared()).clamp(0.0, 1.0)
        };
        // Of two edges that the point is beyond, it is nearer to the one that it is beside, if either.
        let is_towards_ab = weight_c <= 0.0 && (along_ab > 0.0 || weight_b > 0.0);
        if is_towards_ab && along_ab <= ab_ab {
            from_edge(from_a, ab)
        } else if !is_towards_ab && weight_b <= 0.0 && along_ac <= ac_ac {
            from_edge(from_a, ac)
        } else {
            from_edge(point - b, c - b)
        }
    }

    /// Visits, in increasing order, the triangles of the leaves that `meets` takes, with all the
    /// branches above them. It is given a box's corners.
    #[inline(always)]
    pub fn search(&self, meets: impl Fn(DVec3, DVec3) -> bool, visit: impl FnMut(u32)) {
        let meets_node = |node: &Node| {
            let [low, high] = self.corners_of(node);
            meets(low, high)
        };
        self.walk(meets_node, visit);
    }

    #[inline(always)]
    fn walk(&self, meets: impl Fn(&Node) -> bool, mut visit: impl FnMut(u32)) {
        let mut at = 0;
        while let Some(node) = self.nodes.get(at) {
            if meets(node) {
                node.triangles().for_each(&mut visit);
                at += 1;
            } else {
                at = node.next as usize;
            }
        }
    }

    /// Visits the triangles that may be within `reach` of a point, in increasing order.
    #[inline(always)]
    pub fn for_each_near(&self, point: DVec3, reach: f64, visit: impl FnMut(u32)) {
        // Rounding keeps order, so the box around the sphere loses no node in f32.
        let [low, high] =
            [point - reach, point + reach].map(|corner| (corner / self.scale).as_vec3a());
        let is_near = |node: &Node| {
            let halves: [[f32; 4]; 2] = bytemuck::cast(*node);
            let [from, to] = halves.map(|half| Vec3A::from_vec4(half.into()));
            (from.cmple(high) & low.cmple(to)).all()
        };
        self.walk(is_near, visit);
    }

    /// The nearest triangle, and the vector from it to the point.
    pub fn nearest(&self, point: DVec3) -> (u32, DVec3) {
        let mut best = (0, self.offset_from(0, point));
        self.improve(0, point, &mut best);
        best
    }

    fn improve(&self, at: usize, point: DVec3, best: &mut (u32, DVec3)) {
        for triangle in self.nodes[at].triangles() {
            let offset = self.offset_from(triangle, point);
            if offset.length_squared() < best.1.length_squared() {
                *best = (triangle, offset);
            }
        }
        if self.nodes[at].triangles != 0 {
            return;
        }
        let [first, second] = [at + 1, self.nodes[at + 1].next as usize].map(|child| {
            let [low, high] = self.corners_of(&self.nodes[child]);
            (point.max(low).min(high).distance_squared(point), child)
        });
        for (gap, child) in if first.0 <= second.0 {
            [first, second]
        } else {
            [second, first]
        } {
            if gap < best.1.length_squared() {
                self.improve(child, point, best);
            }
        }
    }

    /// Visits the triangles that a ray from the point passes through, with the distance, and whether the
    /// ray passes from back to front. The ray's direction is arbitrary.
    pub fn for_each_crossing(&self, point: DVec3, mut visit: impl FnMut(u32, f64, bool)) {
        let meets = |low: DVec3, high: DVec3| {
            ((low - point) / SKEW).max_element().max(0.0) <= ((high - point) / SKEW).min_element()
        };
        self.search(meets, |triangle| {
            let [a, b, c] = self
                .corners(triangle)
                .map(|corner| (corner - point) / self.scale);
            let sides = DVec3::new(
                SKEW.dot(b.cross(c)),
                SKEW.dot(c.cross(a)),
                SKEW.dot(a.cross(b)),
            );
            let distance = a.dot(b.cross(c)) / sides.element_sum();
            if distance > 0.0 && (sides.min_element() > 0.0 || sides.max_element() < 0.0) {
                visit(triangle, distance, sides.x > 0.0);
            }
        });
    }

    /// Whether a point is inside the mesh, which must be closed and face outwards.
    pub fn encloses(&self, point: DVec3) -> bool {
        let mut first = (f64::INFINITY, false);
        self.for_each_crossing(point, |_, distance, is_leaving| {
            if distance < first.0 {
                first = (distance, is_leaving);
            }
        });
        first.1
    }

    #[inline(always)]
    fn corners_of(&self, node: &Node) -> [DVec3; 2] {
        [
            Vec3::from(node.low).as_dvec3() * self.scale,
            Vec3::from(node.high).as_dvec3() * self.scale,
        ]
    }
}

impl Node {
    #[inline(always)]
    fn triangles(&self) -> std::ops::Range<u32> {
        self.triangles / 8..self.triangles / 8 + self.triangles % 8
    }
}

#[cold]
fn offset_from_sliver(corners: [DVec3; 3], point: DVec3) -> DVec3 {
    point - on_triangle(corners, point).0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_nearest_point_is_the_careful_one() {
        let mut state = 1_u64;
        let mut vector = || {
            DVec3::from([(); 3].map(|()| {
                state = state
                    .wrapping_mul(6_364_136_223_846_793_005)
                    .wrapping_add(1);
                (state >> 11) as f64 / (1_u64 << 52) as f64 - 1.0
            }))
        };
        for round in 0..5000 {
            let [a, b] = [vector(), vector()];
            let c = a.lerp(b, 2.0 * vector().x) + vector() * 0.1_f64.powi(round % 6);
            let mesh = Mesh::new([a, b, c].map(Into::into).into(), vec![[0, 1, 2]]);
            let tree = TriangleTree::new(mesh.unwrap());
            for power in 0..20 {
                let point =
                    tree.corners(0)[power % 3] + vector() * 3.0 * 0.6_f64.powi(power as i32);
                let expected = offset_from_sliver(tree.corners(0), point);
                let found = tree.offset_from(0, point);
                assert!(found.distance(expected) < 1e-9, "{found} for {expected}");
            }
        }
    }
}
