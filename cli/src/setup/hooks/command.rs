//! The command line of a hook. It is the same for every client, because Cursor also runs Claude
//! Code's hooks, and drops only those that it has letter for letter.

const START: &str = "sh -c '";
/// A kg that is missing or too old fails, which a client would take for a veto.
const END: &str = " 2>/dev/null || true'";

/// It has a shell of its own, because Cursor may append a here-document, which must reach kg and not
/// `true`.
pub(super) fn of(program: &str, is_subfolder: bool) -> String {
    let flags = if is_subfolder { " --root ." } else { "" };
    let is_plain = program.chars().all(|it| it.is_alphanumeric() || "/._-+:".contains(it));
    if cfg!(windows) {
        let quote = if program.contains(' ') { "\"" } else { "" };
        return format!("{quote}{}{quote} hook{flags}", program.replace('\\', "/"));
    }
    let escaped = |text: &str| text.replace('\'', r"'\''");
    let word = if is_plain { program.to_owned() } else { format!("'{}'", escaped(program)) };
    format!("{START}{} hook{flags}{END}", escaped(&word))
}

/// Whether `text` runs `kg hook` in any way.
pub(super) fn is_in(text: &str) -> bool {
    text.match_indices(" hook").any(|(at, word)| {
        let program = text[..at].trim_end_matches(['\'', '"', '\\']);
        let name = program.rsplit(['/', ' ', '\'', '"', '\n']).next().unwrap_or_default();
        let is_kg = name == "kg" || name.starts_with("kg.") || name.starts_with("kg-");
        is_kg && !text[at + word.len()..].starts_with(char::is_alphanumeric)
    })
}

/// Whether it is what [`of`] gives, perhaps with more flags. A command that does more is the user's.
pub(super) fn is_own(command: &str) -> bool {
    let inner = command.strip_prefix(START).and_then(|it| it.strip_suffix(END));
    let inner = inner.or(cfg!(windows).then_some(command));
    inner.is_some_and(|it| is_in(it) && !it.contains([';', '&', '|', '\n']))
}

/// Whether the user has given it flags, which setting up again must not take away.
pub(super) fn is_customised(command: &str) -> bool {
    let flags = command.rsplit_once(" hook").map_or("", |it| it.1);
    flags.replace(" --root . ", " ").contains("--")
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_quoted_and_its_command_is_recognised() {
        assert_eq!(of("kg", false), "sh -c 'kg hook 2>/dev/null || true'");
        let command = of("/o'brien/my tools/kg", true);
        assert!(is_own(&command) && !is_customised(&command), "{command}");
        assert!(is_in("direnv exec . kg hook") && !is_own("direnv exec . kg hook"));
        assert!(!is_in("pkg hook") && !is_in("kg hooks"));
    }
}
