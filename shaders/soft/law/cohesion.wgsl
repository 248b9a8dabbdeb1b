// The simplified JKR of LIGGGHTS, as in `src/dynamics/soft/law/cohesion.rs`.

fn apply_cohesion(term: Cohesion, contact: Contact, history: HistoryRef, response: ResponseRef) {
    let area = 6.2831853 * contact.radius * max(contact.overlap, 0.0);
    (*response).normal_force -= term.energy_density * area;
}
