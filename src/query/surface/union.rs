//! The outer surface of solids that overlap.
//!
//! Each triangle is cut along the triangles of other solids that cross it. Every piece is then wholly
//! buried or wholly bare, and it is buried if there is solid on both its sides. The pieces leave
//! T-junctions, which do no harm to contacts.

use glam::DVec3;

use super::clean::Patches;
use super::tree::{self, TriangleTree};
use super::{Dropped, has_area};
use crate::query::Mesh;
use crate::{Error, Result, interrupt};

/// Points nearer than this share of the mesh's size to a plane are in it, as in an STL file's f32.
const IN_PLANE: f64 = 1e-6;

/// Turns every solid to face outwards, and removes what is buried. It counts that in `dropped`.
pub fn outer_surface(
    vertices: &mut Vec<[f64; 3]>,
    triangles: &mut Vec<[u32; 3]>,
    patches: &Patches,
    dropped: &mut Dropped,
) -> Result<()> {
    let volumes = volumes(vertices, triangles, patches);
    if let [volume] = volumes[..] {
        if volume < 0.0 {
            triangles.iter_mut().for_each(|corners| corners.swap(1, 2));
        }
        return Ok(());
    }
    let mut numbered: Vec<_> = triangles
        .drain(..)
        .zip(patches.numbers.iter().copied())
        .collect();
    tree::sort(vertices, &mut numbered, |&(corners, _)| corners);
    let (sorted, numbers): (Vec<_>, Vec<_>) = numbered.into_iter().unzip();
    let mut solids = Solids {
        tree: TriangleTree::new(Mesh::new(vertices.clone(), sorted)?),
        signs: vec![1; volumes.len()],
        numbers,
    };
    let count = solids.tree.len() as u32;
    let mut is_met = vec![false; volumes.len()];
    let mut has_cutters = Vec::with_capacity(count as usize);
    for triangle in 0..count {
        interrupt::check()?;
        has_cutters.push(!solids.cutters(triangle).is_empty());
        is_met[solids.numbers[triangle as usize] as usize] |= has_cutters[triangle as usize];
    }
    solids.choose_signs(&volumes, patches, &is_met);

    // A patch that meets no other is all buried or all bare.
    let mut verdicts = vec![None; volumes.len()];
    for triangle in 0..count {
        interrupt::check()?;
        let patch = solids.numbers[triangle as usize] as usize;
        let mut whole = solids.tree.mesh.triangles()[triangle as usize];
        let mut corners = solids.tree.corners(triangle);
        if solids.signs[patch] < 0 {
            whole.swap(1, 2);
            corners.swap(1, 2);
        }
        let mut pieces = vec![corners.to_vec()];
        if has_cutters[triangle as usize] {
            for cutter in solids.cutters(triangle) {
                pieces = solids.cut(pieces, solids.tree.corners(cutter));
            }
        }
        let before = pieces.len();
        let normal = normal_of(corners);
        let is_buried = |piece: &[DVec3]| solids.is_buried(piece, normal);
        pieces.retain(|piece| match is_met[patch] || !has_area(corners) {
            true => !is_buried(piece),
            false => !*verdicts[patch].get_or_insert_with(|| is_buried(piece)),
        });
        if pieces.len() == before {
            triangles.push(whole);
            continue;
        }
        dropped.buried += 1;
        for piece in pieces {
            let first = vertices.len() as u32;
            vertices.extend(
                piece
                    .iter()
                    .map(|&corner| (corner + solids.tree.centre).to_array()),
            );
            triangles
                .extend((first + 2..vertices.len() as u32).map(|last| [first, last - 1, last]));
        }
        if triangles.len() > Mesh::MAX_TRIANGLES {
            return Err(Error::setting(
                "mesh",
                "its solids cut each other into too many triangles",
            ));
        }
    }
    let is_lost = |&patch: &usize| patches.is_whole[patch] && verdicts[patch] == Some(true);
    dropped.solids = (0..volumes.len())
        .filter(|&patch| !is_met[patch])
        .filter(is_lost)
        .count();
    Ok(())
}

/// Each patch's signed volume, times six.
fn volumes(vertices: &[[f64; 3]], triangles: &[[u32; 3]], patches: &Patches) -> Vec<f64> {
    let origin = DVec3::from(vertices[0]);
    let mut volumes = vec![0.0; patches.is_whole.len()];
    for (corners, &patch) in triangles.iter().zip(&patches.numbers) {
        let [a, b, c] = corners.map(|at| DVec3::from(vertices[at as usize]) - origin);
        volumes[patch as usize] += a.dot(b.cross(c));
    }
    volumes
}

fn normal_of([a, b, c]: [DVec3; 3]) -> DVec3 {
    ((b - a)
        .normalize_or_zero()
        .cross((c - a).normalize_or_zero()))
    .normalize_or_zero()
}

struct Solids {
    tree: TriangleTree,
    /// Each triangle's patch.
    numbers: Vec<u32>,
    /// For each patch, −1 if it must be turned inside out.
    signs: Vec<i32>,
}

impl Solids {
    fn tolerance(&self) -> f64 {
        IN_PLANE * self.tree.scale
    }

    /// The largest patch faces outwards. So does any other solid, unless it is the wall of a cavity: one
    /// that is wound the other way, and lies wholly inside a solid. A baffle may still meet it.
    fn choose_signs(&mut self, volumes: &[f64], patches: &Patches, is_met: &[bool]) {
        let of_kind = |is_whole: bool| {
            volumes
                .iter()
                .zip(&patches.is_whole)
                .filter(move |each| *each.1 == is_whole)
                .map(|each| *each.0)
        };
        let of_parts: f64 = of_kind(false).sum();
        let largest = of_kind(true).fold(
            of_parts,
            |most, own| if own.abs() > most.abs() { own } else { most },
        );
        let sign = |volume: f64| if volume < 0.0 { -1 } else { 1 };
        for (patch, own) in self.signs.iter_mut().enumerate() {
            *own = sign(if patches.is_whole[patch] {
                volumes[patch]
            } else {
                of_parts
            });
        }
        // An outer patch must be settled before those inside it.
        let mut firsts = vec![0; volumes.len()];
        (self.numbers.iter().zip(0..))
            .for_each(|(&patch, triangle)| firsts[patch as usize] = triangle);
        let is_reversed =
            |&patch: &usize| patches.is_whole[patch] && sign(volumes[patch]) != sign(largest);
        let mut reversed: Vec<usize> = (0..volumes.len()).filter(is_reversed).collect();
        reversed.sort_by(|&a, &b| volumes[b].abs().total_cmp(&volumes[a].abs()));
        for patch in reversed {
            let outward = std::mem::take(&mut self.signs[patch]);
            let is_inside = |triangle: u32| {
                self.winding(self.tree.corners(triangle).iter().sum::<DVec3>() / 3.0) > 0
            };
            let mut own = (0..self.tree.len() as u32)
                .filter(|&triangle| self.numbers[triangle as usize] as usize == patch);
            let is_cavity = is_inside(firsts[patch]) && (!is_met[patch] || own.all(is_inside));
            self.signs[patch] = if is_cavity { -outward } else { outward };
        }
    }

    /// The number of solids that a point is in.
    fn winding(&self, point: DVec3) -> i32 {
        let mut winding = 0;
        self.tree
            .for_each_crossing(point, |triangle, _, is_leaving| {
                winding += self.signs[self.numbers[triangle as usize] as usize]
                    * if is_leaving { 1 } else { -1 };
            });
        winding
    }

    fn is_buried(&self, piece: &[DVec3], normal: DVec3) -> bool {
        let middle = piece.iter().sum::<DVec3>() / piece.len() as f64;
        let aside = normal * 4.0 * self.tolerance();
        self.winding(middle + aside) > 0 && self.winding(middle - aside) > 0
    }

    /// The triangles of other patches that reach this one's plane where it is, and do not lie in it.
    fn cutters(&self, triangle: u32) -> Vec<u32> {
        let own @ [a, b, c] = self.tree.corners(triangle);
        let tolerance = self.tolerance();
        let [low, high] = [a.min(b).min(c) - tolerance, a.max(b).max(c) + tolerance];
        let mut cutters = Vec::new();
        let overlaps = |from: DVec3, to: DVec3| from.cmple(high).all() && low.cmple(to).all();
        self.tree.search(overlaps, |other| {
            if self.numbers[other as usize] != self.numbers[triangle as usize] {
                let theirs = self.tree.corners(other);
                if self.crosses(&own, theirs) {
                    cutters.push(other);
                }
            }
        });
        cutters
    }

    /// Whether a triangle meets a convex polygon along a line.
    fn crosses(&self, polygon: &[DVec3], cutter: [DVec3; 3]) -> bool {
        let tolerance = self.tolerance();
        let fans = polygon
            .windows(2)
            .skip(1)
            .map(|two| (two[0] - polygon[0]).cross(two[1] - polygon[0]));
        let own_normal = fans.sum::<DVec3>().normalize_or_zero();
        let normal = normal_of(cutter);
        let line = own_normal.cross(normal);
        if line.length() < IN_PLANE {
            return false;
        }
        let ours = span_in_plane(polygon, cutter[0], normal, line.normalize(), tolerance);
        let theirs = span_in_plane(&cutter, polygon[0], own_normal, line.normalize(), tolerance);
        ours[0].max(theirs[0]) <= ours[1].min(theirs[1]) + tolerance
    }

    /// Splits the pieces that the triangle crosses, by its plane.
    fn cut(&self, pieces: Vec<Vec<DVec3>>, cutter: [DVec3; 3]) -> Vec<Vec<DVec3>> {
        let normal = normal_of(cutter);
        let height = |corner: DVec3| snapped(normal.dot(corner - cutter[0]), self.tolerance());
        let mut parts = Vec::new();
        for piece in pieces {
            let reaches = |side: f64| piece.iter().any(|&corner| side * height(corner) > 0.0);
            if !(reaches(1.0) && reaches(-1.0) && self.crosses(&piece, cutter)) {
                parts.push(piece);
                continue;
            }
            parts.extend([1.0, -1.0].map(|side| {
                let mut part = Vec::new();
                for (from, to) in edges(&piece) {
                    part.extend((side * height(from) >= 0.0).then_some(from));
                    part.extend(crossing(from, to, height));
                }
                part
            }));
        }
        parts
    }
}

fn snapped(height: f64, tolerance: f64) -> f64 {
    if height.abs() <= tolerance {
        0.0
    } else {
        height
    }
}

fn edges(polygon: &[DVec3]) -> impl Iterator<Item = (DVec3, DVec3)> {
    polygon
        .iter()
        .copied()
        .zip(polygon.iter().copied().cycle().skip(1))
}

/// Where an edge passes through the plane of zero height, if its ends are on opposite sides.
fn crossing(from: DVec3, to: DVec3, height: impl Fn(DVec3) -> f64) -> Option<DVec3> {
    let [a, b] = [height(from), height(to)];
    (a != 0.0 && b != 0.0 && (a < 0.0) != (b < 0.0)).then(|| from.lerp(to, a / (a - b)))
}

/// The interval along `line` in which a convex polygon meets a plane. It is reversed if they do not meet.
fn span_in_plane(
    polygon: &[DVec3],
    point: DVec3,
    normal: DVec3,
    line: DVec3,
    tolerance: f64,
) -> [f64; 2] {
    let height = |corner: DVec3| snapped(normal.dot(corner - point), tolerance);
    let in_plane = edges(polygon).filter_map(|(from, to)| {
        crossing(from, to, height).or((height(from) == 0.0).then_some(from))
    });
    in_plane.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], at| {
        [low.min(line.dot(at)), high.max(line.dot(at))]
    })
}
