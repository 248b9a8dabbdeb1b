// Twisting friction, as in `src/dynamics/soft/law/twisting.rs`.

fn apply_twisting(term: Twisting, contact: Contact, history: HistoryRef, response: ResponseRef) {
    let slider = angular_slider(term.friction, contact, *response);
    if slider.limit == 0.0 {
        (*history).x = 0.0;
        return;
    }
    let rate = dot(contact.spin, contact.normal);
    var angle = (*history).x + rate * setup.dt;
    var torque = angle * slider.spring + rate * slider.dashpot;
    if abs(torque) > slider.limit {
        torque = sign(torque) * slider.limit;
        angle = (torque - rate * slider.dashpot) / slider.spring;
    }
    (*history).x = angle;
    (*response).couple -= contact.normal * torque;
}
