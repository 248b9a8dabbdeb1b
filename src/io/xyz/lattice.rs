//! The box of an extended XYZ frame.

use glam::{DMat3, DVec3};

use super::comment::Keys;
use crate::io::frame::Frame;
use crate::{Boundary, Domain};

/// Sets the frame's domain from the keys `Lattice`, `Origin` and `pbc`.
pub fn apply(keys: &Keys, frame: &mut Frame) -> Result<(), String> {
    let is_flat = frame.domain.dim() == 2 || keys.get("dim") == Some("2") && frame.is_flat();
    let pbc = keys.flags("pbc")?;
    let Some(lattice) = keys.numbers::<9>("Lattice")? else {
        if pbc.is_some_and(|axes| axes.contains(&true)) {
            log::warn!("pbc is set but there is no Lattice, so no axis is periodic");
        }
        frame.domain = if is_flat {
            Domain::OPEN_2D
        } else {
            Domain::OPEN
        };
        return Ok(());
    };
    let mut edges = DMat3::from_cols_array(&lattice);
    let mut origin = DVec3::from(keys.numbers("Origin")?.unwrap_or_default());
    if !is_upright(&edges) {
        turn_upright(&mut edges, &mut origin, frame)?;
    }
    let lengths = DVec3::new(edges.x_axis.x, edges.y_axis.y, edges.z_axis.z);
    let boundaries = [0, 1, 2].map(|axis| match pbc.is_none_or(|axes| axes[axis]) {
        // A slab or a wire has a lattice vector of zero on its open axes.
        _ if lengths[axis] == 0.0 => Boundary::Open,
        true => Boundary::Periodic,
        false => Boundary::Wall,
    });
    let min = origin;
    let max = origin + lengths;
    let domain = match is_flat {
        true => Domain::new(
            [min.x, min.y],
            [max.x, max.y],
            [boundaries[0], boundaries[1]],
        ),
        false => Domain::new(min.into(), max.into(), boundaries),
    };
    let tilt = [edges.y_axis.x, edges.z_axis.x, edges.z_axis.y];
    let domain = domain.and_then(|domain| domain.with_tilt(tilt));
    frame.domain = domain.map_err(|error| error.to_string())?;
    Ok(())
}

/// Whether the first edge lies along x and the second in the xy plane, as a domain's do.
fn is_upright(edges: &DMat3) -> bool {
    let a = edges.x_axis;
    let b = edges.y_axis;
    let c = edges.z_axis;
    [a.y, a.z, b.z] == [0.0; 3] && a.x.min(b.y).min(c.z) >= 0.0
}

/// Rotates the cell and the bodies together until the cell is upright, which changes no distance.
fn turn_upright(edges: &mut DMat3, origin: &mut DVec3, frame: &mut Frame) -> Result<(), String> {
    let x = edges.x_axis.try_normalize();
    let Some((x, z)) = x.zip(edges.x_axis.cross(edges.y_axis).try_normalize()) else {
        return Err("the first two vectors of the Lattice are zero or parallel".to_owned());
    };
    log::warn!("the Lattice is not upright, so the frame is rotated to put its first edge along x");
    let rotation = DMat3::from_cols(x, z.cross(x), z).transpose();
    let rotate = |vector: &mut [f64; 3]| *vector = (rotation * DVec3::from(*vector)).into();
    frame.geometry.move_centres(rotate);
    let vectors = frame.velocities.iter_mut().chain(&mut frame.spins);
    vectors.flatten().for_each(rotate);
    *edges = rotation * *edges;
    *origin = rotation * *origin;
    // A left-handed cell becomes right-handed by reversing its third edge, and starting from that
    // edge's other end.
    if edges.z_axis.z < 0.0 {
        *origin += edges.z_axis;
        edges.z_axis = -edges.z_axis;
        for image in frame.images.iter_mut().flatten() {
            image[2] = image[2].saturating_neg();
        }
    }
    Ok(())
}
