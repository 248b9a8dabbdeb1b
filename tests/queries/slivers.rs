//! Slivers, needles, flat triangles and nearly parallel edges, against exact arithmetic.

use cellide::index::Proximity;
use cellide::query::planar::{ConvexPolygon, overlap_polygon_polygon};
use cellide::query::*;
use cellide::{Backend, PairFinder};
use glam::{DQuat, DVec3};
use num_bigint::Sign;
use rand::RngExt;

use crate::common::*;
use crate::exact;

/// What rounding may add to a distance, at coordinates of about 1.
const ROUNDING: f64 = 1e-14;

/// The finest tolerance at the largest coordinates of these scenes.
const FINEST: f64 = 5e-13;

const TOLERANCES: [f64; 5] = [0.0, 1e-12, 1e-9, 1e-6, 1e-3];

/// Powers of two, which change the unit of length without rounding anything.
fn units() -> [f64; 3] {
    [0, 190, -400].map(|power| 2.0_f64.powi(power))
}

impl Draw {
    fn vector(&mut self) -> DVec3 {
        self.within(1.0).into()
    }

    fn turn(&mut self) -> DQuat {
        DQuat::from_array(self.within(1.0)).normalize()
    }

    /// Zero, or of any order of magnitude from 1 to below rounding.
    fn small(&mut self) -> f64 {
        match self.0.random_range(0.0..19.0) {
            18.0.. => 0.0,
            digits => 10.0_f64.powf(-digits),
        }
    }

    /// From 0 to 1, and often at or near an end.
    fn fraction(&mut self) -> f64 {
        match self.0.random_range(0..4) {
            0 => self.small(),
            1 => 1.0 - self.small(),
            _ => self.0.random_range(0.0..1.0),
        }
    }

    /// A triangle with a corner near the opposite edge, or near another corner.
    fn sliver(&mut self) -> [DVec3; 3] {
        let [a, b] = [self.vector(), self.vector()];
        let mut corners = [
            a,
            b,
            a.lerp(b, self.fraction()) + self.vector() * self.small(),
        ];
        corners.rotate_left(self.0.random_range(0..3));
        corners
    }

    fn point_on(&mut self, [a, b, c]: [DVec3; 3]) -> DVec3 {
        a.lerp(b, self.fraction()).lerp(c, self.fraction())
    }

    /// A point, then a sliver that it lies on.
    fn point_on_sliver(&mut self) -> [DVec3; 4] {
        let [a, b, c] = self.sliver();
        [self.point_on([a, b, c]), a, b, c]
    }

    /// The ends of two nearly parallel edges that cross. The second may be very short.
    fn crossed_edges(&mut self) -> [DVec3; 4] {
        let [a, b] = [self.vector(), self.vector()];
        let crossing = a.lerp(b, self.fraction());
        let along = 0.5 * (b - a + self.vector() * self.small()) * self.fraction();
        let before = self.fraction();
        [
            a,
            b,
            crossing - along * before,
            crossing + along * (1.0 - before),
        ]
    }

    /// A start and an end between which the corners reach `pose` at `time`. The first `split`
    /// corners make one shape and the rest another, and each may bend as it travels.
    fn motion<const N: usize>(
        &mut self,
        pose: [DVec3; N],
        split: usize,
        time: f64,
    ) -> [[DVec3; N]; 2] {
        let travels = [self.vector(), self.vector()];
        let bending = self.small();
        let moves: [DVec3; N] = std::array::from_fn(|corner| {
            travels[usize::from(corner < split)] + self.vector() * bending
        });
        [-time, 1.0 - time].map(|by| std::array::from_fn(|at| pose[at] + moves[at] * by))
    }
}

fn triangle(corners: [DVec3; 3]) -> Triangle {
    Triangle::new(corners.map(Into::into)).unwrap()
}

fn segment(from: DVec3, to: DVec3) -> Segment {
    Segment::new(from.into(), to.into()).unwrap()
}

fn mesh(corners: [DVec3; 3]) -> Mesh {
    Mesh::new(corners.map(Into::into).into(), vec![[0, 1, 2]]).unwrap()
}

fn exactly_at<const N: usize>([start, end]: [[DVec3; N]; 2], time: f64) -> [exact::Point; N] {
    std::array::from_fn(|corner| exact::moved(start[corner], end[corner], time))
}

fn point_impact(poses: [[DVec3; 4]; 2], tolerance: f64) -> Option<f64> {
    let face = poses.map(|[_, a, b, c]| triangle([a, b, c]));
    impact_point_triangle(&segment(poses[0][0], poses[1][0]), &face, tolerance)
}

fn edge_impact(poses: [[DVec3; 4]; 2], tolerance: f64) -> Option<f64> {
    let edge = |at: usize| poses.map(|pose| segment(pose[at], pose[at + 1]));
    impact_edge_edge(&edge(0), &edge(2), tolerance)
}

/// Checks the impact of shapes that are built to meet: it comes no later than that, the shapes are
/// within the tolerance at it, and the unit of length makes no difference.
fn check_meeting<const N: usize>(
    poses: [[DVec3; N]; 2],
    meeting: f64,
    tolerance: f64,
    mut impact: impl FnMut([[DVec3; N]; 2], f64) -> Option<f64>,
    distance: impl Fn(&[exact::Point; N]) -> f64,
) {
    let case = format!("{poses:?} meet at {meeting}, tolerance {tolerance:e}");
    assert!(distance(&exactly_at(poses, meeting)) < ROUNDING, "{case}");
    let times = units().map(|unit| {
        let scaled = poses.map(|pose| pose.map(|corner| corner * unit));
        impact(scaled, tolerance * unit)
    });
    let time = times[0].unwrap_or_else(|| panic!("missed: {case}"));
    assert!(time <= meeting, "late at {time}: {case}");
    let gap = distance(&exactly_at(poses, time));
    assert!(
        gap <= tolerance.max(FINEST) + ROUNDING,
        "{gap:e} apart: {case}"
    );
    assert_eq!(times, [Some(time); 3], "{case}");
}

#[test]
fn a_point_hits_the_middle_of_a_sliver_at_every_tolerance() {
    let corners = [
        [0.7, 0.9, 1.0],
        [-0.8, -0.1, -0.4],
        [-0.05, 0.4, 0.30000003],
    ];
    let [a, b, c] = corners.map(DVec3::from);
    let centroid = DVec3::new(-0.05, 0.4, 0.30000001);
    let way = DVec3::new(-0.8, -0.2, -1.0);
    let poses = [centroid - way, centroid + way].map(|point| [point, a, b, c]);
    for tolerance in TOLERANCES {
        let distance = |now: &[_; 4]| exact::point_triangle(now.each_ref());
        check_meeting(poses, 0.5, tolerance, point_impact, distance);
    }
}

#[test]
fn points_hit_slivers_on_time() {
    let mut draw = Draw::new(20);
    for round in 0..1000 {
        let time = draw.fraction();
        let pose = draw.point_on_sliver();
        let poses = draw.motion(pose, 1, time);
        let distance = |now: &[_; 4]| exact::point_triangle(now.each_ref());
        check_meeting(poses, time, TOLERANCES[round % 5], point_impact, distance);
    }
}

#[test]
fn nearly_parallel_edges_hit_on_time() {
    let mut draw = Draw::new(21);
    for round in 0..1000 {
        let time = draw.fraction();
        let pose = draw.crossed_edges();
        let poses = draw.motion(pose, 2, time);
        let distance = |now: &[_; 4]| exact::edge_edge(now.each_ref());
        check_meeting(poses, time, TOLERANCES[round % 5], edge_impact, distance);
    }
}

#[test]
fn shapes_that_slide_past_just_outside_the_tolerance_do_not_hit() {
    let mut draw = Draw::new(22);
    for round in 0..2000 {
        let tolerance = TOLERANCES[round % 5];
        let height = 3.0 * tolerance.max(FINEST);
        let turn = draw.turn();
        // The shapes lie in parallel planes, and the first slides along the second or across it.
        let slide = |pose: [DVec3; 4], split: usize| {
            let way = [pose[3] - pose[2], DVec3::X][round % 2].with_z(0.0);
            [-0.5, 0.5].map(|by| {
                std::array::from_fn(|corner| match corner < split {
                    true => turn * (pose[corner].with_z(height) + way * by),
                    false => turn * pose[corner].with_z(0.0),
                })
            })
        };
        let poses = slide(draw.point_on_sliver(), 1);
        assert_eq!(point_impact(poses, tolerance), None, "{poses:?}");
        let poses = slide(draw.crossed_edges(), 2);
        assert_eq!(edge_impact(poses, tolerance), None, "{poses:?}");
    }
}

#[test]
fn meshes_of_slivers_hit_on_time_or_start_crossed() {
    let mut draw = Draw::new(23);
    let mut finder = PairFinder::new(Backend::Cpu).unwrap();
    let mut impact = |poses: [[DVec3; 6]; 2], tolerance: f64| {
        let [first, second] =
            [0, 3].map(|at| poses.map(|pose| mesh([pose[at], pose[at + 1], pose[at + 2]])));
        let found = finder.find_mesh_impact(first.each_ref(), second.each_ref(), tolerance);
        found.unwrap().map(|impact| impact.time)
    };
    let distance = |now: &[exact::Point; 6]| {
        exact::triangle_triangle(now.first_chunk().unwrap(), now.last_chunk().unwrap())
    };
    for round in 0..200 {
        let [point, a, b, c] = draw.point_on_sliver();
        let other = draw.sliver();
        let shift = point - draw.point_on(other);
        let [d, e, f] = other.map(|corner| corner + shift);
        let time = if round % 2 == 0 { 0.0 } else { draw.fraction() };
        let poses = draw.motion([a, b, c, d, e, f], 3, time);
        check_meeting(poses, time, TOLERANCES[round % 3], &mut impact, distance);
    }
}

#[test]
fn a_sphere_has_the_exact_depth_in_a_sliver_and_a_normal_that_parts_them() {
    let mut draw = Draw::new(24);
    for round in 0..2000 {
        let [on_face, a, b, c] = draw.point_on_sliver();
        // Half of the centres are on the line of an edge, and so may be past a needle's tip.
        let near = [on_face, a.lerp(b, 3.0 * draw.fraction() - 1.0)][round % 2];
        let centre = near + draw.vector() * draw.small();
        let distance = exact::point_triangle([centre, a, b, c].map(exact::point).each_ref());
        for unit in units() {
            let face = triangle([a, b, c].map(|corner| corner * unit));
            let point = ball((centre * unit).into(), 0.0);
            let contact = contact_sphere_triangle(&point, &face, f64::INFINITY).unwrap();
            assert_near(-contact.depth() / unit, distance, ROUNDING);
            let normal = DVec3::from(contact.normal());
            assert_near(normal.length(), 1.0, ROUNDING);
            let heights = [a, b, c].map(|corner| normal.dot(corner - centre));
            // Rounding the nearest point turns the normal, by more the nearer that point is.
            assert_near(DVec3::from(heights).min_element(), distance, 1e-9);
        }
    }
}

#[test]
fn sizes_whose_squares_underflow_give_no_nan_and_no_miss() {
    for width in [1e-100, 1e-160, 1e-200, 1e-300, 5e-324, 0.0] {
        let corners @ [a, b, c] = [DVec3::ZERO, DVec3::X, DVec3::new(0.5, width, 0.0)];
        let above = DVec3::new(0.5, 0.5 * width, 1.0);
        let contact = contact_sphere_triangle(&ball(above.into(), 2.0), &triangle(corners), 0.0);
        let contact = contact.unwrap();
        assert_eq!(contact.depth(), 1.0);
        assert_near(contact.normal()[2], -1.0, ROUNDING);
        let poses = [above, above.with_z(-1.0)].map(|point| [point, a, b, c]);
        assert_near(point_impact(poses, 0.0).unwrap(), 0.5 - FINEST, FINEST);
    }
    for unit in [1e-100, 1e-200, 1e-300] {
        let pose = |z| {
            [
                DVec3::new(0.0, 0.0, z),
                DVec3::X,
                DVec3::Y,
                -DVec3::X - DVec3::Y,
            ]
        };
        let poses = [1.0, -1.0].map(|z| pose(z).map(|corner| corner * unit));
        assert_near(point_impact(poses, 0.0).unwrap(), 0.5 - FINEST, FINEST);
        let thrown = ball([0.0; 3], unit).moving([8.0 * unit, 0.0, 0.0]).unwrap();
        let still = ball([6.0 * unit, 0.0, 0.0], unit).moving([0.0; 3]).unwrap();
        assert_near(
            impact_sphere_sphere(&thrown, &still, 1.0).unwrap(),
            0.5,
            ROUNDING,
        );
    }
}

#[test]
fn normals_have_unit_length_across_gaps_whose_squares_underflow() {
    let origin = ball([0.0; 3], 1.0);
    for unit in [1e-100, 1e-158, 1e-160, 1e-161] {
        let point = [3.0 * unit, 4.0 * unit, 0.0];
        let near = ball(point, 1.0);
        let rod = upright([0.0; 3], [0.0, 0.0, 1.0]);
        let normals = [
            contact_sphere_sphere(&origin, &near, 0.0).unwrap().normal(),
            contact_box_sphere(&rod, &near, 0.0).unwrap().normal(),
            DistanceField::from(origin).normal(point),
            DistanceField::from(rod).normal(point),
        ];
        for normal in normals {
            let error = DVec3::from(normal).distance(DVec3::new(0.6, 0.8, 0.0));
            assert!(error < ROUNDING, "{normal:?} at {unit:e}");
        }
    }
}

#[test]
fn a_centre_on_a_triangles_outline_gets_the_normal_of_the_face() {
    let face = triangle([DVec3::ZERO, DVec3::X, DVec3::Y]);
    for centre in [[0.0; 3], [1.0, 0.0, 0.0], [0.5, 0.0, 0.0], [0.5, 0.5, 0.0]] {
        let contact = contact_sphere_triangle(&ball(centre, 1.0), &face, 0.0).unwrap();
        assert_eq!(contact.normal(), [0.0, 0.0, -1.0]);
    }
}

#[test]
fn spheres_that_start_almost_touching_hit_only_while_they_touch() {
    let mut draw = Draw::new(31);
    let mut hits = 0;
    for _ in 0..2000 {
        let turn = draw.turn();
        let start = turn * DVec3::X;
        let velocity = turn * DVec3::new(-draw.small(), 1.0, 0.0);
        let thrown = ball(start.into(), 0.0).moving(velocity.into()).unwrap();
        let target = ball([0.0; 3], 1.0 - f64::EPSILON).moving([0.0; 3]).unwrap();
        if let Some(time) = impact_sphere_sphere(&thrown, &target, f64::INFINITY) {
            assert_near((start + velocity * time).length(), 1.0, ROUNDING);
            hits += 1;
        }
    }
    assert!(hits > 1000, "{hits}");
}

#[test]
fn spheres_that_exactly_graze_hit() {
    let mut draw = Draw::new(25);
    let mut grazes = 0;
    for _ in 0..600 {
        let [start, velocity] = [draw.vector(), draw.vector()];
        let centre = start + velocity * draw.size() + draw.vector() * 0.1 * draw.small();
        let [from, to, still] = [DVec3::ZERO, velocity, centre - start].map(exact::point);
        let radius = exact::edge_edge([&from, &to, &still, &still]) * (1.0 + f64::EPSILON);
        let point = ball([0.0; 3], 0.0).moving(velocity.into()).unwrap();
        let impact = |radius, duration| {
            let target = ball((centre - start).into(), radius).moving([0.0; 3]);
            impact_sphere_sphere(&point, &target.unwrap(), duration)
        };
        assert!(
            impact(radius, 1.001).is_some(),
            "{velocity} {centre} {radius}"
        );
        if (ROUNDING..1e-2).contains(&radius) {
            assert_eq!(impact(radius - ROUNDING, 1.0), None);
            grazes += 1;
        }
    }
    assert!(grazes > 200, "{grazes}");
}

#[test]
fn proximity_measures_nearly_parallel_edges_exactly() {
    let mut draw = Draw::new(26);
    for round in 0..1000 {
        let [a, b, c, d] = draw.crossed_edges();
        let shift = draw.vector() * draw.small();
        let ends = [a, b, c + shift, d + shift];
        let unit = units()[round % 3];
        let [a, b, c, d] = ends.map(|end| end * unit);
        // A triangle that names a vertex twice has a single edge.
        let [first, second] = [[a, b], [c, d]]
            .map(|edge| Mesh::new(edge.map(Into::into).into(), vec![[0, 1, 1]]).unwrap());
        let mut proximity = Proximity::new(&first, &second, 1);
        proximity.set_samples(4).unwrap();
        let found = proximity.update(&first, &second, 9.0 * unit).unwrap()[0].distance;
        let expected = exact::edge_edge(ends.map(exact::point).each_ref());
        assert_near(found / unit, expected, ROUNDING);
    }
}

#[test]
fn a_field_finds_the_nearest_point_of_a_mesh_with_slivers() {
    let mut draw = Draw::new(27);
    let faces = [
        [0, 1, 4],
        [1, 2, 4],
        [2, 0, 4],
        [0, 3, 1],
        [1, 3, 2],
        [2, 3, 0],
    ];
    for _ in 0..30 {
        // A tetrahedron, with one face cut in three at a point close to an edge.
        let turn = draw.turn();
        let [a, b, c, d] = [DVec3::X, DVec3::Y, DVec3::Z, -DVec3::ONE].map(|at| turn * at);
        let cut = a.lerp(b, draw.fraction()).lerp(c, draw.small());
        let vertices = [a, b, c, d, cut];
        let solid = Mesh::new(vertices.map(Into::into).into(), faces.into()).unwrap();
        let field = DistanceField::from_mesh(&solid, 6).unwrap();
        let corners = vertices.map(exact::point);
        for _ in 0..10 {
            let point = draw.point_on([a, b, cut]) + (a + b + c) * draw.small();
            let from = exact::point(point);
            let distances = faces.map(|face| {
                let [a, b, c] = face.map(|at| &corners[at as usize]);
                exact::point_triangle([&from, a, b, c])
            });
            let expected = distances.into_iter().fold(f64::INFINITY, f64::min);
            let nearest = field.nearest_point(point.into());
            assert_near(point.distance(nearest.into()), expected, ROUNDING);
            assert!(field.distance(point.into()).is_finite());
        }
    }
}

#[test]
fn boxes_with_nearly_parallel_edges_have_the_true_gap_and_hit_on_time() {
    let mut draw = Draw::new(28);
    for round in 0..3000 {
        // Before the scene is turned, the top edge of one box and the bottom edge of the other are
        // level and cross above the origin. So the gap is the difference of their heights.
        let scene = draw.turn();
        let angles = [0.0, draw.small()];
        let shapes = [-1.0, 1.0].map(|side| {
            let half = DVec3::new(1.0, draw.fraction(), draw.fraction());
            let roll = DQuat::from_rotation_x(0.2 + draw.size());
            let turn = DQuat::from_rotation_z(angles[usize::from(side > 0.0)]) * roll;
            (turn * half.with_x(draw.size() - 0.5) * side, half, turn)
        });
        let placed = |index: usize, height: f64| {
            let (centre, half, turn) = shapes[index];
            let centre = scene * (centre + DVec3::Z * height);
            OrientedBox::new(centre.into(), half.into(), (scene * turn).to_array()).unwrap()
        };
        let below = placed(0, 0.0);
        assert!(contact_box_box(&below, &placed(1, 0.0), ROUNDING).is_some());
        assert_eq!(contact_box_box(&below, &placed(1, 1e-13), 0.0), None);
        let gap = 1e-3 * draw.small();
        let contact = contact_box_box(&below, &placed(1, gap), 1.0).unwrap();
        // Parallel edges have no axis of their own, and the faces' axes may understate their gap.
        let least = if angles[1] > 1e-8 {
            gap
        } else {
            gap / 3.0_f64.sqrt()
        };
        assert!(
            (least - 1e-8..gap + ROUNDING).contains(&-contact.depth()),
            "{gap} {contact:?}"
        );
        assert!(
            contact
                .points()
                .iter()
                .all(|point| DVec3::from(point.position).is_finite())
        );

        let tolerance = TOLERANCES[round % 5];
        let still = below.moving([0.0; 3], [0.0; 3]).unwrap();
        let falling = placed(1, 0.5).moving((scene * -DVec3::Z).into(), [0.0; 3]);
        let time = impact_box_box(&still, &falling.unwrap(), 1.0, tolerance).unwrap();
        let earliest = 0.5 - tolerance.max(FINEST);
        assert!((earliest..=0.5).contains(&time), "{time} at {tolerance:e}");
    }
}

#[test]
fn slivers_in_a_plane_overlap_as_they_do_exactly() {
    let mut draw = Draw::new(29);
    let mut counts = [0; 2];
    let above = exact::point(DVec3::Z);
    for _ in 0..1500 {
        // A corner of the second triangle is on an edge of the first, to within rounding.
        let first = draw.sliver().map(|corner| corner.with_z(0.0));
        let other = draw.sliver().map(|corner| corner.with_z(0.0));
        let shift = first[0].lerp(first[1], draw.fraction()) - other[0];
        let second = other.map(|corner| corner + shift);
        let polygon = |corners: [DVec3; 3]| ConvexPolygon::new(&corners.map(|at| [at.x, at.y]));
        let (Ok(one), Ok(two)) = (polygon(first), polygon(second)) else {
            continue;
        };
        let [first, second] = [first, second].map(|corners| corners.map(exact::point));
        let has_separating_side = |[a, b, c]: &[exact::Point; 3], other: &[exact::Point; 3]| {
            let side = |from, to, point| exact::orientation([from, to, point, &above]);
            let outside = -side(a, b, c);
            assert_ne!(outside, Sign::NoSign);
            [[a, b], [b, c], [c, a]].into_iter().any(|[from, to]| {
                (other.iter()).all(|point| exact::orientation([from, to, point, &above]) == outside)
            })
        };
        let expected =
            !has_separating_side(&first, &second) && !has_separating_side(&second, &first);
        assert_eq!(
            overlap_polygon_polygon(&one, &two),
            expected,
            "{one:?} {two:?}"
        );
        counts[usize::from(expected)] += 1;
    }
    assert!(counts.iter().all(|&count| count > 100), "{counts:?}");
}

#[test]
fn bounding_volumes_hold_slivers_closely() {
    let mut draw = Draw::new(30);
    for _ in 0..500 {
        let corners = draw.sliver();
        let solid = triangle(corners).bounding_box().unwrap();
        let sphere = triangle(corners).bounding_ball().unwrap();
        // The smallest sphere is set by the largest angle and the edge opposite it.
        let edges = |at: usize| [1, 2].map(|by| corners[(at + by) % 3] - corners[at]);
        let cosine = |at: usize| {
            let [u, v] = edges(at).map(DVec3::normalize_or_zero);
            u.dot(v)
        };
        let widest = (0..3).min_by(|&a, &b| cosine(a).total_cmp(&cosine(b)));
        let widest = widest.unwrap();
        let longest = (0..3).map(|at| edges(at)[0].length()).fold(0.0, f64::max);
        let sine = (1.0 - cosine(widest).max(0.0).powi(2)).sqrt();
        assert_near(sphere.radius(), 0.5 * longest / sine, 1e-11);
        assert!(DVec3::from(solid.half_extents()).min_element() < 1e-11);
        for corner in corners {
            assert!(outside(&solid, corner.into()) <= ROUNDING, "{corners:?}");
            assert!(corner.distance(sphere.centre().into()) <= sphere.radius() + ROUNDING);
        }
    }
}
