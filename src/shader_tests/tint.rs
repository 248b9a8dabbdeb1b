//! Every shader through Tint, Chromium's WGSL compiler, which is stricter than naga.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use super::layouts::{WITH_SUBGROUPS, all_sources};

/// Logs a verdict on each of `sources`. Overrides are tried both off and on.
const SCRIPT: &str = r#"
const adapter = await navigator.gpu.requestAdapter();
const device = await adapter.requestDevice({ requiredFeatures: ["subgroups"] });
for (const [name, code] of Object.entries(sources)) {
  const module = device.createShaderModule({ code });
  const { messages } = await module.getCompilationInfo();
  const faults = messages.map((note) => `line ${note.lineNum}: ${note.message}`);
  const overrides = [...code.matchAll(/^override (\w+)/gm)].map((match) => match[1]);
  for (const value of code.includes("@compute") && faults.length == 0 ? [0, 1] : []) {
    const constants = Object.fromEntries(overrides.map((key) => [key, value]));
    await device
      .createComputePipelineAsync({ layout: "auto", compute: { module, constants } })
      .catch((error) => faults.push(error.message));
  }
  console.log(`verdict ${name}: ${faults.join("; ").replaceAll("\n", " ") || "accepted"}`);
}
"#;

/// naga accepts a barrier that only some lanes reach, and Tint must not.
const CONTROL: &str = "
@compute @workgroup_size(2)
fn main(@builtin(local_invocation_index) lane: u32) {
    if lane == 0u { workgroupBarrier(); }
}";

#[test]
#[ignore = "needs Chromium"]
fn tint_accepts_every_shader() {
    let mut sources = all_sources();
    for (name, source) in &mut sources {
        if name.ends_with(WITH_SUBGROUPS) {
            // The standard asks for this directive, and naga does not take it.
            source.insert_str(0, "enable subgroups;");
        }
    }
    sources.insert("control".to_owned(), CONTROL.to_owned());
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("shaders.html");
    let json = serde_json::to_string(&sources).unwrap();
    let html =
        format!("<meta charset=utf-8><script type=module>const sources = {json};{SCRIPT}</script>");
    std::fs::write(&page, html).unwrap();

    let mut browser = Command::new("timeout")
        .args([
            "300",
            "chromium",
            "--headless",
            "--no-sandbox",
            "--enable-logging=stderr",
        ])
        .args(["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"])
        .args(["--disable-gpu-watchdog"])
        // The page needs no network, so the browser gets none.
        .args([
            "--disable-background-networking",
            "--host-resolver-rules=MAP * ~NOTFOUND",
        ])
        .arg(format!("--user-data-dir={}", folder.path().display()))
        .arg(&page)
        .stderr(Stdio::piped())
        .spawn()
        .expect("timeout and chromium should be installed");
    let log = BufReader::new(browser.stderr.take().unwrap()).lines();
    let console = (log.map_while(Result::ok)).filter(|line| line.contains(":CONSOLE"));
    let verdicts = console.take_while(|line| !line.contains("Uncaught"));
    let verdicts = verdicts.filter(|line| line.contains("verdict "));
    let verdicts: Vec<String> = verdicts.take(sources.len()).collect();
    // `timeout` passes this signal on, where `kill()` would leave the browser running.
    let stopped = Command::new("kill").arg(browser.id().to_string()).status();
    assert!(stopped.is_ok() && browser.wait().is_ok());

    assert_eq!(verdicts.len(), sources.len(), "{verdicts:#?}");
    for verdict in verdicts {
        let is_control = verdict.contains("verdict control");
        assert_eq!(verdict.contains(": accepted"), !is_control, "{verdict}");
    }
}
