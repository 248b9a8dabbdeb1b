// JKR's adhesion, as in `src/dynamics/soft/law/adhesion.rs`.

fn apply_adhesion(term: Adhesion, contact: Contact, history: HistoryRef, response: ResponseRef) {
    let overlap = contact.overlap;
    let radius = contact.radius;
    let squared = term.strength * term.strength;
    let is_unbroken = overlap * overlap * overlap > squared * squared * radius * (-27.0 / 256.0);
    let holds = term.strength > 0.0 && is_unbroken && (overlap > 0.0 || (*history).x > 0.0);
    (*history).x = f32(holds);
    if !holds {
        return;
    }
    var root = sqrt(radius);
    for (var turn = 0; turn < 3; turn++) {
        root = sqrt(sqrt(radius * (max(overlap, 0.0) + term.strength * root)));
    }
    for (var turn = 0; turn < 6; turn++) {
        let cube = root * root * root;
        root = (3.0 * cube * root + radius * overlap) / (4.0 * cube - radius * term.strength);
    }
    let size = root * root;
    let cube = size * root;
    let spring = term.stiffness * size;
    let impedance = sqrt(contact.mass * spring);
    let dashpot = term.damping_rate * contact.mass * size + term.damping_ratio * impedance;
    let elastic = term.stiffness * cube * (cube / radius - 1.5 * term.strength);
    (*response).normal_force = elastic - dashpot * dot(contact.normal, contact.velocity);
    (*response).adhesive_load = 1.125 * squared * term.stiffness * radius;
    (*response).spring = spring;
    (*response).dashpot = dashpot;
    (*response).impedance = impedance;
}
