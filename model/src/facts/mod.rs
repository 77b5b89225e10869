//! What one file says, in a form that is the same for every language.
//!
//! Facts depend on the file's text alone, never on its path, so they can be cached by content.

pub mod body_reads;
mod description;
mod expr;
mod flags;
mod interface;
mod list;
pub mod protocol;
mod scope;
mod spill;
mod subset;
mod symbol;
pub mod template;

use std::mem::take;
use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};

pub use description::Description;
pub use expr::{Expr, ExprIx, Literal, Projection};
pub use flags::{Flag, Flags};
pub use list::{Item, List};
pub use scope::{
    Binding, BindingIx, Extension, Glob, Meaning, Scope, ScopeIx, ScopeKind, Update, UpdateKind,
};
pub use spill::Spill;
pub use symbol::{
    Annotation, Base, BaseKind, Callable, CallableIx, Parameter, ParameterKind, Receiver, Symbol,
    SymbolIx, SymbolKind, Visibility,
};

use self::body_reads::BodyId;
use crate::occurrence::Occurrence;
use crate::preprocessor::Directive;
use crate::{Language, MODULE_NAME, node_key, spelled_enum};

/// Two words that hold a short name themselves. The clones of a longer one share its text.
pub type Name = ecow::EcoString;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileFacts {
    pub language: Language,
    pub lines: u32,
    /// A hash of each line. They show which parts of the text an edit left unchanged.
    pub line_hashes: List<u32>,
    /// For each symbol with a masked secret in its signature or decorators, the
    /// [`FileFacts::head_hash`] of the unmasked text.
    pub masked_heads: Vec<(SymbolIx, u64)>,
    /// The lines of each top-level statement, in order.
    pub statements: List<RangeInclusive<u32>>,
    /// The name in a Go or Java `package` clause.
    pub package: Option<Name>,
    /// The class through which Java sees the top-level functions, where the file names it.
    pub facade: Option<Name>,
    /// The whole file is left out of a default build.
    pub inactive: bool,
    /// The module comes first, and a parent before its children.
    pub symbols: Vec<Symbol>,
    /// One for each symbol.
    pub descriptions: List<Description>,
    /// Where a symbol's name stands in its other declarations, such as overload signatures.
    pub redeclarations: List<(Position, SymbolIx)>,
    pub annotations: Vec<Annotation>,
    /// The values behind declared types, sorted. The first of each pair is the `Instance` that a
    /// variable is declared as, or the type that a function is declared to return. It may also be
    /// an `Apply` for the entry of a map, as in `context["cart"] = cart` or Go's `H{"cart": cart}`,
    /// and the `Unknown` that stands for Python's `**entries`. In Go and Rust it may be the name, the
    /// member or the label that the value is assigned to.
    pub initialisers: List<(ExprIx, ExprIx)>,
    /// Each name or member that is given a value which its declaration does not show, with that value,
    /// sorted. After `app.plugins.append(plugin)`, the value of `app.plugins` is a list of `plugin`.
    pub stores: List<(ExprIx, ExprIx)>,
    pub callables: List<Callable>,
    pub scopes: List<Scope>,
    /// The scopes that are merged with all scopes of the same dotted path in any file, such as
    /// `namespace Shop { … }` and the members of a partial type. Their symbols and re-exported
    /// aliases are shared. The list is sorted by scope.
    pub shared_scopes: Vec<(ScopeIx, Name)>,
    pub bindings: List<Binding>,
    /// In the order of the text.
    pub updates: List<Update>,
    /// Where the key of each data property of an object literal stands, sorted by binding.
    pub keys: List<(BindingIx, Position)>,
    /// Where a key or an attribute stands, with the member of the type that is expected there.
    pub key_slots: List<(Position, ExprIx)>,
    /// Macros of this file whose `cfg` leaves the items given to them out of a default build.
    pub excluding_macros: Vec<Name>,
    pub conditions: Vec<Condition>,
    /// C's conditionals, and the definitions that they ask about.
    pub directives: Vec<Directive>,
    pub globs: Vec<Glob>,
    pub extensions: Vec<Extension>,
    pub exprs: List<Expr>,
    /// The boolean literals that are the constant for truth, sorted.
    pub true_literals: List<ExprIx>,
    pub imports: Vec<Import>,
    /// The sources of re-exports that are no part of the public API, such as a `pub(crate) use`.
    pub internal_reexports: Vec<ExprIx>,
    /// The scope that importers see: the file's own, unless the language lists exports apart.
    pub exports: ScopeIx,
    /// What `module.exports =` or `export =` makes the whole module.
    pub module_value: Option<ExprIx>,
    /// The names that a glob import takes, where the file lists them (`__all__`).
    pub glob_names: Option<Vec<Name>>,
    pub references: List<Reference>,
    /// Calls that spell no name, such as the `plus` of Kotlin's `a + b`.
    pub implicit_calls: List<Reference>,
    pub stored_functions: List<StoredFunction>,
    pub templates: List<template::Template>,
    pub words: List<Word>,
    pub occurrences: List<Occurrence>,
    /// Why these facts may be incomplete.
    pub problems: Vec<Problem>,
    /// These two are set by [`FileFacts::mark_interface`].
    pub interface_hash: u64,
    pub body: BodyId,
}

impl FileFacts {
    /// The facts of a file that holds nothing but its module.
    pub fn new(language: Language, lines: u32) -> Self {
        let mut module = Symbol::new(MODULE_NAME, SymbolKind::Module, Position::START);
        module.end_line = lines.max(1);
        module.members = Some(ScopeIx::FILE);
        Self {
            language,
            lines,
            line_hashes: List::default(),
            masked_heads: Vec::new(),
            statements: List::default(),
            package: None,
            facade: None,
            inactive: false,
            symbols: vec![module],
            descriptions: vec![Description::default()].into(),
            redeclarations: List::default(),
            annotations: Vec::new(),
            initialisers: List::default(),
            stores: List::default(),
            callables: List::default(),
            scopes: vec![Scope { kind: ScopeKind::Module, parent: None, owner: SymbolIx::MODULE }]
                .into(),
            shared_scopes: Vec::new(),
            bindings: List::default(),
            updates: List::default(),
            keys: List::default(),
            key_slots: List::default(),
            excluding_macros: Vec::new(),
            conditions: Vec::new(),
            directives: Vec::new(),
            globs: Vec::new(),
            extensions: Vec::new(),
            exprs: vec![Expr::Unknown].into(),
            true_literals: List::default(),
            imports: Vec::new(),
            internal_reexports: Vec::new(),
            exports: ScopeIx::FILE,
            module_value: None,
            glob_names: None,
            references: List::default(),
            implicit_calls: List::default(),
            stored_functions: List::default(),
            templates: List::default(),
            words: List::default(),
            occurrences: List::default(),
            problems: Vec::new(),
            interface_hash: 0,
            body: BodyId::default(),
        }
    }
}

impl FileFacts {
    /// Moves the symbols and their descriptions into new facts that have nothing else. Their indices
    /// into the other lists are then invalid.
    pub fn take_outline(&mut self) -> Self {
        let (symbols, descriptions) = (take(&mut self.symbols), take(&mut self.descriptions));
        Self { symbols, descriptions, ..Self::new(self.language, self.lines) }
    }

    /// Its description is empty.
    pub fn add_symbol(&mut self, symbol: Symbol) -> SymbolIx {
        self.symbols.push(symbol);
        self.descriptions.push(Description::default());
        SymbolIx::new(self.symbols.len() - 1)
    }

    pub fn shared_path(&self, scope: ScopeIx) -> Option<&str> {
        let found = self.shared_scopes.binary_search_by_key(&scope, |(scope, _)| *scope);
        found.ok().map(|at| self.shared_scopes[at].1.as_str())
    }

    /// Each scope of locals in which `expr` looks for a name, with a hash of that name.
    pub fn looked_up_by(&self, expr: &Expr) -> impl Iterator<Item = (ScopeIx, i64)> {
        let (scope, name) = match expr {
            Expr::Name { name, scope, .. } | Expr::Member { name, scope: Some(scope), .. } => {
                (Some(*scope), node_key(name))
            }
            _ => (None, 0),
        };
        let scopes = std::iter::successors(scope, |&scope| self[scope].parent);
        scopes.filter(|&scope| !self[scope].kind.has_members()).map(move |scope| (scope, name))
    }

    /// The bindings of a module or of a type, in order. Unless it lies in a body, this reads only the
    /// interface.
    pub fn bindings_in(&self, scope: ScopeIx) -> impl Iterator<Item = &Binding> {
        let is_whole = self.scopes.is_in_interface(scope.index()) && self[scope].kind.has_members();
        let all = if is_whole { &[][..] } else { &self.bindings };
        let interface = self.bindings.interface().take_while(move |_| is_whole).map(|it| it.1);
        interface.chain(all).filter(move |it| it.scope == scope)
    }

    pub fn stored_in(&self, holder: ExprIx) -> Option<ExprIx> {
        let found = self.stores.binary_search_by_key(&holder, |(holder, _)| *holder);
        found.ok().map(|at| self.stores[at].1)
    }

    /// The name that `expr` ends in, or that it calls.
    pub fn last_name(&self, mut expr: ExprIx) -> Option<&str> {
        if let Expr::Call { callee, .. } | Expr::New { class: callee, .. } = self[expr] {
            expr = callee;
        }
        self.spelled_name(expr)
    }

    /// The name that `expr` ends in. The result of a call has none.
    pub fn spelled_name(&self, mut expr: ExprIx) -> Option<&str> {
        loop {
            match &self[expr] {
                Expr::Apply { base: inner, .. }
                | Expr::Narrow { subject: inner, .. }
                | Expr::Label { name: inner, .. } => expr = *inner,
                Expr::Name { name, .. } | Expr::Member { name, .. } | Expr::Path { name, .. } => {
                    return Some(name);
                }
                _ => return None,
            }
        }
    }

    /// What a chain of members or a path starts at: the `a` of `a.b<T>.c`.
    pub fn root_of(&self, mut expr: ExprIx) -> ExprIx {
        while let Expr::Member { object: inner, .. }
        | Expr::Path { qualifier: inner, .. }
        | Expr::Apply { base: inner, .. } = self[expr]
        {
            expr = inner;
        }
        expr
    }

    /// The hash that [`FileFacts::line_hashes`] holds for a line. Stored evidence depends on it.
    pub fn hash_line(line: &str) -> u32 {
        xxhash_rust::xxh3::xxh3_64(line.trim_end().as_bytes()) as u32
    }
}

macro_rules! index_by {
    ($list:ident, $at:path: $index:ty => $item:ty) => {
        impl std::ops::Index<$index> for FileFacts {
            type Output = $item;

            #[inline]
            fn index(&self, at: $index) -> &$item {
                $at(&self.$list, at.index())
            }
        }

        impl std::ops::IndexMut<$index> for FileFacts {
            fn index_mut(&mut self, at: $index) -> &mut $item {
                &mut self.$list[at.index()]
            }
        }
    };
}

macro_rules! arena {
    ($($list:ident, $add:ident: $index:ty => $item:ty;)+) => {$(
        impl FileFacts {
            pub fn $add(&mut self, item: $item) -> $index {
                self.$list.push(item);
                <$index>::new(self.$list.len() - 1)
            }
        }

        index_by!($list, List::at: $index => $item);
    )+};
}

index_by!(symbols, std::ops::Index::index: SymbolIx => Symbol);

arena! {
    callables, add_callable: CallableIx => Callable;
    scopes, add_scope: ScopeIx => Scope;
    bindings, add_binding: BindingIx => Binding;
    exprs, add_expr: ExprIx => Expr;
}

/// A line and a column, both starting at 1. The column counts characters, so it is the same in
/// every encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Position {
    pub line: u32,
    pub col: u32,
}

impl Position {
    pub const START: Self = Self { line: 1, col: 1 };
}

/// A stretch of a file that a default build leaves out, or that a macro may.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Condition {
    /// The macro that the code is passed to. The code is left out of a default build if that is an
    /// excluding macro, or if this is `None`.
    pub given_to: Option<Name>,
    pub lines: RangeInclusive<u32>,
    pub bindings: Range<usize>,
}

/// One dependency of the file. The names that it brings are bindings and globs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Import {
    /// The module, or the item whose file is meant.
    pub source: ExprIx,
    pub position: Position,
    pub type_only: bool,
    /// Not run when the file loads: inside a function, or `import()`.
    pub deferred: bool,
}

/// One use of a name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reference {
    /// The name with its whole receiver; for [`Usage::Call`], the call around it.
    pub expr: ExprIx,
    pub usage: Usage,
    /// The innermost symbol around the site.
    pub from: SymbolIx,
    /// The position of the last name: the `c` of `a.b.c`.
    pub position: Position,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Usage {
    Call,
    Other(ReferenceKind),
}

spelled_enum! {
    /// The `kind` of a `REFERENCES` edge.
    ReferenceKind {
        Import = "import",
        Reexport = "reexport",
        Instantiate = "instantiate",
        Type = "type",
        Value = "value",
        Read = "read",
        Write = "write",
        Decorate = "decorate",
        Raise = "raise",
        Catch = "catch",
        /// From a definition to its prototype or description, or between the parts of a type.
        Declaration = "declaration",
        /// From a call to the receiver's type, which has the method from a base outside the project.
        InheritedCall = "inherited_call",
        /// From a link, a redirect or a route's name to the handler, which it does not run.
        Link = "link",
    }
}

/// A name that is put where a call can reach it, as in C's `ops.open = open_door`. Only linking tells
/// whether it names a function.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredFunction {
    /// A field or a signal. With a `place`, it is a value of the struct that has the field.
    pub slot: ExprIx,
    /// The field's place among the others, as in `{"up", go_up}`.
    pub place: Option<u32>,
    pub function: ExprIx,
}

/// A name, maybe dotted, in a string or among tokens that were not read as code.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Word {
    pub text: Name,
    pub line: u32,
    /// Something computed follows it, as in `"visit_" + kind`.
    pub is_prefix: bool,
}

/// The first place in a file with this kind of problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    pub kind: ProblemKind,
    pub line: u32,
}

spelled_enum! {
    ProblemKind {
        SyntaxError = "syntax error",
        TooDeep = "nested too deeply",
    }
}
