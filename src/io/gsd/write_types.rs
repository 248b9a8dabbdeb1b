//! The types of a written frame, and the shapes by which other programs draw its boxes.

use std::collections::{BTreeMap, BTreeSet};

use super::chunk::{Chunk, chunk};
use super::schema::{Name, kind};
use crate::Form;
use crate::io::common::fault::{Fault, Outcome, excerpt};
use crate::io::frame::Types;

/// The names of the types are a table whose rows are all as long as the longest. It is written with
/// every frame, and may take this many bytes.
const MAX_TABLE_BYTES: usize = 64 << 20;

/// Viewers make a mesh and an entry in a list for each type, so they cannot take many.
const MAX_SHAPED_TYPES: usize = 1000;

/// The bits of a box's half extents as they are written, or `None` for a sphere.
type Shape = Option<[u32; 3]>;

/// The types in sorted order.
pub fn plain(types: &Types) -> Outcome<[Chunk; 2]> {
    let ranks = types.ranks();
    let ids = types.indices().iter().map(|&at| ranks[at as usize]);
    Ok([
        table(Name::Types, &sorted_names(types))?,
        chunk(Name::TypeId, kind::U32, 1, ids.map(u32::to_le_bytes)),
    ])
}

/// Types with shapes. GSD gives one shape to a type, so a type whose bodies differ in shape is split.
pub struct ShapedTypes<'a> {
    /// For each written type, the name of the type that it is a part of, and its shape.
    parts: Vec<(&'a str, Shape)>,
    /// Each body's position in `parts`.
    ids: Vec<u32>,
}

impl<'a> ShapedTypes<'a> {
    pub fn new(types: &'a Types, forms: &[Form]) -> Self {
        let ranks = types.ranks();
        let key = |(body, &at): (usize, &u32)| {
            let half = forms.get(body).and_then(|form| form.half_extents);
            let shape = half.map(|half| half.map(|length| (length as f32).to_bits()));
            (ranks[at as usize], shape)
        };
        let mut keys: Vec<(u32, Shape)> = types.indices().iter().enumerate().map(key).collect();
        let mut distinct = BTreeSet::from_iter(keys.iter().copied());
        if distinct.len() > MAX_SHAPED_TYPES {
            log::warn!(
                "GSD needs a type for each size of box, and there would be over \
                 {MAX_SHAPED_TYPES}, so other programs will see spheres; .xyz and .dump give each \
                 box its own size"
            );
            keys.iter_mut().for_each(|(_, shape)| *shape = None);
            distinct = keys.iter().copied().collect();
        }
        let ids: BTreeMap<_, u32> = distinct.iter().copied().zip(0..).collect();
        let names = sorted_names(types);
        let part = |&(rank, shape): &(u32, Shape)| (names[rank as usize], shape);
        Self {
            parts: distinct.iter().map(part).collect(),
            ids: keys.iter().map(|key| ids[key]).collect(),
        }
    }

    pub fn has_shape(&self, body: usize) -> bool {
        self.parts[self.ids[body] as usize].1.is_some()
    }

    /// With `is_named`, the names from before the split are kept too, for reading back.
    pub fn chunks(&self, is_named: bool) -> Outcome<Vec<Chunk>> {
        let shapes = Vec::from_iter(self.parts.iter().map(|&(_, shape)| json(shape)));
        let ids = self.ids.iter().map(|id| id.to_le_bytes());
        let mut chunks = vec![
            table(Name::Types, &self.unique_names())?,
            chunk(Name::TypeId, kind::U32, 1, ids),
            table(Name::TypeShapes, &shapes)?,
        ];
        if is_named {
            let names = Vec::from_iter(self.parts.iter().map(|&(name, _)| name));
            chunks.push(table(Name::UnsplitTypes, &names)?);
        }
        Ok(chunks)
    }

    /// HOOMD refuses a name that repeats, so the parts of `steel` are `steel_1`, `steel_2` and so on.
    fn unique_names(&self) -> Vec<String> {
        let taken = BTreeSet::from_iter(self.parts.iter().map(|&(name, _)| name));
        let mut names = Vec::new();
        for parts in self.parts.chunk_by(|a, b| a.0 == b.0) {
            let name = parts[0].0;
            let numbered = (1_usize..).map(|number| format!("{name}_{number}"));
            let free = numbered.filter(|name| !taken.contains(name.as_str()));
            match parts.len() {
                1 => names.push(name.to_owned()),
                count => names.extend(free.take(count)),
            }
        }
        names
    }
}

/// A box as the hull of its corners. A sphere needs no shape, since its diameter describes it.
fn json(shape: Shape) -> String {
    let Some(half) = shape.map(|bits| bits.map(f32::from_bits)) else {
        return "{}".to_owned();
    };
    let corner = |signs: usize| {
        [0, 1, 2].map(|axis| match signs >> axis & 1 {
            0 => -half[axis],
            _ => half[axis],
        })
    };
    let corners: [_; 8] = std::array::from_fn(corner);
    format!(r#"{{"type": "ConvexPolyhedron", "rounding_radius": 0, "vertices": {corners:?}}}"#)
}

fn sorted_names(types: &Types) -> Vec<&str> {
    let mut names = vec![""; types.names().len()];
    for (name, rank) in types.names().iter().zip(types.ranks()) {
        names[rank as usize] = name;
    }
    names
}

/// An array with a text in each row, padded with zeros.
fn table(name: Name, texts: &[impl AsRef<str>]) -> Outcome<Chunk> {
    let each = || texts.iter().map(AsRef::as_ref);
    if let Some(text) = each().find(|text| text.contains('\0')) {
        let reason = format!("the type {} holds a zero byte; rename it", excerpt(text));
        return Err(Fault::new(reason));
    }
    let longest = each().max_by_key(|text| text.len()).unwrap_or_default();
    let width = 1 + longest.len();
    let count = texts.len();
    if width.saturating_mul(count) > MAX_TABLE_BYTES {
        return Err(Fault::new(format!(
            "the type {} is {} bytes long, and GSD pads all {count} types to that, which is past \
             the limit of 64 MiB; shorten the names, or use .xyz",
            excerpt(longest),
            longest.len()
        )));
    }
    let mut bytes = vec![[0]; width * count];
    for (row, text) in bytes.chunks_mut(width).zip(each()) {
        row.as_flattened_mut()[..text.len()].copy_from_slice(text.as_bytes());
    }
    Ok(chunk(name, kind::I8, width, bytes))
}
