//! What contacts remember from step to step, and the contact law for one contact in f64.

use std::ops::Range;

use glam::DVec3;

use super::law::{
    self, Contact, MAX_CONSTANTS, PairLaw, Quantity, Step, Storage, TERMS, TermId, TermSet, Vector,
};

/// The numbers in the histories of all the terms together.
pub(crate) const HISTORY_WIDTH: usize = OFFSETS[TERMS.len()];

/// The first column of each term's history, and then the number of columns.
const OFFSETS: [usize; TERMS.len() + 1] = {
    let mut offsets = [0; TERMS.len() + 1];
    let mut term = 0;
    while term < TERMS.len() {
        offsets[term + 1] = offsets[term] + TERMS[term].history.len();
        term += 1;
    }
    offsets
};

/// What each column measures.
const QUANTITIES: [Quantity; HISTORY_WIDTH] = {
    let mut quantities = [Quantity::Angle; HISTORY_WIDTH];
    let mut term = 0;
    while term < TERMS.len() {
        let rest = quantities.split_at_mut(OFFSETS[term]).1;
        let own = rest.split_at_mut(TERMS[term].history.len()).0;
        own.copy_from_slice(TERMS[term].history);
        term += 1;
    }
    quantities
};

/// Where a term's numbers are among those of all the terms.
#[inline(always)]
pub(crate) fn columns(term: TermId) -> Range<usize> {
    OFFSETS[term as usize]..OFFSETS[term as usize + 1]
}

/// Every term's history of one contact, in the user's units. It ends when the contact opens.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct History(pub [f64; HISTORY_WIDTH]);

/// A [`History`] as the steppers hold it: in f32, and in the world's units.
pub(crate) type PackedHistory = [f32; HISTORY_WIDTH];

impl History {
    /// One term's history. Components that it does not have are zero.
    #[inline(always)]
    pub fn get(&self, term: TermId) -> DVec3 {
        let numbers = &self.0[columns(term)];
        let mut padded = [0.0; 3];
        padded[..numbers.len()].copy_from_slice(numbers);
        padded.into()
    }

    #[inline(always)]
    pub fn set(&mut self, term: TermId, history: DVec3) {
        let numbers = &mut self.0[columns(term)];
        numbers.copy_from_slice(&history.to_array()[..numbers.len()]);
    }

    pub fn pack(&self, length_unit: f64) -> PackedHistory {
        let units = column_units(length_unit);
        std::array::from_fn(|column| (self.0[column] / units[column]) as f32)
    }

    pub fn unpack(packed: &PackedHistory, length_unit: f64) -> Self {
        let units = column_units(length_unit);
        Self(std::array::from_fn(|column| {
            f64::from(packed[column]) * units[column]
        }))
    }

    /// Advances this history by `dt`, and returns what the contact does to its grain.
    #[inline(always)]
    pub fn advance(&mut self, law: &PairLaw, contact: &Contact, dt: f64) -> ContactLoad {
        let step = Step {
            dt,
            is_hertz: law.is_hertz,
        };
        let before = std::mem::take(self);
        let mut storage = OneContact {
            law,
            before,
            after: self,
        };
        let response = law::respond(law.terms(), contact, step, &mut storage);
        ContactLoad {
            force: (contact.normal * response.normal_force + response.tangential_force).into(),
            couple: response.couple.into(),
            impedance: response.spring * dt + response.dashpot + response.impedance,
        }
    }
}

#[inline]
fn column_units(length_unit: f64) -> [f64; HISTORY_WIDTH] {
    QUANTITIES.map(|quantity| match quantity {
        Quantity::Length => length_unit,
        Quantity::Angle => 1.0,
    })
}

/// The columns of a [`History`] that these terms use, in order.
pub(crate) fn used_columns(terms: TermSet) -> Vec<usize> {
    terms.iter().flat_map(|term| columns(term.id)).collect()
}

/// What a contact does to its grain. The partner feels the opposite.
pub(crate) struct ContactLoad {
    /// It acts at the middle of the overlap.
    pub force: DVec3,
    /// A pure torque, such as that of rolling friction.
    pub couple: DVec3,
    /// About the force with which it resists a unit of speed along its normal, which a servo needs.
    pub impedance: f64,
}

/// The new history is written apart from the old, so that a term which is off is left with none.
struct OneContact<'a> {
    law: &'a PairLaw,
    before: History,
    after: &'a mut History,
}

impl Storage<f64> for OneContact<'_> {
    #[inline(always)]
    fn constants(&self, term: TermId) -> [f64; MAX_CONSTANTS] {
        self.law.constants(term)
    }

    #[inline(always)]
    fn history(&mut self, term: TermId) -> Vector<f64> {
        self.before.get(term).into()
    }

    #[inline(always)]
    fn set_history(&mut self, term: TermId, history: Vector<f64>) {
        self.after.set(term, history.into());
    }
}

/// Names a contact by the grains' indices in a snapshot. Keys sort by `grain` first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ContactKey {
    pub grain: u32,
    /// Always above `grain`. The [parts](crate::contact::Walls::parts) of walls are numbered on from
    /// the last grain.
    pub partner: u32,
}

/// The history of a contact, as the `grain` of its key sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SavedContact {
    pub key: ContactKey,
    pub history: History,
}

/// The history under `key` among contacts that are sorted by key. One that is not there is all zero.
pub(crate) fn history_of(key: ContactKey, contacts: &[SavedContact]) -> History {
    let found = contacts.binary_search_by_key(&key, |saved| saved.key);
    found.map_or(History::default(), |at| contacts[at].history)
}
