//! What a data file says of each atom type: its label and its mass.

use std::collections::HashMap;

use crate::io::common::fault::{Fault, Outcome, excerpt};
use crate::io::frame::{Frame, Types};

#[derive(Default)]
pub struct AtomTypes {
    /// The `Masses` section, keyed by a type's number or label.
    pub masses: HashMap<String, f64>,
    /// The `Atom Type Labels` section, from a type's number to its label.
    pub labels: HashMap<String, String>,
}

impl AtomTypes {
    /// Gives each type one name, and gives the type's mass to atoms that have none of their own.
    pub fn apply(&self, frame: &mut Frame) -> Outcome<()> {
        let Some(types) = &mut frame.types else {
            return Ok(());
        };
        if frame.masses.is_none() && !self.masses.is_empty() {
            frame.masses = Some(self.masses_of(types)?);
        }
        // A row may give either the number or the label. If there are both kinds, labels are kept.
        let is_number = |name: &String| self.labels.contains_key(name);
        if types.names().iter().any(is_number) && !types.names().iter().all(is_number) {
            let label = |&at: &u32| self.label(&types.names()[at as usize]);
            *types = types.indices().iter().map(label).collect();
        }
        Ok(())
    }

    fn label<'a>(&'a self, name: &'a String) -> &'a String {
        self.labels.get(name).unwrap_or(name)
    }

    fn masses_of(&self, types: &Types) -> Outcome<Vec<f64>> {
        let by_label: HashMap<_, _> = (self.masses.iter())
            .map(|(name, mass)| (self.label(name), mass))
            .collect();
        let mass = |name: &String| {
            let found = (self.masses.get(name)).or_else(|| by_label.get(self.label(name)).copied());
            found.ok_or_else(|| Fault::new(format!("Masses has no type {}", excerpt(name))))
        };
        let masses: Vec<_> = types.names().iter().map(mass).collect::<Outcome<_>>()?;
        let indices = types.indices().iter();
        Ok(indices.map(|&at| *masses[at as usize]).collect())
    }
}
