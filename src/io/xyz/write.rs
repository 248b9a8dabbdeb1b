//! Writing a frame as XYZ.

use std::io::Write;

use super::properties::NO_ELEMENT;
use crate::io::common::fault::{Fault, Outcome, excerpt};
use crate::io::common::forms;
use crate::io::common::text::{Cells, write_lines};
use crate::io::frame::Frame;

/// The chemical symbols. ASE accepts nothing else as a species.
const ELEMENTS: &str = "X H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni \
    Cu Zn Ga Ge As Se Br Kr Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd \
    Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi Po At Rn Fr Ra Ac Th Pa U \
    Np Pu Am Cm Bk Cf Es Fm Md No Lr Rf Db Sg Bh Hs Mt Ds Rg Cn Nh Fl Mc Lv Ts Og";

pub fn write_plain(out: &mut dyn Write, frame: &Frame) -> Outcome<()> {
    checked_names(frame)?;
    writeln!(out, "{}\nwritten by cellide", frame.total())?;
    frame.for_each_run(|run, _| {
        write_lines(out, run.len(), b' ', |cells, body| {
            cells.push(type_of(run, body));
            cells.floats(run.geometry.sphere(body).0);
        })
    })
}

/// With `is_legacy`, the columns are those of the first release.
pub fn write_extended(out: &mut dyn Write, frame: &Frame, is_legacy: bool) -> Outcome<()> {
    let names = checked_names(frame)?;
    let is_element = |name: &String| ELEMENTS.split(' ').any(|symbol| symbol == name);
    let has_labels = !names.iter().all(is_element);
    let is_integer = |name: &String| {
        name.parse()
            .is_ok_and(|kind: i32| kind.to_string() == *name)
    };
    let are_integers = names.iter().all(is_integer);
    let has_radii = frame.geometry.spheres().is_some();
    // ASE computes velocities from momenta and masses. If the file has no masses it uses the
    // element's, or 1 for X. So momenta are written only where we know the mass that it will use.
    let is_mass_known = frame.masses.is_some() || has_labels || names.is_empty();
    let moving = frame.velocities.as_ref().filter(|_| is_mass_known);
    // OVITO takes the types from whichever of `type` and `species` comes first.
    let type_leads = has_labels && !is_legacy;
    let type_trails = has_labels && is_legacy;
    let type_triple = if are_integers {
        ":type:I:1"
    } else {
        ":type:S:1"
    };
    // OVITO and ASE have different names for the masses. OVITO's name for the half extents is also
    // used for ellipsoids, so it cannot replace ours.
    let ovito_masses = frame.masses.as_ref().filter(|_| !is_legacy);
    let ovito_shapes = frame.forms.as_ref().filter(|_| !is_legacy);
    let groups = [
        (
            true,
            if type_leads {
                type_triple
            } else {
                ":species:S:1"
            },
        ),
        (true, ":pos:R:3"),
        (type_leads, ":species:S:1"),
        (has_radii, ":radius:R:1"),
        (frame.velocities.is_some(), ":velo:R:3"),
        (frame.masses.is_some(), ":masses:R:1"),
        (moving.is_some(), ":momenta:R:3"),
        (frame.ids.is_some(), ":id:I:1"),
        (type_trails, type_triple),
        (frame.images.is_some(), ":image:I:3"),
        (frame.spins.is_some(), ":omega:R:3"),
        (frame.frozen.is_some(), ":frozen:I:1"),
        (frame.forms.is_some(), ":half_extents:R:3:orientation:R:4"),
        (ovito_masses.is_some(), ":mass:R:1"),
        (ovito_shapes.is_some(), ":aspherical_shape:R:3"),
    ];
    let list = groups.map(|(is_present, triple)| if is_present { triple } else { "" });
    writeln!(out, "{}", frame.total())?;
    write_comment(out, frame, list.concat().trim_start_matches(':'))?;
    let row = |cells: &mut Cells, frame: &Frame, body: usize| {
        let (centre, radius) = frame.geometry.sphere(body);
        let mass = frame.masses.as_ref().map(|column| column[body]);
        let name = type_of(frame, body);
        cells.push(if type_trails { NO_ELEMENT } else { name });
        cells.floats(centre);
        if type_leads {
            cells.push(NO_ELEMENT);
        }
        cells.floats(has_radii.then_some(radius));
        cells.floats(frame.velocities.iter().flat_map(|column| column[body]));
        cells.floats(mass);
        let velocity = moving
            .and(frame.velocities.as_ref())
            .into_iter()
            .flat_map(|column| column[body]);
        cells.floats(velocity.map(|part| part * mass.unwrap_or(1.0)));
        cells.integers(frame.ids.iter().map(|column| column[body]));
        if type_trails {
            cells.push(name);
        }
        cells.integers(frame.images.iter().flat_map(|column| column[body]));
        cells.floats(frame.spins.iter().flat_map(|column| column[body]));
        cells.integers(frame.frozen.iter().map(|column| u8::from(column[body])));
        cells.floats(forms::cells(frame, body));
        cells.floats(ovito_masses.and(mass));
        cells.floats(
            ovito_shapes
                .iter()
                .flat_map(|all| forms::half_extents(&all[body])),
        );
    };
    frame.for_each_run(|run, _| {
        write_lines(out, run.len(), b' ', |cells, body| row(cells, run, body))
    })
}

fn write_comment(out: &mut dyn Write, frame: &Frame, properties: &str) -> Outcome<()> {
    let domain = &frame.domain;
    let spaced = |values: &[f64]| {
        let texts: Vec<_> = values.iter().map(|value| format!("{value:?}")).collect();
        texts.join(" ")
    };
    if domain.min() != domain.max() {
        let lattice = spaced([0, 1, 2].map(|axis| domain.edge(axis)).as_flattened());
        let origin = spaced(&domain.min());
        write!(out, "Lattice=\"{lattice}\" Origin=\"{origin}\" ")?;
    }
    let pbc = [0, 1, 2].map(|axis| if domain.is_periodic(axis) { "T" } else { "F" });
    let pbc = pbc.join(" ");
    write!(out, "Properties={properties} pbc=\"{pbc}\"")?;
    if domain.dim() == 2 {
        write!(out, " dim=2")?;
    }
    if let Some(step) = frame.step {
        write!(out, " Step={step}")?;
    }
    if let Some(time) = frame.time {
        write!(out, " Time={time:?}")?;
    }
    Ok(writeln!(out)?)
}

fn type_of(frame: &Frame, body: usize) -> &str {
    (frame.types.as_ref()).map_or(NO_ELEMENT, |types| {
        &types.names()[types.indices()[body] as usize]
    })
}

/// The type names, if all can be written. Readers split a row at blanks, and agree on no way to
/// quote one.
fn checked_names(frame: &Frame) -> Outcome<&[String]> {
    let names = frame.types.as_ref().map_or(&[][..], |types| types.names());
    let is_unfit = |name: &&String| {
        name.is_empty()
            || name.starts_with(['#', '\''])
            || name.contains(|c: char| c == '"' || c.is_whitespace() || c.is_control())
    };
    match names.iter().find(is_unfit) {
        Some(name) => Err(Fault::new(format!(
            "the type {} must be one word with no quotes and no leading # to go in an XYZ file; \
             rename it, or use .csv, .dump or .gsd",
            excerpt(name)
        ))),
        None => Ok(names),
    }
}
