//! The list's order, its status, and what happens when it is too short.

use cellide::interop::wgpu31::{PairBuffer, wgpu};
use cellide::{Error, Pair};

use crate::engine::{Engine, aabbs, boxes_in, brute_force, scene, sorted};

#[test]
fn a_sorted_list_stays_within_its_part_of_the_callers_buffer() {
    let Some(mut engine) = Engine::new() else {
        return;
    };
    const GUARD: Pair = Pair::new(0xabcd, 7);
    // At 256 bodies the last index has the same low digit as the padding.
    for (count, reach, spare) in [(256, 1, 900), (3000, 6, 5000), (3000, 6, 0)] {
        let bodies = scene(5, count, reach);
        let expected = brute_force(&aabbs(&bodies));
        let capacity = expected.len() + spare;
        let own = engine.upload(&vec![GUARD; capacity + 64]);
        let mut pairs = PairBuffer::in_buffer(&engine.finder, &own, 256, capacity as u32).unwrap();
        pairs.set_sorted(true);
        let buffer = engine.upload(&bodies);
        engine.fill(&boxes_in(&buffer, count), &pairs);
        let (total, written) = (expected.len() as u32, engine.read::<Pair>(&own));
        assert_eq!(
            engine.status(&pairs),
            [total.div_ceil(64), 1, 1, total, 0, total]
        );
        assert_eq!(written[32..][..expected.len()], expected);
        assert_eq!(
            [&written[..32], &written[32 + capacity..]],
            [[GUARD; 32]; 2]
        );
    }
}

#[test]
fn overflow_is_clamped_and_flagged_and_the_host_learns_the_size() {
    let Some(mut engine) = Engine::new() else {
        return;
    };
    let crowd = vec![scene(6, 1, 1)[0]; 1000];
    for bodies in [scene(6, 3000, 5), crowd] {
        let expected = brute_force(&aabbs(&bodies));
        let (buffer, total) = (engine.upload(&bodies), expected.len() as u32);
        let source = boxes_in(&buffer, bodies.len());
        for capacity in [1, 1500, total - 1] {
            let pairs = engine.room_for(capacity as usize);
            let mut encoder = engine.encoder();
            engine.finder.encode(&mut encoder, &source, &pairs).unwrap();
            let request = pairs.request_size(&mut encoder).unwrap();
            assert_eq!(
                engine.status(&pairs),
                [0; 6],
                "nothing runs before the caller submits"
            );
            assert_eq!(request.needed().unwrap(), None);
            engine.run(encoder);
            assert_eq!(request.needed().unwrap(), Some(total));
            assert_eq!(
                engine.status(&pairs),
                [capacity.div_ceil(64), 1, 1, capacity, 1, total]
            );
            let written = sorted(engine.read(pairs.buffer()));
            assert!(written.is_sorted_by(|a, b| a < b));
            assert!(
                written
                    .iter()
                    .all(|pair| expected.binary_search(pair).is_ok())
            );
        }
        let pairs = engine.room_for(expected.len());
        engine.fill(&source, &pairs);
        assert_eq!(sorted(engine.list(&pairs)), expected);
    }
}

#[test]
fn counting_stops_once_no_list_could_hold_the_pairs() {
    let Some(mut engine) = Engine::new() else {
        return;
    };
    let buffer = engine.upload(&vec![scene(7, 1, 1)[0]; 100_000]);
    let pairs = engine.room_for(1000);
    engine.fill(&boxes_in(&buffer, 100_000), &pairs);
    let [.., count, overflow, needed] = engine.status(&pairs);
    assert_eq!((count, overflow), (1000, 1));
    assert!((1 << 24..1 << 31).contains(&needed), "{needed}");
}

#[test]
fn a_request_that_is_never_submitted_is_an_error() {
    let Some(engine) = Engine::new() else { return };
    let request = engine
        .room_for(1)
        .request_size(&mut engine.encoder())
        .unwrap();
    assert!(matches!(
        request.needed(),
        Err(Error::Setting {
            name: "encoder",
            ..
        })
    ));
}

const COUNT_CONTACTS: &str = "
@group(0) @binding(0) var<storage> status: PairStatus;
@group(0) @binding(1) var<storage> pairs: array<vec2u>;
@group(0) @binding(2) var<storage, read_write> contacts: array<atomic<u32>>;

@compute @workgroup_size(2)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let index = id.y * groups.x * 2u + id.x;
    if index < status.count && status.overflow == 0u {
        atomicAdd(&contacts[pairs[index].x], 1u);
        atomicAdd(&contacts[pairs[index].y], 1u);
    }
}";

#[test]
fn an_indirect_dispatch_of_several_rows_visits_each_pair_once() {
    let Some(mut engine) = Engine::new() else {
        return;
    };
    let buffer = engine.upload(&vec![scene(8, 1, 1)[0]; 602]);
    let contacts = engine.upload(&[0u32; 602]);
    let mut pairs = engine.room_for(200_000);
    pairs.set_workgroup_size(2).unwrap();
    let source =
        wgpu::ShaderSource::Wgsl([PairBuffer::STATUS_WGSL, COUNT_CONTACTS].concat().into());
    let (device, label) = (&engine.device, None);
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let resources = [
        pairs.status().as_entire_binding(),
        pairs.binding(),
        contacts.as_entire_binding(),
    ];
    let entries = (0..)
        .zip(resources)
        .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
    let (layout, entries) = (
        &pipeline.get_bind_group_layout(0),
        &entries.collect::<Vec<_>>(),
    );
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label,
        layout,
        entries,
    });

    let mut encoder = engine.encoder();
    engine
        .finder
        .encode(&mut encoder, &boxes_in(&buffer, 602), &pairs)
        .unwrap();
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups_indirect(pairs.status(), 0);
    drop(pass);
    engine.run(encoder);
    assert_eq!(engine.status(&pairs)[1], 2);
    assert_eq!(engine.read::<u32>(&contacts), [601; 602]);
}
