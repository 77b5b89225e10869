//! Shows what kg missed, by its commonest causes.

use std::io::{self, Write};

use kg_model::facts::Usage;

use super::answers::Call;
use super::calls::{Witnessed, is_sure};
use crate::examples::{commonest, source_around};

pub struct Miss {
    pub target: String,
    pub cause: String,
    pub example: String,
}

pub fn calls(witnessed: &Witnessed) -> Vec<Miss> {
    let missed = witnessed.judged().filter(|judged| !judged.is_found);
    let miss = |call: &Call| {
        let symbol = witnessed.targets(call).first().map(|it| it.get(&witnessed.files));
        let place = format!("{}:{}", call.target_path, call.target_line);
        let source = source_around(&witnessed.root, &call.path, call.position).unwrap_or_default();
        let target = symbol.map_or(&call.name, |symbol| &symbol.qualified_name).to_string();
        Miss {
            example: format!(
                "{}:{} `{source}` ran {target} at {place}",
                call.path, call.position.line
            ),
            cause: cause(witnessed, call) + if symbol.is_none() { "+no_symbol" } else { "" },
            target,
        }
    };
    missed.map(|judged| miss(judged.call)).collect()
}

/// Samples the misses evenly.
pub fn print(
    suite: &str,
    what: &str,
    mut misses: Vec<Miss>,
    matching: &str,
    limit: usize,
    out: &mut impl Write,
) -> io::Result<()> {
    let line = |miss: &Miss| format!("{} [{}]", miss.example, miss.cause);
    misses.retain(|miss| line(miss).contains(matching));
    if misses.is_empty() {
        return Ok(());
    }
    writeln!(out, "{suite}: {} misses among the {what}", misses.len())?;
    writeln!(out, " causes: {}", commonest(misses.iter().map(|it| it.cause.clone())))?;
    writeln!(out, " targets: {}", commonest(misses.iter().map(|it| it.target.clone())))?;
    let shown = limit.min(misses.len());
    for nth in 0..shown {
        writeln!(out, "  {}", line(&misses[nth * misses.len() / shown]))?;
    }
    writeln!(out)
}

fn cause(witnessed: &Witnessed, call: &Call) -> String {
    let Some(file) = witnessed.file(&call.path) else { return "file_not_read".to_owned() };
    if let Some(other) = witnessed.edges_at(call).find(|edge| is_sure(edge)) {
        return format!("wrong:{}", other.evidence.rule);
    }
    let mut unresolved = witnessed.links.unresolved.iter();
    if let Some(site) = unresolved.find(|it| it.from.file == file && it.position == call.position) {
        return site.reason.to_string();
    }
    if let Some(weak) = witnessed.edges_at(call).find(|edge| witnessed.leads_to(edge, call)) {
        return format!("weak:{}", weak.evidence.rule);
    }
    if let Some(weak) = witnessed.edges_at(call).next() {
        return format!("weak_and_wrong:{}", weak.evidence.rule);
    }
    let references = witnessed.files[file.index()].facts.references.iter();
    let usages = references.filter(|it| it.position == call.position).map(|it| it.usage);
    match usages.max_by_key(|&usage| usage == Usage::Call) {
        Some(Usage::Call) => "taken_as_external".to_owned(),
        Some(Usage::Other(kind)) => format!("unbound_{kind}"),
        None => "no_site".to_owned(),
    }
}
