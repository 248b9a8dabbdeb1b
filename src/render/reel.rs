//! What the viewer plays: a job, step by step, or a file, frame by frame.

use glam::DVec3;

use super::source::Frames;
use super::{Renderer, Source, Subject, obstacle};
use crate::io::Frame;
use crate::job::Job;
use crate::{Error, Result};

const NO_SIMULATION: &str = "needs a simulation, and this is a particle file";

pub enum Reel {
    Job {
        job: Box<Job>,
        /// What turning gravity on gives.
        gravity: [f64; 3],
    },
    File {
        frame: Box<Frame>,
        number: u64,
        rest: Frames,
    },
}

impl Reel {
    pub fn open(source: &Source, renderer: &Renderer) -> Result<Self> {
        let Some(mut job) = source.job()? else {
            let (first, rest) = source.frames()?;
            return Ok(Self::File {
                frame: Box::new(first),
                number: 0,
                rest,
            });
        };
        job.stop_after_steps(u64::MAX);
        renderer.adopt(job.simulation_mut())?;
        let mut gravity = [0.0; 3];
        gravity[job.simulation().domain().dim() - 1] = -1.0;
        Ok(Self::Job {
            job: Box::new(job),
            gravity,
        })
    }

    pub fn subject(&self) -> Subject<'_> {
        match self {
            Self::Job { job, .. } => job.as_ref().into(),
            Self::File { frame, .. } => frame.as_ref().into(),
        }
    }

    /// Takes steps, or reads frames. Returns false at the end of a file.
    pub fn advance(&mut self, count: u64) -> Result<bool> {
        match self {
            Self::Job { job, .. } => _ = job.advance(count)?,
            Self::File {
                frame,
                number,
                rest,
            } => {
                for _ in 0..count {
                    let Some(next) = rest.next().transpose()? else {
                        return Ok(false);
                    };
                    (**frame, *number) = (next, *number + 1);
                }
            }
        }
        Ok(true)
    }

    /// Returns how many bodies were moved out of its way, and how many were taken out.
    pub fn add_obstacle(&mut self, sphere: (DVec3, f64), scene: f64) -> Result<[usize; 2]> {
        let Self::Job { job, .. } = self else {
            return Err(Error::setting("obstacle", NO_SIMULATION));
        };
        obstacle::add(job, sphere, scene)
    }

    pub fn toggle_gravity(&mut self) -> Result<()> {
        let Self::Job { job, gravity } = self else {
            return Err(Error::setting("gravity", NO_SIMULATION));
        };
        let present = job.simulation().gravity();
        if present == [0.0; 3] {
            return job.simulation_mut().set_gravity(*gravity);
        }
        *gravity = present;
        job.simulation_mut().set_gravity([0.0; 3])
    }
}
