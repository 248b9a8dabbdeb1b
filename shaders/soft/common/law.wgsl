// The force at one contact. `src/contact/soft/law.rs` has the same in f64, and explains it.

struct Law {
    stiffness: f32,
    sized_stiffness: f32,
    tangential_stiffness: f32,
    damping_rate: f32,
    damping_ratio: f32,
    tangential_damping: f32,
    friction: f32,
    rolling_friction: f32,
}

struct Touch { normal: vec3f, overlap: f32, velocity: vec3f, radius: f32, spin: vec3f, mass: f32 }

struct Springs { slide: vec3f, roll: vec3f }

struct Push { load: f32, friction: vec3f, couple: vec3f, springs: Springs }

struct Resistance { pull: vec3f, stretch: vec3f }

// `slider` is the spring, the dashpot and the limit.
fn resist(slider: vec3f, before: vec3f, motion: vec3f, normal: vec3f) -> Resistance {
    if slider.z == 0.0 {
        return Resistance();
    }
    let rate = motion - normal * dot(motion, normal);
    var stretch = before - normal * dot(before, normal) + rate * setup.dt;
    var pull = stretch * slider.x + rate * slider.y;
    let size = length(pull);
    if size > slider.z {
        pull *= slider.z / size;
        stretch = (pull - rate * slider.y) / slider.x;
    }
    return Resistance(pull, stretch);
}

fn push(law: Law, touch: Touch, springs: Springs) -> Push {
    let is_hertz = setup.is_hertz != 0u;
    let size = select(touch.radius, sqrt(touch.radius * touch.overlap), is_hertz);
    let spring = law.stiffness + law.sized_stiffness * size;
    let impedance = sqrt(touch.mass * spring);
    let dashpot = law.damping_rate * touch.mass * select(1.0, size, is_hertz)
        + law.damping_ratio * impedance;
    let load = spring * touch.overlap - dashpot * dot(touch.normal, touch.velocity);
    let sliding = vec3(law.tangential_stiffness, law.tangential_damping, law.friction)
        * vec3(spring, dashpot, abs(load));
    let arm = law.rolling_friction * touch.radius;
    let rolling = arm * vec3(2.25 * arm * spring, touch.radius * impedance, abs(load));
    let slide = resist(sliding, springs.slide, touch.velocity, touch.normal);
    let roll = resist(rolling, springs.roll, touch.spin, touch.normal);
    return Push(load, -slide.pull, -roll.pull, Springs(slide.stretch, roll.stretch));
}
