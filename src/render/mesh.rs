//! Triangles in view space, gathered from polygons and lines in the world.

use glam::DVec3;

use super::camera::Space;
use super::colour::Rgba;
use super::layout::Vertex;

/// How triangles use the depth buffer. The layers are drawn in this order.
#[derive(Clone, Copy)]
pub enum Layer {
    /// Opaque.
    Solid,
    /// Translucent: bodies hide it, but it hides nothing.
    Glass,
    /// Drawn over everything, even bodies that are in front of it.
    Front,
}

pub struct Mesh {
    pub space: Space,
    pub layers: [Vec<Vertex>; 3],
}

impl Mesh {
    pub fn new(space: Space) -> Self {
        Self {
            space,
            layers: Default::default(),
        }
    }

    /// Adds a convex polygon.
    pub fn polygon(&mut self, layer: Layer, corners: &[DVec3], colour: Rgba) {
        let corners: Vec<_> = corners.iter().map(|&at| self.space.point(at)).collect();
        self.fan(layer, &corners, colour);
    }

    /// Adds a line as a strip that faces the eye. `width` is in pixels for a picture 720 high, and
    /// scales with the picture.
    pub fn line(&mut self, layer: Layer, ends: [DVec3; 2], width: f64, colour: Rgba) {
        let [from, to] = ends.map(|end| self.space.point(end));
        let half = 0.5 * (width / 360.0).max(self.space.pixel);
        let side = (to - from)
            .cross(self.space.towards_eye(from))
            .normalize_or_zero();
        let [near, far] = [from, to].map(|end| side * half * self.space.towards_eye(end).z);
        self.fan(
            layer,
            &[from - near, from + near, to + far, to - far],
            colour,
        );
    }

    /// Adds a circle that faces the eye.
    pub fn ring(&mut self, centre: DVec3, radius: f64, colour: Rgba) {
        let axes = self.space.axes;
        for [from, to] in arcs(axes.x_axis, axes.y_axis) {
            self.line(
                Layer::Front,
                [centre + from * radius, centre + to * radius],
                2.5,
                colour,
            );
        }
    }

    fn fan(&mut self, layer: Layer, corners: &[DVec3], colour: Rgba) {
        for last in 2..corners.len() {
            self.layers[layer as usize].extend([0, last - 1, last].map(|corner| Vertex {
                point: corners[corner].as_vec3().into(),
                colour,
            }));
        }
    }
}

/// Cuts the unit circle in the plane of two perpendicular unit vectors into short chords.
pub fn arcs(first: DVec3, second: DVec3) -> impl Iterator<Item = [DVec3; 2]> {
    const PIECES: u32 = 96;
    let at = move |piece: u32| {
        let angle = std::f64::consts::TAU * f64::from(piece) / f64::from(PIECES);
        first * angle.cos() + second * angle.sin()
    };
    (0..PIECES).map(move |piece| [at(piece), at(piece + 1)])
}
