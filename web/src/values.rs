//! Results as plain JavaScript objects, which can be cloned or sent to another thread.

use cellide::{Report, Stage};
use js_sys::{Array, Object, Reflect};
use wasm_bindgen::prelude::*;

pub fn object<'a>(fields: impl IntoIterator<Item = (&'a str, JsValue)>) -> JsValue {
    let object = Object::new();
    for (key, value) in fields {
        Reflect::set(&object, &key.into(), &value).expect("a new object takes any key");
    }
    object.into()
}

/// Unlike `into`, this gives `null` and not `undefined`, so that the key survives in JSON.
pub fn or_null(value: Option<impl Into<JsValue>>) -> JsValue {
    value.map_or(JsValue::NULL, Into::into)
}

/// A `Report` of `package/lib/types.js`. `fallback` is a reason that the library does not know of.
pub fn report(report: &Report, fallback: Option<&str>) -> JsValue {
    let stage = |stage: &Stage| {
        object([
            ("name", stage.name.into()),
            ("seconds", stage.seconds.into()),
        ])
    };
    let stages: Array = report.stages.iter().map(stage).collect();
    let seconds: f64 = report.stages.iter().map(|stage| stage.seconds).sum();
    object([
        ("backend", report.backend.to_string().into()),
        ("adapter", or_null(report.adapter.as_deref())),
        ("fallback", or_null(report.fallback.as_deref().or(fallback))),
        ("seconds", seconds.into()),
        ("deviceSeconds", report.device_seconds.into()),
        ("stages", stages.into()),
        ("bytes", (report.bytes as f64).into()),
    ])
}
