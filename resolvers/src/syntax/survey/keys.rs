//! Follows an expression back to the import that it came from, and spells the way as a
//! [key](crate::boundary) without its family.

use std::collections::BTreeMap;

use kg_languages::HasSpec;
use kg_languages::modules::{BindingRef, ExprRef, Imported, In, Module, ScopeRef};
use kg_model::facts::{BaseKind, Expr, ExprIx, Meaning, Projection};
use kg_model::{FileIx, Name, SymbolRef};
use rustc_hash::FxHashMap;

use crate::boundary::{CALL, ELEMENT, UNWRAP};
use crate::syntax::engine::Engine;
use crate::syntax::value::{Head, Value};

const MAX_DEPTH: usize = 40;
/// A name that several glob imports may have brought has a key for each.
const MAX_KEYS: usize = 12;
const MAX_KEY_BYTES: usize = 300;

pub(super) type Keys = Vec<String>;
/// By their last name, the outside types that the checkout spells, each with a file that does.
pub(super) type OutsideTypes = FxHashMap<Name, BTreeMap<String, Vec<FileIx>>>;

pub(super) struct Tracer<'w, 't> {
    pub engine: Engine<'w>,
    types: &'t OutsideTypes,
    known: FxHashMap<ExprRef, Keys>,
    depth: usize,
}

impl<'w, 't> Tracer<'w, 't> {
    pub fn new(engine: Engine<'w>, types: &'t OutsideTypes) -> Self {
        Self { engine, types, known: FxHashMap::default(), depth: 0 }
    }

    pub fn keys(&mut self, at: ExprRef) -> Keys {
        if let Some(known) = self.known.get(&at) {
            return known.clone();
        }
        if self.depth == MAX_DEPTH {
            return Keys::new();
        }
        self.known.insert(at, Keys::new());
        self.depth += 1;
        let mut keys = self.trace(at);
        self.depth -= 1;
        let mut seen = rustc_hash::FxHashSet::default();
        keys.retain(|it| it.len() <= MAX_KEY_BYTES && seen.insert(it.clone()));
        keys.truncate(MAX_KEYS);
        self.known.insert(at, keys.clone());
        keys
    }

    /// The outside types that a type of the project inherits from, at any distance.
    pub fn bases(&mut self, ty: SymbolRef) -> Keys {
        let bases = self.engine.world[ty].bases.iter().filter(|it| it.kind != BaseKind::GivenAs);
        bases.flat_map(|base| self.keys(In(ty.file, base.ty))).collect()
    }

    /// The binding that a bare name has in its own file.
    pub fn binding(&self, scope: ScopeRef, name: &str, at: u32) -> Option<BindingRef> {
        let world = self.engine.world;
        self.scopes(scope).find_map(|scope| {
            let mut all = world.bindings(scope, name);
            let begun = all.clone().find(|&it| (world[it].from..world[it].until).contains(&at));
            begun.or_else(|| all.find(|&it| !matches!(world[it].meaning, Meaning::Local(_))))
        })
    }

    fn scopes(&self, In(file, scope): ScopeRef) -> impl Iterator<Item = ScopeRef> + use<'w> {
        let facts = self.engine.world.facts(file);
        std::iter::successors(Some(scope), move |&it| facts[it].parent).map(move |it| In(file, it))
    }

    fn trace(&mut self, at: ExprRef) -> Keys {
        let (world, file) = (self.engine.world, at.0);
        if file.index() >= world.files.len() {
            return Keys::new();
        }
        let of = |this: &mut Self, expr: ExprIx| this.keys(In(file, expr));
        match world[at] {
            Expr::Module(ref specifier) => match self.engine.modules.resolve_at(at, specifier) {
                // Several checkouts may have packages below `com`.
                Imported::External
                | Imported::Unexplained
                | Imported::Module(Module::Package(_)) => vec![specifier.to_string()],
                _ => Keys::new(),
            },
            Expr::Namespace(ref path) => vec![path.to_string()],
            Expr::Name { ref name, scope, at: offset } => {
                self.of_name(at, In(file, scope), name, offset)
            }
            Expr::Member { object, ref name, .. } | Expr::Path { qualifier: object, ref name } => {
                self.of_own(at).unwrap_or_else(|| self.of_member(In(file, object), name))
            }
            Expr::Label { owner, name } => {
                let name = world.facts(file).spelled_name(name).unwrap_or_default();
                self.of_own(at).unwrap_or_else(|| self.of_member(In(file, owner), name))
            }
            Expr::Call { callee, .. } | Expr::New { class: callee, .. } => {
                self.of_call(In(file, callee))
            }
            Expr::Symbol(symbol) => self.of_symbol(SymbolRef { file, symbol }),
            Expr::Super(scope) => {
                let owners = self.scopes(In(file, scope)).map(|it| world[it].owner);
                let ty = owners
                    .map(|symbol| SymbolRef { file, symbol })
                    .find(|&it| world[it].kind.is_type());
                ty.map(|it| self.bases(it)).unwrap_or_default()
            }
            Expr::Instance(inner)
            | Expr::TypeOf(inner)
            | Expr::Documented(inner)
            | Expr::Constant(inner)
            | Expr::Apply { base: inner, .. }
            | Expr::Keyword { value: inner, .. }
            | Expr::Refine { value: inner, .. }
            | Expr::Narrow { ty: inner, holds: true, .. }
            | Expr::Narrow { subject: inner, .. } => of(self, inner),
            Expr::Either(ref parts) | Expr::First(ref parts) | Expr::All(ref parts) => {
                parts.iter().flat_map(|&part| of(self, part)).collect()
            }
            Expr::Destructure { subject, ref field, .. } if field == "0" => {
                extended(of(self, subject), UNWRAP)
            }
            Expr::Project { of: whole, how } => match how {
                Projection::Deref | Projection::DerefTwice => of(self, whole),
                Projection::Await | Projection::Try | Projection::Enter | Projection::Item(0) => {
                    extended(of(self, whole), UNWRAP)
                }
                Projection::Element | Projection::Index => extended(of(self, whole), ELEMENT),
                _ => Keys::new(),
            },
            _ => Keys::new(),
        }
    }

    /// `None` unless it names a symbol of the project.
    fn of_own(&mut self, at: ExprRef) -> Option<Keys> {
        let own = self.own_symbol(at, false)?;
        Some(self.of_symbol(own))
    }

    fn own_symbol(&mut self, at: ExprRef, is_callee: bool) -> Option<SymbolRef> {
        let named = self.engine.named(at, self.engine.want(at, is_callee)).first();
        named
            .or_else(|| self.engine.named_type(at).first())
            .filter(|&it| self.engine.world.is_project(it))
    }

    fn of_symbol(&mut self, at: SymbolRef) -> Keys {
        let symbol = &self.engine.world[at];
        match symbol.value {
            _ if symbol.is_property && symbol.kind.is_function() => self.of_result(at),
            Some(value) if !symbol.kind.is_function() => self.keys(In(at.file, value)),
            _ => self.bases(at),
        }
    }

    fn of_result(&mut self, function: SymbolRef) -> Keys {
        let world = self.engine.world;
        let Some(&last) = world[function].callables.last() else { return Keys::new() };
        let callable = &world[In(function.file, last)];
        let results = callable.returns.iter().chain(&callable.results);
        results.flat_map(|&it| self.keys(In(function.file, it))).collect()
    }

    fn of_call(&mut self, callee: ExprRef) -> Keys {
        let world = self.engine.world;
        match (self.own_symbol(callee, true), &world[callee]) {
            (Some(own), _) if world[own].kind.is_function() => self.of_result(own),
            (Some(own), _) if world[own].kind.is_type() => self.bases(own),
            (None, Expr::Member { object, name, .. })
                if self.engine.family.spec().api.unwrappers.split(' ').any(|it| it == name) =>
            {
                extended(self.keys(In(callee.0, *object)), UNWRAP)
            }
            _ => extended(self.keys(callee), CALL),
        }
    }

    fn of_name(&mut self, at: ExprRef, scope: ScopeRef, name: &str, offset: u32) -> Keys {
        let world = self.engine.world;
        if let Some(binding) = self.binding(scope, name, offset) {
            return self.of_binding(binding);
        }
        if let Some(own) = self.of_own(at) {
            return own;
        }
        let (mut keys, name) = (Keys::new(), name.trim_end_matches('!'));
        for scope in self.scopes(scope) {
            for glob in world.globs(scope) {
                keys.extend(self.of_member(In(scope.0, glob.source), name));
            }
            let owner = SymbolRef { file: scope.0, symbol: world[scope].owner };
            if world.members(owner) == Some(scope)
                && !self.engine.semantics.uses.typing.is_dynamic()
            {
                keys.extend(extended(self.bases(owner), &format!(".{name}")));
            }
        }
        let standard = self.engine.named(at, self.engine.want(at, false)).first();
        if standard.is_none_or(|it| world.is_of_framework(it)) {
            keys.insert(0, name.to_owned());
        }
        keys
    }

    fn of_binding(&mut self, binding: BindingRef) -> Keys {
        match self.engine.world[binding].meaning {
            Meaning::Alias { target: value, .. } | Meaning::Local(value) => {
                self.keys(In(binding.0, value))
            }
            Meaning::Symbol(symbol) => self.of_symbol(SymbolRef { file: binding.0, symbol }),
            Meaning::TypeParameter { ref bounds, .. } => {
                bounds.iter().flat_map(|&it| self.keys(In(binding.0, it))).collect()
            }
        }
    }

    pub fn of_member(&mut self, object: ExprRef, name: &str) -> Keys {
        let (world, receiver) = (self.engine.world, self.engine.value(object));
        let name = name.trim_end_matches('!');
        // A module of the project may pass on what it imports.
        if let Value::Module(module) = receiver
            && let Some(scope) = world.exports(module)
        {
            let bound = world.bindings(scope, name).next();
            let globs = world.globs(scope).filter(|it| it.reexported && bound.is_none());
            let sources = Vec::from_iter(globs.flat_map(|it| self.keys(In(scope.0, it.source))));
            return bound
                .map_or_else(|| extended(sources, &format!(".{name}")), |it| self.of_binding(it));
        }
        let mut owners = Keys::new();
        for part in receiver.alternatives() {
            owners.extend(match part.head() {
                Some(&Head::Symbol(ty)) if world.is_project(ty) => self.bases(ty),
                Some(&Head::Symbol(ty)) if !world.is_of_framework(ty) => self.of_standard(object),
                Some(&Head::Symbol(ty)) => self.of_type(object, &world[ty].name),
                Some(Head::Foreign(ty)) => self.of_type(object, ty),
                None => self.keys(object),
            });
        }
        let join = |owner: String| {
            if owner.is_empty() { name.to_owned() } else { format!("{owner}.{name}") }
        };
        owners.into_iter().map(join).collect()
    }

    /// Standard types are known by their last name alone, so a package's `Error` looks like one.
    fn of_standard(&mut self, object: ExprRef) -> Keys {
        let mut keys = self.keys(object);
        keys.retain(|it| it.contains('.') && it.ends_with(kg_model::occurrence::is_in_word));
        keys
    }

    /// The engine follows a value through generics and collections, but keeps only the last name of
    /// its type.
    fn of_type(&mut self, object: ExprRef, ty: &str) -> Keys {
        let traced = self.keys(object);
        let is_named = |key: &&String| {
            key.trim_end_matches(UNWRAP).trim_end_matches(CALL).rsplit('.').next() == Some(ty)
        };
        let plain = |key: &String| key.trim_end_matches(UNWRAP).trim_end_matches(CALL).to_owned();
        let named = Keys::from_iter(traced.iter().filter(is_named).map(plain));
        let spelled = self.types.get(ty).into_iter().flatten();
        let here = Keys::from_iter(
            spelled.clone().filter(|it| it.1.contains(&object.0)).map(|it| it.0.clone()),
        );
        let anywhere = Keys::from_iter(spelled.map(|it| it.0.clone()));
        [named, here, anywhere].into_iter().find(|it| !it.is_empty()).unwrap_or(traced)
    }
}

pub(super) fn extended(mut keys: Keys, step: &str) -> Keys {
    keys.iter_mut().for_each(|key| key.push_str(step));
    keys
}
