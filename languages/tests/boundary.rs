//! No shipped source outside this crate names a language, or searches a signature or an id.
//!
//! The types already rule out `Language::Php` and a `match` over languages. This finds the rest,
//! and the flags and literals by which the linker could tell languages apart without naming them.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

const CRATES: &[&str] = &[
    "model",
    "ingest",
    "resolvers",
    "graph",
    "search",
    "project",
    "queries",
    "reply",
    "service",
    "mcp",
    "report",
    "cli",
];

/// A field that holds a `bool`, alone or within another type. A function may still return one.
const FLAG: &str = r"(^pub(\(\w+\))? |^|[{,] )\w+: (Option<|&'static \[|\()?bool\b|^\w+\(bool\b";
/// A string with a letter in it, which would be a name from some language.
const NAME_LITERAL: &str = r#"^[^"]*("[^"]*"[^"]*)*"[^"]*[A-Za-z][^"]*""#;
/// A list of steps that is searched, where it should be run.
const STEP_AS_FLAG: &str =
    r"contains\(&(\w+(Step|Filter|Condition|Override)|Fallback|Addition|Ranking)::";

#[test]
fn other_crates_name_no_language_and_search_no_signature() {
    let folders = CRATES.iter().map(|it| format!("{it}/src"));
    assert_absent(&forbidden(), folders, "ask the language's specification instead");
}

#[test]
fn semantics_have_no_flag() {
    let paths = ["languages/src/semantics"];
    assert_absent(&regex(FLAG), paths, "make it an enum whose variants say what they do");
}

#[test]
fn the_linker_spells_no_name_of_a_language() {
    let paths = ["engine", "lookup", "edges"].map(|it| format!("resolvers/src/syntax/{it}"));
    assert_absent(&regex(NAME_LITERAL), paths, "make it data in the language's semantics.rs");
}

#[test]
fn the_linker_runs_steps_and_does_not_search_them() {
    let pattern = regex(STEP_AS_FLAG);
    assert_absent(&pattern, ["resolvers/src/syntax"], "loop over the steps instead");
}

#[test]
fn a_resolved_language_inherits_no_choice() {
    let own = sources_in(&root().join("languages/src"));
    let own = Vec::from_iter(own.iter().filter(|it| it.ends_with("semantics.rs")));
    let resolved = kg_languages::families().filter(|it| it.is_resolved());
    assert!(own.len() >= resolved.count());
    assert_absent(&regex(r"^\.\.\w|, \.\.\w"), own, "spell out every field");
}

#[test]
fn the_searches_know_a_flag_a_literal_and_a_searched_step() {
    for (pattern, forbidden, allowed) in [
        (FLAG, "pub has_traits: bool,", "pub is_type: fn(SymbolKind) -> bool,"),
        (FLAG, "Exact { is_strict: bool },", "pub want: fn(&Expr, bool) -> Want,"),
        (FLAG, "pub(crate) reassigns: Option<bool>,", "pub fn is_dynamic(self) -> bool {"),
        (NAME_LITERAL, r#"if name == "prototype" {"#, r#"find("", name).or(find(".", name))"#),
        (STEP_AS_FLAG, "steps.contains(&Fallback::Deref)", "fits.contains(&Fit::Boxed)"),
    ] {
        assert!(regex(pattern).is_match(forbidden), "{forbidden}");
        assert!(!regex(pattern).is_match(allowed), "{allowed}");
    }
}

#[test]
fn the_search_knows_each_way_to_name_one() {
    let pattern = forbidden();
    for line in [
        r#"if language.name() == "python" {"#,
        r#"matches!(family.as_str(), "go" | "rust")"#,
        r#""ruby" => true,"#,
        r#"Language::parse("php")"#,
        "use kg_languages::{HasSpec, named};",
        "use kg_languages::go::layout::GoModule;",
        "Family::Go => true,",
        r#"symbol.signature.contains("iota")"#,
        r##"node.id.contains(">#")"##,
    ] {
        assert!(pattern.is_match(line), "{line}");
    }
    assert!(!pattern.is_match(r#"format == "json" && Language::parse(typed).is_some()"#));
}

fn forbidden() -> Regex {
    // `json` and `markdown` are also the names of output formats.
    let names = kg_languages::all().filter(|it| it.is_code()).map(|it| it.as_str());
    let name = format!("\"({})\"", Vec::from_iter(names).join("|"));
    let ways = [
        &format!(r"[=!]= {name}|{name} ([=!]=|=>)|(as_str|name)\(\), {name}"),
        r#"\b(Language|Family)::([A-Z]|parse\(")"#,
        r"kg_languages::(.*\bnamed\b|\w+::layout)",
        r#"signature\.(contains|starts_with|ends_with|split)\(['"]"#,
        r#"\bid\.contains\(['"]"#,
    ];
    regex(&ways.join("|"))
}

/// Fails with each line of shipped code in these files or folders that matches.
#[track_caller]
fn assert_absent(pattern: &Regex, paths: impl IntoIterator<Item = impl AsRef<Path>>, advice: &str) {
    let mut found = Vec::new();
    for file in paths.into_iter().flat_map(|it| sources_in(&root().join(it))) {
        let text = fs::read_to_string(&file).expect("the file is text");
        let shipped = text.split("#[cfg(test)]\nmod tests {").next().unwrap_or_default();
        for (number, line) in (1..).zip(shipped.lines().map(str::trim)) {
            if !line.starts_with("//") && pattern.is_match(line) {
                found.push(format!("{}:{number}: {line}", file.display()));
            }
        }
    }
    assert!(found.is_empty(), "{advice}:\n{}", found.join("\n"));
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the crate is in the workspace")
}

fn sources_in(path: &Path) -> Vec<PathBuf> {
    if path.is_file() {
        let is_source =
            path.extension().is_some_and(|it| it == "rs") && !path.ends_with("tests.rs");
        return Vec::from_iter(is_source.then(|| path.to_owned()));
    }
    let entries = fs::read_dir(path).expect("the folder exists").flatten();
    entries.flat_map(|it| sources_in(&it.path())).collect()
}
