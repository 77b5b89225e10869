//! What the bindings of one scope mean.

use std::rc::Rc;

use kg_languages::modules::standard::FINAL;
use kg_languages::modules::{BindingRef, ExprRef, In, ScopeRef};
use kg_languages::semantics::{NameBinding, TypesAndValues, Want};
use kg_model::facts::{Expr, Meaning, ScopeKind};
use kg_model::{Rule, SymbolKind, SymbolRef};

use crate::syntax::engine::Engine;
use crate::syntax::value::{Candidate, Found, Named, Substitution, Value};

/// How many earlier assignments are tried for a variable whose latest one says nothing.
const MAX_ASSIGNMENTS_TRIED: usize = 4;

impl Engine<'_> {
    /// What `scope` itself declares or imports under this name, as the offset `at` sees it.
    pub fn bound_in(
        &mut self,
        scope: ScopeRef,
        name: &str,
        at: u32,
        want: Want,
        is_nested: bool,
    ) -> Option<Named> {
        let world = self.world;
        let all = self.bindings_to_try(scope, name, false);
        let begun = all
            .clone()
            .filter(|&binding| (world[binding].from..world[binding].until).contains(&at));
        // A function runs after the code around it, and a loop comes back to its start.
        let sees_later = self.semantics.names.binding == NameBinding::Assignment
            && (is_nested || world[scope].kind == ScopeKind::Function || want == Want::Type);
        let later = all.filter(|&binding| {
            sees_later && world[binding].from > at && world[binding].until == u32::MAX
        });
        self.choose(begun.chain(later), want, &Rc::default(), Rule::Scope)
    }

    pub fn in_siblings(&mut self, scope: ScopeRef, name: &str, want: Want) -> Option<Named> {
        if self.world[scope].parent.is_some() {
            return None;
        }
        let siblings = self.siblings(scope.0, name);
        self.choose(siblings.into_iter(), want, &Rc::default(), Rule::Scope)
    }

    /// What the first fitting one of `bindings` means. Symbols come with their overloads.
    pub fn choose(
        &mut self,
        bindings: impl Iterator<Item = BindingRef> + Clone,
        want: Want,
        substitution: &Rc<Substitution>,
        rule: Rule,
    ) -> Option<Named> {
        let (world, names) = (self.world, &self.semantics.names);
        let is_assigned = names.binding == NameBinding::Assignment;
        let (mut fallback, mut locals_tried, mut is_outside) = (None, 0, false);
        for binding in bindings.clone() {
            let file = binding.0;
            // An assignment may still run if the import fails, as in `except ImportError: def f(): ...`.
            // A declaration for another build is left out.
            if is_outside && !is_assigned && world.is_inactive(binding) {
                break;
            }
            match world[binding].meaning {
                Meaning::Symbol(symbol) if self.accepts(SymbolRef { file, symbol }, want) => {
                    let same_name = bindings.skip_while(|&other| other != binding);
                    return Some(Named::Symbols(Rc::new(self.gather(
                        same_name,
                        want,
                        substitution,
                        rule,
                    ))));
                }
                Meaning::Local(value)
                    if matches!(want, Want::Value | Want::Data | Want::Callable) =>
                {
                    let value = self.local(binding, value);
                    let value = self.substitute(&value, substitution);
                    // After `rule = "name"` and `rule = load(rule)`, it is hardly still a string.
                    if locals_tried > 0 && self.is_scalar(&value) {
                        break;
                    }
                    if value.is_known() || !is_assigned {
                        return Some(Named::Value(value));
                    }
                    self.note_alternative(&value);
                    fallback = fallback.or(Some(Named::Value(value)));
                    locals_tried += 1;
                    if locals_tried == MAX_ASSIGNMENTS_TRIED {
                        break;
                    }
                }
                Meaning::TypeParameter { .. } if want != Want::Method => {
                    return Some(Named::Value(Value::Parameter(binding).class()));
                }
                Meaning::Alias { target, .. } => match self.imported_name(In(file, target), want) {
                    // A module may share its name with a function: `mod parse; fn parse() {}`.
                    Named::Value(Value::Module(_))
                        if names.types_and_values == TypesAndValues::Apart
                            && want != Want::Type => {}
                    unknown @ Named::Unknown(_) => fallback = fallback.or(Some(unknown)),
                    Named::Value(value) if value.is_outside() => {
                        is_outside |= !world.is_inactive(binding);
                        fallback = Some(Named::Value(value));
                    }
                    found => {
                        let found = self.with_twins(
                            found,
                            bindings.filter(|&other| other != binding),
                            want,
                        );
                        return Some(found.by(if rule == Rule::Scope {
                            Rule::Import
                        } else {
                            rule
                        }));
                    }
                },
                _ => {}
            }
        }
        fallback
    }

    pub fn accepts(&self, symbol: SymbolRef, want: Want) -> bool {
        let symbol = &self.world[symbol];
        self.accepts_kind(symbol.kind, want) || want == Want::Method && symbol.is_property
    }

    pub fn accepts_kind(&self, kind: SymbolKind, want: Want) -> bool {
        match want {
            Want::Method => kind.is_function(),
            Want::Data => !kind.is_function(),
            Want::Type => (self.rules.is_type)(kind),
            Want::Value => (self.rules.is_value)(kind),
            Want::Callable => true,
        }
    }

    pub fn local_value(&self, name: ExprRef) -> Option<ExprRef> {
        let (world, file) = (self.world, name.0);
        let Expr::Name { name, scope, at } = &world[name] else { return None };
        let scopes = std::iter::successors(Some(*scope), |&scope| world[In(file, scope)].parent);
        let mut bindings = scopes.flat_map(|scope| world.bindings(In(file, scope), name));
        match world[bindings.find(|&it| world[it].from <= *at)?].meaning {
            Meaning::Local(value) => Some(In(file, value)),
            _ => None,
        }
    }

    pub fn symbol_at(&self, binding: BindingRef) -> Option<SymbolRef> {
        match self.world[binding].meaning {
            Meaning::Symbol(symbol) => Some(SymbolRef { file: binding.0, symbol }),
            _ => None,
        }
    }

    fn is_scalar(&self, value: &Value) -> bool {
        let standard = value.symbol().filter(|&ty| !self.world.is_project(ty));
        standard.is_some_and(|ty| self.world[ty].decorators.iter().any(|it| it == FINAL))
    }

    /// Adds what other builds import under the same name.
    fn with_twins(
        &mut self,
        mut named: Named,
        others: impl Iterator<Item = BindingRef>,
        want: Want,
    ) -> Named {
        let world = self.world;
        for other in others.filter(|&other| world.is_inactive(other)) {
            if let Meaning::Alias { target, .. } = world[other].meaning
                && let Some(twin) = self
                    .named(In(other.0, target), want)
                    .first()
                    .filter(|&twin| Some(twin) != named.first())
                && let Named::Symbols(found) = &mut named
            {
                Rc::make_mut(found).twins.push(twin);
            }
        }
        named
    }

    fn gather(
        &self,
        bindings: impl Iterator<Item = BindingRef>,
        want: Want,
        substitution: &Rc<Substitution>,
        rule: Rule,
    ) -> Found {
        let mut found = Found::new(Vec::new(), rule);
        let mut first = None;
        let overloads = self.semantics.names.binding == NameBinding::Overloading;
        for binding in bindings {
            let Meaning::Symbol(symbol) = self.world[binding].meaning else { continue };
            let symbol = SymbolRef { file: binding.0, symbol };
            if !self.accepts(symbol, want) {
                continue;
            }
            let first = *first.get_or_insert(binding);
            let is_overload = overloads && !self.world[symbol].callables.is_empty();
            let is_replaced = !is_overload
                && (self.world[binding].from != self.world[first].from || binding.0 != first.0);
            if self.world.is_inactive(binding) != self.world.is_inactive(first)
                || is_replaced && binding.0 == first.0
            {
                found.twins.push(symbol);
            } else if !is_replaced {
                found.candidates.push(Candidate { symbol, substitution: substitution.clone() });
            }
        }
        // Where a property or a type has a function's name, a call means the function first.
        let is_function = |it: &Candidate| self.world[it.symbol].kind.is_function();
        if matches!(want, Want::Callable | Want::Method)
            && overloads
            && found.candidates.iter().any(is_function)
        {
            found.candidates.retain(is_function);
        }
        found
    }
}
