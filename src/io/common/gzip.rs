//! Reading and writing text that is compressed with gzip.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};

use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;

use super::fault::Outcome;
use super::source::Source;

pub const MAGIC: &[u8] = &[0x1f, 0x8b];

/// Columns of numbers compress about three to one, and a lattice twenty to one. A far higher ratio
/// is taken for a decompression bomb.
const MAX_RATIO: u64 = 200;
/// This much may be decompressed whatever the ratio.
const FREE_BYTES: u64 = 16 << 20;

pub fn decompressed(packed: Source) -> Source {
    // `Take` is here only to count the compressed bytes, by how far its limit has fallen.
    let decoder = MultiGzDecoder::new(packed.take(u64::MAX));
    Box::new(BufReader::new(Bounded {
        decoder,
        bytes_out: 0,
    }))
}

/// A decoder that fails once its output passes [`MAX_RATIO`] times its input.
struct Bounded<R> {
    decoder: MultiGzDecoder<io::Take<R>>,
    bytes_out: u64,
}

impl<R: BufRead> Read for Bounded<R> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(bytes).map_err(|error| {
            let cause = match error.kind() {
                ErrorKind::UnexpectedEof => "truncated",
                ErrorKind::InvalidInput | ErrorKind::InvalidData => "damaged",
                _ => return error,
            };
            io::Error::other(format!("the gzip stream is {cause} ({error})"))
        })?;
        self.bytes_out += count as u64;
        let bytes_in = u64::MAX - self.decoder.get_ref().limit();
        if self.bytes_out > FREE_BYTES + MAX_RATIO * bytes_in {
            return Err(io::Error::other(format!(
                "the gzip stream unpacks past the limit of 16 MiB and {MAX_RATIO} times its size; \
                 if that is meant, unpack it with gunzip"
            )));
        }
        Ok(count)
    }
}

/// Calls `write`, compressing its output if `is_gzipped`. Each call makes a whole gzip member, so
/// the file is valid between calls.
pub fn member(
    out: &mut dyn Write,
    is_gzipped: bool,
    write: impl FnOnce(&mut dyn Write) -> Outcome<()>,
) -> Outcome<()> {
    if !is_gzipped {
        return write(out);
    }
    let mut encoder = GzEncoder::new(out, Compression::new(3));
    write(&mut encoder)?;
    Ok(encoder.try_finish()?)
}
