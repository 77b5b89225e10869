//! The console's own commands, which start with a colon.

use anyhow::{Context, Result, anyhow, bail};
use kg_queries::SHIPPED;
use kg_queries::questions::cypher::{EXAMPLES, schema};
use kg_reply::printable;
use serde_json::Value;

use super::Session;

pub struct Command {
    pub name: &'static str,
    argument: &'static str,
    help: &'static str,
    /// Gives the text to show.
    run: fn(&mut Session, &str) -> Result<String>,
}

pub const COMMANDS: &[Command] = &[
    Command {
        name: "schema",
        argument: "",
        help: "list labels and properties",
        run: |_, _| Ok(schema::describe()),
    },
    Command {
        name: "queries",
        argument: "",
        help: "list the queries behind kg's questions",
        run: queries,
    },
    Command { name: "show", argument: "NAME", help: "print one of those queries", run: show },
    Command {
        name: "param",
        argument: "[NAME=VALUE]",
        help: "set a $parameter, or list them",
        run: param,
    },
    Command { name: "limit", argument: "N", help: "show at most N rows; 0 for all", run: limit },
    Command { name: "help", argument: "", help: "show this", run: help },
    Command { name: "quit", argument: "", help: "leave, as Ctrl-D does", run: quit },
];

/// Runs a line such as `:show callers`.
pub fn run(session: &mut Session, line: &str) -> Result<String> {
    let line = line.trim_start_matches(':');
    let (name, argument) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let name = match name.to_lowercase().as_str() {
        "exit" | "q" => "quit".to_owned(),
        "params" => "param".to_owned(),
        other => other.to_owned(),
    };
    let Some(command) = COMMANDS.iter().find(|command| command.name == name) else {
        bail!("there is no command :{}\n  `:help` lists them", printable(&name));
    };
    (command.run)(session, argument.trim())
}

/// Reads `name=value`. The value is JSON where it can be, and text otherwise.
pub fn parse_param(setting: &str) -> Result<(String, Value)> {
    let (name, value) = setting.split_once('=').unwrap_or_default();
    let name = name.trim().trim_start_matches('$');
    if name.is_empty() || name.contains(char::is_whitespace) {
        bail!("a parameter is set as NAME=VALUE, such as name=parse or kinds=[\"class\",\"enum\"]");
    }
    let text = value.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
    let json = || serde_json::from_str(value).unwrap_or_else(|_| value.into());
    Ok((name.to_owned(), text.map_or_else(json, Value::from)))
}

fn queries(_: &mut Session, _: &str) -> Result<String> {
    let width = SHIPPED.iter().map(|query| query.name.len()).max().unwrap_or(0);
    Ok(SHIPPED
        .iter()
        .map(|query| format!("{:width$}  {}\n", query.name, query.question()))
        .collect())
}

fn show(session: &mut Session, name: &str) -> Result<String> {
    if name.is_empty() {
        return queries(session, name);
    }
    let name = name.trim_end_matches(".cypher");
    let query = SHIPPED.iter().find(|query| query.name == name);
    let unknown = || anyhow!("there is no query `{}`\n  `:queries` lists them", printable(name));
    Ok(query.ok_or_else(unknown)?.text.to_owned())
}

fn param(session: &mut Session, setting: &str) -> Result<String> {
    let params = &mut session.request.params;
    if setting.is_empty() {
        let listed: String =
            params.iter().map(|(name, value)| format!("{name}={value}\n")).collect();
        return Ok(if params.is_empty() { "no parameter is set".into() } else { listed });
    }
    // Spaces around the `=` are layout here, and `=>` is how other consoles spell it.
    let (name, value) = setting.split_once('=').unwrap_or_default();
    let (name, value) = parse_param(&format!("{name}={}", value.trim_start_matches('>').trim()))?;
    params.insert(name, value);
    Ok(String::new())
}

fn limit(session: &mut Session, rows: &str) -> Result<String> {
    let rows = rows.parse().ok().context("`:limit` takes a number of rows, or 0 for all")?;
    session.request.bounds.limit = Some(rows);
    Ok(String::new())
}

fn help(_: &mut Session, _: &str) -> Result<String> {
    let mut text = String::from(
        "A statement runs after a `;` or a blank line. Tab completes, the arrows and Ctrl-R\n\
         go through history, and Ctrl-C cancels.\n\n",
    );
    for Command { name, argument, help, .. } in COMMANDS {
        text += &format!("  {:21} {help}\n", format!(":{name} {argument}"));
    }
    text.extend(
        EXAMPLES.iter().map(|example| format!("\n// {}\n{};\n", example.question, example.query)),
    );
    Ok(text)
}

fn quit(session: &mut Session, _: &str) -> Result<String> {
    session.finished = true;
    Ok(String::new())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_is_json_where_it_can_be() {
        for (setting, value) in [
            ("a=3", json!(3)),
            ("a=\"3\"", json!("3")),
            ("$a='3'", json!("3")),
            ("a=[\"x\", null]", json!(["x", null])),
            ("a=it's a=b", json!("it's a=b")),
            ("a=", json!("")),
        ] {
            assert_eq!(parse_param(setting).unwrap(), ("a".to_owned(), value));
        }
        assert!(parse_param("a").is_err() && parse_param("=1").is_err());
    }
}
