//! No shipped source outside this crate names a language, or searches a signature or an id.
//!
//! The types already rule out `Language::Php` and a `match` over languages. This finds the rest.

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
    "mcp",
    "report",
    "cli",
];

#[test]
fn other_crates_name_no_language_and_search_no_signature() {
    let (root, pattern) = (Path::new(env!("CARGO_MANIFEST_DIR")).join(".."), forbidden());
    let mut found = Vec::new();
    for file in CRATES.iter().flat_map(|it| sources_in(&root.join(it).join("src"))) {
        let text = fs::read_to_string(&file).unwrap();
        let shipped = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        for (number, line) in (1..).zip(shipped.lines().map(str::trim)) {
            if !line.starts_with("//") && pattern.is_match(line) {
                found.push(format!(
                    "{}:{number}: {line}",
                    file.strip_prefix(&root).unwrap().display()
                ));
            }
        }
    }
    assert!(found.is_empty(), "ask the language's specification instead:\n{}", found.join("\n"));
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
    Regex::new(&ways.join("|")).expect("the pattern is valid")
}

fn sources_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).expect("the crate exists").flatten().map(|it| it.path());
    let files = entries.flat_map(|it| if it.is_dir() { sources_in(&it) } else { vec![it] });
    files
        .filter(|it| it.extension().is_some_and(|it| it == "rs") && !it.ends_with("tests.rs"))
        .collect()
}
