// Hertz's or Hooke's spring with a dashpot, as in `src/dynamics/soft/law/normal.rs`.

fn apply_normal(term: Normal, contact: Contact, history: HistoryRef, response: ResponseRef) {
    let overlap = max(contact.overlap, 0.0);
    let size = select(contact.radius, sqrt(contact.radius * overlap), IS_HERTZ);
    let spring = term.stiffness + term.stiffness_per_size * size;
    let impedance = sqrt(contact.mass * spring);
    let dashpot = term.damping_rate * contact.mass * select(1.0, size, IS_HERTZ)
        + term.damping_ratio * impedance;
    let force = spring * overlap - dashpot * dot(contact.normal, contact.velocity);
    (*response).normal_force = select(0.0, force, overlap > 0.0);
    (*response).spring = spring;
    (*response).dashpot = dashpot;
    (*response).impedance = impedance;
}
