//! `go test`.

use kg_model::occurrence::is_in_word;
use kg_model::{RepoPath, SymbolKind};

use crate::runners::{Invocation, Runners, below};

/// With more, `go test` runs the whole package.
const MAX_TESTS_NAMED: usize = 12;
/// The toolchain sets these itself.
const BUILT_IN_TAGS: &str = "aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd \
    plan9 solaris wasip1 windows unix 386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 \
    ppc64le riscv64 s390x wasm cgo gc gccgo race ignore";

impl Runners<'_> {
    /// `nearest` is the function of `file` that reaches the change first.
    pub(super) fn go(&mut self, file: &RepoPath, nearest: &str) -> Invocation {
        let module =
            self.above(file, "go.mod").next().map(|(folder, _)| folder).unwrap_or_default();
        let package = format!("./{}", below(&module, &file.folder()));
        let source = self.text(file).unwrap_or_default();
        let tags = Some(tags_of(&source).join(",")).filter(|tags| !tags.is_empty());
        let tags = tags.map(|tags| format!("-tags={tags}"));
        // A benchmark runs only when it is asked for, and once is enough.
        let bench = nearest.starts_with("Benchmark").then(|| format!("-bench=^{nearest}$"));
        let bench = bench.iter().flat_map(|it| [it.as_str(), "-benchtime=1x"]);
        let options = tags.as_deref().into_iter().chain(bench);
        let words = Vec::from_iter(["go", "test"].into_iter().chain(options).chain([&*package]));

        let nodes = self.project.symbols(file);
        let tests = nodes.iter().filter(|node| node.is_case());
        let tests = tests.filter(|node| !node.name.starts_with("Benchmark"));
        // A suite's methods are run by a function that may be in any file.
        let selects = tests.map(|it| if it.kind == SymbolKind::Function { it.name } else { "" });
        Invocation::new(module, &words, selects.map(String::from).collect(), as_pattern)
    }
}

/// The tags that make the first alternative of the file's build constraint true.
fn tags_of(source: &str) -> Vec<&str> {
    let mut header = source.lines().take_while(|line| !line.starts_with("package "));
    let constraint =
        header.find_map(|it| it.strip_prefix("//go:build ").or(it.strip_prefix("// +build ")));
    let terms =
        constraint.unwrap_or_default().split(['&', ',']).filter_map(|it| it.split("||").next());
    let wanted =
        terms.filter_map(|term| term.split_whitespace().next()).filter(|it| !it.contains('!'));
    let is_own =
        |tag: &&str| !tag.starts_with("go1") && !BUILT_IN_TAGS.split(' ').any(|it| it == *tag);
    wanted.map(|term| term.trim_matches(|it| !is_in_word(it))).filter(is_own).collect()
}

fn as_pattern(selected: &[&str]) -> Vec<String> {
    if selected.len() > MAX_TESTS_NAMED || selected.contains(&"") {
        return Vec::new();
    }
    vec!["-run".into(), format!("^({})$", selected.join("|"))]
}
