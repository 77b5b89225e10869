//! Runs each kind of rule.

use std::path::{Path, PathBuf};

use kg_model::RepoPath;
use kg_project::{CycleLevel, CycleRule};
use kg_reply::listing::some_of;
use kg_reply::{Answer, AnyAnswer, Error, ErrorKind};
use serde_json::Value;

use super::{RuleResult, Violation, forbid};
use crate::questions::cycles::{Among, Cycles, Selection};
use crate::questions::cypher::CypherRequest;
use crate::questions::dead_code;
use crate::scope::Paths;
use crate::{Context, Question};

const MAX_MEMBERS_NAMED: usize = 8;
const EXTENSION: &str = "cypher";
/// These columns move with every edit, so they are no part of what a row is about.
const POSITIONS: &[&str] = &["line", "col", "start_line", "end_line"];

pub(super) fn run(
    context: &Context,
    given: &[PathBuf],
    floor: f64,
) -> Result<Vec<RuleResult>, Error> {
    let config = context.project().config()?.check;
    let mut outcomes = Vec::new();
    for rule in &config.forbid {
        outcomes.push(forbid::check(context, rule, floor)?);
    }
    for rule in &config.no_cycles {
        outcomes.push(no_cycles(context, rule, floor)?);
    }
    if config.no_dead_code {
        outcomes.push(no_dead_code(context)?);
    }
    let mut files = Vec::new();
    context.note_invalid_where(|file| file.as_str() == kg_project::CONFIG_FILE);
    for path in &config.cypher {
        // An error quotes its statement, so kg.toml must not pass a hidden file off as a rule.
        let is_file = path.on_disk(context.root()).is_file();
        if is_file && path.extension() != Some(EXTENSION) && !context.admits(path) {
            return Err(unreadable(&path.as_str(), &"it is ignored, or may hold secrets"));
        }
        files.extend(query_files(
            &context.project().real_path(path).map_err(|it| unreadable(&path.as_str(), &it))?,
        )?);
    }
    for path in given {
        files.extend(query_files(
            &path.canonicalize().map_err(|it| unreadable(&path.display(), &it))?,
        )?);
    }
    files.sort();
    files.dedup();
    for file in files {
        outcomes.push(rows_of(context, &file)?);
    }
    match outcomes
        .iter()
        .enumerate()
        .find(|(at, it)| outcomes[..*at].iter().any(|other| other.rule == it.rule))
    {
        Some((_, twin)) => {
            Err(Error::new(ErrorKind::BadRequest, format!("two rules are named `{}`", twin.rule))
                .with_advice("give each a `name` of its own in kg.toml, or rename one file"))
        }
        None => Ok(outcomes),
    }
}

fn no_cycles(context: &Context, rule: &CycleRule, floor: f64) -> Result<RuleResult, Error> {
    let among = match rule.among {
        CycleLevel::Files => Among::Files,
        CycleLevel::Folders => Among::Folders,
        CycleLevel::Functions => Among::Functions,
    };
    let description = format!("no cycles among {}s", among.noun());
    let name = rule.name.clone().unwrap_or_else(|| description.clone());
    forbid::matching(context, &name, &rule.paths)?;
    let selection = Selection {
        among,
        type_only: rule.type_only,
        deferred: rule.deferred,
        ..Selection::default()
    };
    let cycles = Cycles::find(
        context,
        &selection,
        &Paths::new(rule.paths.clone(), rule.exclude.clone()),
        floor,
    )?;
    let violations = cycles.found.iter().map(|cycle| {
        let steps: Vec<_> = cycle.shortest_loop.iter().map(|link| link.from.as_str()).collect();
        let first = &cycle.shortest_loop[0];
        let mut message = format!("{} -> {}", steps.join(" -> "), first.from);
        if cycle.members.len() > steps.len() {
            message += &format!(", in a cycle of {}", some_of(&cycle.members, MAX_MEMBERS_NAMED));
        }
        Violation {
            may_shrink: true,
            ..Violation::at(&name, &first.file, first.line, message, cycle.members.clone())
        }
    });
    Ok(RuleResult {
        violations: violations.collect(),
        rule: name,
        description,
        coverage: cycles.coverage,
    })
}

fn no_dead_code(context: &Context) -> Result<RuleResult, Error> {
    let rule = "no dead code".to_owned();
    let (dead, coverage) = dead_code::default_list(context)?;
    let violations = dead.into_iter().map(|dead| {
        let message = format!("no known use reaches the {} {}", dead.kind.as_str(), dead.name);
        Violation::at(&rule, &dead.file, dead.line, message, vec![dead.id])
    });
    let violations = violations.collect();
    Ok(RuleResult { description: rule.clone(), rule, violations, coverage })
}

fn query_files(path: &Path) -> Result<Vec<PathBuf>, Error> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let entries = std::fs::read_dir(path).map_err(|cause| unreadable(&path.display(), &cause))?;
    let files = entries.flatten().map(|entry| entry.path());
    let files: Vec<_> =
        files.filter(|file| file.extension().is_some_and(|it| it == EXTENSION)).collect();
    if files.is_empty() {
        Err(unreadable(&path.display(), &"it holds no .cypher file"))
    } else {
        Ok(files)
    }
}

/// The columns `file`, `line` and `message` have their plain meanings.
fn rows_of(context: &Context, file: &Path) -> Result<RuleResult, Error> {
    crate::questions::cypher::check_script_name(file)?;
    let text =
        kg_project::Text::read_file(file).map_err(|cause| unreadable(&file.display(), &cause))?;
    if !text.is_valid() {
        context.note_invalid(file.strip_prefix(context.root()).unwrap_or(file).display());
    }
    let query = String::from(text);
    let rule = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let comment = query.lines().next().and_then(|line| line.strip_prefix("//"));
    let description = comment.map_or(&*rule, str::trim).to_owned();
    let answer = CypherRequest { query, ..CypherRequest::default() }.answer(context);
    let answer = answer.map_err(|error| error.within(&file.display()))?;
    let violation = |row: &Value| {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let columns = row
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(name, _)| !POSITIONS.contains(&name.as_str()));
        let subjects: Vec<_> =
            columns.map(|(name, value)| format!("{name}={}", text(value))).collect();
        let message = row
            .get("message")
            .map_or_else(|| format!("{description} ({})", subjects.join(", ")), text);
        let (file, line) = (row["file"].as_str().and_then(RepoPath::new), row["line"].as_u64());
        let line = line.and_then(|line| u32::try_from(line).ok()).filter(|&line| line > 0);
        Violation { rule: rule.clone(), message, file, line, subjects, may_shrink: false }
    };
    let rows = answer.fields(answer.page());
    let violations = rows["results"].as_array().into_iter().flatten().map(violation).collect();
    Ok(RuleResult { rule, description, violations, coverage: answer.outcome().coverage })
}

fn unreadable(path: &dyn std::fmt::Display, cause: &dyn std::fmt::Display) -> Error {
    Error::new(ErrorKind::BadRequest, format!("cannot read the rule {path}: {cause}"))
        .with_advice("name a .cypher file or a folder of them; in kg.toml, from the root")
}
