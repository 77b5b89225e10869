//! Asks the questions behind the page. `page/data.js` describes the result.

use std::collections::{HashMap, HashSet};

use kg_queries::questions::cycles::CyclesRequest;
use kg_queries::questions::cypher::CypherRequest;
use kg_queries::questions::dead_code::DeadCodeRequest;
use kg_queries::questions::hotspots::HotspotsRequest;
use kg_queries::questions::status::StatusRequest;
use kg_queries::{Context, Question};
use kg_reply::Error;
use serde_json::{Value, json};

const FILES: &str = include_str!("../../cypher/files.cypher");
const IMPORTS: &str = include_str!("../../cypher/imports.cypher");

pub(super) fn gather(context: &Context) -> Result<Value, Error> {
    let status = ask::<StatusRequest>(context, json!({}))?;
    let hotspots = ask::<HotspotsRequest>(context, json!({"by": "file"}))?;
    let cycles = ask::<CyclesRequest>(context, json!({}))?;
    let dead = ask::<DeadCodeRequest>(context, json!({}))?;
    let files = ask::<CypherRequest>(context, json!({"query": FILES}))?;
    let imports = ask::<CypherRequest>(context, json!({"query": IMPORTS}))?;

    let commits: HashMap<_, _> =
        results(&hotspots).map(|it| (&it["file"], &it["commits"])).collect();
    let positions: HashMap<_, _> = results(&files).map(|it| &it["path"]).zip(0..).collect();
    let listed_files = results(&files).map(|file| {
        let mut file = file.clone();
        file["commits"] = commits.get(&file["path"]).map_or(json!(0), |&it| it.clone());
        file
    });
    let imports = results(&imports).filter_map(|it| {
        Some(json!([
            positions.get(&it["importer"])?,
            positions.get(&it["imported"])?,
            it["is_lazy"]
        ]))
    });
    let warnings =
        [&status, &hotspots, &cycles, &dead].into_iter().filter_map(|it| it["warnings"].as_array());
    let mut subjects = HashSet::new();
    let warnings = warnings.flatten().filter_map(Value::as_str);
    let warnings: Vec<_> = warnings.filter(|it| subjects.insert(subject(it))).collect();
    let status = &status["results"][0];
    Ok(json!({
        "repository": context.repository_name(),
        "commit": status["head"]["commit"],
        "symbols": status["symbols"],
        "languages": status["languages"],
        "files": Vec::from_iter(listed_files),
        "imports": Vec::from_iter(imports),
        "cycles": only(&cycles, &["members", "breaks"]),
        "dead": only(&dead, &["name", "kind", "file", "line", "start_line", "end_line"]),
        "warnings": warnings,
    }))
}

/// The topic of a warning without its count: `skipped` for `3 files skipped: …`. Several answers
/// warn about the same files, and the page shows each topic once.
fn subject(warning: &str) -> &str {
    let counted = warning.split_once(' ').filter(|(count, _)| count.parse::<u64>().is_ok());
    let what = counted.and_then(|(_, rest)| rest.split_once(' ')?.1.split_once(':'));
    what.map_or(warning, |(what, _)| what)
}

fn ask<Q: Question>(context: &Context, mut arguments: Value) -> Result<Value, Error> {
    arguments["budget"] = json!(0);
    context.fields(&serde_json::from_value::<Q>(arguments).expect("the page's questions are valid"))
}

fn results(answer: &Value) -> impl Iterator<Item = &Value> {
    answer["results"].as_array().into_iter().flatten()
}

fn only(answer: &Value, fields: &[&str]) -> Vec<Value> {
    results(answer)
        .map(|it| fields.iter().map(|&name| (name, it[name].clone())).collect())
        .collect()
}
