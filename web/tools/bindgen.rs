//! Writes the JavaScript glue of a module: `cellide-bindgen INPUT.wasm FOLDER NAME`.
//!
//! This is the one job of wasm-bindgen's command line that the build needs. That program takes far
//! longer to compile, since it also holds a test runner with an HTTP client and server.

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [input, folder, name] = &arguments[..] else {
        return Err("usage: cellide-bindgen INPUT.wasm FOLDER NAME".into());
    };
    Bindgen::new()
        .input_path(input)
        .out_name(name)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(false)
        .demangle(false)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(folder)?;
    Ok(())
}
