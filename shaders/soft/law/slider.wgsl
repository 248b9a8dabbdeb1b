// A spring and a dashpot that slip at a limit, as in `src/dynamics/soft/law/slider.rs`.

struct Slider { spring: f32, dashpot: f32, limit: f32 }

fn friction_load(response: Response) -> f32 {
    return abs(response.normal_force + response.adhesive_load);
}

fn angular_slider(friction: f32, contact: Contact, response: Response) -> Slider {
    let arm = friction * contact.radius;
    return Slider(
        arm * (2.25 * arm * response.spring),
        arm * (contact.radius * response.impedance),
        arm * friction_load(response),
    );
}

// Stretches the spring by the tangential part of `motion`, and returns the force that opposes it.
fn resist(slider: Slider, history: HistoryRef, motion: vec3f, normal: vec3f) -> vec3f {
    var stretch = vec3(0.0);
    var pull = vec3(0.0);
    if slider.limit != 0.0 {
        let rate = motion - normal * dot(motion, normal);
        stretch = *history - normal * dot(*history, normal) + rate * setup.dt;
        pull = stretch * slider.spring + rate * slider.dashpot;
        let size = length(pull);
        if size > slider.limit {
            pull *= slider.limit / size;
            stretch = (pull - rate * slider.dashpot) / slider.spring;
        }
    }
    *history = stretch;
    return -pull;
}
