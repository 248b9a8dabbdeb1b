//! What can be timed.

use cellide::scene::Scene;

use crate::common::one_of;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    Search(Scene),
    Gas,
    Bed,
}

pub fn subject_name() -> impl clap::builder::TypedValueParser<Value = Subject> {
    let searches = Scene::ALL
        .iter()
        .map(|&scene| (scene.name(), Subject::Search(scene)));
    one_of(
        &searches
            .chain([("gas", Subject::Gas), ("bed", Subject::Bed)])
            .collect::<Vec<_>>(),
    )
}
