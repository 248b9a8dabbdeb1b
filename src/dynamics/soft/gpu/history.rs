//! Contacts' history, between the host's links and the shaders' stash and lists.

use glam::Vec3;

use super::layout::{Body, Home, TOUCHING, Track};
use crate::dynamics::soft::law::Springs;
use crate::dynamics::soft::stepper::{Link, Snapshot};

/// How springs are stored.
#[derive(Clone, Copy)]
pub struct Format {
    /// Their words.
    pub width: usize,
    /// The unit of length.
    pub length: f64,
}

impl Format {
    fn link(self, ids: [u32; 2], words: &[u32]) -> Link {
        let mut values = [0.0; 6];
        values[..self.width].copy_from_slice(bytemuck::cast_slice(&words[..self.width]));
        let springs = Springs {
            slide: Vec3::from_slice(&values).as_dvec3() * self.length + 0.0,
            roll: Vec3::from_slice(&values[3..]).as_dvec3() + 0.0,
        };
        Link {
            first: ids[0].min(ids[1]),
            second: ids[0].max(ids[1]),
            springs,
        }
    }

    /// The stash of a snapshot. Tells each home where its part is.
    pub fn stash(self, snapshot: &Snapshot, homes: &mut [Home]) -> Vec<u32> {
        let keeper_first = |link: &Link| match snapshot.grains[link.first as usize].is_frozen {
            true => [link.second, link.first],
            false => [link.first, link.second],
        };
        let mut links: Vec<&Link> = snapshot.links.iter().collect();
        // A grain that was just frozen may still have links to walls.
        links.retain(|link| (keeper_first(link)[0] as usize) < homes.len());
        links.sort_by_key(|link| keeper_first(link));
        let mut words = Vec::with_capacity(links.len() * (1 + self.width));
        for (link, record) in links.into_iter().zip(0..) {
            let [keeper, partner] = keeper_first(link);
            let home = &mut homes[keeper as usize];
            (home.first, home.count) = (record - home.count, home.count + 1);
            let springs = [link.springs.slide / self.length, link.springs.roll];
            let springs = springs.map(|spring| spring.as_vec3().to_array().map(f32::to_bits));
            words.push(partner);
            words.extend(&springs.as_flattened()[..self.width]);
        }
        words
    }

    pub fn stashed_links(self, homes: &[Home], stash: &[u32]) -> Vec<Link> {
        let mut links = Vec::new();
        for (home, id) in homes.iter().zip(0..) {
            for record in home.first..home.first + home.count {
                let words = &stash[record as usize * (1 + self.width)..];
                links.push(self.link([id, words[0]], &words[1..]));
            }
        }
        links
    }

    pub fn listed_links(
        self,
        (bodies, tracks): (&[Body], &[Track]),
        partners: &[u32],
        springs: &[u32],
    ) -> Vec<Link> {
        let mut links = Vec::new();
        for (body, track) in bodies.iter().zip(tracks) {
            let entries = track.first as usize..(track.first + track.count) as usize;
            for entry in entries.filter(|&entry| partners[entry] & TOUCHING != 0) {
                let partner = partners[entry] & !TOUCHING;
                let other = bodies.get(partner as usize);
                let ids = [body.id(), other.map_or(partner, Body::id)];
                if ids[0] < ids[1] || other.is_some_and(|other| other.lightness == 0.0) {
                    links.push(self.link(ids, &springs[entry * self.width..]));
                }
            }
        }
        links
    }
}
