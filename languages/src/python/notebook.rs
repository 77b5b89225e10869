//! Jupyter notebooks: the code cells are read as one Python module, at their places in the JSON.

use jsonc_parser::ast::{Object, StringLit, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use kg_model::{FileFacts, Flags, Language};

use super::{FAMILY, semantics, walk};
use crate::conventions::lists;
use crate::extract::text::Lines;
use crate::extract::tree::ParseFailure;
use crate::rewriting::Rewriting;
use crate::spec::{FilePatterns, LanguageSpec, Parser, Reader, SharedExtensions};

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "notebook",
    graph_name: "notebook",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns {
        shared: Some(SharedExtensions { extensions: &["ipynb"], is_own: has_python_kernel }),
        ..FilePatterns::with_extensions(&[])
    },
    reader: Reader {
        parser: if cfg!(feature = "lang-python") { Parser::Own } else { Parser::LeftOut },
        branches: &[],
        query: "",
        read,
        flags: |_, _| Flags::NONE,
        name_after: None,
        text_syntax: None,
    },
    rules: &semantics::RULES,
    dialect: super::DIALECT,
    rewriting: Rewriting::by_grammar(&[]),
};

/// The magics that run the Python after them.
const WRAPPING_MAGICS: &str = "time timeit capture prun debug";

/// Python that was decoded from JSON strings.
#[derive(Default)]
struct Decoded {
    code: String,
    /// The offset of each stretch without escapes, in the code and in the file.
    stretches: Vec<(u32, u32)>,
}

fn has_python_kernel(source: &str) -> bool {
    let Some(notebook) = parse(source) else { return false };
    let places = [("language_info", "name"), ("kernelspec", "language"), ("kernelspec", "name")];
    let language = places
        .into_iter()
        .find_map(|(part, key)| notebook.get_object("metadata")?.get_object(part)?.get_string(key));
    language.is_some_and(|it| it.value.to_ascii_lowercase().contains("python"))
}

fn read(language: Language, source: &str) -> Result<FileFacts, ParseFailure> {
    let (notebook, mut decoded) = (parse(source), Decoded::default());
    let cells = notebook.iter().filter_map(|it| it.get_array("cells")).flat_map(|it| &it.elements);
    for cell in cells.filter_map(Value::as_object) {
        if cell.get_string("cell_type").is_some_and(|it| it.value == "code")
            && let Some(text) = cell.get("source").map(|it| &it.value)
        {
            let start = decoded.code.len();
            let parts = text.as_array().map_or(std::slice::from_ref(text), |it| &it.elements);
            parts.iter().filter_map(Value::as_string_lit).for_each(|it| decoded.add(it, source));
            let python = without_magics(&decoded.code[start..]);
            decoded.code.replace_range(start.., &python);
            decoded.code.push('\n');
        }
    }
    let lines = Lines::of_decoded(source, decoded.stretches);
    let mut facts = walk::read_placed(language, &decoded.code, Some(lines))?;
    facts.line_hashes = source.lines().map(FileFacts::hash_line).collect();
    Ok(facts)
}

fn parse(source: &str) -> Option<Object<'_>> {
    match parse_to_ast(source, &CollectOptions::default(), &ParseOptions::default()).ok()?.value? {
        Value::Object(notebook) => Some(notebook),
        _ => None,
    }
}

impl Decoded {
    fn add(&mut self, string: &StringLit<'_>, source: &str) {
        let (mut at, mut starts_stretch) = (string.start() + 1, true);
        for character in string.value.chars() {
            if starts_stretch {
                self.stretches.push((self.code.len() as u32, at as u32));
            }
            self.code.push(character);
            let written = source.as_bytes().get(at..).unwrap_or_default();
            starts_stretch = written.starts_with(b"\\");
            at += match written {
                [b'\\', b'u', ..] => 6 * character.len_utf16(),
                [b'\\', ..] => 2,
                _ => character.len_utf8(),
            };
        }
    }
}

/// The cell at the same length, with what only IPython understands replaced.
fn without_magics(cell: &str) -> String {
    let magic = cell.trim_start().strip_prefix("%%").and_then(|it| it.split_whitespace().next());
    if magic.is_some_and(|it| !lists(WRAPPING_MAGICS, it)) {
        return " ".repeat(cell.len());
    }
    let lines = cell.split('\n').map(|line| {
        let Some(start) = start_of_magic(line) else { return line.to_owned() };
        let (before, magic) = line.split_at(start);
        let (name, rest) = magic[1..].split_once(' ').unwrap_or_default();
        // `%time fit()` becomes `0 or  fit()`, or `0;    fit()`, so that `fit` stays where it is.
        let is_wrapping = lists(WRAPPING_MAGICS, name) && !rest.trim_start().starts_with('-');
        let (stand_in, kept) = match (is_wrapping, before.trim().is_empty()) {
            (true, true) => ("0;", rest),
            (true, false) => ("0 or", rest),
            (false, _) => ("0", ""),
        };
        format!("{before}{stand_in:width$}{kept}", width = magic.len() - kept.len())
    });
    Vec::from_iter(lines).join("\n")
}

/// Where `%magic`, `!command` or `name?` starts, as a whole line or after `name =`.
fn start_of_magic(line: &str) -> Option<usize> {
    let is_name = |text: &str| {
        !text.is_empty() && text.chars().all(|it| it.is_alphanumeric() || "_.".contains(it))
    };
    let assigned = line.split_once('=').filter(|it| is_name(it.0.trim()));
    let rest = assigned.map_or(line, |it| it.1).trim_start();
    let is_magic = match rest.as_bytes() {
        [b'%', next, ..] => next.is_ascii_alphabetic() || *next == b'%',
        [b'!', next, ..] => *next != b'=',
        [b'?', ..] | [.., b'?'] => rest.is_ascii() && is_name(rest.trim_matches('?')),
        _ => false,
    };
    is_magic.then_some(line.len() - rest.len())
}
