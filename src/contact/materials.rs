//! The materials of a simulation, and how two of them mix at a contact.

use std::collections::BTreeMap;

use super::material::{Coefficient, ContactLaw, Damping, Interaction, Material};
use crate::stored::{Sections, Stored, Words, ensure};
use crate::{Error, Result};

/// All that the user has said about materials.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Materials {
    pub law: ContactLaw,
    /// The material of kinds that have none of their own.
    pub common: Option<Material>,
    pub by_kind: BTreeMap<u32, Material>,
    /// Replaces constants at every contact.
    pub everywhere: Interaction,
    /// Replaces constants between two kinds, of which the lower comes first.
    pub by_pair: BTreeMap<(u32, u32), Interaction>,
    /// Whether the normal damping is kept from pulling.
    pub limits_damping: bool,
}

/// Leaves out what [`put_extras`](Materials::put_extras) stores.
impl Stored for Materials {
    fn put(&self, words: &mut Vec<u64>) {
        (self.law, self.common).put(words);
        self.by_kind.put(words);
        self.everywhere.put(words);
        self.by_pair.put(words);
    }

    fn take(words: &mut Words) -> Option<Self> {
        let (law, common) = Stored::take(words)?;
        let (by_kind, everywhere, by_pair) = Stored::take(words)?;
        Some(Self {
            law,
            common,
            by_kind,
            everywhere,
            by_pair,
            limits_damping: false,
        })
    }
}

const LIMIT_DAMPING: &str = "materials/limit_damping";

/// The restitution and friction between two rigid bodies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SurfaceProperties {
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
    pub fn surface_between(&self, a: u32, b: u32) -> SurfaceProperties {
        let given = self.given_between(a, b);
        let [first, second] = [a, b].map(|kind| self.of(kind));
        let both = first.or(second).zip(second.or(first));
        let Some(materials) = both.map(<[Material; 2]>::from) else {
            let smooth = Material::new(1.0).with_friction(0.0).with_restitution(1.0);
            return self.mix(given, [smooth; 2]).surface();
        };
        self.mix(given, materials).surface()
    }

    /// What a soft contact between two kinds is made of. A `restitution` replaces the damping.
    pub fn between(&self, a: u32, b: u32, restitution: Option<f64>) -> Result<MaterialPair> {
        let mut given = self.given_between(a, b);
        if let Some(kind) = [a, b].into_iter().find(|&kind| self.of(kind).is_none())
            && given.stiffness.is_none()
        {
            let reason = format!("kind {kind} has none; give it one, or give one to all kinds");
            return Err(Error::setting("material", reason));
        }
        given.damping = restitution.map(Damping::Restitution).or(given.damping);
        // The stiffness is given if a material is missing, so the stand-in's modulus is not used.
        let materials = [a, b].map(|kind| self.of(kind).unwrap_or(Material::new(1.0)));
        let pair = self.mix(given, materials);
        let mut attractions = [Coefficient::Adhesion, Coefficient::Cohesion].into_iter();
        match attractions.find(|&each| !pair.is_hertz && pair.coefficient(each) > 0.0) {
            Some(attraction) => Err(Error::setting(
                attraction.key(),
                "needs Hertz's law, not Hooke's",
            )),
            None => Ok(pair),
        }
    }

    #[inline]
    fn mix(&self, interaction: Interaction, materials: [Material; 2]) -> MaterialPair {
        MaterialPair {
            is_hertz: self.law == ContactLaw::Hertz,
            limits_damping: self.limits_damping,
            interaction,
            materials,
        }
    }

    /// A coefficient's value in every material and then in every interaction, or `None` if none
    /// of them changes it from its default.
    fn values_of(&self, coefficient: Coefficient) -> Option<(Vec<f64>, Vec<Option<f64>>)> {
        let index = coefficient as usize;
        let materials = self.common.iter().chain(self.by_kind.values());
        let interactions = self.by_pair.values().chain([&self.everywhere]);
        let own: Vec<_> = materials.map(|each| each.coefficients[index]).collect();
        let given: Vec<_> = interactions.map(|each| each.coefficients[index]).collect();
        let is_changed = own
            .iter()
            .any(|&value| value != coefficient.default_value())
            || given.iter().any(Option::is_some);
        is_changed.then_some((own, given))
    }

    /// The key of a coefficient that is set, and that only the soft solver has.
    pub fn soft_only_coefficient(&self) -> Option<&'static str> {
        let found = Coefficient::extras().find(|&each| self.values_of(each).is_some());
        found
            .map(Coefficient::key)
            .or(self.limits_damping.then_some("limit_damping"))
    }

    /// Writes a section for each of the [extra coefficients](Coefficient::extras) that is set.
    pub fn put_extras(&self, sections: &mut Sections) {
        if self.limits_damping {
            sections.put(LIMIT_DAMPING, &true);
        }
        for coefficient in Coefficient::extras() {
            if let Some(values) = self.values_of(coefficient) {
                sections.put(&section_of(coefficient), &values);
            }
        }
    }

    /// Reads what [`put_extras`](Self::put_extras) wrote for the same materials.
    pub fn take_extras(&mut self, sections: &Sections) -> Result<()> {
        self.limits_damping = sections.take_optional(LIMIT_DAMPING)?.unwrap_or(false);
        for coefficient in Coefficient::extras() {
            let name = section_of(coefficient);
            let Some((own, given)) =
                sections.take_optional::<(Vec<f64>, Vec<Option<f64>>)>(&name)?
            else {
                continue;
            };
            let material_count = self.common.iter().len() + self.by_kind.len();
            ensure(
                own.len() == material_count && given.len() == self.by_pair.len() + 1,
                &name,
            )?;
            let materials = self.common.iter_mut().chain(self.by_kind.values_mut());
            for (material, value) in materials.zip(own) {
                material.coefficients[coefficient as usize] = value;
            }
            let interactions = self.by_pair.values_mut().chain([&mut self.everywhere]);
            for (interaction, value) in interactions.zip(given) {
                interaction.coefficients[coefficient as usize] = value;
            }
        }
        Ok(())
    }
}

fn section_of(coefficient: Coefficient) -> String {
    format!("materials/{}", coefficient.key())
}

/// The two materials at a contact, and the constants that the user gave for it directly.
pub(crate) struct MaterialPair {
    pub is_hertz: bool,
    pub limits_damping: bool,
    pub interaction: Interaction,
    materials: [Material; 2],
}

impl MaterialPair {
    /// The value that was given for this contact, or else the geometric mean of the materials'.
    #[inline]
    pub fn coefficient(&self, coefficient: Coefficient) -> f64 {
        let [a, b] = self
            .materials
            .map(|each| each.coefficients[coefficient as usize]);
        self.interaction.coefficients[coefficient as usize].unwrap_or_else(|| (a * b).sqrt())
    }

    /// The damping that was given for this contact, or else that of the mixed restitution.
    pub fn damping(&self) -> Damping {
        let mixed = Damping::Restitution(self.mixed_restitution());
        self.interaction.damping.unwrap_or(mixed)
    }

    /// Hertz's E*.
    pub fn effective_modulus(&self) -> f64 {
        self.in_series(|nu| 1.0 - nu * nu)
    }

    /// Mindlin's G*.
    pub fn effective_shear_modulus(&self) -> f64 {
        self.in_series(|nu| 2.0 * (2.0 - nu) * (1.0 + nu))
    }

    /// One over the sum of the compliances, each a `factor` of Poisson's ratio over the modulus.
    fn in_series(&self, factor: fn(f64) -> f64) -> f64 {
        let [a, b] = self
            .materials
            .map(|each| factor(each.poissons_ratio) / each.youngs_modulus);
        1.0 / (a + b)
    }

    #[inline]
    fn mixed_restitution(&self) -> f64 {
        (self.materials[0].restitution * self.materials[1].restitution).sqrt()
    }

    #[inline]
    fn surface(&self) -> SurfaceProperties {
        SurfaceProperties {
            restitution: match self.interaction.damping {
                Some(Damping::Restitution(restitution)) => restitution,
                _ => self.mixed_restitution(),
            },
            friction: self.coefficient(Coefficient::Friction),
            rolling_friction: self.coefficient(Coefficient::RollingFriction),
        }
    }
}
