//! The names under which other checkouts can import symbols.

use std::collections::BTreeMap;

use kg_languages::HasSpec;
use kg_languages::api::Offer;
use kg_languages::modules::{In, Module, Published, ScopeRef};
use kg_languages::semantics::{Reexports, Want};
use kg_model::facts::{Expr, Meaning, ScopeKind};
use kg_model::{Family, FileIx, Name, Role, Rule, SymbolKind, SymbolRef};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Survey;
use crate::boundary::{Export, Gives};
use crate::syntax::engine::Engine;
use crate::syntax::value::{Named, Value};

/// Modules that offer each other would otherwise give names without end.
const MAX_MODULE_DEPTH: usize = 6;

struct Lister<'w> {
    engine: Engine<'w>,
    found: Vec<Export>,
    /// The modules whose names are being listed, the outermost first.
    open: Vec<Module>,
}

impl Survey<'_> {
    /// An export counts as public here whether or not its package is a library.
    pub(crate) fn exports(&self) -> Vec<Export> {
        let files = self.world.files;
        let first_files = BTreeMap::from_iter(
            files
                .iter()
                .enumerate()
                .rev()
                .map(|(at, it)| (it.facts.language.family(), FileIx::new(at))),
        );
        let mut all = Vec::new();
        for (family, file) in first_files {
            match family.spec().api.offer {
                Offer::Modules => {
                    let modules = self.world.dialect(file).modules.published();
                    all.par_extend(modules.par_iter().flat_map_iter(|it| self.of_module(it, file)));
                }
                Offer::Names | Offer::Schema => all.extend(self.by_namespace(family)),
                Offer::Unknown => {}
            }
        }
        all
    }

    /// The type of the project that each symbol holds or returns.
    pub(crate) fn results(&self, file: FileIx, symbols: &[SymbolRef]) -> Vec<Option<Gives>> {
        let mut engine = self.engine(file);
        let gives = |&at: &SymbolRef| {
            engine.begin_site();
            let value = match self.world[at].kind {
                kind if kind.is_function() => engine.return_type(at),
                SymbolKind::Type => engine.value_of(&Named::symbol(at, Rule::Scope)),
                kind if kind.is_data() => engine.value_of(&Named::symbol(at, Rule::Scope)),
                _ => return None,
            };
            let own = |value: &Value| value.symbol().filter(|&it| self.world.is_project(it));
            let value = if let Value::Class(inner) = &value { &**inner } else { &value };
            let mut direct = value.alternatives().iter().filter_map(own);
            let mut inner = None;
            value.any(&mut |part| {
                inner = own(part);
                inner.is_some()
            });
            let found = direct.next().map(|ty| Gives { ty, is_wrapped: false });
            found.or(inner.map(|ty| Gives { ty, is_wrapped: true })).filter(|it| it.ty != at)
        };
        symbols.iter().map(gives).collect()
    }

    /// `of_family` is any file in its family of languages.
    fn of_module(&self, published: &Published, of_family: FileIx) -> Vec<Export> {
        let home = match published.module {
            Module::File(file) | Module::Inline(In(file, _)) => Some(file),
            package => {
                let files =
                    self.world.dialect(of_family).modules.package_files(package).iter().copied();
                files.min_by_key(|it| self.world.files[it.index()].role != Role::Src)
            }
        };
        let Some(home) = home else { return Vec::new() };
        let mut lister = Lister { engine: self.engine(home), found: Vec::new(), open: Vec::new() };
        let path = format!("{}:{}", lister.engine.family, published.specifier);
        lister.module(published.module, &path, published.is_public);
        for &at in &published.hoisted {
            let name = self.world[at].name.trim_end_matches('!');
            lister.add(format!("{path}.{name}"), Some(at), published.is_public);
        }
        lister.found
    }

    fn by_namespace(&self, family: Family) -> Vec<Export> {
        let (mut found, conventions) = (Vec::new(), family.spec().dead_code);
        for (file, source) in kg_languages::modules::files_of(family, self.world.files) {
            let facts = &source.facts;
            for (_, binding) in facts.bindings.interface() {
                let Meaning::Symbol(symbol) = binding.meaning else { continue };
                let own = &facts[symbol];
                if facts[binding.scope].kind != ScopeKind::Module
                    || own.kind == SymbolKind::Namespace
                    || own.is_file_local
                {
                    continue;
                }
                let namespace = facts.shared_path(binding.scope).or(facts.package.as_deref());
                let path = Vec::from_iter(
                    namespace.filter(|it| !it.is_empty()).into_iter().chain([own.name.as_str()]),
                );
                found.push(Export {
                    key: format!("{family}:{}", path.join(".")),
                    symbol: Some(SymbolRef { file, symbol }),
                    file,
                    is_public: (conventions.is_public_api)(own, true)
                        && !(conventions.is_internal)(&source.path),
                });
            }
        }
        found
    }
}

impl Lister<'_> {
    fn module(&mut self, module: Module, path: &str, is_public: bool) {
        if self.open.contains(&module) || self.open.len() == MAX_MODULE_DEPTH {
            return;
        }
        self.open.push(module);
        self.add(path.to_owned(), None, is_public);
        let mut names = BTreeMap::new();
        self.names(module, true, &mut names, &mut FxHashSet::default());
        if let Some(whole) = self.engine.whole_module(module) {
            let default = self.engine.semantics.imports.default_export;
            for key in [path.to_owned()].into_iter().chain(default.map(|it| format!("{path}.{it}")))
            {
                whole.first().into_iter().for_each(|it| self.add(key.clone(), Some(it), is_public));
            }
            match self.engine.value_of(&whole) {
                Value::Object(scope, _) => self.bound_in(scope, true, &mut names),
                Value::Module(inner) => {
                    self.names(inner, true, &mut names, &mut FxHashSet::default())
                }
                _ => {}
            }
        }
        for (name, is_meant) in names {
            self.name(module, &name, &format!("{path}.{name}"), is_public && is_meant);
        }
        self.open.pop();
    }

    fn name(&mut self, module: Module, name: &str, key: &str, is_public: bool) {
        let (world, mut seen) = (self.engine.world, Vec::new());
        let (mut is_outside, mut listed) = (true, None);
        for want in [Want::Type, Want::Value, Want::Callable] {
            self.engine.begin_site();
            let inner = match self.engine.module_member(module, name, want) {
                Named::Symbols(found) => {
                    let symbols = found
                        .candidates
                        .iter()
                        .map(|it| it.symbol)
                        .chain(found.twins.iter().copied());
                    for at in symbols.filter(|&it| world.is_project(it)) {
                        is_outside = false;
                        if !seen.contains(&at) {
                            seen.push(at);
                            self.add(key.to_owned(), Some(at), is_public);
                        }
                    }
                    let first = found.candidates[0].symbol;
                    world
                        .members(first)
                        .filter(|_| world[first].kind == SymbolKind::Namespace)
                        .map(Module::Inline)
                }
                Named::Value(Value::Module(inner)) => Some(inner),
                _ => None,
            };
            is_outside &= inner.is_none();
            if let Some(inner) = inner
                && is_public
                && !self.is_private_module(module, name)
                && listed.replace(inner) != Some(inner)
            {
                self.module(inner, key, true);
            }
        }
        if is_outside && is_public {
            self.add(key.to_owned(), None, true);
        }
    }

    /// A public function may share its name with a private module.
    fn is_private_module(&self, parent: Module, name: &str) -> bool {
        let world = self.engine.world;
        world.exports(parent).into_iter().flat_map(|it| world.bindings(it, name)).any(|it| {
            let facts = world.facts(it.0);
            match world[it].meaning {
                Meaning::Alias { target, reexported } => {
                    matches!(facts[target], Expr::ModuleFile { .. })
                        && (!reexported || facts.internal_reexports.contains(&target))
                }
                _ => false,
            }
        })
    }

    /// Each name that `module` has, and whether it is meant for other packages.
    fn names(
        &mut self,
        module: Module,
        is_meant: bool,
        names: &mut BTreeMap<Name, bool>,
        seen: &mut FxHashSet<Module>,
    ) {
        let world = self.engine.world;
        if !seen.insert(module) {
            return;
        }
        let Some(scope) = world.exports(module) else {
            for &file in self.engine.modules.package_files(module) {
                let is_source =
                    matches!(world.files[file.index()].role, Role::Src | Role::Generated);
                for (_, binding) in world.facts(file).bindings.interface() {
                    if let Meaning::Symbol(symbol) = binding.meaning
                        && binding.scope == kg_model::facts::ScopeIx::FILE
                    {
                        *names.entry(binding.name.clone()).or_default() |=
                            is_source && world.facts(file)[symbol].is_exported();
                    }
                }
            }
            return;
        };
        self.bound_in(scope, is_meant, names);
        let facts = world.facts(scope.0);
        for glob in world.globs(scope).filter(|it| it.reexported) {
            self.engine.begin_site();
            let source = self.engine.named_type(In(scope.0, glob.source));
            if let Value::Module(source) = self.engine.value_of(&source) {
                let mut taken = BTreeMap::new();
                self.names(
                    source,
                    is_meant && !facts.internal_reexports.contains(&glob.source),
                    &mut taken,
                    seen,
                );
                taken.retain(|name, _| {
                    self.engine.semantics.imports.default_export != Some(name.as_str())
                });
                for (name, is_meant) in taken {
                    let is_meant = is_meant && self.is_passed_on(scope.0, &name);
                    names.entry(name).or_insert(is_meant);
                }
            }
        }
    }

    fn bound_in(&self, scope: ScopeRef, is_meant: bool, names: &mut BTreeMap<Name, bool>) {
        let (world, facts) = (self.engine.world, self.engine.world.facts(scope.0));
        for binding in world.bindings_of(scope).map(|it| &world[it]) {
            let is_listed = facts.glob_names.as_ref().map(|all| all.contains(&binding.name));
            let is_offered = match binding.meaning {
                Meaning::Symbol(symbol) => is_listed.unwrap_or(facts[symbol].is_exported()),
                Meaning::Alias { target, reexported } => {
                    let is_import_of_module = matches!(facts[target], Expr::Module(_))
                        && self.engine.semantics.imports.reexports != Reexports::Marked;
                    reexported
                        && !is_import_of_module
                        && self.is_passed_on(scope.0, &binding.name)
                        && !facts.internal_reexports.contains(&target)
                }
                Meaning::Local(_) => true,
                Meaning::TypeParameter { .. } => continue,
            };
            if binding.name.starts_with(kg_model::occurrence::is_in_word)
                || binding.name.starts_with('$')
            {
                let is_new = !names.contains_key(&binding.name) || is_meant && is_offered;
                names.extend(is_new.then(|| (binding.name.clone(), is_meant && is_offered)));
            }
        }
    }

    /// Whether `file` means to offer a name that it imports.
    fn is_passed_on(&self, file: FileIx, name: &str) -> bool {
        let source = &self.engine.world.files[file.index()];
        match (self.engine.semantics.imports.reexports, &source.facts.glob_names) {
            (Reexports::Marked, _) => true,
            (_, Some(listed)) => listed.iter().any(|it| it == name),
            (Reexports::Listed { package_file }, None) => {
                source.path.stem() == package_file && !name.starts_with('_')
            }
        }
    }

    fn add(&mut self, key: String, symbol: Option<SymbolRef>, is_public: bool) {
        if symbol.is_none_or(|it| self.engine.world.is_project(it)) {
            self.found.push(Export { key, symbol, file: self.engine.file, is_public });
        }
    }
}
