//! The triangles of a file, before their corners are welded.

use crate::Result;
use crate::io::common::fault::{Fault, Outcome, check_memory};
use crate::query::{Mesh, finite};

pub type Point = [f64; 3];

#[derive(Default)]
pub struct Triangles(Vec<[Point; 3]>);

impl Triangles {
    pub fn push(&mut self, corners: [Point; 3]) -> Outcome<()> {
        let count = self.0.len();
        if count == Mesh::MAX_TRIANGLES {
            return Err(Fault::new(format!(
                "has more than the limit of {count} triangles; simplify it"
            )));
        }
        if count == self.0.capacity() {
            // A full list doubles.
            check_memory(count, "further triangles", size_of::<[Point; 3]>())?;
        }
        self.0.push(corners);
        Ok(())
    }

    pub fn welded(self) -> Result<Mesh> {
        Mesh::welded(&self.0)
    }
}

/// Refuses a vertex that [`Mesh::new`] would, while its place in the file is still known.
pub fn check_vertex(vertex: Point) -> std::result::Result<Point, String> {
    let checked = finite("vertex", vertex);
    checked.map(Into::into).map_err(|error| error.to_string())
}
