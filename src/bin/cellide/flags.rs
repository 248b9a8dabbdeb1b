//! Rewrites the settings that the library's messages name as the options that set them.

/// The library writes a setting between backticks, as `` `columns` `` or `` `run.steps = 0` ``.
const FLAGS: &[(&str, &str)] = &[
    ("columns", "--columns"),
    ("domain", "--box"),
    ("dt", "--dt"),
    ("format", "--format"),
    ("max_pairs", "--max-pairs"),
    ("max_rounds", "--max-rounds"),
    ("output.checkpoint", "--checkpoint"),
    ("output.file", "--output"),
    ("output.pictures", "--pictures"),
    ("output.rdf", "--rdf"),
    ("radius", "--radius"),
    ("run.steps", "--steps"),
    ("scale_radii", "--scale-radii"),
    ("solver.name", "--solver"),
];

/// The message, with each setting that has an option replaced by that option.
pub fn in_message(message: &str) -> String {
    let mut rewritten = String::new();
    let mut rest = message;
    while let Some((before, from_quote)) = rest.split_once('`')
        && let Some((quoted, after)) = from_quote.split_once('`')
    {
        rewritten += before;
        rewritten += &as_flag(quoted).unwrap_or_else(|| format!("`{quoted}`"));
        rest = after;
    }
    rewritten + rest
}

fn as_flag(setting: &str) -> Option<String> {
    let (key, value) = setting.split_once(" = ").unwrap_or((setting, ""));
    let (_, flag) = FLAGS.iter().find(|(known, _)| *known == key)?;
    let value = value.replace(['\'', '[', ']', ' '], "");
    Some(format!("{flag} {value}").trim_end().to_owned())
}

#[cfg(test)]
mod tests {
    use super::in_message;

    #[test]
    fn only_known_settings_become_flags() {
        assert_eq!(
            in_message("write `Atoms # sphere`, or raise `max_pairs` or `columns = ['x', 'y']` `"),
            "write `Atoms # sphere`, or raise --max-pairs or --columns x,y `"
        );
    }
}
