//! Where bodies lie in the caller's buffer.

use super::binding::{WORD, bind, words};
use crate::device::buffer::Buffer;
use crate::device::gpu::Gpu;
use crate::device::recorder::Recorder;
use crate::geometry::MAX_EXCLUSIONS;
use crate::search::gpu::resident::{Format, Index, Input, Live, Space};
use crate::{Error, Result};

const NAME: &str = "bodies";

/// Describes `count` records of f32 bodies in a buffer with `STORAGE` usage.
///
/// Records are `stride` bytes apart, and each field is given as its offset within a record. All
/// strides and offsets are multiples of 4. A position is three floats, or two in a 2D domain.
/// Bodies that are not finite, are inverted or have a negative radius are skipped.
#[derive(Clone, Copy, Debug)]
pub struct BodyBuffer<'a> {
    buffer: &'a wgpu::Buffer,
    count: u32,
    stride: u64,
    offset: u64,
    low: u64,
    high: Option<u64>,
    radius: Option<u64>,
    filter: Option<u64>,
    world: Option<u64>,
    exclusions: Option<(u64, u32)>,
    enabled: Option<(u64, u32)>,
    counter: Option<(&'a wgpu::Buffer, u64)>,
}

impl<'a> BodyBuffer<'a> {
    /// Points, which pair when they are within the finder's margin.
    pub fn points(buffer: &'a wgpu::Buffer, count: u32, stride: u64, position: u64) -> Self {
        Self {
            buffer,
            count,
            stride,
            offset: 0,
            low: position,
            high: None,
            radius: None,
            filter: None,
            world: None,
            exclusions: None,
            enabled: None,
            counter: None,
        }
    }

    /// Spheres, from the offsets of `[centre, radius]`.
    pub fn spheres(
        buffer: &'a wgpu::Buffer,
        count: u32,
        stride: u64,
        [centre, radius]: [u64; 2],
    ) -> Self {
        Self::points(buffer, count, stride, centre).with_radius(radius)
    }

    /// Axis-aligned boxes, from the offsets of `[min, max]`.
    pub fn boxes(buffer: &'a wgpu::Buffer, count: u32, stride: u64, [min, max]: [u64; 2]) -> Self {
        Self {
            high: Some(max),
            ..Self::points(buffer, count, stride, min)
        }
    }

    /// Swells each body by the f32 at `field`. This mixes shapes in one set of boxes: a sphere is
    /// a box with equal corners, and a plain box has a radius of zero.
    #[must_use]
    pub fn with_radius(mut self, field: u64) -> Self {
        self.radius = Some(field);
        self
    }

    /// Starts the first record `offset` bytes into the buffer.
    #[must_use]
    pub fn with_offset(mut self, offset: u64) -> Self {
        self.offset = offset;
        self
    }

    /// Reads a [`Filter`](crate::Filter) at `field`: a u32 of groups, then a u32 mask.
    #[must_use]
    pub fn with_filters(mut self, field: u64) -> Self {
        self.filter = Some(field);
        self
    }

    /// Reads the number of each body's [world](crate::Bodies::with_worlds), a u32 at `field`.
    #[must_use]
    pub fn with_worlds(mut self, field: u64) -> Self {
        self.world = Some(field);
        self
    }

    /// Reads `count` [exclusion ids](crate::Bodies::with_exclusions), from one to four u32 values
    /// that start at `field`.
    #[must_use]
    pub fn with_exclusions(mut self, field: u64, count: u32) -> Self {
        self.exclusions = Some((field, count));
        self
    }

    /// Skips each body whose u32 at `field` has none of `bits` set.
    #[must_use]
    pub fn with_enabled(mut self, field: u64, bits: u32) -> Self {
        self.enabled = Some((field, bits));
        self
    }

    /// Takes the number of bodies, when the search runs, from the u32 at `offset` in a buffer with
    /// `STORAGE` usage. The count given on the host becomes its upper limit.
    #[must_use]
    pub fn with_count_from(mut self, buffer: &'a wgpu::Buffer, offset: u64) -> Self {
        self.counter = Some((buffer, offset));
        self
    }

    /// Checks the description against the device, for positions of `dim` floats.
    pub(super) fn check(&self, gpu: &Gpu, dim: u32) -> Result<Checked> {
        let stride = words(NAME, "stride", self.stride)?;
        let place = |what, field, length| self.place(what, field, length);
        let optional = |what, field: Option<u64>, length| {
            field.map(|field| place(what, field, length)).transpose()
        };
        let low = place("position", self.low, dim)?;
        let flags = optional("enabled word", self.enabled.map(|(field, _)| field), 1)?;
        let exclusions = self.exclusions.map(|(field, count)| {
            if !(1..=MAX_EXCLUSIONS).contains(&(count as usize)) {
                let reason = format!("{count} exclusion ids were asked for, and a body has 1 to 4");
                return Err(Error::setting(NAME, reason));
            }
            Ok((place("list of exclusion ids", field, count)?, count))
        });
        let mut format = Format {
            offset: 0,
            stride,
            high: optional("high corner", self.high, dim)?,
            radius: optional("radius", self.radius, 1)?,
            filter: optional("filter", self.filter, 2)?,
            world: optional("world", self.world, 1)?,
            exclusions: exclusions.transpose()?,
        };
        let end = self
            .offset
            .saturating_add(self.stride * u64::from(self.count));
        let bodies;
        (bodies, format.offset) = match self.count {
            // A binding cannot be empty.
            0 => (
                Buffer::storage_with(gpu, "no bodies", wgpu::BufferUsages::empty(), WORD),
                0,
            ),
            _ => bind(gpu, NAME, self.buffer, self.offset..end)?,
        };
        format.check_fits(gpu, self.count as usize)?;
        let counter = self.counter.map(|(buffer, offset)| {
            bind(gpu, "count", buffer, offset..offset.saturating_add(WORD))
        });
        Ok(Checked {
            bodies,
            format,
            count: self.count,
            low,
            enabled: flags.zip(self.enabled.map(|(_, bits)| bits)),
            counter: counter.transpose()?,
        })
    }

    /// The word at which a field of `length` words starts.
    fn place(&self, what: &str, field: u64, length: u32) -> Result<u32> {
        let place = words(NAME, &format!("offset of the {what}"), field)?;
        let end = field + WORD * u64::from(length);
        let stride = self.stride;
        if end > stride {
            let reason = format!("the {what} ends at byte {end}, past the stride of {stride}");
            return Err(Error::setting(NAME, reason));
        }
        Ok(place)
    }
}

/// A description of bodies that has passed `BodyBuffer::check`, so that binding it cannot raise a
/// wgpu error.
pub(super) struct Checked {
    bodies: Buffer,
    format: Format,
    pub count: u32,
    low: u32,
    enabled: Option<(u32, u32)>,
    counter: Option<(Buffer, u32)>,
}

impl Checked {
    pub fn has_worlds(&self) -> bool {
        self.format.world.is_some()
    }

    pub fn record(
        &self,
        recorder: &mut Recorder,
        space: &Space,
        index: &mut Index,
        is_shared: bool,
    ) {
        let input = Input {
            bodies: &self.bodies,
            format: self.format,
            count: self.count,
            is_shared,
        };
        let live = Live {
            low: self.low,
            enabled: self.enabled,
            count: self
                .counter
                .as_ref()
                .map(|(buffer, place)| (buffer, *place)),
        };
        index.record_live(recorder, space, input, live);
    }
}
