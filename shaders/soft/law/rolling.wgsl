// Rolling friction, as in `src/dynamics/soft/law/rolling.rs`.

fn apply_rolling(term: Rolling, contact: Contact, history: HistoryRef, response: ResponseRef) {
    let slider = angular_slider(term.friction, contact, *response);
    (*response).couple += resist(slider, history, contact.spin, contact.normal);
}
