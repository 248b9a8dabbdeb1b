//! Sets the shared library's soname, and keeps it from being unloaded.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libcellide.so.1");
        // The worker threads live as long as the process, so `dlclose` must not unmap their code.
        println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    }
}
