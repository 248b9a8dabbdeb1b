//! Every shader through each of the writers that wgpu uses for Vulkan, Metal and Direct3D.

use naga::back::pipeline_constants::process_overrides;
use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ValidationFlags, Validator};

/// Translates each entry point, with each setting of the source's switches. Returns the HLSL.
pub fn translate(label: &str, source: &str, has_subgroups: bool) -> Vec<String> {
    let mut capabilities = Capabilities::empty();
    capabilities.set(Capabilities::SUBGROUP, has_subgroups);
    let mut translations = Vec::new();
    let module = naga::front::wgsl::parse_str(source).expect(label);
    let mut validator = Validator::new(ValidationFlags::all(), capabilities);
    let info = validator.validate(&module).expect(label);
    assert!(!module.entry_points.is_empty(), "{label}");
    for setting in 0..1_u32 << module.overrides.len() {
        let switches = module.overrides.iter().zip(0..);
        let values = switches
            .map(|((_, switch), bit)| (switch.name.clone().unwrap(), f64::from(setting >> bit & 1)))
            .collect();
        for entry in &module.entry_points {
            let (stage, name) = (entry.stage, &entry.name);
            let label = &format!("{name} of {label}, with {values:?}");
            let (module, info) =
                process_overrides(&module, &info, Some((stage, name)), &values).expect(label);

            let pipeline = spv::PipelineOptions {
                shader_stage: stage,
                entry_point: name.clone(),
            };
            spv::write_vec(&module, &info, &Default::default(), Some(&pipeline)).expect(label);

            let options = msl::Options {
                lang_version: (2, 1),
                ..Default::default()
            };
            let (_, metal) =
                msl::write_string(&module, &info, &options, &Default::default()).expect(label);
            assert!(matches!(metal.entry_point_names[..], [Ok(_)]), "{label}");

            let (mut options, pipeline): (hlsl::Options, _) = Default::default();
            if has_subgroups {
                options.shader_model = hlsl::ShaderModel::V6_0;
            }
            options.zero_initialize_workgroup_memory = false;
            let mut text = String::new();
            let mut writer = hlsl::Writer::new(&mut text, &options, &pipeline);
            let direct3d = writer.write(&module, &info, None).expect(label);
            assert!(matches!(direct3d.entry_point_names[..], [Ok(_)]), "{label}");
            translations.push(text);
        }
    }
    translations
}
