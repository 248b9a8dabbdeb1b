//! Mistakes are errors that name their cause, and leave the encoder and the finder usable.

use cellide::interop::wgpu31::wgpu::{self, BufferUsages as Usage};
use cellide::interop::wgpu31::{BodyBuffer, PairBuffer, ResidentFinder};
use cellide::{Boundary, Domain, Error, Result};

use crate::engine::{Engine, aabbs, boxes_in, brute_force, open, scene, sorted};

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T>, cause: &str) {
    let error: Error = result.unwrap_err();
    assert!(error.to_string().contains(cause), "{error}");
}

#[test]
fn bad_bodies_and_settings_record_nothing() {
    let (Some(mut engine), Some(stranger)) = (Engine::new(), Engine::new()) else {
        return;
    };
    let bodies = scene(9, 100, 2);
    let (buffer, destroyed, foreign) = (
        engine.upload(&bodies),
        engine.upload(&bodies),
        stranger.upload(&bodies),
    );
    destroyed.destroy();
    let vertices = engine.buffer(&bodies, Usage::VERTEX);
    let huge = engine.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 200 << 20,
        usage: Usage::STORAGE,
        mapped_at_creation: false,
    });
    let good = boxes_in(&buffer, 100);
    let mistakes = [
        (boxes_in(&vertices, 100), "must include STORAGE"),
        (boxes_in(&destroyed, 100), "must be alive"),
        (boxes_in(&foreign, 100), "from the finder's device"),
        (
            boxes_in(&buffer, 101),
            "4444 bytes are needed, and the buffer has 4400",
        ),
        (good.with_offset(2), "offset is 2 bytes"),
        (good.with_offset(u64::MAX - 3), "bytes are needed"),
        (BodyBuffer::points(&buffer, 9, 14, 0), "stride is 14 bytes"),
        (BodyBuffer::points(&buffer, 9, 0, 0), "past the stride of 0"),
        (good.with_radius(6), "offset of the radius is 6"),
        (good.with_filters(40), "filter ends at byte 48"),
        (good.with_enabled(u64::MAX, 1), "enabled word"),
        (
            good.with_count_from(&vertices, 0),
            "count: the buffer's usage",
        ),
        (good.with_count_from(&buffer, 4400), "count: 4404 bytes"),
        (good.with_count_from(&buffer, 1), "count: the offset is 1"),
        (
            boxes_in(&huge, 4_000_000),
            "max_storage_buffer_binding_size",
        ),
        (
            BodyBuffer::points(&huge, 9_000_000, 12, 0),
            "9000000 bodies",
        ),
    ];
    let (pairs, encoder) = (engine.room_for(5000), &mut engine.encoder());
    let finder = &mut engine.finder;
    for (bad, cause) in &mistakes {
        assert_refused(finder.encode(encoder, bad, &pairs), cause);
        assert_refused(finder.encode_between(encoder, &good, bad, &pairs), cause);
        assert_refused(finder.encode_static(encoder, bad), cause);
    }
    assert_refused(
        finder.encode(encoder, &good, &stranger.room_for(9)),
        "finder's device",
    );
    let alien = stranger
        .finder
        .encode_static(&mut stranger.encoder(), &boxes_in(&foreign, 9));
    assert_refused(
        finder.encode_against(encoder, &good, &alien.unwrap(), &pairs),
        "finder's device",
    );

    let fixed = finder.encode_static(encoder, &good).unwrap();
    assert_refused(
        finder
            .set_margin(1.0)
            .encode_against(encoder, &good, &fixed, &pairs),
        "another domain or margin",
    );
    assert_refused(
        finder.set_margin(f64::NAN).encode(encoder, &good, &pairs),
        "margin",
    );
    finder
        .set_margin(0.0)
        .set_domain(Domain::new([0.0; 3], [1e-20; 3], [Boundary::Periodic; 3]).unwrap());
    assert_refused(finder.encode(encoder, &good, &pairs), "period of 1e-20");

    finder
        .set_domain(Domain::OPEN)
        .encode(encoder, &good, &pairs)
        .unwrap();
    engine.run(std::mem::replace(encoder, engine.encoder()));
    assert_eq!(sorted(engine.list(&pairs)), brute_force(&aabbs(&bodies)));
}

#[test]
fn bad_pair_buffers_are_refused() {
    let Some(engine) = Engine::new() else { return };
    let (finder, own) = (&engine.finder, engine.upload(&[0u64; 100]));
    assert_refused(PairBuffer::new(finder, 0), "capacity: is 0");
    assert_refused(PairBuffer::new(finder, u32::MAX), "1 to 16777216 pairs");
    assert_refused(PairBuffer::in_buffer(finder, &own, 0, 0), "capacity: is 0");
    assert_refused(PairBuffer::in_buffer(finder, &own, 8, 1), "multiple of 256");
    assert_refused(
        PairBuffer::in_buffer(finder, &own, 256, 69),
        "808 bytes are needed",
    );
    let indices = engine.buffer(&[0u64; 9], Usage::INDEX);
    assert_refused(
        PairBuffer::in_buffer(finder, &indices, 0, 9),
        "must include STORAGE",
    );
    assert_refused(engine.room_for(1).set_workgroup_size(0), "workgroup_size");
}

#[test]
fn a_device_with_low_limits_is_refused() {
    let Some((device, queue)) = open(wgpu::Limits::downlevel_defaults()) else {
        return;
    };
    assert_refused(
        ResidentFinder::new(&device, &queue),
        "max_storage_buffers_per_shader_stage is 4",
    );
}
