//! Checks that a report was made from the text that a file has now.
//!
//! A report holds no source and no hash of it, so this can only notice what would be impossible. An
//! edit that leaves every line in place passes.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use kg_model::Symbol;
use rustc_hash::FxHashMap;

use super::formats::Format;
use super::overview::FileOverview;
use super::own_lines::last_head_line;
use super::source::{Source, StatementLine};

/// Why the report cannot be about this text, if it cannot.
pub(super) fn misfit(file: &FileOverview, source: &Source, format: Format) -> Option<String> {
    let last = file.listed.max().max(file.traced.max()).unwrap_or(0);
    // Tools give an empty file one line.
    if last > source.line_count().max(1) {
        return Some(format!("line {last} is past its end"));
    }
    if source.line_count() == 0 {
        return None;
    }
    let lines = match format {
        Format::CoveragePy => misplaced_trace(file, source),
        Format::GoProfile => misplaced_block(file, source),
        _ => misplaced_stretch(file, source),
    };
    lines.or_else(|| misplaced_function(file, source, format))
}

/// The last word of a function's name in a report: `Cart.total`, `get total` and `total(int)` all
/// give `total`.
pub(super) fn simple_name(name: &str) -> &str {
    let name = name.split_once('(').filter(|it| !it.0.is_empty()).map_or(name, |it| it.0);
    name.rsplit(['.', ':', ' ']).next().unwrap_or(name)
}

fn misplaced_trace(file: &FileOverview, source: &Source) -> Option<String> {
    let statements = source.statement_lines();
    // Older Pythons pass line 1 of a module that has only comments.
    let mut lines = file.traced.iter().filter(|&line| line > 1);
    let line = lines.find(|&line| {
        // A line within a string may look blank.
        statements[line as usize] == StatementLine::Nothing
            && (source.is_blank(line) || source.is_comment(line))
    })?;
    Some(no_code(line))
}

fn misplaced_block(file: &FileOverview, source: &Source) -> Option<String> {
    let ends = file.columns.iter();
    let short = ends.filter(|&(&line, &column)| column as usize > source.line(line).len() + 1);
    short.map(|(line, _)| line).min().map(|line| format!("line {line} is shorter than its block"))
}

/// Some tools list every line of a statement or a function, blank ones too. But a stretch of listed
/// lines never starts or ends with one, unless the tool lists the whole file.
fn misplaced_stretch(file: &FileOverview, source: &Source) -> Option<String> {
    let mut stretches = Vec::<RangeInclusive<u32>>::new();
    for line in &file.listed {
        match stretches.last_mut() {
            Some(last) if last.end() + 1 == line => *last = *last.start()..=line,
            _ => stretches.push(line..=line),
        }
    }
    let is_filler = |line| source.is_blank(line) || source.is_comment(line);
    // A tool that lists each line also lists those between functions, and leaves out only what a
    // comment tells it to ignore.
    let lists_filler = |lines: &RangeInclusive<u32>| {
        let mut filler = lines.clone().filter(|&line| is_filler(line));
        lines.clone().count() > 2 && filler.any(|line| !is_in_function(source, line))
    };
    if let Some(first) = stretches.first().filter(|it| *it.start() == 1) {
        let reaches_end = file.listed.contains(source.line_count());
        let is_whole = stretches.len() == 1;
        if reaches_end && (is_whole || lists_filler(first) && source.contains("coverage ")) {
            return None;
        }
        if is_whole && lists_filler(first) && source.has_words(first.end() + 1) {
            return Some(format!("it has {} lines, not {}", source.line_count(), first.end()));
        }
    }
    stretches.into_iter().find_map(|lines| {
        let blank_end = [*lines.start(), *lines.end()].into_iter().find(|&it| source.is_blank(it));
        blank_end.or(lines.clone().all(is_filler).then_some(*lines.start())).map(no_code)
    })
}

fn misplaced_function(file: &FileOverview, source: &Source, format: Format) -> Option<String> {
    let functions = || source.facts.symbols.iter().filter(|it| it.kind.is_function());
    let mut by_name = FxHashMap::<_, Vec<_>>::default();
    functions().for_each(|it| by_name.entry(it.name.as_str()).or_default().push(it));
    let mut reported = BTreeMap::<_, Vec<_>>::new();
    for (line, name) in file.functions.keys() {
        reported.entry(simple_name(name)).or_default().push(*line);
    }
    // JaCoCo and coverage.py's LCOV give the first line of a body. A tool that counts calls gives the head.
    let names_heads = format == Format::CoveragePyJson || file.functions.values().any(|&it| it);
    let lists_generated_methods = matches!(format, Format::Jacoco | Format::Cobertura);
    let holds = |symbol: &Symbol, line| match names_heads {
        true if line == last_head_line(symbol) + 1 => source.line(line).trim().starts_with('{'),
        true => (symbol.start_line..=last_head_line(symbol)).contains(&line),
        false => (symbol.start_line..=symbol.end_line).contains(&line),
    };
    reported.into_iter().find_map(|(name, lines)| {
        let is_misplaced = match by_name.get(name) {
            Some(symbols) => !lines.iter().any(|&line| {
                symbols.iter().any(|it| holds(it, line))
                    || source.line(line).contains(name) && !is_inside(symbols, line)
            }),
            None => {
                !lists_generated_methods
                    && is_written_by_hand(name)
                    && functions().any(|it| lines.contains(&it.position.line))
                    && !source.contains(name)
            }
        };
        is_misplaced.then(|| format!("`{name}` is not on line {}", lines[0]))
    })
}

/// Rules out mangled names such as `_ZN4shop5totalE`, and numbered ones such as `anonymous_3`.
fn is_written_by_hand(name: &str) -> bool {
    name.starts_with(char::is_alphabetic)
        && name.chars().all(|it| it.is_alphabetic() || it == '_')
        && name != "default"
}

fn is_inside(symbols: &[&Symbol], line: u32) -> bool {
    symbols.iter().any(|it| (it.start_line..=it.end_line).contains(&line))
}

fn is_in_function(source: &Source, line: u32) -> bool {
    let mut symbols = source.facts.symbols.iter();
    symbols.any(|it| it.kind.is_function() && (it.start_line..=it.end_line).contains(&line))
}

fn no_code(line: u32) -> String {
    format!("line {line} holds no code")
}
