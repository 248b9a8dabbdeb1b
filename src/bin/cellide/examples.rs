//! The examples that end each `--help`.

/// By subcommand; the first are for the program itself.
const EXAMPLES: [(&str, &[&str]); 11] = [
    (
        "cellide",
        &[
            "pairs grains.dump --output pairs.csv",
            "run gas --bodies 1e6 --steps 100",
            "render hopper --time 20 --cut y --output hopper.png",
        ],
    ),
    (
        "pairs",
        &[
            "pairs grains.dump --scale-radii 1.01 --output contacts.csv",
            "pairs points.npy --radius 0.5 --box=0,0,0,10,10,10 --periodic xyz --json",
            "pairs moving.csv --against level.csv --margin 0.1",
        ],
    ),
    (
        "run",
        &[
            "run gas --bodies 1e4 --time 20 --series gas.csv",
            "run --input start.csv --box=0,0,0,20,20,40 --gravity 9.81 --restitution 0.5 --time 10 --output end.csv",
            "run silo.toml --output silo.gsd --every 500 --checkpoint silo.ckpt",
            "run --resume silo.ckpt",
        ],
    ),
    (
        "convert",
        &[
            "convert run.dump.gz run.pvd",
            "convert run.gsd start.data --frame 40",
        ],
    ),
    (
        "plot",
        &[
            "plot series.csv --output series.png",
            "plot series.csv -y msd -y px,py,pz --log x --output msd.svg",
        ],
    ),
    (
        "generate",
        &[
            "generate poly --bodies 1e6 --seed 7 --output poly.npy",
            "generate hopper --output hopper.toml",
        ],
    ),
    (
        "render",
        &[
            "render grains.dump --frame 10 --colour contacts --output grains.png",
            "render hopper --time 20 --cut y --output hopper.png",
        ],
    ),
    (
        "bench",
        &[
            "bench uniform --bodies 1e4,1e5 --backend cpu",
            "bench bed --steps 500",
            "bench --methods --input grains.dump",
        ],
    ),
    (
        "validate",
        &["validate", "validate spheres haff --solver event"],
    ),
    ("info", &["info --json"]),
    (
        "completions",
        &[
            "completions bash > ~/.local/share/bash-completion/completions/cellide",
            "completions fish > ~/.config/fish/completions/cellide.fish",
        ],
    ),
];

/// Gives a command and its subcommands their examples.
pub fn add(command: clap::Command) -> clap::Command {
    let found = EXAMPLES
        .iter()
        .find(|(name, _)| *name == command.get_name());
    let Some((_, lines)) = found else {
        return command;
    };
    let lines = lines.join("\n  cellide ");
    let heading = *command.get_styles().get_header();
    command
        .after_help(format!("{heading}Examples:{heading:#}\n  cellide {lines}"))
        .mut_subcommands(add)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    /// Parses the commands in a piece of shell, and counts them.
    fn parse_commands(shell: &str) -> usize {
        let shell = shell.replace("\\\n", " ");
        let commands = shell.lines().flat_map(|line| line.split("&&"));
        let commands = commands.filter(|command| command.trim_start().starts_with("cellide "));
        let parse = |command: &str| {
            let words = command.split_whitespace();
            let words = words.take_while(|word| !["#", ">"].contains(word));
            if let Err(error) = crate::command().try_get_matches_from(words) {
                panic!("{command}: {error}");
            }
        };
        commands.map(parse).count()
    }

    #[test]
    fn every_help_has_examples_that_parse() {
        let program = crate::command();
        for command in program.get_subcommands().chain([&program]) {
            let examples = command.get_after_help().map(ToString::to_string);
            let count = parse_commands(&examples.unwrap_or_default());
            assert!(count > 0, "{} has no example", command.get_name());
        }
    }

    #[test]
    fn the_manuals_commands_parse() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        let folders = ["docs", "docs/internals"].map(|folder| root.join(folder));
        let pages = folders.iter().flat_map(|folder| folder.read_dir().unwrap());
        let pages = pages.map(|entry| entry.unwrap().path());
        let pages = pages.filter(|path| path.extension().is_some_and(|end| end == "md"));
        let mut count = 0;
        for page in pages.chain([root.join("README.md")]) {
            let text = std::fs::read_to_string(page).unwrap();
            for block in text.split("```").filter(|block| block.starts_with("sh")) {
                count += parse_commands(block);
            }
        }
        assert!(count > 40, "only {count} commands");
    }
}
