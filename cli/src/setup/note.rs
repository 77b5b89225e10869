//! The note that tells agents when kg is the better tool.

const START: &str = "<!-- kg:start -->\n";
const END: &str = "<!-- kg:end -->";
const NOTE: &str = "\
## Finding your way

The kg MCP server has a graph of this checkout, which takes in every edit.

- Start a task with its explore tool, or search and then read symbols instead of whole files.
- Ask its relations tool for callers, and for the blast radius before you change a signature.
- An answer lists what kg could not resolve. Look at that before you rely on \"no callers\".
";

pub(super) fn is_in(text: &str) -> bool {
    text.contains(START)
}

pub(super) fn with_note(text: &str, is_wanted: bool) -> Result<String, String> {
    let block = format!("{START}{NOTE}{END}");
    let Some((before, rest)) = text.split_once(START) else {
        let gap = if text.is_empty() {
            ""
        } else if text.ends_with('\n') {
            "\n"
        } else {
            "\n\n"
        };
        return Ok(if is_wanted { format!("{text}{gap}{block}\n") } else { text.to_owned() });
    };
    let (_, after) = rest.split_once(END).ok_or(format!("kg's note has lost its {END}"))?;
    if is_wanted {
        return Ok(format!("{before}{block}{after}"));
    }
    let before = before.strip_suffix('\n').filter(|it| it.ends_with('\n')).unwrap_or(before);
    Ok(format!("{before}{}", after.strip_prefix('\n').unwrap_or(after)))
}
