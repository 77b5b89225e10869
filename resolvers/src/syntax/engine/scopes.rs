//! What a name means where it is written.

use std::rc::Rc;

use kg_languages::HasSpec;
use kg_languages::modules::{BindingRef, ExprRef, Imported, In, Module, ScopeRef, module_around};
use kg_languages::semantics::{ClassScope, UnknownNames, Want};
use kg_model::facts::{Expr, Meaning, ScopeIx, ScopeKind};
use kg_model::{FileIx, Rule, SymbolKind, SymbolRef, UnresolvedReason};

use super::Engine;
use super::members::MemberSearch;
use crate::syntax::value::{Candidate, Found, Named, Substitution, Value};

/// How many earlier assignments are tried for a variable whose latest one says nothing.
const MAX_ASSIGNMENTS_TRIED: usize = 4;

impl Engine<'_> {
    /// What the name, member or path at `at` means. Any other expression is just a value.
    pub fn named(&mut self, at: ExprRef, want: Want) -> Named {
        let named =
            self.memoised(|memos| &mut memos.names, (at, want), |this| this.resolve(at, want));
        named.unwrap_or(Named::Unknown(UnresolvedReason::UnknownName))
    }

    /// As [`Self::named`], for a type. Some languages let a value stand where a type does.
    pub fn named_type(&mut self, at: ExprRef) -> Named {
        match self.named(at, Want::Type) {
            Named::Unknown(_) => self.named(at, Want::Value),
            found => found,
        }
    }

    /// Which namespace the expression is looked up in, when it is read or called.
    pub fn want(&self, at: ExprRef, is_callee: bool) -> Want {
        (self.world.facts(at.0).language.spec().rules.want)(&self.world[at], is_callee)
    }

    fn resolve(&mut self, at: ExprRef, want: Want) -> Named {
        let file = at.0;
        match &self.world[at] {
            Expr::Name { name, scope, at } => self.lookup(In(file, *scope), name, *at, want),
            &Expr::Member { object, ref name, scope } => {
                let object = In(file, object);
                let receiver = match (want, &self.world[object]) {
                    (Want::Type, Expr::Name { .. } | Expr::Member { .. }) => {
                        let outer = self.named_type(object);
                        self.value_of(&outer)
                    }
                    _ => self.value(object),
                };
                let rule = self.rule_for(object, &receiver);
                let member = self.member(&receiver, name, want).by(rule);
                let is_hidden = |it: SymbolRef| {
                    !self.world.is_project(it) && self.rules.hidden_members.contains(&name.as_str())
                };
                let is_open = member.first().is_none_or(is_hidden) && want != Want::Type;
                let added = scope.filter(|_| is_open).and_then(|scope| {
                    self.getter(&receiver, name, want).or_else(|| {
                        let all = self.extension_functions(&receiver, In(file, scope), name, want);
                        all.into_iter().next()
                    })
                });
                added.unwrap_or(member)
            }
            &Expr::Path { qualifier, ref name } => {
                let qualifier = In(file, qualifier);
                if let Expr::All(sides) = &self.world[qualifier]
                    && let [ty, interface] = &self.types(file, sides)[..]
                {
                    let implemented = self.trait_member(ty, interface, name, want);
                    return implemented
                        .unwrap_or_else(|| self.member(&interface.clone().class(), name, want))
                        .by(Rule::Static);
                }
                let starts_at_type = self.rules.has_traits || self.rules.shares_namespaces;
                let receiver = match starts_at_type.then(|| self.ty(qualifier)) {
                    Some(module @ Value::Module(_)) => module,
                    Some(ty) => ty.class(),
                    None => self.value(qualifier),
                };
                let rule = self.rule_for(qualifier, &receiver);
                self.member(&receiver, name, want).by(rule)
            }
            &Expr::Label { owner, name } => {
                let (owner, name) = (self.value(In(file, owner)), In(file, name));
                let Expr::Name { name: text, .. } = &self.world[name] else {
                    return self.named(name, want);
                };
                let rule = if want == Want::Method { Rule::SelfMember } else { Rule::DeclaredType };
                match self.member(&owner, text, want) {
                    member if member.first().is_some() => member.by(rule),
                    _ if want == Want::Method => self.named(name, want),
                    _ if self.may_have_fields(&owner) => {
                        Named::Unknown(UnresolvedReason::UnknownMember)
                    }
                    _ => self.named(name, want),
                }
            }
            &Expr::Symbol(symbol) => Named::symbol(SymbolRef { file, symbol }, Rule::Scope),
            Expr::Builtin(name) => {
                self.standard(name, want).unwrap_or_else(|| Named::Value(Value::outside(name)))
            }
            _ => Named::Value(self.value(at)),
        }
    }

    /// Whether a label on `owner` can be a field that kg does not know.
    fn may_have_fields(&self, owner: &Value) -> bool {
        owner.symbol().is_none_or(|symbol| self.world[symbol].kind == SymbolKind::Struct)
    }

    fn lookup(&mut self, start: ScopeRef, name: &str, at: u32, want: Want) -> Named {
        let (world, file) = (self.world, start.0);
        let module = || module_around(world.facts(file), start);
        if self.rules.module_keywords.contains(&name) {
            return Named::Value(self.imported(
                self.modules.ambient(module(), name).unwrap_or(Imported::Missing),
                name,
            ));
        }
        let (mut has_left_function, mut is_bound) = (false, false);
        let mut is_directly_inside = true;
        let (mut next, mut innermost) = (Some(start), None);
        while let Some(scope) = next {
            let kind = world[scope].kind;
            let found = match (kind, self.rules.class_scope) {
                (ScopeKind::Members, ClassScope::Inherited) => {
                    self.enclosing_member(scope, name, want)
                }
                (ScopeKind::Members, ClassScope::Constants) if want != Want::Method => {
                    innermost = innermost.or(Some(scope));
                    let receiver = &self.this(scope);
                    let search = MemberSearch { receiver, name, want, via_type: false };
                    self.own_member(receiver.plain(), search).map(|found| found.by(Rule::Scope))
                }
                (ScopeKind::Module, _) if let Some(class) = innermost.take() => self
                    .enclosing_member(class, name, want)
                    .or_else(|| self.in_scope(scope, name, at, want, has_left_function)),
                (ScopeKind::Members, ClassScope::Hidden | ClassScope::Constants) => None,
                (ScopeKind::Members, ClassScope::OwnBodyOnly) if !is_directly_inside => None,
                _ => self.in_scope(scope, name, at, want, has_left_function),
            };
            let found = found
                .or_else(|| self.through_receiver(scope, start, name, want).into_iter().next());
            if let Some(found) = found {
                return found;
            }
            is_bound |= want == Want::Type && world.bindings(scope, name).next().is_some();
            has_left_function |= kind == ScopeKind::Function;
            is_directly_inside &= kind == ScopeKind::Block;
            let is_closed =
                kind == ScopeKind::Module && self.rules.has_traits && !name.ends_with('!');
            next = world[scope].parent.filter(|_| !is_closed).map(|parent| In(file, parent));
        }
        let module = module();
        if let Some(ambient) = self.modules.ambient(module, name) {
            return Named::Value(self.imported(ambient, name));
        }
        if let Some(found) = self.standard(name, want).or_else(|| self.global(file, name, want)) {
            return found;
        }
        if let Some(root) = self.modules.implicit_root(module).filter(|_| want == Want::Type)
            && let found @ (Named::Symbols(_) | Named::Value(Value::Module(_))) =
                self.module_member(root, name, want)
        {
            return found;
        }
        let has_namesake = self.dialect.has_name(self.rules.declared_name(name));
        let is_external = match self.rules.unknown_names {
            UnknownNames::External => true,
            // A local may hold a class, which a second look for a value then finds.
            _ if is_bound && !self.rules.has_traits => false,
            UnknownNames::ExternalWithoutNamesake => !has_namesake,
            UnknownNames::Unresolved => {
                !has_namesake && self.outside_glob(In(file, ScopeIx::FILE), false).is_some()
            }
        };
        if !is_external {
            return Named::Unknown(UnresolvedReason::UnknownName);
        }
        let origin = self.origin_of_undeclared(start, name, want);
        Named::Value(self.imported(origin, name))
    }

    /// Whether a name that nothing declares or imports has a reason to count as external.
    fn origin_of_undeclared(&mut self, start: ScopeRef, name: &str, want: Want) -> Imported {
        let (world, file) = (self.world, start.0);
        if !self.rules.explains_imports || name.ends_with('!') {
            return Imported::External;
        }
        let is_dependency = want == Want::Type && self.modules.may_name_dependency(name);
        if is_dependency && self.starts_import(file, name) {
            return Imported::Unexplained;
        }
        let mut scopes =
            std::iter::successors(Some(start), |&it| Some(In(file, world[it].parent?)));
        let globbed = scopes.find_map(|scope| self.outside_glob(scope, false));
        globbed.unwrap_or(if is_dependency { Imported::Unexplained } else { Imported::External })
    }

    fn starts_import(&self, file: FileIx, name: &str) -> bool {
        let facts = self.world.facts(file);
        let mut roots = facts.imports.iter().map(|import| facts.root_of(import.source));
        roots.any(|root| facts.spelled_name(root) == Some(name))
    }

    fn in_scope(
        &mut self,
        scope: ScopeRef,
        name: &str,
        at: u32,
        want: Want,
        is_nested: bool,
    ) -> Option<Named> {
        let world = self.world;
        if let Some(path) = world.facts(scope.0).shared_path(scope.1)
            && !self.rules.merges_declarations
        {
            return self.in_namespace(scope, path, name, want);
        }
        let kind = world[scope].kind;
        let all = world.bindings(scope, name);
        let begun = all
            .clone()
            .filter(|&binding| (world[binding].from..world[binding].until).contains(&at));
        // A function runs after the code around it, and a loop comes back.
        let sees_later = self.rules.reassigns
            && (is_nested || kind == ScopeKind::Function || want == Want::Type);
        let later = all.filter(|&binding| {
            sees_later && world[binding].from > at && world[binding].until == u32::MAX
        });
        let own = self.choose(begun.chain(later), want, &Rc::default(), Rule::Scope);
        // What a block of a namespace exports is one with its namesakes in the other blocks.
        let is_open =
            |it: SymbolRef| world[it].kind == SymbolKind::Interface && world[it].is_exported();
        if self.rules.merges_declarations
            && own.as_ref().is_none_or(|own| own.first().is_some_and(is_open))
            && let found @ Some(_) = self.merged_member(scope, name, want)
        {
            return found;
        }
        if own.as_ref().is_some_and(|own| !own.is_unknown()) {
            return own;
        }
        if world[scope].parent.is_none() && own.is_none() {
            let siblings = self.modules.siblings(scope.0, name);
            if let found @ Some(_) =
                self.choose(siblings.into_iter(), want, &Rc::default(), Rule::Scope)
            {
                return found;
            }
        }
        // An import of a value does not hide a type of that name, where the two are apart.
        self.through_globs(scope, name, want).or(own.filter(|_| !self.rules.has_traits))
    }

    /// What the first fitting one of `bindings` means. Symbols come with their overloads.
    pub(super) fn choose(
        &mut self,
        bindings: impl Iterator<Item = BindingRef> + Clone,
        want: Want,
        substitution: &Rc<Substitution>,
        rule: Rule,
    ) -> Option<Named> {
        let world = self.world;
        let (mut fallback, mut locals_tried, mut is_outside) = (None, 0, false);
        for binding in bindings.clone() {
            let file = binding.0;
            // Python falls back to its own definition at run time; a compiler leaves one out.
            if is_outside && !self.rules.reassigns && world.is_dormant(binding) {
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
                    let value = self.value(In(file, value));
                    let value = self.substitute(&value, substitution);
                    if value.is_known() || !self.rules.reassigns {
                        return Some(Named::Value(value));
                    }
                    fallback = fallback.or(Some(Named::Value(value)));
                    locals_tried += 1;
                    if locals_tried == MAX_ASSIGNMENTS_TRIED {
                        break;
                    }
                }
                Meaning::TypeParameter { .. } if want != Want::Method => {
                    return Some(Named::Value(Value::Parameter(binding).class()));
                }
                Meaning::Alias { target, .. } => match self.named(In(file, target), want) {
                    // A Rust module may share its name with a function.
                    Named::Value(Value::Module(_))
                        if self.rules.has_traits && want != Want::Type => {}
                    unknown @ Named::Unknown(_) => fallback = fallback.or(Some(unknown)),
                    Named::Value(value) if value.is_outside() => {
                        is_outside |= !world.is_dormant(binding);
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

    /// Adds what other builds import under the same name.
    fn with_twins(
        &mut self,
        mut named: Named,
        others: impl Iterator<Item = BindingRef>,
        want: Want,
    ) -> Named {
        let world = self.world;
        for other in others.filter(|&other| world.is_dormant(other)) {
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
        for binding in bindings {
            let Meaning::Symbol(symbol) = self.world[binding].meaning else { continue };
            let symbol = SymbolRef { file: binding.0, symbol };
            if !self.accepts(symbol, want) {
                continue;
            }
            let first = *first.get_or_insert(binding);
            let is_overload =
                self.rules.tries_further_callees && !self.world[symbol].callables.is_empty();
            let is_replaced = !is_overload
                && (self.world[binding].from != self.world[first].from || binding.0 != first.0);
            if self.world.is_dormant(binding) != self.world.is_dormant(first)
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
            && self.rules.tries_further_callees
            && found.candidates.iter().any(is_function)
        {
            found.candidates.retain(is_function);
        }
        found
    }

    pub(super) fn accepts(&self, symbol: SymbolRef, want: Want) -> bool {
        let symbol = &self.world[symbol];
        self.accepts_kind(symbol.kind, want) || want == Want::Method && symbol.is_property
    }

    pub(super) fn accepts_kind(&self, kind: SymbolKind, want: Want) -> bool {
        match want {
            Want::Method => kind.is_function(),
            Want::Data => !kind.is_function(),
            Want::Type => (self.rules.is_type)(kind),
            Want::Value => (self.rules.is_value)(kind),
            Want::Callable => true,
        }
    }

    pub(super) fn enclosing_member(
        &mut self,
        scope: ScopeRef,
        name: &str,
        want: Want,
    ) -> Option<Named> {
        let this = self.this(scope);
        if let Value::Module(Module::Package(number)) = *this.plain() {
            return self.namespace_member(
                self.dialect.namespaces.path(number),
                scope.0,
                name,
                want,
            );
        }
        self.declared_member(&this, name, want, false).map(|found| found.by(Rule::SelfMember))
    }

    /// One of the language's standard types, functions or values.
    pub(super) fn standard(&mut self, name: &str, want: Want) -> Option<Named> {
        let scope = self.world.exports(Module::File(self.dialect.standard))?;
        self.choose(self.world.bindings(scope, name), want, &Rc::default(), Rule::Scope)
    }

    /// Why the receiver's type is believed.
    fn rule_for(&mut self, object: ExprRef, receiver: &Value) -> Rule {
        match (receiver, &self.world[object]) {
            (Value::Module(_), _) => Rule::Import,
            (_, Expr::Super(_)) | (Value::This(_), _) => Rule::SelfMember,
            (Value::Class(inner), _) if matches!(**inner, Value::This(_)) => Rule::SelfMember,
            (Value::Class(_), _) => Rule::Static,
            _ if self.is_declared(object) => Rule::DeclaredType,
            _ => Rule::InferredType,
        }
    }

    /// Whether the expression is a cast, or names something whose type is written out.
    pub(super) fn is_declared(&mut self, object: ExprRef) -> bool {
        let (world, file) = (self.world, object.0);
        let is_instance = |at: ExprRef| matches!(world[at], Expr::Instance(_) | Expr::New { .. });
        if !matches!(world[object], Expr::Name { .. } | Expr::Member { .. }) {
            return is_instance(object);
        }
        if let Some(symbol) = self.named(object, self.want(object, false)).first() {
            return world[symbol].value.is_some_and(|value| is_instance(In(symbol.file, value)));
        }
        let Expr::Name { name, scope, at } = &world[object] else { return false };
        let scopes = std::iter::successors(Some(*scope), |&scope| world[In(file, scope)].parent);
        let mut bindings = scopes.flat_map(|scope| world.bindings(In(file, scope), name));
        let local =
            bindings.find(|&binding| (world[binding].from..world[binding].until).contains(at));
        local.is_some_and(|local| matches!(world[local].meaning, Meaning::Local(value) if is_instance(In(file, value))))
    }
}
