//! Plays a [`Source`] in the viewer: a job step by step, or a particle file frame by frame.

use std::path::Path;
use std::pin::Pin;

use super::source::{Frames, Source};
use super::stepping::Job;
use crate::io::Frame;
use crate::render::{Annotations, Playback, Renderer, Subject, Viewer};
use crate::scene::Preset;
use crate::{Result, Simulation};

impl<'a> From<&'a Job> for Subject<'a> {
    fn from(job: &'a Job) -> Self {
        let labels = job.labels();
        let annotations = Annotations {
            body_meshes: &labels.body_meshes,
            type_names: labels.type_names(),
            has_flow: labels.has_flow(),
            default_tracer: (job.preset() == Some(Preset::Mix)).then_some(0),
        };
        Self::annotated(job.simulation(), annotations)
    }
}

impl Viewer {
    /// Opens the source, and sets it running.
    ///
    /// # Errors
    /// As for [`Source::job`] and [`View::fit`](crate::render::View::fit), or if a particle file
    /// cannot be read.
    pub fn new(source: Source, renderer: Renderer) -> Result<Self> {
        Self::playing(open(source)?, renderer)
    }
}

struct OpenSource {
    source: Source,
    content: Content,
}

enum Content {
    Job(Box<Job>),
    File {
        frame: Box<Frame>,
        number: u64,
        later_frames: Frames,
    },
}

fn open(source: Source) -> Result<Box<dyn Playback>> {
    let content = match source.job()? {
        Some(mut job) => {
            // The viewer runs until it is closed, however long the scene says that it is.
            job.stop_after_steps(u64::MAX);
            Content::Job(Box::new(job))
        }
        None => {
            let (first, later_frames) = source.frames()?;
            Content::File {
                frame: Box::new(first),
                number: 0,
                later_frames,
            }
        }
    };
    Ok(Box::new(OpenSource { source, content }))
}

impl Playback for OpenSource {
    fn name(&self) -> &Path {
        &self.source.name
    }

    fn subject(&self) -> Subject<'_> {
        match &self.content {
            Content::Job(job) => job.as_ref().into(),
            Content::File { frame, .. } => frame.as_ref().into(),
        }
    }

    fn simulation_mut(&mut self) -> Option<&mut Simulation> {
        match &mut self.content {
            Content::Job(job) => Some(job.simulation_mut()),
            Content::File { .. } => None,
        }
    }

    fn stage(&self) -> Option<&str> {
        match &self.content {
            Content::Job(job) => job.stage(),
            Content::File { .. } => None,
        }
    }

    fn frame_number(&self) -> Option<u64> {
        match self.content {
            Content::Job(_) => None,
            Content::File { number, .. } => Some(number),
        }
    }

    fn advance(&mut self, count: u64) -> Pin<Box<dyn Future<Output = Result<bool>> + '_>> {
        Box::pin(async move {
            match &mut self.content {
                Content::Job(job) => _ = job.advance_async(count).await?,
                Content::File {
                    frame,
                    number,
                    later_frames,
                } => {
                    for _ in 0..count {
                        let Some(next) = later_frames.next().transpose()? else {
                            return Ok(false);
                        };
                        **frame = next;
                        *number += 1;
                    }
                }
            }
            Ok(true)
        })
    }

    fn reopen(&self) -> Result<Box<dyn Playback>> {
        open(self.source.clone())
    }
}
