//! From the materials of two kinds to the law between them.

use std::collections::BTreeMap;
use std::f64::consts::PI;

use super::law::PairLaw;
use crate::contact::Damping;
use crate::contact::{ContactLaw, Interaction, Material};
use crate::{Error, Result};

/// With this share of the normal stiffness, a contact rings as fast sideways as head-on.
const EVEN_RINGING: f64 = 2.0 / 7.0;

/// All that the user has said about materials.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Materials {
    pub law: ContactLaw,
    /// For kinds with none of their own.
    pub common: Option<Material>,
    pub by_kind: BTreeMap<u32, Material>,
    pub everywhere: Interaction,
    /// The lower kind comes first.
    pub by_pair: BTreeMap<(u32, u32), Interaction>,
}

/// How two rigid bodies rebound from each other and rub.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Finish {
    pub restitution: f64,
    pub friction: f64,
    pub rolling_friction: f64,
}

impl Materials {
    pub fn check(&self) -> Result<()> {
        let mut materials = self.common.iter().chain(self.by_kind.values());
        materials.try_for_each(Material::check)?;
        self.everywhere.check()?;
        self.by_pair.values().try_for_each(Interaction::check)
    }

    /// Whether anything says how stiff some contact is.
    pub fn has_stiffness(&self) -> bool {
        let mut interactions = self.by_pair.values().chain([&self.everywhere]);
        self.common.is_some()
            || !self.by_kind.is_empty()
            || interactions.any(|each| each.stiffness.is_some())
    }

    pub fn of(&self, kind: u32) -> Option<Material> {
        self.by_kind.get(&kind).copied().or(self.common)
    }

    fn given_between(&self, a: u32, b: u32) -> Interaction {
        let pair = self.by_pair.get(&(a.min(b), a.max(b)));
        pair.map_or(self.everywhere, |pair| pair.over(self.everywhere))
    }

    /// Whether anything is set that only bodies which overlap can have.
    pub fn has_springs(&self) -> bool {
        let is_sprung = |each: &Interaction| {
            let constants = [
                each.stiffness,
                each.tangential_stiffness,
                each.tangential_damping,
            ];
            constants.iter().any(Option::is_some) || matches!(each.damping, Some(Damping::Rate(_)))
        };
        self.law != ContactLaw::default()
            || self
                .by_pair
                .values()
                .chain([&self.everywhere])
                .any(is_sprung)
    }

    /// A kind with no material takes its partner's, and with neither a contact is smooth and elastic.
    #[inline]
    pub fn finish_between(&self, a: u32, b: u32) -> Finish {
        let (given, first, second) = (self.given_between(a, b), self.of(a), self.of(b));
        let both = first.or(second).zip(second.or(first));
        let mean = |of: fn(&Material) -> f64| {
            both.map(|(first, second)| (of(&first) * of(&second)).sqrt())
        };
        let restitution = match given.damping {
            Some(Damping::Restitution(restitution)) => restitution,
            _ => mean(|each| each.restitution).unwrap_or(1.0),
        };
        Finish {
            restitution,
            friction: given
                .friction
                .or_else(|| mean(|each| each.friction))
                .unwrap_or(0.0),
            rolling_friction: given
                .rolling_friction
                .or_else(|| mean(|each| each.rolling_friction))
                .unwrap_or(0.0),
        }
    }

    /// The law between two kinds. A `restitution` replaces the damping.
    pub fn between(&self, a: u32, b: u32, restitution: Option<f64>) -> Result<PairLaw> {
        let given = self.given_between(a, b);
        if let Some(kind) = [a, b].into_iter().find(|&kind| self.of(kind).is_none())
            && given.stiffness.is_none()
        {
            let reason = format!("kind {kind} has none; give it one, or give one to all kinds");
            return Err(Error::setting("material", reason));
        }
        // With a stiffness given, a missing material lends only its defaults.
        let both = [a, b].map(|kind| self.of(kind).unwrap_or(Material::new(1.0)));
        let mean = |of: fn(&Material) -> f64| (of(&both[0]) * of(&both[1])).sqrt();
        let in_series = |factor: fn(f64) -> f64| {
            let compliance = both.map(|each| factor(each.poissons_ratio) / each.youngs_modulus);
            1.0 / (compliance[0] + compliance[1])
        };
        let normal = in_series(|nu| 1.0 - nu * nu);
        let shear = in_series(|nu| 2.0 * (2.0 - nu) * (1.0 + nu));
        let is_hertz = self.law == ContactLaw::Hertz;
        let (stiffness, sized_stiffness, ratio) = match (given.stiffness, is_hertz) {
            (Some(stiffness), true) => (0.0, stiffness, EVEN_RINGING),
            (Some(stiffness), false) => (stiffness, 0.0, EVEN_RINGING),
            (None, true) => (0.0, 4.0 / 3.0 * normal, 6.0 * shear / normal),
            (None, false) => (0.0, 4.0 * normal, EVEN_RINGING),
        };
        let damping = restitution.map(Damping::Restitution).or(given.damping);
        let mixed = Damping::Restitution(mean(|each| each.restitution));
        let (damping_rate, damping_ratio) = match damping.unwrap_or(mixed) {
            Damping::Rate(rate) => (rate, 0.0),
            Damping::Restitution(restitution) => (0.0, damping_ratio(restitution, is_hertz)),
        };
        Ok(PairLaw {
            is_hertz,
            stiffness,
            sized_stiffness,
            tangential_stiffness: given.tangential_stiffness.unwrap_or(ratio),
            damping_rate,
            damping_ratio,
            tangential_damping: given.tangential_damping.unwrap_or(0.5),
            friction: given.friction.unwrap_or(mean(|each| each.friction)),
            rolling_friction: (given.rolling_friction)
                .unwrap_or(mean(|each| each.rolling_friction)),
        })
    }
}

/// Both factors are exact at any speed; Hertz's is from Antypov and Elliott (2011).
fn damping_ratio(restitution: f64, is_hertz: bool) -> f64 {
    let share_of_critical = 1.0 / (PI / restitution.ln()).hypot(1.0);
    share_of_critical * if is_hertz { 5.0_f64.sqrt() } else { 2.0 }
}
