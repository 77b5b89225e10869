//! `--format schema`: prints the JSON Schema of a command's answer, and runs nothing.
//!
//! The schemas are the manual's. Its tests derive them from the types of real answers, with the
//! hidden `--format derived-schema`.

use clap::ArgMatches;
use kg_queries::{Error, ErrorKind};
use serde_json::{Value, json};

use crate::output;

macro_rules! schema {
    ($name:literal) => {
        include_str!(concat!("../../../docs/reference/schemas/", $name, ".json"))
    };
}

pub fn run(kg: &ArgMatches) -> anyhow::Result<()> {
    let (command, arguments) = kg.subcommand().unwrap_or(("", kg));
    let Some(text) = stored(command, arguments) else {
        let error = Error::new(ErrorKind::BadRequest, "this command has no JSON answer");
        return Err(error.with_advice("`kg generate tools` describes the MCP tools").into());
    };
    let mut schema: Value = serde_json::from_str(text)?;
    if value(arguments, "explain") == Some("true") {
        let explained: Value = serde_json::from_str(schema!("callers"))?;
        schema["properties"]["cypher"] = explained["properties"]["cypher"].clone();
        schema["$defs"]["Ran"] = explained["$defs"]["Ran"].clone();
    }
    if command == "index" && value(arguments, "max_seconds").is_some() {
        let mut unfinished: Value = serde_json::from_str(schema!("index-unfinished"))?;
        // With an id of its own, each finds its own definitions.
        (schema["$id"], unfinished["$id"]) = ("urn:kg:status".into(), "urn:kg:unfinished".into());
        schema = json!({"$schema": schema["$schema"], "anyOf": [schema, unfinished]});
    }
    Ok(output::print(&format!("{schema:#}\n"))?)
}

fn stored(command: &str, arguments: &ArgMatches) -> Option<&'static str> {
    let has = |name| value(arguments, name).is_some();
    let is_on = |name| value(arguments, name) == Some("true");
    Some(match command {
        "index" if is_on("scip") => schema!("index-scip"),
        "index" if is_on("embed") || is_on("no_embed") => schema!("index-embed"),
        "index" if is_on("summaries") || is_on("no_summaries") => schema!("index-summaries"),
        "index" | "status" | "watch" => schema!("status"),
        "import-scip" | "verify" if is_on("drop") && !has("files") => schema!("drop"),
        "import-scip" => schema!("import-scip"),
        "verify" => schema!("verify"),
        "evidence" => match arguments.subcommand_name() {
            Some("import") => schema!("evidence-import"),
            _ => schema!("evidence-export"),
        },
        "doctor" => schema!("doctor"),
        "projects" => schema!("projects"),
        "clean" => schema!("clean"),
        "explore" => schema!("explore"),
        "search" if has("rewrite") => schema!("search-rewrite"),
        "search" => match value(arguments, "mode") {
            Some("text" | "regex" | "ast") => schema!("search-text"),
            _ => schema!("search"),
        },
        "outline" => schema!("outline"),
        "read" => schema!("read"),
        "callers" => schema!("callers"),
        "callees" => schema!("callees"),
        "refs" => schema!("refs"),
        "impls" | "hierarchy" => schema!("hierarchy"),
        "deps" => schema!("deps"),
        "path" => schema!("path"),
        "hover" => schema!("hover"),
        "impact" if is_on("tests") && has("diff") => schema!("impact-diff-tests"),
        "impact" if is_on("tests") => schema!("impact-tests"),
        "impact" if has("diff") => schema!("impact-diff"),
        "impact" => schema!("impact"),
        "changes" => schema!("changes"),
        "hotspots" => schema!("hotspots"),
        "metrics" => match value(arguments, "metric") {
            Some("coupling") => schema!("metrics-coupling"),
            Some("related") => schema!("metrics-related"),
            Some("extraction") => schema!("metrics-extraction"),
            _ => schema!("metrics-importance"),
        },
        "cycles" => schema!("cycles"),
        "check" => schema!("check"),
        "dead-code" if has("why") => schema!("dead-code-why"),
        "dead-code" => schema!("dead-code"),
        "cypher" => schema!("cypher"),
        "setup" => schema!("setup"),
        "report" | "export" => schema!("report"),
        "audit" => schema!("audit"),
        "stats" => schema!("stats"),
        _ => return None,
    })
}

/// `None` also where the command has no such argument.
fn value<'a>(arguments: &'a ArgMatches, name: &str) -> Option<&'a str> {
    Some(arguments.try_get_raw(name).ok()??.next()?.to_str().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::commands::Cli;

    #[test]
    fn every_command_with_an_answer_has_a_schema() {
        let (kg, none) = (Cli::command(), ArgMatches::default());
        let names = kg.get_subcommands().filter(|it| !it.is_hide_set()).map(|it| it.get_name());
        let without: Vec<_> = names.filter(|name| stored(name, &none).is_none()).collect();
        assert_eq!(without, ["mcp", "generate"]);
    }
}
