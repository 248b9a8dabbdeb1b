//! The loads on walls, contacts and grains, written for ParaView.

use std::path::PathBuf;

use glam::{DMat3, DVec3};

use crate::io::polydata::{PolyData, PolyDataFile};
use crate::job::outputs::Outputs;
use crate::job::stepping::Job;
use crate::{Forces, Partner, Result};

/// The paths for walls, contacts and grains, in that order.
pub fn paths(outputs: &Outputs) -> [Option<PathBuf>; 3] {
    let contacts = outputs
        .contacts
        .clone()
        .filter(|path| PolyDataFile::suits(path));
    [
        outputs.wall_loads.clone(),
        contacts,
        outputs.grain_loads.clone(),
    ]
}

/// The sums from which each triangle's mean load comes. They begin again with each stage, since that is
/// when a machine changes.
#[derive(Default)]
pub struct MeanLoads {
    /// The stages begun and the number of samples, and then each triangle's pressure and shear.
    pub sums: Vec<f64>,
}

impl MeanLoads {
    pub fn add(&mut self, job: &Job, forces: &Forces) {
        let loads = triangle_loads(forces);
        let stage = job.stages_begun() as f64;
        if self.sums.len() != 2 + loads.len() || self.sums[0] != stage {
            self.sums = vec![0.0; 2 + loads.len()];
            self.sums[0] = stage;
        }
        self.sums[1] += 1.0;
        (self.sums[2..].iter_mut().zip(loads)).for_each(|(sum, load)| *sum += load);
    }

    /// The loads now, if the walls have changed since the last sample.
    fn means(&self, job: &Job, now: &[f64]) -> Vec<f64> {
        match &self.sums[..] {
            [stage, samples, sums @ ..]
                if *stage == job.stages_begun() as f64 && sums.len() == now.len() =>
            {
                sums.iter().map(|sum| sum / samples).collect()
            }
            _ => now.to_vec(),
        }
    }
}

/// The pressure and then the shear on each triangle of each wall.
fn triangle_loads(forces: &Forces) -> Vec<f64> {
    let loads = (0..forces.walls().len()).flat_map(|wall| forces.triangles(wall));
    loads.flat_map(|load| [load.pressure, load.shear]).collect()
}

/// What goes into the file at this position among the [`paths`].
pub fn poly_data(
    position: usize,
    job: &Job,
    forces: &Forces,
    means: &MeanLoads,
) -> Result<PolyData> {
    let mut data = PolyData {
        time: job.simulation().time(),
        points: Vec::new(),
        corners: 3 - position,
        cells: Vec::new(),
        columns: Vec::new(),
    };
    match position {
        0 => add_walls(&mut data, job, forces, means),
        1 => add_contacts(&mut data, forces),
        _ => add_grains(&mut data, job, forces)?,
    }
    Ok(data)
}

fn add_walls(data: &mut PolyData, job: &Job, forces: &Forces, means: &MeanLoads) {
    let simulation = job.simulation();
    let box_walls = forces.walls().len() - simulation.walls().len();
    let mut numbers = Vec::new();
    for wall in 0..simulation.walls().len() {
        if let Some(mesh) = simulation.wall_at_rest(wall).triangles() {
            let first = data.points.len() as u32;
            data.points.extend(mesh.vertices());
            data.cells.extend(
                mesh.triangles()
                    .iter()
                    .flatten()
                    .map(|corner| first + corner),
            );
            numbers.resize(data.cells.len() / 3, (box_walls + wall) as f64);
        }
    }
    let now = triangle_loads(forces);
    let means = means.means(job, &now);
    let every_other =
        |loads: &[f64], first: usize| loads.iter().skip(first).step_by(2).copied().collect();
    data.columns = vec![
        ("wall", 1, numbers),
        ("pressure", 1, every_other(&now, 0)),
        ("shear", 1, every_other(&now, 1)),
        ("mean_pressure", 1, every_other(&means, 0)),
        ("mean_shear", 1, every_other(&means, 1)),
    ];
}

fn add_contacts(data: &mut PolyData, forces: &Forces) {
    let mut vectors = Vec::new();
    let [mut normal_forces, mut overlaps, mut walls] = [const { Vec::new() }; 3];
    for contact in forces.contacts() {
        data.points
            .extend(forces.line_of(&contact).map(|end| end.to_array()));
        vectors.extend(contact.force);
        normal_forces.push(DVec3::from(contact.force).dot(contact.normal.into()));
        overlaps.push(contact.overlap);
        walls.push(match contact.partner {
            Partner::Body(_) => -1.0,
            Partner::Wall(wall) => f64::from(wall),
        });
    }
    data.cells = (0..data.points.len() as u32).collect();
    data.columns = vec![
        ("force", 3, vectors),
        ("normal_force", 1, normal_forces),
        ("overlap", 1, overlaps),
        ("wall", 1, walls),
    ];
}

fn add_grains(data: &mut PolyData, job: &Job, forces: &Forces) -> Result<()> {
    let state = job.simulation().state()?;
    let grains = state.particles();
    let ids = job
        .labels()
        .frame(&state)
        .ids
        .unwrap_or_else(|| (0..grains.len() as i64).collect());
    let loads = forces.grains();
    let dim = job.simulation().domain().dim() as f64;
    let trace = |stress: &[[f64; 3]; 3]| DMat3::from_cols_array_2d(stress).diagonal().element_sum();
    data.points = grains.iter().map(|grain| grain.position).collect();
    data.cells = (0..grains.len() as u32).collect();
    data.columns = vec![
        ("id", 1, ids.into_iter().map(|id| id as f64).collect()),
        (
            "radius",
            1,
            grains.iter().map(|grain| grain.radius).collect(),
        ),
        (
            "v",
            3,
            grains.iter().flat_map(|grain| grain.velocity).collect(),
        ),
        (
            "force",
            3,
            loads.iter().flat_map(|load| load.force).collect(),
        ),
        (
            "stress",
            9,
            loads
                .iter()
                .flat_map(|load| load.stress)
                .flatten()
                .collect(),
        ),
        (
            "pressure",
            1,
            loads.iter().map(|load| trace(&load.stress) / dim).collect(),
        ),
    ];
    Ok(())
}
