// Keeps the damping from pulling, as in `src/dynamics/soft/law/limit_damping.rs`.

fn apply_limit_damping(
    term: LimitDamping,
    contact: Contact,
    history: HistoryRef,
    response: ResponseRef,
) {
    if (*response).normal_force * term.is_limited < 0.0 {
        (*response).normal_force = 0.0;
    }
}
