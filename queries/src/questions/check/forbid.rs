//! Dependencies that a rule forbids.

use std::collections::BTreeMap;

use kg_model::RepoPath;
use kg_project::{ForbidRule, PathPattern};
use kg_reply::{Error, ErrorKind};
use serde::Deserialize;
use serde_json::json;

use super::{RuleResult, Violation};
use crate::questions::deps::Import;
use crate::{Context, shipped};

#[derive(Deserialize)]
struct DependencyRow {
    file: RepoPath,
    line: u32,
    used_file: RepoPath,
    used: String,
    confidence: f64,
}

/// One violation for each file and what it depends on, at its first import or else its first use.
pub(super) fn check(context: &Context, rule: &ForbidRule, floor: f64) -> Result<RuleResult, Error> {
    let written = |patterns: &[PathPattern]| {
        patterns.iter().map(|it| it.as_str().to_owned()).collect::<Vec<_>>()
    };
    let (from, to) = (
        written(&rule.from).join(", "),
        [written(&rule.to), rule.packages.clone()].concat().join(", "),
    );
    let name = rule.name.clone().unwrap_or_else(|| format!("forbid {from} -> {to}"));
    if from.is_empty() || to.is_empty() {
        return Err(Error::new(
            ErrorKind::BadRequest,
            format!("the rule `{name}` forbids nothing"),
        )
        .with_advice("in kg.toml, give it `from`, and `to` or `packages`"));
    }
    let mut sources = matching(context, &name, &rule.from)?;
    let matches =
        |patterns: &[PathPattern], file: &RepoPath| patterns.iter().any(|it| it.matches(file));
    let is_source = |file: &RepoPath| matches(&rule.from, file) && !matches(&rule.except, file);
    sources.retain(|file| is_source(file));
    let forbidden = matching(context, &name, &rule.to)?;

    let mut imports: Vec<Import> = context.rows(shipped::IMPORTS, json!({"paths": sources}))?;
    imports.retain(|import| {
        let is_forbidden = match &import.imported {
            Some(file) => forbidden.binary_search(&file).is_ok(),
            None => rule.packages.iter().any(|package| is_part_of(import.name(), package)),
        };
        is_forbidden && import.provenance.confidence >= floor
    });
    imports.sort_by_key(|import| (import.type_only, import.line));
    let mut uses: Vec<DependencyRow> =
        context.rows(shipped::FILE_USES, json!({"paths": sources, "others": forbidden}))?;
    uses.retain(|it| it.confidence >= floor && it.file != it.used_file);
    uses.sort_by(|a, b| (a.line, &a.used).cmp(&(b.line, &b.used)));

    let mut firsts = BTreeMap::new();
    for import in &imports {
        let is_allowed = import.type_only && rule.allow_type_only;
        let first = (!is_allowed).then(|| (import.line, format!("imports {}", import.name())));
        firsts.entry((&import.importer, import.name())).or_insert(first);
    }
    for it in &uses {
        let first = || Some((it.line, format!("uses {} of {}", it.used, it.used_file)));
        firsts.entry((&it.file, it.used_file.as_str())).or_insert_with(first);
    }
    let reason = rule.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
    let violations = firsts.into_iter().filter_map(|((file, used), first)| {
        let (line, message) = first?;
        Some(Violation::at(
            &name,
            file,
            line,
            message + &reason,
            vec![file.to_string(), used.to_owned()],
        ))
    });
    Ok(RuleResult {
        description: format!("{from} must not depend on {to}{reason}"),
        violations: violations.collect(),
        coverage: context
            .looked_at_edges_from(is_source)?
            .and(context.looked_at_long_lines(is_source)),
        rule: name,
    })
}

/// Sorted. A pattern that matches nothing is an error, since its rule could never fail.
pub(super) fn matching<'c>(
    context: &'c Context,
    rule: &str,
    patterns: &[PathPattern],
) -> Result<Vec<&'c RepoPath>, Error> {
    let files = context.files()?.iter().map(|file| &file.path);
    if let Some(idle) =
        patterns.iter().find(|pattern| !files.clone().any(|file| pattern.matches(file)))
    {
        let message = format!("`{}` in the rule `{rule}` matches no indexed file", idle.as_str());
        return Err(Error::new(ErrorKind::BadRequest, message)
            .with_advice("correct it in kg.toml, or remove it"));
    }
    Ok(files.filter(|file| patterns.iter().any(|pattern| pattern.matches(file))).collect())
}

fn is_part_of(imported: &str, package: &str) -> bool {
    imported
        .strip_prefix(package)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '.']))
}
