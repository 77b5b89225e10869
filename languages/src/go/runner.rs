//! `go test`.

use kg_model::SymbolKind;
use kg_model::occurrence::is_in_word;

use crate::runners::{Invocation, Runners, SelectedTest, below};

/// For a whole file with more, `go test` runs the whole package.
const MAX_TESTS_NAMED: usize = 12;
/// The toolchain sets these itself.
const BUILT_IN_TAGS: &str = "aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd \
    plan9 solaris wasip1 windows unix 386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 \
    ppc64le riscv64 s390x wasm cgo gc gccgo race ignore";

impl Runners<'_> {
    pub(super) fn go(&mut self, test: &SelectedTest) -> Invocation {
        let file = test.file;
        let module =
            self.above(file, "go.mod").next().map(|(folder, _)| folder).unwrap_or_default();
        let package = format!("./{}", below(&module, &file.folder()));
        let source = self.text(file).unwrap_or_default();
        let tags = Some(tags_of(&source).join(",")).filter(|tags| !tags.is_empty());
        let tags = tags.map(|tags| format!("-tags={tags}"));
        // A suite's methods are run by a function that may be in any file.
        let cases = self.name_cases(test, |file, case| {
            let symbol = &file.facts[case];
            (symbol.kind == SymbolKind::Function).then(|| symbol.name.to_string())
        });
        // A benchmark runs only when it is asked for, and once is enough.
        let named = test.cases.iter().map(|it| it.qualified_name);
        let named = named.chain(test.cases.is_empty().then_some(test.nearest));
        let bench = match Vec::from_iter(named.filter(|it| is_benchmark(it)))[..] {
            [] => None,
            [name] => Some(format!("-bench=^{name}$")),
            ref names => Some(format!("-bench=^({})$", names.join("|"))),
        };
        let bench = bench.iter().flat_map(|it| [it.as_str(), "-benchtime=1x"]);
        let options = tags.as_deref().into_iter().chain(bench);
        let words = Vec::from_iter(["go", "test"].into_iter().chain(options).chain([&*package]));

        let nodes = self.project.symbols(file);
        let tests = nodes.iter().filter(|node| node.is_case());
        let tests = tests.filter(|node| !is_benchmark(node.name));
        let names = tests.map(|it| if it.kind == SymbolKind::Function { it.name } else { "" });
        let names = Vec::from_iter(names.map(String::from));
        let selects = if names.len() > MAX_TESTS_NAMED { vec![String::new()] } else { names };
        Invocation::new(module, &words, selects, as_pattern).narrowed(cases)
    }
}

fn is_benchmark(name: &str) -> bool {
    name.starts_with("Benchmark") && name.chars().all(is_in_word)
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

/// An empty name stands for the whole package.
fn as_pattern(selected: &[&str]) -> Vec<String> {
    if selected.contains(&"") {
        return Vec::new();
    }
    vec!["-run".into(), format!("^({})$", selected.join("|"))]
}
