//! Puts a probe at the start of every function, in a copy of a project.
//!
//! A probe notes that its function ran, or throws if the environment names it. So one build serves
//! every run, and only one function is broken in each.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::Result;
use kg_model::{Checkout, Family, Role, Symbol, symbol_ids};

/// Holds the number of the function that throws.
pub const BROKEN: &str = "KG_BROKEN";
/// Names the file that gets the number of each function that runs, and the outcomes of pytest's tests.
pub const TRACE: &str = "KG_TRACE";
pub const SCRIPT_FILE: &str = "kg_probe.cjs";

const GO: &str = r#"
import ("fmt"; "os"; "sync/atomic")
var kgSeen [1 << 16]atomic.Bool
var kgBroken, kgTrace = os.Getenv("KG_BROKEN"), os.Getenv("KG_TRACE")
func kgProbe(number int, spelled string) {
	if spelled == kgBroken { panic("broken on purpose") }
	if !kgSeen[number].Swap(true) {
		trace, _ := os.OpenFile(kgTrace, os.O_APPEND|os.O_WRONLY, 0)
		fmt.Fprintln(trace, spelled)
		trace.Close()
	}
}
"#;
const PYTHON: &str = r#"
import os
seen, broken = set(), os.environ["KG_BROKEN"]
trace = os.open(os.environ["KG_TRACE"], os.O_APPEND | os.O_WRONLY)
def probe(number):
    if number == broken: raise RuntimeError("broken on purpose")
    if number not in seen:
        seen.add(number)
        os.write(trace, f"{number}\n".encode())
def pytest_runtest_logreport(report):
    if report.failed or report.passed and report.when == "call":
        name = ".".join(report.nodeid.split("[")[0].split("::")[1:])
        os.write(trace, f"{report.outcome} {name}\n".encode())
"#;
const SCRIPT: &str = r#"
const { appendFileSync } = require("node:fs"), { KG_BROKEN, KG_TRACE } = process.env, seen = new Set();
globalThis.kgProbe = (number) => {
  if (number === KG_BROKEN) throw new Error("broken on purpose");
  if (!seen.has(number)) appendFileSync(KG_TRACE, number + "\n");
  seen.add(number);
};
"#;

/// Returns the ids of the functions that got a probe, by number. One-line functions get none.
pub fn plant(copy: &Path, checkout: &Checkout, family: Family) -> Result<Vec<String>> {
    let (mut ids, mut packages) = (Vec::new(), BTreeMap::new());
    let own = checkout.files.iter().filter(|file| file.role == Role::Src && !file.facts.inactive);
    for file in own.filter(|file| file.facts.language.family() == family) {
        let text = kg_ingest::read_text(copy, &file.path)?;
        let original: Vec<_> = text.lines().collect();
        let mut lines: Vec<_> = original.iter().map(|&line| line.to_owned()).collect();
        for (symbol, id) in file.facts.symbols.iter().zip(symbol_ids(&file.path, &file.facts)) {
            let Some(at) = opening_line(symbol, &original, family) else { continue };
            let number = ids.len();
            let body = original[at + 1..].iter().find(|line| !line.trim().is_empty());
            let indent = body.map_or("", |line| &line[..line.len() - line.trim_start().len()]);
            lines[at] += &match family.as_str() {
                "go" => format!(" kgProbe({number}, \"{number}\");"),
                "python" => format!("\n{indent}__import__('kg_probe').probe('{number}')"),
                _ => format!(" kgProbe('{number}');"),
            };
            ids.push(id);
        }
        fs::write(file.path.on_disk(copy), lines.join("\n") + "\n")?;
        packages.extend(file.facts.package.as_ref().map(|name| (file.path.folder(), name)));
    }
    for (folder, name) in packages {
        fs::write(folder.on_disk(copy).join("kg_probe.go"), format!("package {name}{GO}"))?;
    }
    fs::write(copy.join("kg_probe.py"), PYTHON)?;
    fs::write(copy.join(SCRIPT_FILE), SCRIPT)?;
    Ok(ids)
}

/// The index of the line whose last character opens the function's body.
fn opening_line(symbol: &Symbol, lines: &[&str], family: Family) -> Option<usize> {
    let opener = if family.as_str() == "python" { ':' } else { '{' };
    let mut depth = 0;
    let mut span = symbol.position.line as usize - 1..symbol.end_line as usize - 1;
    let closed = span.find(|&at| {
        let line = lines.get(at).copied().unwrap_or_default();
        let from_name =
            if at + 1 == symbol.position.line as usize { symbol.position.col } else { 1 };
        for character in line.chars().skip(from_name as usize - 1) {
            depth += i32::from(character == '(') - i32::from(character == ')');
        }
        depth <= 0
    })?;
    (symbol.kind.is_function() && lines.get(closed)?.trim_end().ends_with(opener)).then_some(closed)
}
