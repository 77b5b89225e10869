//! The import aliases of bundlers and test runners. Their configuration is code, which is read and
//! never run.

use kg_model::facts::{Expr, ExprIx, Meaning, ScopeIx, ScopeKind};
use kg_model::{FileFacts, RepoPath};

use crate::manifests::{Manifests, distinct, follow};
use crate::script::TYPESCRIPT;
use crate::script::layout::{Aliases, NodePackage, PathMapping};

/// The first words of the names of files such as `vite.config.ts` and `webpack.base.conf.js`.
const TOOLS: &[&str] = &[
    "astro", "babel", "craco", "jest", "next", "nuxt", "rollup", "rsbuild", "rspack", "svelte",
    "vite", "vitest", "vue", "webpack",
];
/// How many expressions a path may be put together from.
const MAX_PATH_PARTS: usize = 32;

pub(super) fn is_config(path: &RepoPath) -> bool {
    let name = path.file_name();
    let is_script = matches!(path.extension(), Some("js" | "mjs" | "cjs" | "ts" | "mts" | "cts"));
    let is_configuration = name.contains(".conf") || name.starts_with("webpack.");
    name == ".babelrc" || is_script && is_configuration && TOOLS.contains(&tool(path))
}

pub(super) fn aliases(manifests: &mut Manifests, packages: &[NodePackage]) -> Vec<Aliases> {
    let mut all = Vec::new();
    let paths = manifests.paths.iter().copied();
    for path in paths.filter(|it| is_config(it) || it.file_name() == "package.json") {
        let around = packages.iter().map(|it| &it.folder).filter(|it| path.is_within(it));
        let package = around.max_by_key(|it| it.as_str().len()).cloned().unwrap_or_default();
        let is_nested = matches!(tool(path), "webpack" | "rspack" | "jest");
        let folder = if is_nested { package.clone() } else { path.folder() };
        let text = manifests.text(path).unwrap_or_default();
        let mut mappings = written(path, &text, &[path.folder(), package]);
        mappings.extend(built_in(path, &text));
        all.extend((!mappings.is_empty()).then_some(Aliases { folder, mappings }));
    }
    all
}

fn tool(path: &RepoPath) -> &str {
    path.file_name().split('.').next().unwrap_or_default()
}

/// The aliases that a tool has without being told.
fn built_in(path: &RepoPath, text: &str) -> Vec<PathMapping> {
    let known: &[(&str, &[&str])] = match tool(path) {
        "nuxt" => &[
            ("~", &["app", ".", "src"]),
            ("@", &["app", ".", "src"]),
            ("~~", &["."]),
            ("@@", &["."]),
            ("#shared", &["shared"]),
        ],
        "package" if text.contains("\"@vue/cli-service\"") => &[("@", &["src"])],
        _ => &[],
    };
    let targets = |names: &[&str]| names.iter().filter_map(|it| path.folder().join(it)).collect();
    known.iter().flat_map(|(name, folders)| with_subpaths(name, targets(folders))).collect()
}

/// `bases` are the folders that a relative path may start at.
fn written(path: &RepoPath, text: &str, bases: &[RepoPath]) -> Vec<PathMapping> {
    let is_json = matches!(tool(path), "" | "package");
    if !text.contains("moduleNameMapper") && (!text.contains("alias") || tool(path) == "package") {
        return Vec::new();
    }
    let source = if is_json { format!("({text})") } else { text.to_owned() };
    let Ok(facts) = crate::extract(TYPESCRIPT, &source) else { return Vec::new() };
    let (config, mut mappings) = (Config { facts: &facts, bases }, Vec::new());
    for binding in facts.bindings.iter().filter(|it| facts[it.scope].kind == ScopeKind::Members) {
        let Some(value) = config.held(&binding.meaning) else { continue };
        match binding.name.as_str() {
            "alias" => mappings.extend(config.aliases(value)),
            "moduleNameMapper" => mappings.extend(config.mapped_names(value)),
            _ => {}
        }
    }
    // A test runner's alias of one module puts a mock in its place, which the program never sees.
    mappings.retain(|it| tool(path) != "vitest" || it.pattern.contains('*'));
    mappings
}

/// An alias of a folder stands for the folder itself and for all that is in it.
fn with_subpaths(name: &str, targets: Vec<RepoPath>) -> Vec<PathMapping> {
    let name = name.trim_end_matches(['/', '*']);
    let below = targets.iter().filter_map(|it| it.join("*")).collect();
    vec![
        PathMapping { pattern: format!("{name}/*"), targets: below },
        PathMapping { pattern: name.to_owned(), targets },
    ]
}

struct Config<'a> {
    facts: &'a FileFacts,
    bases: &'a [RepoPath],
}

impl<'a> Config<'a> {
    /// `{ "@": "./src" }`, or `[{ find: "@", replacement: "./src" }]`.
    fn aliases(&self, value: ExprIx) -> Vec<PathMapping> {
        let listed = |&item: &ExprIx| {
            let entries = self.entries(item);
            let entry = |key| entries.iter().find(|it| it.0 == key).map(|it| it.1);
            let Expr::Text { text, .. } = &self.facts[entry("find")?] else { return None };
            Some((text.as_str(), entry("replacement")?))
        };
        let pairs = match &self.facts[self.constant(value)] {
            Expr::Collection { items, .. } => items.iter().filter_map(listed).collect(),
            _ => self.entries(value),
        };
        let mappings = |(name, target): (&str, ExprIx)| match name.strip_suffix('$') {
            Some(exact) if !exact.is_empty() => {
                vec![PathMapping { pattern: exact.to_owned(), targets: self.targets(target) }]
            }
            _ => with_subpaths(name, self.targets(target)),
        };
        pairs.into_iter().flat_map(mappings).collect()
    }

    /// `{ "^@/(.*)$": "<rootDir>/src/$1" }`. A pattern without a group names a mock, and is left out.
    fn mapped_names(&self, value: ExprIx) -> Vec<PathMapping> {
        let mapping = |(regex, target): (&str, ExprIx)| {
            let pattern = regex.trim_start_matches('^').trim_end_matches('$').replace('\\', "");
            let start = pattern.strip_suffix("(.*)").or(pattern.strip_suffix("(.+)"))?;
            Some(PathMapping { pattern: format!("{start}*"), targets: self.targets(target) })
        };
        self.entries(value).into_iter().filter_map(mapping).collect()
    }

    /// Joins the strings in an expression such as `path.resolve(__dirname, "src", "lib")`.
    fn targets(&self, value: ExprIx) -> Vec<RepoPath> {
        let (mut path, mut pending) = (String::from("."), vec![value]);
        for _ in 0..MAX_PATH_PARTS {
            let Some(part) = pending.pop() else { break };
            match &self.facts[self.constant(part)] {
                Expr::Text { text, .. } => path.extend(["/", text.trim_start_matches("<rootDir>")]),
                Expr::Call { arguments: parts, .. }
                | Expr::New { arguments: parts, .. }
                | Expr::Template(parts)
                | Expr::Operation(parts) => pending.extend(parts.iter().rev()),
                Expr::Collection { items, .. } => pending.extend(items.first()),
                Expr::Member { object, name, .. } if name == "pathname" => pending.push(*object),
                Expr::Name { name, .. } if name == "__dirname" => {}
                Expr::Member { name, .. } if name == "url" || name == "dirname" => {}
                _ => return Vec::new(),
            }
        }
        distinct(self.bases.iter().filter_map(|base| follow(base, &path.replace("$1", "*"))))
    }

    fn entries(&self, value: ExprIx) -> Vec<(&'a str, ExprIx)> {
        let Expr::Object(scope) = self.facts[self.constant(value)] else { return Vec::new() };
        let own = self.facts.bindings.iter().filter(|it| it.scope == scope);
        own.filter_map(|it| Some((it.name.as_str(), self.held(&it.meaning)?))).collect()
    }

    /// The value of the top-level constant that `value` names, or else `value` itself.
    fn constant(&self, value: ExprIx) -> ExprIx {
        let Expr::Name { name, .. } = &self.facts[value] else { return value };
        let mut bindings = self.facts.bindings.iter();
        let binding = bindings.find(|it| it.scope == ScopeIx::FILE && it.name == *name);
        binding.and_then(|it| self.held(&it.meaning)).unwrap_or(value)
    }

    fn held(&self, meaning: &Meaning) -> Option<ExprIx> {
        match *meaning {
            Meaning::Local(value) | Meaning::Alias { target: value, .. } => Some(value),
            Meaning::Symbol(symbol) => self.facts[symbol].value,
            Meaning::TypeParameter { .. } => None,
        }
    }
}
