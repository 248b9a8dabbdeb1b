//! Encodes the host's bodies as f32 and copies them to the device. They are validated on the way, so
//! the host reads each body once.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use wgpu::WriteOnly;

use super::frame::{Encoded, Frame};
use super::index::{Format, Input};
use super::layout::FAR;
use crate::device::buffer::Buffer;
use crate::device::gpu::Gpu;
use crate::device::staging::{Staging, pieces};
use crate::geometry::is_valid_body;
use crate::geometry::{Bodies, Body, Slice, with_slice};
use crate::parallel;
use crate::search::{Settings, Tile};
use crate::{Aabb, Result};

/// Few enough to stay in a core's cache between their check and their copy.
const BODIES_PER_TASK: usize = 1 << 12;

/// The tightest format that holds `bodies`.
pub fn format_of(bodies: Bodies) -> Format {
    let (high, radius, words) = match bodies.slice {
        Slice::Points32(_) | Slice::Points64(_) => (None, None, 3),
        Slice::Spheres32(_) | Slice::Spheres64(_) => (None, Some(3), 4),
        Slice::Boxes32(_) | Slice::Boxes64(_) => (Some(3), None, 6),
        Slice::Mixed32(_) | Slice::Mixed64(_) => (Some(3), Some(6), 7),
    };
    let mut stride = words;
    let mut field = |words: u32| {
        stride += words;
        stride - words
    };
    let filter = bodies.filters.map(|_| field(2));
    let world = bodies.worlds.map(|_| field(1));
    let exclusions = (bodies.exclusions).map(|(_, each)| (field(each as u32), each as u32));
    Format {
        offset: 0,
        stride,
        high,
        radius,
        filter,
        world,
        exclusions,
    }
}

/// One of a tile's sets, and the frame in which it goes to the device.
pub struct Upload<'a> {
    pub tile: &'a Tile<'a>,
    pub set: usize,
    pub frame: &'a Frame,
}

impl Upload<'_> {
    /// Fills `buffer` with the set, which must fit a binding.
    pub async fn write(
        &self,
        gpu: &Gpu,
        staging: &mut Staging,
        buffer: &mut Buffer,
    ) -> Result<Encoded> {
        let count = self.tile.count(self.set);
        let record_bytes = 4 * self.format().stride as usize;
        buffer.resize(gpu, self.bytes());
        let encoded = Mutex::new(Encoded::default());
        staging
            .upload(gpu, buffer, count, record_bytes, |first, chunk| {
                let tasks = pieces(chunk, BODIES_PER_TASK * record_bytes).into_iter();
                let firsts = (first..).step_by(BODIES_PER_TASK);
                parallel::for_each_with(tasks.zip(firsts), Vec::new, |words, (piece, first)| {
                    let of_piece = self.fill(first, piece, words);
                    let mut encoded = parallel::lock(&encoded);
                    *encoded = encoded.join(of_piece);
                });
            })
            .await?;
        let encoded = encoded.into_inner().unwrap_or_else(PoisonError::into_inner);
        if encoded.is_invalid {
            // This finds the first bad body, and says what is wrong with it.
            self.tile.search.validate_bodies()?;
        }
        Ok(encoded)
    }

    /// What [`write`](Self::write) left in `buffer`.
    pub fn input<'b>(&self, buffer: &'b Buffer) -> Input<'b> {
        Input {
            bodies: buffer,
            format: self.format(),
            count: self.tile.count(self.set) as u32,
            is_shared: self.tile.search.against.is_some(),
        }
    }

    /// The room that the set takes on the device. A binding cannot be empty.
    pub fn bytes(&self) -> u64 {
        4 * u64::from(self.format().stride) * self.tile.count(self.set).max(1) as u64
    }

    fn format(&self) -> Format {
        format_of(self.tile.source(self.set))
    }

    /// Fills `piece` with the bodies from `first` on. `words` is scratch space.
    fn fill(&self, first: usize, mut piece: WriteOnly<[u8]>, words: &mut Vec<u32>) -> Encoded {
        let count = piece.len() / (4 * self.format().stride as usize);
        if let Some((floats, encoded)) = self.plain(first..first + count, words) {
            piece.copy_from_slice(bytemuck::cast_slice(floats));
            return encoded;
        }
        words.resize(piece.len() / 4, 0);
        let encoded = self.encode(first, words);
        piece.copy_from_slice(bytemuck::cast_slice(words));
        encoded
    }

    /// These bodies as floats, if they are valid and need no change but rounding. Bodies that are
    /// f32 already are not copied.
    fn plain<'s>(
        &'s self,
        places: Range<usize>,
        words: &'s mut Vec<u32>,
    ) -> Option<(&'s [f32], Encoded)> {
        let bodies = self.tile.source(self.set);
        let limits = self.frame.plain_limits()?;
        if !self.tile.is_whole() || self.format().has_labels() {
            return None;
        }
        let mut is_rounded = false;
        let floats: &[f32] = match bodies.slice {
            Slice::Points32(points) => points[places].as_flattened(),
            Slice::Points64(points) => round(words, &mut is_rounded, points[places].as_flattened()),
            Slice::Spheres32(spheres) => bytemuck::cast_slice(&spheres[places]),
            Slice::Spheres64(spheres) => round(
                words,
                &mut is_rounded,
                bytemuck::cast_slice(&spheres[places]),
            ),
            Slice::Boxes32(boxes) => bytemuck::cast_slice(upright(&boxes[places])?),
            Slice::Boxes64(boxes) => round(
                words,
                &mut is_rounded,
                bytemuck::cast_slice(upright(&boxes[places])?),
            ),
            Slice::Mixed32(_) | Slice::Mixed64(_) => return None,
        };
        let [x, y, z, radius] = if self.format().radius.is_some() {
            // The radius keeps its sign bit, so a negative one compares as above every limit.
            largest(floats, [MAGNITUDE, MAGNITUDE, MAGNITUDE, !0])
        } else {
            let [x, y, z] = largest(floats, [MAGNITUDE; 3]);
            [x, y, z, 0]
        };
        let is_near = [x, y, z]
            .iter()
            .zip(limits)
            .all(|(&bits, limit)| bits <= limit.to_bits());
        let length = |bits| f64::from(f32::from_bits(bits));
        let encoded = Encoded {
            is_rounded,
            reach: [x, y, z].map(|bits| length(bits) + length(radius)),
            ..Encoded::default()
        };
        (is_near && radius <= FAR.to_bits()).then_some((floats, encoded))
    }

    /// Fills `words` with the bodies from `first` on, moved into the frame.
    fn encode(&self, first: usize, words: &mut [u32]) -> Encoded {
        let bodies = self.tile.source(self.set);
        let format = format_of(bodies);
        let Settings { domain, margin, .. } = self.tile.search.settings;
        let mut encoded = Encoded::default();
        let records = (first..).zip(words.chunks_exact_mut(format.stride as usize));
        with_slice!(bodies.slice, slice => for (place, record) in records {
            let index = self.tile.index(self.set, place);
            let body = slice[index].rounded();
            encoded.is_invalid |= !is_valid_body(&body, domain, *margin);
            let (low, high, radius) = self.frame.encode(&body, &mut encoded);
            let filter = bodies.filter(index);
            put(record, Some(0), low.map(f32::to_bits));
            put(record, format.high, high.map(f32::to_bits));
            put(record, format.radius, [radius.to_bits()]);
            put(record, format.filter, [filter.groups, filter.mask]);
            put(record, format.world, [bodies.world(index)]);
            if let Some((place, count)) = format.exclusions {
                let ids = &bodies.exclusion_ids(index)[..count as usize];
                record[place as usize..][..ids.len()].copy_from_slice(ids);
            }
        });
        encoded
    }
}

/// Rounds `doubles` into `words`, and notes whether that changed any.
fn round<'a>(words: &'a mut Vec<u32>, is_rounded: &mut bool, doubles: &[f64]) -> &'a [f32] {
    words.resize(doubles.len(), 0);
    let mut changed_bits = 0;
    for (word, &double) in words.iter_mut().zip(doubles) {
        *word = (double as f32).to_bits();
        changed_bits |= f64::from(double as f32).to_bits() ^ double.to_bits();
    }
    *is_rounded = changed_bits != 0;
    bytemuck::cast_slice(words)
}

/// The boxes, unless one is inverted.
fn upright<T: PartialOrd>(boxes: &[Aabb<T>]) -> Option<&[Aabb<T>]> {
    let is_inverted = |body: &&Aabb<T>| (0..3).any(|axis| body.min[axis] > body.max[axis]);
    (boxes.iter().filter(is_inverted).count() == 0).then_some(boxes)
}

/// The bits of a float without its sign. As integers they sort by magnitude, with NaN last.
const MAGNITUDE: u32 = u32::MAX >> 1;

/// The largest masked bits in each column of `floats`.
fn largest<const COLUMNS: usize>(floats: &[f32], masks: [u32; COLUMNS]) -> [u32; COLUMNS] {
    // A whole number of rows and of vectors, so that the inner loop is vectorised.
    const LANES: usize = 24;
    let lane_masks: [u32; LANES] = std::array::from_fn(|lane| masks[lane % COLUMNS]);
    let mut lanes = [0; LANES];
    let mut include = |floats: &[f32]| {
        for ((most, mask), float) in lanes.iter_mut().zip(lane_masks).zip(floats) {
            *most = (float.to_bits() & mask).max(*most);
        }
    };
    let (whole, rest) = floats.as_chunks::<LANES>();
    whole.iter().for_each(|floats| include(floats));
    include(rest);
    std::array::from_fn(|column| {
        lanes[column..]
            .iter()
            .step_by(COLUMNS)
            .fold(0, |a, &b| a.max(b))
    })
}

#[inline(always)]
fn put<const N: usize>(record: &mut [u32], place: Option<u32>, words: [u32; N]) {
    if let Some(place) = place {
        record[place as usize..][..N].copy_from_slice(&words);
    }
}
