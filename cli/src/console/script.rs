//! Splits input into statements and console commands.

use kg_queries::questions::cypher::{TokenKind, tokens};

#[derive(Debug, PartialEq, Eq)]
pub enum ScriptItem<'a> {
    /// Without its `;`.
    Statement(&'a str),
    /// From a `:` where a statement could start to the end of that line, without a last `;`.
    Command(&'a str),
}

/// Each step, with the line on which it starts.
pub fn steps(script: &str) -> Vec<(usize, ScriptItem<'_>)> {
    split(script).0
}

/// Whether Enter should run `input` rather than add a line to it.
pub fn is_complete(input: &str) -> bool {
    let ends_in_blank_line =
        input.rsplit_once('\n').is_some_and(|(_, last)| last.trim().is_empty());
    !split(input).1 || ends_in_blank_line
}

/// What people try first in any console. No statement starts with one.
const BARE_COMMANDS: [&str; 3] = ["help", "quit", "exit"];

/// Also tells whether the last step is a statement that lacks its `;`.
fn split(script: &str) -> (Vec<(usize, ScriptItem<'_>)>, bool) {
    let (mut steps, mut rest, mut line, mut open) = (Vec::new(), script, 1, false);
    let lines = |text: &str| text.matches('\n').count();
    while let Some(first) = tokens(rest).find(|t| t.kind != TokenKind::Comment && !t.is(";")) {
        line += lines(&rest[..first.start]);
        rest = &rest[first.start..];
        let line_end = rest.find('\n').unwrap_or(rest.len());
        let command = rest[..line_end].trim_end().trim_end_matches(';');
        let is_bare = BARE_COMMANDS.iter().any(|word| word.eq_ignore_ascii_case(command));
        let length = if first.is(":") || is_bare {
            steps.push((line, ScriptItem::Command(command)));
            line_end
        } else {
            let end = tokens(rest).find(|token| token.is(";")).map(|token| token.start);
            open = end.is_none();
            let length = end.unwrap_or(rest.len());
            steps.push((line, ScriptItem::Statement(rest[..length].trim_end())));
            length
        };
        line += lines(&rest[..length]);
        rest = &rest[length..];
    }
    (steps, open)
}

#[cfg(test)]
mod tests {
    use super::ScriptItem::{Command, Statement};
    use super::*;

    #[test]
    fn only_a_bare_semicolon_ends_a_statement() {
        let script =
            "// a;\nRETURN ';' AS `;`;; /* ; */\n:param a=it's;\r\nMATCH (s\n:File) ; // done";
        let expected = [
            (2, Statement("RETURN ';' AS `;`")),
            (3, Command(":param a=it's")),
            (4, Statement("MATCH (s\n:File)")),
        ];
        assert_eq!(steps(script), expected);
    }

    #[test]
    fn help_and_exit_need_no_colon_where_a_statement_could_start() {
        let expected = [(1, Command("help")), (2, Statement("RETURN 1 AS\nexit"))];
        assert_eq!(steps("help;\nRETURN 1 AS\nexit"), expected);
    }

    #[test]
    fn enter_runs_after_a_semicolon_a_command_or_a_blank_line() {
        for input in ["", "RETURN 1; // ok", ":help", "exit", "RETURN 1\n", "RETURN '\n "] {
            assert!(is_complete(input), "{input:?}");
        }
        for input in ["RETURN 1", "RETURN ';", "RETURN 1 // ;", "RETURN 1; RETURN\n2", "/* ;"] {
            assert!(!is_complete(input), "{input:?}");
        }
    }
}
