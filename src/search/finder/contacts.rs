//! Exact contacts among mixed shapes: the broad phase on their boxes, and then each pair's query.

use glam::DVec3;

use super::pair_finder::PairFinder;
use crate::geometry::Lattice;
use crate::pairs::{Origin, sort_pairs};
use crate::parallel;
use crate::query::{Bounded, Contact, Solid};
use crate::search::Settings;
use crate::{Aabb, Bodies, Domain, Error, Filter, Pair, PairList, Result};

/// Two shapes of a set, and how they touch.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PairContact {
    /// The shapes, with `i < j`.
    pub pair: Pair,
    /// What was added to `j`'s position to reach the image that touches. Zero unless periodic.
    pub shift: [f64; 3],
    /// From `i` towards `j`, with its points beside `i`.
    pub contact: Contact,
}

impl PairFinder {
    /// Every contact that [`Solid::contact`] gives at the finder's margin, in order of pair.
    ///
    /// In a periodic domain, a pair has a contact for each image that touches. Each plane is tested
    /// against every other shape.
    ///
    /// # Errors
    /// As for [`find`](Self::find), where `max_pairs` counts overlapping bounds too. Also if the
    /// domain is 2D, a plane crosses a periodic axis, or a shape's bounds span a whole period.
    pub fn find_contacts(
        &mut self,
        solids: &[Solid],
        filters: Option<&[Filter]>,
    ) -> Result<Vec<PairContact>> {
        self.settings.validate()?;
        let Settings { domain, margin, .. } = self.settings;
        if domain.dim() != 3 {
            return Err(Error::setting("domain", "is 2D, and contacts need 3D"));
        }
        let bounds = solids.iter().enumerate().map(|(index, solid)| {
            padded_bounds(solid, &domain, margin).map_err(|reason| Error::body(index, reason))
        });
        let bounds = bounds.collect::<Result<Vec<_>>>()?;
        let pairs = self.candidates(solids, &bounds, filters)?;
        let lattice = Lattice::new(domain);
        let extent = |index: u32| {
            let Aabb { min, max } = bounds[index as usize];
            let min = DVec3::from(min);
            let max = DVec3::from(max);
            (min.midpoint(max), 0.5 * (max - min).max_element())
        };
        let add_contacts = |mut found: Vec<PairContact>, &pair: &Pair| {
            let a = &solids[pair.i as usize];
            let b = &solids[pair.j as usize];
            let mut visit = |shift: DVec3| {
                let contact = a.contact(&b.shifted(shift), margin);
                found.extend(contact.map(|contact| PairContact {
                    pair,
                    shift: shift.into(),
                    contact,
                }));
            };
            if is_plane(a) || is_plane(b) {
                visit(DVec3::ZERO);
            } else {
                let (here, own_half_width) = extent(pair.i);
                let (there, other_half_width) = extent(pair.j);
                let is_wide =
                    2.0 * (own_half_width + other_half_width + margin) >= lattice.shortest_period();
                lattice.for_each_image(here - there, is_wide, visit);
            }
            found
        };
        let of_chunk = |pairs: &[Pair]| pairs.iter().fold(Vec::new(), add_contacts);
        let mut contacts = Vec::new();
        for found in parallel::map(pairs.chunks(256), of_chunk) {
            contacts.extend(found);
        }
        Ok(contacts)
    }

    /// The pairs that have a [contact](Self::find_contacts), each once: within `solids`, or with
    /// `i` from them and `j` from `against`.
    ///
    /// # Errors
    /// As for `find_contacts`, which numbers the shapes of `against` after the others.
    pub fn find_solid_pairs(
        &mut self,
        solids: &[Solid],
        against: Option<&[Solid]>,
    ) -> Result<&mut PairList> {
        let first = solids.len();
        let second = against.map(<[_]>::len);
        let filters = second.map(|second| {
            [
                vec![Filter::new(1, 2); first],
                vec![Filter::new(2, 1); second],
            ]
            .concat()
        });
        let all = [solids, against.unwrap_or_default()].concat();
        let contacts = self.find_contacts(&all, filters.as_deref())?;
        let offset = second.map_or(0, |_| first as u32);
        let mut pairs: Vec<_> = contacts
            .iter()
            .map(|each| Pair::new(each.pair.i, each.pair.j - offset))
            .collect();
        pairs.dedup();
        let origin = Origin {
            first,
            second,
            domain: self.settings.domain,
            vacant: Vec::new(),
        };
        self.pairs = PairList { pairs, origin };
        Ok(&mut self.pairs)
    }

    /// The pairs whose bounds touch, and those that touch a plane, in order.
    fn candidates(
        &mut self,
        solids: &[Solid],
        bounds: &[Aabb<f64>],
        filters: Option<&[Filter]>,
    ) -> Result<Vec<Pair>> {
        let given = filters.map_or_else(|| vec![Filter::ALL; solids.len()], <[_]>::to_vec);
        let mut without_planes = given.clone();
        let slots = without_planes.iter_mut().zip(solids);
        (slots.filter(|(_, solid)| is_plane(solid))).for_each(|(slot, _)| slot.mask = 0);
        let bodies = Bodies::from(bounds).with_filters(&without_planes);
        let mut pairs = self.find(bodies)?.to_vec();
        let margin = self.settings.margin;
        let limit = self.settings.max_pairs;
        for plane in (0..solids.len()).filter(|&index| is_plane(&solids[index])) {
            let touches = |&other: &usize| {
                given[plane].allows(given[other])
                    && solids[plane].contact(&solids[other], margin).is_some()
            };
            let pair = |other: usize| Pair::new(plane.min(other) as u32, plane.max(other) as u32);
            let of_range = |others: std::ops::Range<usize>| {
                others.filter(touches).map(pair).collect::<Vec<_>>()
            };
            pairs.extend(parallel::map(parallel::ranges(solids.len(), 1024), of_range).concat());
            if pairs.len() > limit {
                return Err(Error::too_many_pairs(limit));
            }
        }
        sort_pairs(&mut pairs);
        Ok(pairs)
    }
}

fn is_plane(solid: &Solid) -> bool {
    matches!(solid, Solid::Plane(_))
}

/// A bounding box, padded so that every two shapes with a contact have boxes within the margin. A
/// plane has none, and gets a point that the search is told to ignore.
fn padded_bounds(solid: &Solid, domain: &Domain, margin: f64) -> Result<Aabb<f64>, String> {
    let mut periodic = (0..3).filter(|&axis| domain.is_periodic(axis));
    let name = |axis: usize| ["x", "y", "z"][axis];
    if let Solid::Plane(plane) = solid {
        let rise = |axis: usize| plane.normal.dot(domain.edge(axis).into()).abs();
        return match periodic.find(|&axis| rise(axis) > 1e-12 * domain.length(axis)) {
            Some(axis) => Err(format!(
                "the plane crosses the periodic axis {}; turn it, or make that axis open",
                name(axis)
            )),
            None => Ok(Aabb::new(domain.min(), domain.min())),
        };
    }
    let Aabb { min, max } = solid.bounding_aabb().map_err(|error| error.to_string())?;
    let min = DVec3::from(min);
    let max = DVec3::from(max);
    let width = max - min + 2.0 * margin;
    if let Some(axis) = periodic.find(|&axis| width[axis] >= domain.length(axis)) {
        return Err(format!(
            "with the margin it spans {:?} along {}, and must be under the period {:?}",
            width[axis],
            name(axis),
            domain.length(axis)
        ));
    }
    // The contact queries compare the margin with the gap along one direction at a time, so they may
    // accept shapes up to √3 margins apart. Each box takes half of that excess, and a little for
    // rounding.
    let pad = 0.37 * margin + 1e-14 * min.abs().max(max.abs()).max_element();
    Ok(Aabb::new((min - pad).into(), (max + pad).into()))
}
