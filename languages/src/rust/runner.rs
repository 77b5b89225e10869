//! `cargo test`.

use std::collections::BTreeSet;

use kg_model::occurrence::is_in_word;
use kg_model::{RepoPath, SymbolIx, SymbolKind};
use serde_json::Value;

use crate::conventions::lists;
use crate::runners::{
    Invocation, Parsed, Runners, SelectedTest, as_arguments, below, is_identifier,
};

/// Far deeper than any crate. `#[path]` can make modules hold each other.
const MAX_MODULE_DEPTH: usize = 32;
/// Attributes, by their last part, that leave a test its name.
const PLAIN_ATTRIBUTES: &str = "test should_panic ignore cfg allow expect warn deny track_caller \
    inline serial traced_test skip";
/// Attributes that make a module of tests with the function's name.
const TABLE_ATTRIBUTES: &str = "rstest case test_case test_matrix";

/// Where a file is in its crate.
struct Module {
    root: RepoPath,
    /// As the names of its tests have it, such as `cart::tests::`.
    path: String,
    /// Whether that path starts at `root`.
    is_path_whole: bool,
    features: BTreeSet<String>,
}

impl Runners<'_> {
    pub(super) fn cargo(&mut self, test: &SelectedTest) -> Option<Invocation> {
        let (file, is_doctest) = (test.file, test.is_doctest);
        let (package, manifest) = self.above(file, "Cargo.toml").next()?;
        let manifest: Value = toml::from_str(&manifest).ok()?;
        let Module { root, path, is_path_whole, mut features } = self.module_of(file);
        let root = if root.is_within(&package) { below(&package, &root) } else { "" };
        let parts = Vec::from_iter(root.trim_end_matches(".rs").split('/'));
        let found_as = match parts[..] {
            ["tests", name] | ["tests", name, "main"] => Some(name),
            _ => None,
        };
        let declared = manifest["test"].as_array().into_iter().flatten().find(|test| {
            match test["path"].as_str() {
                Some(written) => written.trim_start_matches("./") == root,
                None => test["name"].as_str() == found_as,
            }
        });
        let required =
            declared.and_then(|test| test["required-features"].as_array()).into_iter().flatten();
        features.extend(required.filter_map(|it| Some(it.as_str()?.to_owned())));

        let is_library = root == manifest["lib"]["path"].as_str().unwrap_or("src/lib.rs");
        let mut words = vec!["cargo", "test"];
        match (declared.and_then(|test| test["name"].as_str()).or(found_as), &parts[..]) {
            _ if is_doctest => words.push(is_library.then_some("--doc")?),
            (Some(name), _) => words.extend(["--test", name]),
            _ if is_library => words.push("--lib"),
            (_, ["src", "main"] | ["src", "bin", ..]) => words.push("--bins"),
            (_, ["examples", ..]) => words.push("--examples"),
            (_, ["benches", ..]) => words.push("--benches"),
            _ => words.push("--tests"),
        }
        let features = Vec::from_iter(features).join(",");
        words.extend(
            (!features.is_empty()).then_some(["--features", &features]).into_iter().flatten(),
        );
        let filter = if is_doctest { String::new() } else { path.clone() };
        let invocation = Invocation::new(package.clone(), &words, vec![filter], as_filters);
        if declared.is_some_and(|it| it["harness"] == false) {
            return Some(invocation);
        }
        // A macro may declare a module, and then the file is further from its crate's root than it seems.
        let is_crate_root =
            is_library || declared.is_some() || found_as.is_some() || root == "src/main.rs";
        let mut are_exact = is_path_whole && is_crate_root;
        let names = self.name_cases(test, |file, case| {
            let marks = file.facts[case].decorators.iter().filter_map(|it| it.rsplit("::").next());
            let mut others = marks.filter(|it| !lists(PLAIN_ATTRIBUTES, it)).peekable();
            are_exact &= others.peek().is_none();
            let is_named = others.all(|it| lists(TABLE_ATTRIBUTES, it))
                && file.facts[case].kind == SymbolKind::Function
                && file.around(case).all(|it| file.facts[it].kind == SymbolKind::Namespace)
                && !["fn r#", "mod r#"].iter().any(|it| file.source.contains(it));
            let name = file.joined_path(case, "::");
            // A test in a macro's arguments may end up in a module that the macro makes.
            let is_in_macro = !is_exactly_indented(file, case);
            (is_named && !is_in_macro && name.split("::").all(is_identifier))
                .then(|| format!("{path}{name}"))
        });
        Some(match are_exact {
            true => invocation
                .filtered(names, |_, names| as_arguments(&[&["--", "--exact"], names].concat())),
            false => invocation.narrowed(names),
        })
    }

    /// Follows the `mod` declarations up, since `#[path]` lets a module's name differ from its file's.
    fn module_of(&mut self, file: &RepoPath) -> Module {
        let features = features_in(&self.text(file).unwrap_or_default());
        let mut module =
            Module { root: file.clone(), path: String::new(), is_path_whole: true, features };
        for _ in 0..MAX_MODULE_DEPTH {
            let Some((parent, line)) = self.project.declared_at(&module.root) else { break };
            module.root = parent;
            let text = self.text(&module.root).unwrap_or_default();
            let lines = Vec::from_iter(text.lines().take(line as usize));
            let Some((line, above)) = lines.split_last() else { break };
            let attributes =
                above.iter().rev().take_while(|it| it.trim_start().starts_with(['#', '/']));
            module.features.extend(attributes.chain([line]).flat_map(|it| features_in(it)));
            let name =
                line.rsplit("mod ").next().and_then(|it| it.split(|it| !is_in_word(it)).next());
            module.is_path_whole &= !line.contains("r#");
            if module.is_path_whole {
                module.path = format!("{}::{}", name.unwrap_or_default(), module.path);
            }
            // Inside another module, the path has more parts. A filter matches anywhere in a name.
            module.is_path_whole &= !line.starts_with(char::is_whitespace);
        }
        module
    }
}

/// Whether only its modules stand around the test, judging by the usual four spaces for each.
fn is_exactly_indented(file: &Parsed, case: SymbolIx) -> bool {
    let line = file.source.lines().nth(file.facts[case].position.line as usize - 1);
    line.is_some_and(|it| it.len() - it.trim_start().len() == 4 * file.around(case).count())
}

/// Those that a `cfg` attribute asks for.
fn features_in(source: &str) -> BTreeSet<String> {
    let conditions =
        source.lines().filter(|it| it.trim_start().starts_with('#') && it.contains("[cfg("));
    let wanted = conditions.filter_map(|line| line.split("not(").next());
    let names = wanted.flat_map(|it| it.split("feature").skip(1));
    names
        .filter_map(|rest| Some(rest.trim_start().strip_prefix('=')?.split('"').nth(1)?.to_owned()))
        .collect()
}

/// Filters follow `--`, and an empty one takes everything.
fn as_filters(selected: &[&str]) -> Vec<String> {
    if selected.iter().any(|it| it.is_empty() || it.starts_with('-')) {
        return Vec::new();
    }
    ["--"].iter().chain(selected).map(|&word| word.to_owned()).collect()
}
