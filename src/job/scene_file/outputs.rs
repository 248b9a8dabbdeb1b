//! Reads a scene's `[output]` table.

use std::path::Path;

use super::node::{Node, Read};
use crate::job::outputs::Outputs;

/// The table's paths start at the scene file's `folder`.
pub fn read(table: &Node, folder: &Path) -> Read<Outputs> {
    let path = |key| table.read(key, |node| Ok(folder.join(node.text()?)));
    let period = |key| table.read(key, Node::period);
    let options = table
        .read("picture_options", Node::text)?
        .unwrap_or_default();
    Ok(Outputs {
        file: path("file")?,
        every: period("every")?,
        series: path("series")?,
        rdf: path("rdf")?,
        speeds: path("speeds")?,
        heights: path("heights")?,
        contacts: path("contacts")?,
        wall_loads: path("wall_loads")?,
        grain_loads: path("grain_loads")?,
        sample_every: period("sample_every")?,
        bins: period("bins")?.and(table.read("bins", Node::size)?),
        rdf_range: table.read("rdf_range", Node::positive)?,
        pictures: path("pictures")?,
        picture_every: period("picture_every")?,
        picture_options: options.split_whitespace().map(str::to_owned).collect(),
        checkpoint: path("checkpoint")?,
        checkpoint_every: period("checkpoint_every")?,
        checkpoint_seconds: table.read("checkpoint_seconds", Node::positive)?,
    })
}
