//! The declarations and calls of a file, as a framework sees them.

use kg_languages::modules::reads::DependencyKey;
use kg_languages::modules::{ExprRef, Imported, In, Module};
use kg_model::facts::{Expr, ExprIx, Usage};
use kg_model::{FileFacts, FileIx, Layout, RepoPath, Role, Symbol, SymbolRef};

use super::Spot;
use super::active::{imports, is_below};
use crate::syntax::engine::Engine;
use crate::syntax::value::Value;

/// One file, and through it the whole checkout. Expressions and symbols of any file may be passed in.
pub struct Code<'e, 'w> {
    pub(super) engine: &'e mut Engine<'w>,
    /// False within a hook, which runs as a part of another evaluation and shares its bounds.
    is_at_top: bool,
}

/// A call, or an instantiation.
#[derive(Clone, Copy, Debug)]
pub struct Call<'w> {
    pub at: ExprRef,
    pub callee: ExprRef,
    /// The callee's last name as it is spelled, or else empty.
    pub name: &'w str,
    /// The `a.b` of `a.b.c()`.
    pub receiver: Option<ExprRef>,
    arguments: &'w [ExprIx],
    facts: &'w FileFacts,
}

/// A decorator, an annotation or an attribute.
#[derive(Clone, Copy, Debug)]
pub struct Annotation<'w> {
    pub on: SymbolRef,
    pub parameter: Option<usize>,
    /// One that has no brackets counts as a call without arguments.
    pub call: Call<'w>,
    pub spot: Spot,
}

impl<'w> Call<'w> {
    /// The arguments without a keyword.
    pub fn positional(&self) -> impl Iterator<Item = ExprRef> + use<'w> {
        let Self { at: In(file, _), facts, arguments, .. } = *self;
        let plain = arguments.iter().filter(|&&it| !matches!(facts[it], Expr::Keyword { .. }));
        plain.map(move |&it| In(file, it))
    }

    /// Each keyword, with the whole argument. That has the keyword's spot, and its value's value.
    pub fn keywords(&self) -> impl Iterator<Item = (&'w str, ExprRef)> + use<'w> {
        let Self { at: In(file, _), facts, arguments, .. } = *self;
        arguments.iter().filter_map(move |&it| match &facts[it] {
            Expr::Keyword { name, .. } => Some((name.as_str(), In(file, it))),
            _ => None,
        })
    }

    pub fn nth(&self, place: usize) -> Option<ExprRef> {
        self.positional().nth(place)
    }

    /// The value that is given for a keyword.
    pub fn keyword(&self, wanted: &str) -> Option<ExprRef> {
        self.arguments.iter().find_map(|&it| match &self.facts[it] {
            Expr::Keyword { name, value, .. } if name == wanted => Some(In(self.at.0, *value)),
            _ => None,
        })
    }

    /// An argument that may be given either way.
    pub fn argument(&self, place: usize, keyword: &str) -> Option<ExprRef> {
        self.keyword(keyword).or_else(|| self.nth(place))
    }

    /// The `T` of `f<T>()`.
    pub fn type_arguments(&self) -> impl Iterator<Item = ExprRef> + use<'w> {
        let (file, facts) = (self.at.0, self.facts);
        let written = match facts[self.at.1] {
            Expr::Call { callee, .. } | Expr::New { class: callee, .. } => callee,
            _ => self.at.1,
        };
        let arguments = match &facts[written] {
            Expr::Apply { arguments, .. } => &arguments[..],
            _ => &[],
        };
        arguments.iter().map(move |&it| In(file, it))
    }

    /// Whether `inner` stands among its arguments, or in a block or a closure there.
    pub fn encloses(&self, inner: ExprRef) -> bool {
        // A walk numbers a call before its arguments, and each argument after its parts.
        // So where the last argument is a call, that call's own arguments come later still.
        let own_last = |&at: &ExprIx| match &self.facts[at] {
            Expr::Call { arguments, .. } | Expr::New { arguments, .. } => {
                arguments.iter().max().copied().filter(|&it| it > at)
            }
            _ => None,
        };
        let last = std::iter::successors(self.arguments.iter().max().copied(), own_last).last();
        inner.0 == self.at.0 && self.at.1 < inner.1 && last.is_some_and(|last| inner.1 <= last)
    }
}

impl<'e, 'w> Code<'e, 'w> {
    pub(super) fn at_top(engine: &'e mut Engine<'w>) -> Self {
        Self { engine, is_at_top: true }
    }

    pub(super) fn in_hook(engine: &'e mut Engine<'w>) -> Self {
        Self { engine, is_at_top: false }
    }

    /// The engine, ready for one more question.
    pub(super) fn asking(&mut self) -> &mut Engine<'w> {
        if self.is_at_top {
            self.engine.begin_site();
        }
        self.engine
    }

    /// Runs `work` with the rules of another file's language, which its expressions and types need.
    pub fn in_file<T>(&mut self, file: FileIx, work: impl FnOnce(&mut Code<'_, 'w>) -> T) -> T {
        if self.facts_of(file).language.family() == self.engine.family {
            return work(self);
        }
        work(&mut Code::at_top(&mut Engine::new(self.engine.world, self.engine.extensions, file)))
    }

    pub fn file(&self) -> FileIx {
        self.engine.file
    }

    pub fn module(&self) -> SymbolRef {
        SymbolRef::module_of(self.file())
    }

    pub fn facts(&self) -> &'w FileFacts {
        self.facts_of(self.file())
    }

    pub fn facts_of(&self, file: FileIx) -> &'w FileFacts {
        self.engine.world.facts(file)
    }

    pub fn path(&self) -> &'w RepoPath {
        self.path_of(self.file())
    }

    /// `file` must be the project's.
    pub fn path_of(&self, file: FileIx) -> &'w RepoPath {
        &self.engine.world.files[file.index()].path
    }

    pub fn role(&self) -> Role {
        self.engine.world.files[self.file().index()].role
    }

    /// `file` must be the project's.
    pub fn role_of(&self, file: FileIx) -> Role {
        self.engine.world.files[file.index()].role
    }

    pub fn layout(&self) -> &'w Layout {
        self.engine.world.layout
    }

    pub fn file_at(&self, path: &RepoPath) -> Option<FileIx> {
        key_of_path(path).note();
        self.engine.world.files.binary_search_by(|it| it.path.cmp(path)).ok().map(FileIx::new)
    }

    /// The source files at any depth below `folder`.
    pub fn files_in(&self, folder: &RepoPath) -> impl Iterator<Item = FileIx> + use<> {
        key_of_path(folder).note();
        let prefix = if folder.is_root() { String::new() } else { format!("{folder}/") };
        let files = self.engine.world.files;
        let start = files.partition_point(|it| it.path.as_str() < prefix.as_str());
        let count = files[start..].partition_point(|it| it.path.as_str().starts_with(&prefix));
        (start..start + count).map(FileIx::new)
    }

    /// Whether this file imports `package`, or something in it.
    pub fn imports(&self, package: &str) -> bool {
        imports(self.facts()).any(|path| is_below(&path, package))
    }

    /// The nearest folder above this file whose manifest depends on `package`.
    pub fn folder_using(&self, package: &str) -> Option<&'w RepoPath> {
        let all = self.layout().dependencies.iter();
        let above = all.filter(|it| is_below(&it.1, package) && self.path().is_within(&it.0));
        above.map(|it| &it.0).max_by_key(|folder| folder.as_str().len())
    }

    /// The project's module that an import of `specifier` in this file would mean.
    pub fn module_named(&self, specifier: &str) -> Option<SymbolRef> {
        match self.engine.modules.resolve(self.file(), specifier) {
            Imported::Module(Module::File(file)) => Some(SymbolRef::module_of(file)),
            _ => None,
        }
    }

    /// The project's symbol that a dotted path such as `shop.views.Cart.get` means, where a module's
    /// path comes first.
    pub fn symbol_named(&mut self, dotted: &str) -> Option<SymbolRef> {
        let mut ends = dotted.match_indices('.').map(|it| it.0).chain([dotted.len()]).rev();
        let (module, end) = ends.find_map(|end| Some((self.module_named(&dotted[..end])?, end)))?;
        let mut names = dotted[end..].split('.').skip(1);
        names.try_fold(module, |holder, name| self.member_of(holder, name))
    }

    /// The project's type with this whole dotted name, in a language with namespaces that span files.
    pub fn type_named(&mut self, dotted: &str) -> Option<SymbolRef> {
        let global = Value::Module(self.engine.dialect.namespaces.find("")?);
        let (engine, mut found) = (self.asking(), (global, None));
        for name in dotted.split('.') {
            let named = engine.member(&found.0, name, kg_languages::semantics::Want::Type);
            found = (engine.value_of(&named), named.first());
        }
        found.1.filter(|&it| engine.world.is_project(it))
    }

    pub fn symbol(&self, at: SymbolRef) -> &'w Symbol {
        &self.facts_of(at.file)[at.symbol]
    }

    pub fn signature(&self, at: SymbolRef) -> &'w str {
        &self.facts_of(at.file).description(at.symbol).signature
    }

    pub fn expr(&self, In(file, at): ExprRef) -> &'w Expr {
        &self.facts_of(file)[at]
    }

    /// This file's symbols, without its module.
    pub fn symbols(&self) -> impl Iterator<Item = SymbolRef> + use<> {
        self.engine.world.symbols(self.file()).skip(1)
    }

    pub fn parent(&self, symbol: SymbolRef) -> Option<SymbolRef> {
        self.engine.world.parent(symbol)
    }

    /// The symbols that stand directly in the text of `holder`, in order.
    pub fn children(&self, holder: SymbolRef) -> Vec<SymbolRef> {
        let world = self.engine.world;
        let later = world.symbols(holder.file).skip(holder.symbol.index() + 1);
        // A parent comes before all that it holds, so an earlier parent ends the search.
        let inside = later.take_while(|&it| {
            world[it].parent >= Some(holder.symbol)
                || world[it].start_line <= world[holder].end_line
        });
        inside.filter(|&it| world[it].parent == Some(holder.symbol)).collect()
    }

    /// This file's calls of something with a name, in the order of the walk.
    pub fn calls(&self) -> impl Iterator<Item = Call<'w>> + use<'w> {
        self.calls_in(self.file())
    }

    pub fn calls_in(&self, file: FileIx) -> impl Iterator<Item = Call<'w>> + use<'w> {
        let facts = self.facts_of(file);
        let calls = facts.references.iter().filter(|it| it.usage == Usage::Call);
        calls.map(move |it| as_call(facts, In(file, it.expr)))
    }

    /// The call that `at` is. [`Code::follow`] finds the one behind a name.
    pub fn call(&self, at: ExprRef) -> Option<Call<'w>> {
        let is_call = matches!(self.expr(at), Expr::Call { .. } | Expr::New { .. });
        is_call.then(|| as_call(self.facts_of(at.0), at))
    }

    /// This file's annotations, by symbol.
    pub fn annotations(&self) -> impl Iterator<Item = Annotation<'w>> + use<'w> {
        let (file, facts) = (self.file(), self.facts());
        facts.annotations.iter().map(move |it| as_annotation(facts, file, it))
    }

    /// Those of a symbol and of its parameters, in the order of the text.
    pub fn annotations_of(&self, on: SymbolRef) -> impl Iterator<Item = Annotation<'w>> + use<'w> {
        let facts = self.facts_of(on.file);
        let later = &facts.annotations[facts.annotations.partition_point(|it| it.on < on.symbol)..];
        let own = later.iter().take_while(move |it| it.on == on.symbol);
        own.map(move |it| as_annotation(facts, on.file, it))
    }

    /// The first annotation of the symbol itself whose name is among the words of `names`.
    pub fn annotation(&self, on: SymbolRef, names: &str) -> Option<Annotation<'w>> {
        self.annotations_of(on)
            .find(|it| it.parameter.is_none() && super::lists(names, it.call.name))
    }
}

/// It changes when a file comes or goes at this path, or anywhere below it.
pub(in crate::syntax) fn key_of_path(path: &RepoPath) -> DependencyKey {
    DependencyKey::of(&("path", path))
}

fn as_call(facts: &FileFacts, at @ In(file, expr): ExprRef) -> Call<'_> {
    let (mut callee, arguments) = match &facts[expr] {
        Expr::Call { callee, arguments, .. } | Expr::New { class: callee, arguments } => {
            (*callee, &arguments[..])
        }
        _ => (expr, &[][..]),
    };
    while let Expr::Apply { base, .. } | Expr::Narrow { subject: base, .. } = facts[callee] {
        callee = base;
    }
    let receiver = match facts[callee] {
        Expr::Member { object, .. } | Expr::Path { qualifier: object, .. } => {
            Some(In(file, object))
        }
        _ => None,
    };
    let name = facts.spelled_name(callee).unwrap_or_default();
    Call { at, callee: In(file, callee), name, receiver, arguments, facts }
}

fn as_annotation<'w>(
    facts: &'w FileFacts,
    file: FileIx,
    stored: &kg_model::facts::Annotation,
) -> Annotation<'w> {
    let on = SymbolRef { file, symbol: stored.on };
    Annotation {
        on,
        parameter: stored.parameter.map(|it| it as usize),
        call: as_call(facts, In(file, stored.expr)),
        spot: Spot { from: on, position: stored.position },
    }
}
