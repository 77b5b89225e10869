//! Which branch of a package's `exports` or `imports` an import takes.

use kg_model::facts::{Expr, ExprIx, Meaning};
use kg_model::{FileFacts, SourceFile};

use crate::script::layout::{Loader, NodePackage, PackageMapping, PackageTarget, TsConfig};
use crate::script::{TSX, TYPESCRIPT};

pub(super) struct Conditions<'a> {
    source: &'a SourceFile,
    config: Option<&'a TsConfig>,
    package: Option<&'a NodePackage>,
    /// The one that the import's own form asks for.
    loader: Option<Loader>,
}

impl<'a> Conditions<'a> {
    pub fn new(
        source: &'a SourceFile,
        config: Option<&'a TsConfig>,
        package: Option<&'a NodePackage>,
        loader: Option<Loader>,
    ) -> Self {
        Self { source, config, package, loader }
    }

    /// The targets whose conditions hold, then the other files. Those stand in where the right one
    /// is built and its source is not found.
    pub fn choose<'m>(
        &self,
        mapping: &'m PackageMapping,
    ) -> impl Iterator<Item = &'m PackageTarget> + use<'m> {
        let loader = self.loader.unwrap_or_else(|| self.loader_of_file());
        let other = if loader == Loader::Import { "require" } else { "import" };
        let mut ranked = Vec::new();
        for (conditions, target) in &mapping.targets {
            let fails = !conditions.iter().all(|condition| self.holds(condition, loader));
            if !fails || *target != PackageTarget::Hidden {
                ranked.push(((fails, conditions.iter().any(|it| it == other)), target));
            }
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().map(|(_, target)| target)
    }

    fn holds(&self, condition: &str, loader: Loader) -> bool {
        match condition {
            "default" => true,
            "import" => loader == Loader::Import,
            "require" => loader == Loader::Require,
            "types" => self.is_typescript(),
            _ if self
                .config
                .is_some_and(|it| it.custom_conditions.iter().any(|it| it == condition)) =>
            {
                true
            }
            "node" | "node-addons" | "module-sync" => !self.config.is_some_and(|it| it.is_bundled),
            _ => false,
        }
    }

    fn is_typescript(&self) -> bool {
        [TYPESCRIPT, TSX].contains(&self.source.facts.language)
    }

    /// By its extension, then by what it is compiled to, then by its package's `type`.
    fn loader_of_file(&self) -> Loader {
        let declared = self.package.and_then(|package| package.loader);
        match self.source.path.extension() {
            Some("mjs" | "mts" | "vue" | "svelte" | "astro") => Loader::Import,
            Some("cjs" | "cts") => Loader::Require,
            _ if self.is_typescript() => match self.config {
                Some(config) if config.is_bundled => config.loader.unwrap_or(Loader::Import),
                Some(config) => config.loader.or(declared).unwrap_or(Loader::Require),
                None => declared.unwrap_or(Loader::Import),
            },
            Some("jsx") => Loader::Import,
            _ => declared.unwrap_or_else(|| loader_by_exports(&self.source.facts)),
        }
    }
}

/// The loader of an `import()`, or of a `require()` inside a function. The facts do not tell a
/// top-level `require()` from an `import` statement, so there the file's format decides.
pub(super) fn loader_at(facts: &FileFacts, module: ExprIx) -> Option<Loader> {
    facts.imports.iter().find(|import| import.source == module).filter(|it| it.deferred)?;
    let is_promised = facts.exprs.get(module.index() + 1) == Some(&Expr::TypeOf(module));
    Some(if is_promised { Loader::Import } else { Loader::Require })
}

/// `export` always names something else, where `exports.name =` mostly declares it.
fn loader_by_exports(facts: &FileFacts) -> Loader {
    let mut exports = facts.bindings_in(facts.exports).peekable();
    let has_exports =
        exports.peek().is_some() || facts.globs.iter().any(|it| it.scope == facts.exports);
    let are_aliases = exports.all(|it| matches!(it.meaning, Meaning::Alias { .. }));
    let is_es_module = has_exports && are_aliases && facts.module_value.is_none();
    if is_es_module { Loader::Import } else { Loader::Require }
}
