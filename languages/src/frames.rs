//! Stack traces, as runtimes, test runners and debuggers print them. Several languages share each form.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};

use self::Innermost::{First, Last};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// As it is on the machine that printed it, with `/` between its parts.
    pub path: String,
    pub line: Option<u32>,
    /// The last name of the function, or of the one around a closure.
    pub function: Option<String>,
    /// Where it stands in the text.
    pub span: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Innermost {
    First,
    Last,
}

/// Each line belongs to the first form that fits it.
const FORMS: &[(Innermost, &str)] = &[
    // CPython, IPython and pytest.
    (Last, r#"File "(?<path>[^"\n]+)", line (?<line>[0-9]+)(?:,? in (?<function>[^ \n]+))?"#),
    (Last, r"File (?<path>[^ \n]+\.py):(?<line>[0-9]+)(?:, in (?<function>[^ (\n]+))?"),
    (Last, r"^(?<path>[^ \n]+\.py) in (?<function>[^ (\n]+)\("),
    (Last, r"^(?<path>[^ \n]+\.py):(?<line>[0-9]+):(?: in (?<function>[^ \n]+)| [A-Za-z_.]*)?$"),
    // The JVM, where a class's package gives the folders.
    (
        First,
        r"at (?:[^ /(\n]*/)*(?<package>(?:[^ ./(\n]+\.)*)[^ ./(\n]+\.(?<function>[^ .(\n]+)\((?<path>[^ :()\n]+):(?<line>[0-9]+)\)",
    ),
    // .NET.
    (First, r"at (?<function>[^ (\n]+)\([^\n]*\) in (?<path>[^\n]+):line (?<line>[0-9]+)"),
    // Go and Rust, which give the function a line of its own.
    (
        First,
        r"^(?<function>[^ \n]+)\([^()\n]*\)\n[ \t]+(?<path>[^\n]+\.go):(?<line>[0-9]+)(?: \+0x|$)",
    ),
    (First, r"[0-9]+: +(?<function>[^\n]+)\n[ \t]+at (?<path>[^\n]+\.rs):(?<line>[0-9]+)"),
    (First, r"panicked at (?:'[^\n]*', )?(?<path>[^ \n]+\.rs):(?<line>[0-9]+)"),
    // gdb, lldb and the sanitizers.
    (
        First,
        r"#[0-9]+:? +(?:0x[0-9a-f]+ (?:in |[^ `\n]+`))?(?<function>[A-Za-z_][^ (\n]*)[^\n]* (?<path>[^ \n:]+\.[A-Za-z+]+):(?<line>[0-9]+)",
    ),
    // V8, Vitest and Firefox.
    (
        First,
        r"at (?:async |new )?(?<function>[^ \n]+)(?: \[as [^ \n]+\])? \((?<path>[^()\n]+?):(?<line>[0-9]+):[0-9]+\)",
    ),
    (
        First,
        r"(?:^[ \t]*at (?:async )?|❯ (?:(?<function>[^ \n]+) )?)(?<path>[^ \n]+?):(?<line>[0-9]+):[0-9]+",
    ),
    (First, r"^[ \t]*(?<function>[^ @\n]*)@(?<path>[^ \n]+?):(?<line>[0-9]+):[0-9]+$"),
    // Ruby.
    (First, r"(?<path>[^ \t\n]+):(?<line>[0-9]+):in [`'](?:[^'\n]* in )?(?<function>[^'\n]+)'"),
    // PHP, whose frames name the function that they call and not their own.
    (First, r"#[0-9]+ (?<path>[^\n(]+\.php)\((?<line>[0-9]+)\)"),
    (First, r" (?:in|at) (?<path>[^ \n]+\.php)(?::| on line )(?<line>[0-9]+)"),
    // Swift.
    (First, r"^(?<path>[^ \n]+\.swift):(?<line>[0-9]+): (?:Fatal error|Precondition|Assertion)"),
    (First, r"[0-9]+ +(?<function>[^ (\n]+)\([^\n]* at (?<path>[^\n]+\.swift):(?<line>[0-9]+)"),
];

/// What starts another trace. After a `cause`, that one is where the earlier one came from.
const BREAK: &str = r"(?<cause>Caused by|\[cause\])|Traceback \(|^goroutine |^_{3,} [^_]|^[ \t]*[0-9]+\) |● |panicked at|^[^ \t\n]*(?:Error|Exception):";

/// The folders where package managers and toolchains keep other people's code.
const INSTALLED: &str = r"(?:^|/)(?:site-packages|dist-packages|node_modules|vendor|pkg/mod|gems|registry/src/[^/]+|rustc/[0-9a-f]+|lib/python[0-9.]+|Python[0-9]+/[Ll]ib|local/go/src|usr/include)/|^node:";

/// The traces of `text`, each with its innermost frame first. A cause comes before its effect.
pub fn traces(text: &str) -> Vec<Vec<Frame>> {
    static BREAKS: LazyLock<Regex> = LazyLock::new(|| compiled(BREAK));
    // Compiling the forms takes milliseconds, which a search for a few words should not pay.
    if !text.contains(|it: char| it.is_ascii_digit()) || !text.contains('.') {
        return Vec::new();
    }
    let mut traces = Vec::<(Innermost, Vec<Frame>)>::new();
    let (mut current, mut chain_start, mut end) = (0, 0, 0);
    for (order, mut frame) in frames(text) {
        let between = text.get(end..frame.span.start).unwrap_or_default();
        if order == Last && frame.function.is_none() && !text[frame.span.clone()].contains("File ")
        {
            frame.function = quoted_function(between).map(str::to_owned);
        }
        let breaks = Vec::from_iter(BREAKS.captures_iter(between));
        if traces.get(current).is_none_or(|it| it.0 != order) || !breaks.is_empty() {
            if !breaks.iter().any(|it| it.name("cause").is_some()) {
                chain_start = traces.len();
            }
            current = chain_start;
            traces.insert(current, (order, Vec::new()));
        }
        end = frame.span.end;
        traces[current].1.push(frame);
    }
    let innermost_first = |(order, mut frames): (Innermost, Vec<Frame>)| {
        if order == Last {
            frames.reverse();
        }
        frames
    };
    traces.into_iter().map(innermost_first).collect()
}

/// For a path into an installed package or a toolchain, the part below the folder that holds those.
pub fn below_installed(path: &str) -> Option<&str> {
    static FOLDERS: LazyLock<Regex> = LazyLock::new(|| compiled(INSTALLED));
    let first = &path[FOLDERS.find(path)?.end()..];
    let later = std::iter::successors(Some(first), |it| Some(&it[FOLDERS.find(it)?.end()..]));
    later.last()
}

/// In the order of the text.
fn frames(text: &str) -> impl Iterator<Item = (Innermost, Frame)> {
    static COMPILED: LazyLock<Vec<Regex>> =
        LazyLock::new(|| FORMS.iter().map(|(_, form)| compiled(form)).collect());
    let mut by_line = BTreeMap::new();
    let breaks = Vec::from_iter(text.match_indices('\n').map(|(at, _)| at));
    for ((order, _), form) in FORMS.iter().zip(&*COMPILED) {
        for found in form.captures_iter(text) {
            let part = |name| found.name(name).map(|it| it.as_str());
            let folders = part("package").unwrap_or_default().replace('.', "/");
            let frame = Frame {
                path: folders + &found["path"].replace('\\', "/"),
                line: part("line").and_then(|it| it.parse().ok()),
                function: part("function").and_then(last_name).map(str::to_owned),
                span: found.get_match().range(),
            };
            let line = breaks.partition_point(|&at| at < frame.span.end);
            by_line.entry(line).or_insert((*order, frame));
        }
    }
    by_line.into_values()
}

/// pytest prints a frame's function above its place, with a margin of four columns.
fn quoted_function(above: &str) -> Option<&str> {
    let mut source =
        above.lines().rev().filter_map(|it| it.strip_prefix("    ").or(it.strip_prefix(">   ")));
    let outermost = source.find(|it| it.starts_with(|it: char| it.is_alphabetic()))?;
    outermost.trim_start_matches("async ").strip_prefix("def ")?.split(['(', '[']).next()
}

/// `total` for `shop.(*Cart).total.func1`, `Shop::Cart#total` and `lambda$total$0`.
fn last_name(function: &str) -> Option<&str> {
    let is_made_up = |part: &str| {
        matches!(
            part.trim_end_matches(|it: char| it.is_ascii_digit()),
            "" | "func" | "gowrap" | "deferwrap" | "lambda" | "closure" | "b__" | "d__"
        )
    };
    // Runtimes put what has no name in angle brackets, as in `<module>` and `Object.<anonymous>`.
    let is_nameless = function.ends_with('>') && !function.contains("::");
    let parts = function.rsplit(|it: char| !it.is_alphanumeric() && !"_?!".contains(it));
    parts.filter(|_| !is_nameless).find(|part| !is_made_up(part))
}

fn compiled(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).multi_line(true).build().expect("the forms are tested")
}
