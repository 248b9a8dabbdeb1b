//! A finished picture.

use std::io::Write;
use std::path::Path;

use crate::io::atomic;
use crate::io::fault::Fault;
use crate::{Error, Result};

/// Pixels of red, green and blue, a byte each.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    size: [u32; 2],
    pixels: Vec<[u8; 3]>,
}

impl Picture {
    /// A picture of this width and height, from its pixels row by row from the top.
    ///
    /// # Errors
    /// If there are none, or not as many as the size says.
    pub fn new(size: [u32; 2], pixels: Vec<[u8; 3]>) -> Result<Self> {
        if pixels.is_empty() || pixels.len() as u64 != u64::from(size[0]) * u64::from(size[1]) {
            let reason = format!("{} were given for a size of {size:?}", pixels.len());
            return Err(Error::setting("pixels", reason));
        }
        Ok(Self { size, pixels })
    }

    /// The width and the height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The pixels, row by row from the top.
    pub fn pixels(&self) -> &[[u8; 3]] {
        &self.pixels
    }

    /// Checks, before any work, that [`save`](Self::save) can write there.
    ///
    /// # Errors
    /// If the name does not end in `.png`, or no file can be made in that folder.
    pub fn check_path(path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        if !path
            .extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("png"))
        {
            return Err(
                Fault::new("pictures are written as PNG, so the name must end in .png")
                    .in_file(path),
            );
        }
        atomic::draft(path)
            .map(drop)
            .map_err(|fault| fault.in_file(path))
    }

    /// Writes a PNG file, whole or not at all.
    ///
    /// # Errors
    /// As for [`check_path`](Self::check_path), or if writing fails.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        Self::check_path(path)?;
        let written = atomic::replace(path, |out| {
            Ok(self.encode(out).map_err(std::io::Error::from)?)
        });
        written.map(drop).map_err(|fault| fault.in_file(path))
    }

    fn encode(&self, out: impl Write) -> Result<(), png::EncodingError> {
        let mut encoder = png::Encoder::new(out, self.size[0], self.size[1]);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        writer.finish()
    }
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter
            .debug_struct("Picture")
            .field("size", &self.size)
            .finish_non_exhaustive()
    }
}
