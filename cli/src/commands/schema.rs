//! `--format schema`: prints the JSON Schema of a command's answer, and runs nothing.

use clap::ArgMatches;
use kg_actions::{
    Checkup, Cleaned, EmbedRequest, Exported, ImportCoverageRequest, ImportScipRequest, Indexed,
    Merged, Projects, SearchRequest, VerifyRequest,
};
use kg_queries::Question;
use kg_queries::questions::check::Checked;
use kg_queries::questions::cypher::CypherRequest;
use kg_queries::questions::stats::Stats;
use kg_queries::questions::status::{Status, Stopped};
use kg_reply::{Error, ErrorKind, Flags, Shape};
use kg_service::HoverRequest;
use serde_json::json;

use super::question;
use crate::output;
use crate::setup::SetUp;

pub fn run(kg: &ArgMatches) -> anyhow::Result<()> {
    let (command, arguments) = kg.subcommand().unwrap_or(("", kg));
    let flags = Flags(arguments);
    let Some(mut shape) = shape(command, flags) else {
        let error = Error::new(ErrorKind::BadRequest, "this command has no JSON answer");
        return Err(error.with_advice("`kg generate tools` describes the MCP tools").into());
    };
    if flags.is_on("explain") {
        shape = shape.and(kg_queries::shape_of_explanation());
    }
    let mut schema = shape.to_schema();
    if command == "index" && flags.has("max_seconds") {
        let mut unfinished = Shape::of::<Stopped>().to_schema();
        // With an id of its own, each finds its own definitions.
        (schema["$id"], unfinished["$id"]) = ("urn:kg:status".into(), "urn:kg:unfinished".into());
        schema = json!({"$schema": schema["$schema"], "anyOf": [schema, unfinished]});
    }
    Ok(output::print(&format!("{schema:#}\n"))?)
}

fn shape(command: &str, flags: Flags) -> Option<Shape> {
    Some(match command {
        "index" if flags.is_on("scip") => Shape::of::<Indexed>(),
        "index" | "watch" => EmbedRequest::shape(flags).unwrap_or_else(Shape::of::<Status>),
        "import-scip" => ImportScipRequest::shape(flags),
        "import-coverage" => ImportCoverageRequest::shape(flags),
        "verify" => VerifyRequest::shape(flags),
        "tune" => Shape::of::<kg_actions::Tuned>(),
        "evidence" if flags.0.subcommand_name() == Some("import") => Shape::of::<Merged>(),
        "evidence" => Shape::of::<Exported>(),
        "doctor" => Shape::of::<Checkup>(),
        "projects" => Shape::of::<Projects>(),
        "clean" => Shape::of::<Cleaned>(),
        "search" => SearchRequest::shape(flags),
        "rename" => Shape::of::<kg_actions::Renamed>(),
        "hover" => HoverRequest::shape(flags),
        "check" => Shape::of::<Checked>(),
        "cypher" => CypherRequest::shape(flags),
        "setup" => Shape::of::<SetUp>(),
        "report" | "export" => Shape::of::<kg_report::Written>(),
        "stats" => Shape::of::<Stats>(),
        _ => return question::shape(command, flags),
    })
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
        let without: Vec<_> = names.filter(|name| shape(name, Flags(&none)).is_none()).collect();
        assert_eq!(without, ["mcp", "hook", "generate"]);
    }
}
