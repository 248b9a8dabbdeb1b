//! Shares bodies out by their places, and finds the *ghosts*: the copies that a rank needs of others' bodies.
//!
//! Space is cut by recursive bisection of a sample, so that the ranks get equal work. A body's centre decides
//! its owner. It is a ghost on each other rank whose bodies, or their periodic images, it may come near.

use glam::{BVec3, DVec3};

use super::Ranks;
use super::collective::joined;
use crate::geometry::Lattice;
use crate::stored::Stored;
use crate::{Domain, Result};

/// The cuts are found from about this many bodies in all, and from no fewer than the second on any full rank.
const SAMPLE: usize = 1 << 16;
const LEAST_SAMPLE: usize = 1 << 10;

/// Two boxes that meet through more periods than this are taken to meet everywhere.
const MOST_PERIODS: f64 = 4.0;

/// What the partition needs to know of a body.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub centre: DVec3,
    /// Half the sides of a box around it.
    pub half: DVec3,
    pub work: f64,
}

type Corners = (DVec3, DVec3);

/// Where each of this rank's bodies must be sent.
pub(crate) struct Routes {
    ranks: Ranks,
    /// For each rank, the bodies that it owns or needs, in ascending order.
    pub bodies: Vec<Vec<u32>>,
    /// The owner of each body.
    pub owners: Vec<u32>,
    /// The most work that any rank is given, over the mean.
    pub imbalance: f64,
}

impl Routes {
    /// Afterwards a rank has every body whose box is within `margin` of the box of one that it owns. Centres
    /// must be finite.
    pub fn new(
        ranks: &Ranks,
        count: usize,
        extent: impl Fn(usize) -> Extent,
        margin: f64,
        domain: &Domain,
    ) -> Result<Self> {
        let lattice = Lattice::new(*domain);
        let wrapped = |index: usize| {
            let mut body = extent(index);
            if domain.dim() == 2 {
                (body.centre.z, body.half.z) = (0.0, 0.0);
            }
            // Far more than the rounding of the wrap and of the comparisons below.
            let periods = (0..3).map(|axis| {
                DVec3::from(domain.edge(axis)).abs() * f64::from(domain.is_periodic(axis))
            });
            body.half += 1e-12
                * (body.centre.abs() + body.half + margin + periods.sum::<DVec3>()).max_element();
            lattice.wrap(&mut body.centre, &mut [0; 3]);
            body
        };
        let stride = (ranks.total(count) / SAMPLE.max(LEAST_SAMPLE * ranks.count())).max(1);
        // A fixed stride could fall in step with a lattice.
        let is_sampled = |index: &usize| {
            ((*index as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32)
                .is_multiple_of(stride as u64)
        };
        let sample = (0..count)
            .filter(is_sampled)
            .map(wrapped)
            .map(|body| (body.centre, body.work));
        let mut sample = joined(ranks.gather(sample.collect::<Vec<_>>())?);
        let mut cuts = vec![(0, 0.0); ranks.count()];
        bisect(&mut sample, 0..ranks.count(), &mut cuts);

        let mut owners = Vec::with_capacity(count);
        let mut shares = vec![((DVec3::INFINITY, DVec3::NEG_INFINITY), 0.0); ranks.count()];
        for body in (0..count).map(wrapped) {
            let owner = owner_of(body.centre, &cuts);
            let ((low, high), work) = &mut shares[owner];
            *low = low.min(body.centre - body.half);
            *high = high.max(body.centre + body.half);
            *work += body.work;
            owners.push(owner as u32);
        }
        let join = |a: (Corners, f64), b: (Corners, f64)| {
            ((a.0.0.min(b.0.0), a.0.1.max(b.0.1)), a.1 + b.1)
        };
        let own_share = joined(ranks.deal(|rank| vec![shares[rank]])?)
            .into_iter()
            .reduce(join);
        let (boxes, works): (Vec<Corners>, Vec<f64>) = ranks
            .gather(own_share.unwrap_or(shares[0]))?
            .into_iter()
            .unzip();

        let mut near: Vec<Option<Vec<(usize, Corners)>>> = vec![None; ranks.count()];
        let mut bodies = vec![Vec::new(); ranks.count()];
        for (index, &owner) in owners.iter().enumerate() {
            let owner = owner as usize;
            let body = wrapped(index);
            let own = (body.centre - body.half, body.centre + body.half);
            bodies[owner].push(index as u32);
            for &(rank, theirs) in
                &*near[owner].get_or_insert_with(|| boxes_near(owner, &boxes, margin, domain))
            {
                if meet(own, theirs) && bodies[rank].last() != Some(&(index as u32)) {
                    bodies[rank].push(index as u32);
                }
            }
        }
        let mean = works.iter().sum::<f64>() / works.len() as f64;
        Ok(Self {
            ranks: ranks.clone(),
            bodies,
            owners,
            imbalance: works.iter().fold(1.0, |most, work| (work / mean).max(most)),
        })
    }

    /// Sends a value of each body wherever that body goes. Every such column arrives in the same order.
    pub fn column<T: Stored>(&self, value: impl Fn(usize) -> T) -> Result<Vec<T>> {
        let values = |rank: usize| {
            self.bodies[rank]
                .iter()
                .map(|&index| value(index as usize))
                .collect()
        };
        self.ranks.deal(values).map(joined)
    }
}

/// Shares a sample among a range of ranks. The cut that divides them, an axis and a place, is stored under the
/// first rank of their upper half.
fn bisect(sample: &mut [(DVec3, f64)], ranks: std::ops::Range<usize>, cuts: &mut [(usize, f64)]) {
    if ranks.len() < 2 || sample.is_empty() {
        return;
    }
    let middle = ranks.start + ranks.len() / 2;
    let mean = sample
        .iter()
        .map(|body| body.0 / sample.len() as f64)
        .sum::<DVec3>();
    let spread: DVec3 = sample.iter().map(|body| (body.0 - mean).abs()).sum();
    // Favouring one axis slightly keeps a square bed from being cut another way each time.
    let axis = (spread * DVec3::new(1.1, 1.05, 1.0)).max_position();
    sample.sort_unstable_by(|a, b| a.0[axis].total_cmp(&b.0[axis]));
    let mut left = sample.iter().map(|body| body.1).sum::<f64>() * (ranks.len() / 2) as f64
        / ranks.len() as f64;
    let is_below = |body: &&(DVec3, f64)| {
        left -= body.1;
        left >= 0.0
    };
    let below = sample
        .iter()
        .take_while(is_below)
        .count()
        .min(sample.len() - 1);
    cuts[middle] = (axis, sample[below].0[axis]);
    let (lower, upper) = sample.split_at_mut(below);
    bisect(lower, ranks.start..middle, cuts);
    bisect(upper, middle..ranks.end, cuts);
}

fn owner_of(centre: DVec3, cuts: &[(usize, f64)]) -> usize {
    let mut ranks = 0..cuts.len();
    while ranks.len() > 1 {
        let middle = ranks.start + ranks.len() / 2;
        let (axis, place) = cuts[middle];
        ranks = if centre[axis] < place {
            ranks.start..middle
        } else {
            middle..ranks.end
        };
    }
    ranks.start
}

fn meet(a: Corners, b: Corners) -> bool {
    (a.0.cmple(b.1) & b.0.cmple(a.1)).all()
}

/// Every image of every other rank's box that meets the `owner`'s, once it is widened by the margin.
fn boxes_near(
    owner: usize,
    boxes: &[Corners],
    margin: f64,
    domain: &Domain,
) -> Vec<(usize, Corners)> {
    let own = boxes[owner];
    let mut found = Vec::new();
    for (rank, &(low, high)) in boxes.iter().enumerate() {
        if rank == owner || low.x > high.x {
            continue;
        }
        let mut images = vec![(low - margin, high + margin)];
        // A tilted edge also shifts the lower axes, so z goes first.
        for axis in (0..3).rev().filter(|&axis| domain.is_periodic(axis)) {
            let edge = DVec3::from(domain.edge(axis));
            let along = |(low, high): Corners| {
                let first = ((own.0[axis] - high[axis]) / edge[axis]).ceil();
                let last = ((own.1[axis] - low[axis]) / edge[axis]).floor();
                if last - first > MOST_PERIODS {
                    let is_shifted = BVec3::from(edge.to_array().map(|part| part != 0.0));
                    let endless = |ends: DVec3, end: DVec3| DVec3::select(is_shifted, end, ends);
                    return vec![(
                        endless(low, DVec3::NEG_INFINITY),
                        endless(high, DVec3::INFINITY),
                    )];
                }
                let shifts = (first as i64..=last as i64).map(|periods| edge * periods as f64);
                shifts.map(|shift| (low + shift, high + shift)).collect()
            };
            images = images.into_iter().flat_map(along).collect();
        }
        found.extend(
            images
                .into_iter()
                .filter(|&image| meet(own, image))
                .map(|image| (rank, image)),
        );
    }
    found
}
