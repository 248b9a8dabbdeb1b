//! Text within gzip, both ways.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};

use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;

use super::fault::Outcome;
use super::reader::Source;

pub const MAGIC: &[u8] = &[0x1f, 0x8b];

/// Numbers pack about three to one, and a lattice twenty. Far more is a file made to fill memory.
const MAX_RATIO: u64 = 200;
const FREE_BYTES: u64 = 16 << 20;

pub fn unpacked(packed: Source) -> Source {
    // The limit of a `Take` counts the bytes that pass.
    let decoder = MultiGzDecoder::new(packed.take(u64::MAX));
    Box::new(BufReader::new(Bounded { decoder, given: 0 }))
}

struct Bounded<R> {
    decoder: MultiGzDecoder<io::Take<R>>,
    given: u64,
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
        self.given += count as u64;
        let taken = u64::MAX - self.decoder.get_ref().limit();
        if self.given > FREE_BYTES + MAX_RATIO * taken {
            return Err(io::Error::other(format!(
                "the gzip stream unpacks past the limit of 16 MiB and {MAX_RATIO} times its size; \
                 if that is meant, unpack it with gunzip"
            )));
        }
        Ok(count)
    }
}

/// Writes plainly, or as one whole gzip member, so that the file is complete after each call.
pub fn member(
    out: &mut dyn Write,
    is_packed: bool,
    write: impl FnOnce(&mut dyn Write) -> Outcome<()>,
) -> Outcome<()> {
    if !is_packed {
        return write(out);
    }
    let mut encoder = GzEncoder::new(out, Compression::new(3));
    write(&mut encoder)?;
    Ok(encoder.try_finish()?)
}
