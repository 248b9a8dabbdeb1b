// What a contact term is given, and what it adds to. `src/dynamics/soft/law/term.rs` explains the
// fields. The host generates the struct of each term's constants, and the function `respond`.

struct Contact { normal: vec3f, overlap: f32, velocity: vec3f, radius: f32, spin: vec3f, mass: f32 }

struct Response {
    normal_force: f32,
    adhesive_load: f32,
    tangential_force: vec3f,
    couple: vec3f,
    spring: f32,
    dashpot: f32,
    impedance: f32,
}

alias HistoryRef = ptr<function, vec3f>;
alias ResponseRef = ptr<function, Response>;
