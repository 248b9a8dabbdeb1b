//! `cellide completions`: a script that teaches a shell the options.

use clap_complete::Shell;

use crate::Result;
use crate::common::Common;

#[derive(clap::Args)]
pub struct Args {
    /// The shell that will read the script
    shell: Shell,
}

#[derive(serde::Serialize)]
struct Summary {
    script: String,
}

impl std::fmt::Display for Summary {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.script)
    }
}

pub fn run(args: &Args, mut program: clap::Command, common: &Common) -> Result {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut program, "cellide", &mut script);
    let script = String::from_utf8(script)?;
    common.print(&Summary { script })
}
