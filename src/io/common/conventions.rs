//! What must stay the same in every frame of a trajectory, even if the run is resumed: the numbers
//! that LAMMPS's formats give to bodies and types, and the choice of columns.

use std::collections::{BTreeMap, BTreeSet};

use super::fault::{Fault, Outcome};
use crate::io::frame::{Frame, Types};

#[derive(Clone, Debug, Default)]
pub struct Conventions {
    /// Whether the first release began the file. It then goes on with that release's columns, and
    /// with ids and types that may start from 0.
    pub is_legacy: bool,
    /// What is added to each id, since LAMMPS counts from 1. It is `None` until some id is known.
    id_offset: Option<i64>,
    type_numbers: BTreeMap<String, u32>,
}

impl Conventions {
    /// For a new file. `least_id` is the lowest id that any frame can have, if that is known.
    pub fn new(least_id: Option<i64>) -> Self {
        Self {
            id_offset: least_id.map(offset_for),
            ..Self::default()
        }
    }

    /// Numbers what is new in this frame. It must come before [`id`](Self::id) and
    /// [`type_numbers`](Self::type_numbers).
    pub fn number(&mut self, frame: &Frame) {
        if let Some(&least) = frame.ids.iter().flatten().min() {
            self.number_ids(least);
        }
        if let Some(types) = frame.types.as_ref().filter(|_| !self.is_legacy) {
            self.number_types(types);
        }
    }

    fn number_ids(&mut self, least: i64) {
        let needed = offset_for(least);
        if self.id_offset.is_none() && needed > 0 {
            log::warn!(
                "LAMMPS counts from 1, so each id is raised by {needed}; to get the same ids in \
                 further files for LAMMPS, convert them from this one"
            );
        }
        if *self.id_offset.get_or_insert(needed) < needed {
            log::warn!(
                "the dump keeps the numbering that it began with, and so has ids below 1, which \
                 LAMMPS does not accept"
            );
        }
    }

    /// A new type gets the number that it would have in this frame alone, unless an earlier type has
    /// that.
    fn number_types(&mut self, types: &Types) {
        let numbers = types.numbers();
        let offset = u32::from(numbers.contains(&0));
        let mut new: Vec<_> = numbers.into_iter().zip(types.names()).collect();
        new.retain(|(_, name)| !self.type_numbers.contains_key(*name));
        new.sort();
        let mut taken: BTreeSet<u32> = self.type_numbers.values().copied().collect();
        for (own, name) in new {
            let number = match taken.last() {
                Some(highest) if taken.contains(&(own + offset)) => highest.saturating_add(1),
                _ => own + offset,
            };
            taken.insert(number);
            self.type_numbers.insert(name.clone(), number);
        }
    }

    /// `first` is the position of the frame's first body among all that are written.
    pub fn id(&self, frame: &Frame, first: usize, body: usize) -> i64 {
        match &frame.ids {
            Some(ids) => ids[body].saturating_add(self.id_offset.unwrap_or(0)),
            None => (first + body) as i64 + 1,
        }
    }

    /// The number of each of the names.
    pub fn type_numbers(&self, types: &Types) -> Vec<u32> {
        if self.is_legacy {
            return types.numbers();
        }
        let names = types.names().iter();
        names.map(|name| self.type_numbers[name]).collect()
    }

    /// The end of a mark: the ids' offset or -1, and then for each type its number, the length of
    /// its name, and the name's bytes. The first release's marks have none of this.
    pub fn to_mark(&self) -> Vec<i64> {
        if self.is_legacy {
            return Vec::new();
        }
        let mut mark = vec![self.id_offset.unwrap_or(-1)];
        for (name, &number) in &self.type_numbers {
            mark.extend([number.into(), name.len() as i64]);
            mark.extend(name.bytes().map(i64::from));
        }
        mark
    }

    pub fn from_mark(mark: &[i64]) -> Outcome<Self> {
        let Some((&id_offset, types)) = mark.split_first() else {
            return Ok(Self {
                is_legacy: true,
                id_offset: Some(0),
                type_numbers: BTreeMap::new(),
            });
        };
        Ok(Self {
            is_legacy: false,
            id_offset: (id_offset >= 0).then_some(id_offset),
            type_numbers: read_type_numbers(types)
                .ok_or_else(|| Fault::new("the mark to resume it from is damaged"))?,
        })
    }
}

fn offset_for(least_id: i64) -> i64 {
    1_i64.saturating_sub(least_id).max(0)
}

fn read_type_numbers(mut mark: &[i64]) -> Option<BTreeMap<String, u32>> {
    let mut numbers = BTreeMap::new();
    while let Some((&[number, length], rest)) = mark.split_first_chunk() {
        let (name, rest) = rest.split_at_checked(length.try_into().ok()?)?;
        let name = String::from_utf8(name.iter().map(|&byte| byte as u8).collect()).ok()?;
        numbers.insert(name, number.try_into().ok()?);
        mark = rest;
    }
    mark.is_empty().then_some(numbers)
}
