//! The contact law on the GPU: its table of constants, and the WGSL that calls each term.
//!
//! Only the terms that are on are joined into the shader, and only they take room in the buffers.

use crate::dynamics::soft::law::{Declaration, TermSet};
use crate::dynamics::soft::stepper::World;

/// The constants of every law, laid out as the `Law` struct of [`source`].
pub fn table(world: &World) -> Vec<f32> {
    let terms = world.terms();
    let mut table = Vec::new();
    for law in &world.laws {
        let law = law.in_units(world.units);
        for term in terms.iter() {
            let constants = &law.constants(term.id)[..term.constants.len()];
            table.extend(constants.iter().map(|&constant| constant as f32));
        }
    }
    table
}

/// The terms' shaders, their structs, and a function `respond` that applies them in order. A
/// contact's history starts at `histories[word]`, and is only read if `has_history` is set.
pub fn source(terms: TermSet) -> String {
    let mut source = String::from(concat!(
        include_str!("../../../../shaders/soft/law/term.wgsl"),
        include_str!("../../../../shaders/soft/law/slider.wgsl"),
    ));
    let mut members = String::new();
    let mut calls = String::new();
    let mut offset = 0;
    for term in terms.iter() {
        let fields = term.constants.join(": f32, ");
        source += &format!("struct {:?} {{ {fields}: f32 }}\n{}", term.id, term.shader);
        members += &format!("{}: {:?}, ", term.name, term.id);
        calls += &call(term, offset);
        offset += term.history.len();
    }
    if offset == 0 {
        // The pipeline's layout is derived from the shader, so it must still use this binding.
        calls += "    if setup.zero != 0u { histories[word] = 0.0; }\n";
    }
    format!(
        "{source}
struct Law {{ {members}}}

fn respond(law: Law, contact: Contact, word: u32, has_history: bool) -> Response {{
    var response = Response();
{calls}    return response;
}}
"
    )
}

/// The statements that load one term's history, apply the term, and store the history again.
fn call(term: &Declaration, offset: usize) -> String {
    let name = term.name;
    let mut load = String::new();
    let mut store = String::new();
    for (axis, word) in ["x", "y", "z"]
        .iter()
        .zip(offset..offset + term.history.len())
    {
        load += &format!("{name}.{axis} = histories[word + {word}u]; ");
        store += &format!("    histories[word + {word}u] = {name}.{axis};\n");
    }
    format!(
        "    var {name} = vec3f();
    if has_history {{ {load}}}
    apply_{name}(law.{name}, contact, &{name}, &response);
{store}"
    )
}
