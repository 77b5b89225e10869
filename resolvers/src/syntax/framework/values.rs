//! Follows a name to the expression that gave it its value, and reads strings, lists and objects there.

use kg_languages::modules::{BindingRef, ExprRef, In, Module};
use kg_languages::semantics::{ClassScope, NameBinding, TypesAndValues};
use kg_model::facts::{CallableIx, Expr, ExprIx, Meaning, Projection, ScopeKind};
use kg_model::routes::UNKNOWN;
use kg_model::{FileIx, Name, SymbolKind, SymbolRef};
use serde::{Deserialize, Serialize};

use super::Code;
use super::active::spelled_path;
use crate::syntax::value::{Named, Value};

/// How many names and calls one value is followed through.
const MAX_HOPS: usize = 24;
/// How many expressions a string may be put together from.
const MAX_TEXT_PARTS: usize = 64;
/// How many expressions a list may be put together from.
const MAX_LIST_PARTS: usize = 20_000;

/// What tells one object, such as a router, from the others, in whichever file it is named.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Identity {
    /// The call or the literal that made it.
    Made(ExprRef),
    /// A parameter, or a local whose value is not known.
    Local(BindingRef),
    Symbol(SymbolRef),
    /// One that a framework knows by a name alone.
    Named(Name),
}

impl Identity {
    /// The file in which any edit may give the same object another identity.
    pub(super) fn moves_with(&self) -> Option<FileIx> {
        match self {
            Self::Made(In(file, _)) | Self::Local(In(file, _)) => Some(*file),
            Self::Symbol(_) | Self::Named(_) => None,
        }
    }
}

impl<'w> Code<'_, 'w> {
    /// The expression that gives `at` its value. It goes through locals, constants, imports, fields of
    /// object literals, and calls of the project's functions that return one thing.
    pub fn follow(&mut self, mut at: ExprRef) -> ExprRef {
        for _ in 0..MAX_HOPS {
            let Some(next) = self.step(at) else { break };
            at = next;
        }
        at
    }

    /// One step of [`Code::follow`].
    pub fn step(&mut self, at: ExprRef) -> Option<ExprRef> {
        let next = match self.expr(at) {
            Expr::Keyword { value: inner, .. }
            | Expr::Narrow { subject: inner, .. }
            | Expr::Refine { value: inner, .. }
            | Expr::Constant(inner)
            | Expr::Project {
                of: inner,
                how: Projection::Await | Projection::Try | Projection::Deref,
            } => In(at.0, *inner),
            // Kotlin's `a + b` is a call of `plus`, or else the language's own operation.
            Expr::First(choices)
                if let [_, last] = choices[..]
                    && matches!(self.expr(In(at.0, last)), Expr::Operation(_)) =>
            {
                In(at.0, last)
            }
            Expr::Instance(_) => *self.initialisers(at).first()?,
            Expr::Call { .. } => {
                let function = self.target(self.call(at)?.callee)?;
                let [only] = self.results(function)[..] else { return None };
                only
            }
            Expr::Name { .. } | Expr::Member { .. } | Expr::Path { .. } | Expr::Label { .. } => {
                self.value_behind(at)?
            }
            Expr::Module(_) => self.value_behind(at)?,
            _ => return None,
        };
        // A parameter, or a field that only has a type, is as far as one can see.
        let is_end = match self.expr(next) {
            Expr::Unknown | Expr::ParameterOf { .. } => true,
            Expr::Instance(_) => self.initialisers(next).is_empty(),
            _ => false,
        };
        (!is_end || matches!(self.expr(at), Expr::Keyword { .. })).then_some(next)
    }

    pub fn identity(&mut self, at: ExprRef) -> Identity {
        let end = self.follow(at);
        let symbol = self.target(end).map(Identity::Symbol);
        let identity = symbol.or_else(|| self.binding(end).map(Identity::Local));
        let identity = identity.unwrap_or(Identity::Made(end));
        identity.moves_with().inspect(|&file| self.engine.world.note_exactly(file));
        identity
    }

    /// The project's symbol or module that a name, a member or a path spells.
    pub fn target(&mut self, mut at: ExprRef) -> Option<SymbolRef> {
        while let Expr::Keyword { value: inner, .. }
        | Expr::Narrow { subject: inner, .. }
        | Expr::Apply { base: inner, .. } = self.expr(at)
        {
            at.1 = *inner;
        }
        // A local hides a package variable or a type of the same name, as in `client := api.Group("/a")`.
        let names = &self.engine.semantics.names;
        let is_hidden = names.types_and_values == TypesAndValues::Overlap
            && names.binding == NameBinding::Shadowing
            && self
                .binding(at)
                .is_some_and(|it| matches!(self.engine.world[it].meaning, Meaning::Local(_)));
        let engine = self.asking();
        let mut named = engine.named(at, engine.want(at, false));
        if named.first().is_none() && !is_hidden {
            let others = [engine.named(at, engine.want(at, true)), engine.named_type(at)];
            named = others.into_iter().find(|it| it.first().is_some()).unwrap_or(named);
        }
        let symbol = match named {
            Named::Value(Value::Module(module @ Module::File(file))) => engine
                .whole_module(module)
                .and_then(|it| it.first())
                .or(Some(SymbolRef::module_of(file))),
            named => named.first(),
        };
        symbol.filter(|&it| engine.world.is_project(it))
    }

    /// The project's symbol that a call runs. It is cheaper than [`Self::target`], since the linker has
    /// already asked the same.
    pub fn called(&mut self, call: &super::Call) -> Option<SymbolRef> {
        let engine = self.asking();
        let named = engine.named(call.callee, engine.want(call.callee, true));
        named.first().filter(|&it| engine.world.is_project(it))
    }

    /// The project's function or class that `at` is or holds, as a handler is given.
    pub fn function(&mut self, at: ExprRef) -> Option<SymbolRef> {
        let is_code = |code: &Self, it: &SymbolRef| {
            let kind = code.symbol(*it).kind;
            kind.is_function() || kind.is_type()
        };
        let spelled = self.target(at).filter(|it| is_code(self, it));
        spelled.or_else(|| self.type_of(at).function_or_class()).filter(|&it| self.is_project(it))
    }

    /// The last name of what `at` means outside the project, whatever an import renames it to.
    pub fn outside_name(&mut self, at: ExprRef) -> Option<Name> {
        let engine = self.asking();
        let named = engine.named(at, engine.want(at, true));
        match (named.first(), &named) {
            (Some(it), _) => (!engine.world.is_project(it)).then(|| engine.world[it].name.clone()),
            (None, Named::Value(Value::Class(it))) => engine.outside_name(it).map(Name::from),
            _ => None,
        }
    }

    /// The dotted path by which `at` is imported: `requests.get`, or `axios.default` for a default import.
    pub fn import_path(&self, In(file, at): ExprRef) -> Option<String> {
        let facts = self.facts_of(file);
        let (spelled, root) = (spelled_path(facts, at)?, facts.root_of(at));
        let Expr::Name { name, .. } = &facts[root] else { return Some(spelled) };
        let Meaning::Alias { target, .. } =
            self.engine.world[self.binding(In(file, root))?].meaning
        else {
            return None;
        };
        Some(spelled_path(facts, target)? + &spelled[name.len()..])
    }

    /// The whole text of a string, if all of it is known.
    pub fn text(&mut self, at: ExprRef) -> Option<String> {
        Some(self.partial_text(at)).filter(|text| !text.contains(UNKNOWN))
    }

    /// The text of a string, with `{?}` for each part that is not known.
    pub fn partial_text(&mut self, at: ExprRef) -> String {
        let (mut text, mut pending) = (String::new(), vec![at]);
        for _ in 0..MAX_TEXT_PARTS {
            let Some(written) = pending.pop() else { return text };
            let part = self.follow(written);
            match self.expr(part) {
                // In `let id = ""; … id = made.id`, the empty string only holds the place.
                Expr::Text { text: known, .. } if known.is_empty() && self.is_written(written) => {
                    text += UNKNOWN;
                }
                Expr::Text { text: known, .. } => text += known,
                Expr::Template(parts) | Expr::Operation(parts) => {
                    pending.extend(parts.iter().rev().map(|&it| In(part.0, it)));
                }
                _ if text.ends_with(UNKNOWN) => {}
                _ => text += UNKNOWN,
            }
        }
        if pending.is_empty() { text } else { text + UNKNOWN }
    }

    /// The items of a list or a tuple, through `+` and through each value that a variable may have.
    /// Anything else is its own only item. Items are given as they are written.
    pub fn items(&mut self, at: ExprRef) -> Vec<ExprRef> {
        let (mut items, mut pending, mut seen) =
            (Vec::new(), vec![at], rustc_hash::FxHashSet::default());
        while let Some(written) = pending.pop().filter(|_| seen.len() < MAX_LIST_PARTS) {
            let list @ In(file, _) = self.follow(written);
            match self.expr(list) {
                _ if !seen.insert(list) => {}
                Expr::Collection { items: parts, .. } | Expr::Tuple(parts) => {
                    items.extend(parts.iter().map(|&it| In(file, it)));
                }
                Expr::Operation(parts) | Expr::Either(parts) => {
                    pending.extend(parts.iter().rev().map(|&it| In(file, it)));
                }
                _ => items.push(written),
            }
        }
        items
    }

    /// The known texts among [`Code::items`].
    pub fn texts(&mut self, at: ExprRef) -> Vec<String> {
        self.items(at).into_iter().filter_map(|it| self.text(it)).collect()
    }

    /// The keys and values of an object literal, of a dictionary, or of a call's keywords.
    pub fn entries(&mut self, at: ExprRef) -> Vec<(Name, ExprRef)> {
        let (world, at @ In(file, _)) = (self.engine.world, self.follow(at));
        match self.expr(at) {
            &Expr::Object(scope) => {
                let mut bindings = Vec::from_iter(world.bindings_of(In(file, scope)));
                bindings.sort();
                let entry = |it: BindingRef| Some((world[it].name.clone(), self.held_by(it)?));
                bindings.into_iter().filter_map(entry).collect()
            }
            Expr::Collection { items, .. }
            | Expr::Call { arguments: items, .. }
            | Expr::New { arguments: items, .. } => {
                let entry = |&item| match self.expr(In(file, item)) {
                    Expr::Keyword { name, value, .. } => Some((name.clone(), In(file, *value))),
                    Expr::Tuple(pair) if let [key, value] = pair[..] => {
                        Some((self.text(In(file, key))?.into(), In(file, value)))
                    }
                    _ => None,
                };
                items.iter().filter_map(entry).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn entry(&mut self, at: ExprRef, key: &str) -> Option<ExprRef> {
        self.entries(at).into_iter().rev().find(|it| it.0 == key).map(|it| it.1)
    }

    /// What a variable, a constant or a field is given.
    pub fn initialiser(&self, symbol: SymbolRef) -> Option<ExprRef> {
        let value = In(symbol.file, self.symbol(symbol).value?);
        match self.expr(value) {
            Expr::Instance(_) => self.initialisers(value).first().copied(),
            _ => Some(value),
        }
    }

    /// What the `return` statements of a function give.
    pub fn results(&self, function: SymbolRef) -> Vec<ExprRef> {
        let callable = self.symbol(function).callables.last();
        callable.map_or_else(Vec::new, |&it| self.results_of(In(function.file, it)))
    }

    pub fn results_of(&self, In(file, callable): In<CallableIx>) -> Vec<ExprRef> {
        let callable = &self.facts_of(file)[callable];
        match callable.returns {
            Some(ty) => self.initialisers(In(file, ty)),
            None => callable.results.iter().map(|&it| In(file, it)).collect(),
        }
    }

    /// The shape of the function or the closure that `at` is or names.
    pub fn callable(&mut self, at: ExprRef) -> Option<In<CallableIx>> {
        let end = self.follow(at);
        if let Expr::Function(callable) = self.expr(end) {
            return Some(In(end.0, *callable));
        }
        let function = self.function(end)?;
        Some(In(function.file, *self.symbol(function).callables.last()?))
    }

    /// What [`Code::identity`] gives for the nth parameter, inside the function.
    pub fn parameter(&self, at: In<CallableIx>, place: usize) -> Option<Identity> {
        let (world, callable) = (self.engine.world, &self.engine.world[at]);
        let bindings =
            world.bindings(In(at.0, callable.scope?), &callable.parameters.get(place)?.name);
        self.engine.world.note_exactly(at.0);
        bindings.min().map(Identity::Local)
    }

    /// The binding that a bare name has in the scopes around it.
    pub fn binding(&self, at: ExprRef) -> Option<BindingRef> {
        let (world, file) = (self.engine.world, at.0);
        let Expr::Name { name, scope, at } = &world[at] else { return None };
        let mut scopes = std::iter::successors(Some(*scope), |&it| world[In(file, it)].parent);
        // In `{ method }`, the name does not mean the key of the object that it stands in.
        let hides_members = self.engine.semantics.names.class_scope == ClassScope::Hidden;
        // In Go's `api := api.Group("/v1")`, the second name means the `api` of a scope further out.
        let shadows = self.engine.semantics.names.binding == NameBinding::Shadowing;
        scopes.find_map(|scope| {
            if hides_members && world[In(file, scope)].kind == ScopeKind::Members {
                return None;
            }
            let mut all = world.bindings(In(file, scope), name);
            let first = all.clone().next().filter(|_| !shadows);
            all.find(|&it| (world[it].from..world[it].until).contains(at)).or(first)
        })
    }

    /// Whether `at` is a name that its file assigns to.
    fn is_written(&self, at: ExprRef) -> bool {
        let Some(binding) = self.binding(at) else { return false };
        let write = kg_model::facts::Usage::Other(kg_model::ReferenceKind::Write);
        let mut writes = self.facts_of(at.0).references.iter().filter(|it| it.usage == write);
        writes.any(|it| self.binding(In(at.0, it.expr)) == Some(binding))
    }

    fn value_behind(&mut self, at: ExprRef) -> Option<ExprRef> {
        let world = self.engine.world;
        match self.target(at) {
            Some(it) if world[it].kind == SymbolKind::Module => {
                return Some(In(it.file, world.facts(it.file).module_value?));
            }
            Some(it) if world[it].kind.is_data() || world[it].kind == SymbolKind::Variant => {
                return self.initialiser(it);
            }
            Some(_) => return None,
            None => {}
        }
        match self.expr(at) {
            Expr::Name { .. } => self.held_by(self.binding(at)?),
            Expr::Label { name, .. } => Some(In(at.0, *name)),
            Expr::Member { object, name, .. } => {
                let owner = self.asking().value(In(at.0, *object));
                let scope = match owner.plain() {
                    Value::Object(scope, _) => *scope,
                    Value::Module(module) => world.exports(*module)?,
                    _ => return None,
                };
                self.held_by(world.bindings(scope, name).next()?)
            }
            _ => None,
        }
    }

    pub(super) fn held_by(&self, binding: BindingRef) -> Option<ExprRef> {
        match self.engine.world[binding].meaning {
            Meaning::Local(value) | Meaning::Alias { target: value, .. } => {
                Some(In(binding.0, value))
            }
            _ => None,
        }
    }

    fn initialisers(&self, In(file, declared): ExprRef) -> Vec<ExprRef> {
        let all = &self.facts_of(file).initialisers;
        let later = all[all.partition_point(|it| it.0 < declared)..].iter();
        let own = later.take_while(|it| it.0 == declared && declared != ExprIx::UNKNOWN);
        own.map(|it| In(file, it.1)).collect()
    }
}
