// Sliding friction, as in `src/dynamics/soft/law/sliding.rs`.

fn apply_sliding(term: Sliding, contact: Contact, history: HistoryRef, response: ResponseRef) {
    let slider = Slider(
        term.stiffness_ratio * (*response).spring,
        term.damping_ratio * (*response).dashpot,
        term.friction * friction_load(*response),
    );
    (*response).tangential_force = resist(slider, history, contact.velocity, contact.normal);
}
