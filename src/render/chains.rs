//! Force chains: the contacts of soft grains as lines, which are wider and lighter as they bear more.

use glam::DVec3;

use super::colour;
use super::layout::SHADES;
use super::mesh::{Layer, Mesh};
use super::view::View;
use crate::Forces;

/// The widths of the lines for no force, and for the force that takes the last colour.
const WIDTHS: [f64; 2] = [0.5, 5.0];

pub fn draw(mesh: &mut Mesh, forces: &Forces, view: &View) {
    let measured = |contact: crate::ContactForce| {
        (
            forces.line_of(&contact),
            DVec3::from(contact.force).length(),
        )
    };
    let lines: Vec<([DVec3; 2], f64)> = forces.contacts().map(measured).collect();
    let mean = lines.iter().map(|line| line.1).sum::<f64>() / lines.len() as f64;
    let ramp = colour::ramp();
    let cut = view.cut_in(&mesh.space);
    for (ends, force) in lines {
        if force > 0.0 && cut.dot(mesh.space.point(ends[0]).extend(1.0)) <= 0.0 {
            let share = (force / (mean * view.colour_limit())).min(1.0);
            let width = WIDTHS[0] + share * (WIDTHS[1] - WIDTHS[0]);
            mesh.line(
                Layer::Solid,
                ends,
                width,
                ramp[(share * (SHADES - 1) as f64) as usize],
            );
        }
    }
}
