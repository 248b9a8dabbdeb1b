//! How the support stage stores its constraints.

use glam::DVec3;

use super::constraint::{Constraint, ConstraintView, NormalConstraint, PlanarFriction};

/// A constraint, and what ties it to its manifold and its bodies.
pub(super) struct Entry {
    pub manifold: u32,
    pub ranks: [u32; 2],
    /// Which of its group's points are its own.
    pub first_point: u32,
    pub points: u8,
    /// Which of its group's rolling frictions is its own.
    pub roll: Option<u32>,
    /// The slowest approach that is an impact.
    pub impact_speed: f64,
    /// The points within this gap count as touching. All of them take part in an impact, or the
    /// slight sway of a stack would turn a flat blow into one on an edge.
    pub slop: f64,
    /// The sum of its impulses over the step, without those of impacts.
    pub total_impulse: DVec3,
    pub constraint: Constraint,
}

/// The constraints of one batch, with their parts in the same order.
#[derive(Default)]
pub(super) struct Group {
    pub entries: Vec<Entry>,
    pub points: Vec<NormalConstraint>,
    pub rolls: Vec<PlanarFriction>,
    /// The entries that are closing fast enough for an impact as the step begins.
    pub closing: Vec<u32>,
}

impl Group {
    /// The constraint of one entry.
    pub fn view(&mut self, entry: usize) -> ConstraintView<'_> {
        let entry = &mut self.entries[entry];
        ConstraintView {
            constraint: &mut entry.constraint,
            points: &mut self.points[entry.first_point as usize..][..entry.points.into()],
            roll: entry.roll.map(|roll| &mut self.rolls[roll as usize]),
        }
    }

    #[inline(always)]
    pub fn for_each(
        &mut self,
        mut visit: impl FnMut(&mut ConstraintView, u32, [u32; 2], &mut DVec3),
    ) {
        let mut points = self.points.as_mut_slice();
        for entry in &mut self.entries {
            let own;
            (own, points) = points.split_at_mut(entry.points.into());
            let mut view = ConstraintView {
                constraint: &mut entry.constraint,
                points: own,
                roll: entry.roll.map(|roll| &mut self.rolls[roll as usize]),
            };
            visit(
                &mut view,
                entry.manifold,
                entry.ranks,
                &mut entry.total_impulse,
            );
        }
    }
}
