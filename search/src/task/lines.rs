//! Tells the lines of an issue apart: its title, prose, code, logs and what its template added.

use std::borrow::Cow;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Title,
    Prose,
    Code,
    Log,
    /// An error, on a line of its own.
    Message,
    /// A runner's line that names a test that failed.
    FailedTest,
    Frame,
}

const LEVELS: &[&str] = &["TRACE", "DEBUG", "INFO", "WARN", "WARNING", "PASSED", "SKIPPED"];
const FAILED: &[&str] = &["FAILED ", "FAIL: ", "ERROR: test", "--- FAIL: ", "FAIL "];
/// What a label in front of a message ends in, whatever its case.
const ERRORS: &[&str] = &["error", "exception", "warning", "panic", "fatal", "failure", "err"];

/// Leaves out the comments of a template, and the colours of a terminal.
pub(super) fn without_markup(text: &str) -> Cow<'_, str> {
    let without = |text: Cow<'_, str>, start: &str, end: &str| -> Option<String> {
        let mut stretches = text.split(start);
        let first = stretches.next().filter(|first| first.len() < text.len())?;
        let rest = stretches.map(|it| it.split_once(end).map_or(it, |(_, after)| after));
        Some([first].into_iter().chain(rest).collect())
    };
    [("<!--", "-->"), ("\x1b[", "m")].into_iter().fold(text.into(), |text, (start, end)| {
        without(Cow::Borrowed(&text), start, end).map_or(text, Cow::Owned)
    })
}

/// `frames` are the stretches of `text` that stack frames take.
pub(super) fn classified(text: &str, mut frames: Vec<Range<usize>>) -> Vec<(&str, Kind)> {
    frames.sort_by_key(|it| it.end);
    let (mut lines, mut is_fenced, mut start) = (Vec::new(), false, 0);
    for raw in text.split('\n') {
        let (line, own) = (raw.trim(), start..start + raw.len());
        let next_frame = frames.get(frames.partition_point(|it| it.end <= own.start));
        let is_first = start == 0;
        start = own.end + 1;
        if (line.starts_with("```") || line.starts_with("~~~")) && !line[3..].contains("```") {
            is_fenced = !is_fenced;
            continue;
        }
        let is_set_off = is_fenced || raw.starts_with("    ") || raw.starts_with('\t');
        let kind = match line {
            "" => continue,
            // A frame's line may hold the message too, as Ruby's and PHP's do.
            _ if next_frame.is_some_and(|it| it.start < own.end) => {
                let span = next_frame.map_or(own.clone(), Range::clone);
                let around = [own.start..span.start, span.end..own.end];
                let around = around.into_iter().filter_map(|it| text.get(it));
                lines.extend(around.map(|it| (it, Kind::Log)));
                Kind::Frame
            }
            _ if FAILED.iter().any(|it| line.starts_with(it)) => Kind::FailedTest,
            _ if line.starts_with("Traceback (") || line.starts_with("===") => continue,
            _ if is_first => Kind::Title,
            _ if starts_with_message(line) => Kind::Message,
            _ if is_log(line) => Kind::Log,
            _ if is_set_off || line.starts_with(">>>") || line.starts_with("$ ") => Kind::Code,
            _ if is_from_template(line) => continue,
            _ => Kind::Prose,
        };
        lines.push((line, kind));
    }
    lines
}

/// What follows a label such as `ValueError:`, `panic:` or `error[E0308]:`.
pub(super) fn message_in(line: &str) -> Option<&str> {
    Some(line[label_end(line)?..].trim())
}

fn starts_with_message(line: &str) -> bool {
    const MAX_WORDS_OF_LABEL: usize = 3;
    label_end(line).is_some_and(|end| line[..end].split_whitespace().count() <= MAX_WORDS_OF_LABEL)
}

fn label_end(line: &str) -> Option<usize> {
    const MAX_LABELS: usize = 8;
    let is_error = |label: &str| {
        let word = label.rsplit(' ').next().unwrap_or(label);
        let word = word.split('[').next().unwrap_or(word).to_ascii_lowercase();
        ERRORS.iter().any(|it| word.ends_with(it))
    };
    let mut colons = line.match_indices(": ").take(MAX_LABELS);
    colons.find(|(at, _)| is_error(&line[..*at])).map(|(at, _)| at + 1)
}

/// It starts with a time or a level, or gives the version of something.
fn is_log(line: &str) -> bool {
    let words = || line.split([' ', '[', ']', ':', '=', '@']).filter(|it| !it.is_empty());
    let is_number = |word: &str, marks: &[char]| {
        word.contains(marks)
            && word.trim_start_matches('v').starts_with(|it: char| it.is_ascii_digit())
    };
    let has_time = words().next().is_some_and(|it| is_number(it, &['-', '/']));
    let is_version = words().nth(4).is_none() && words().skip(1).any(|it| is_number(it, &['.']));
    has_time || is_version || words().take(3).any(|it| LEVELS.contains(&it))
}

/// A heading, a checklist, a link's definition, or a commit's trailer.
fn is_from_template(line: &str) -> bool {
    const MAX_WORDS_OF_HEADING: usize = 6;
    let is_heading = line.starts_with('#') && line.trim_start_matches('#').starts_with(' ')
        || line.starts_with("**") && line.trim_end_matches(':').ends_with("**");
    is_heading && line.split_whitespace().nth(MAX_WORDS_OF_HEADING).is_none() && !line.contains('`')
        || ["- [x]", "- [X]", "- [ ]", "* [x]", "* [ ]"].iter().any(|it| line.starts_with(it))
        || line.split_once(": ").is_some_and(|it| it.0.ends_with("-by") && !it.0.contains(' '))
}
