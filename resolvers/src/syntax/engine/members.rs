//! The member of a value.

use std::rc::Rc;

use kg_languages::modules::standard::POINTER;
use kg_languages::modules::{BindingRef, In, ScopeRef};
use kg_languages::semantics::Want;
use kg_model::facts::{Expr, Projection, protocol};
use kg_model::{Rule, SymbolKind, SymbolRef, UnresolvedReason};

use super::Engine;
use crate::syntax::extensions::Extended;
use crate::syntax::value::{Candidate, Found, Head, Named, Substitution, Value};

/// How many smart pointers a member is looked for behind.
const MAX_DEREFERENCES: usize = 8;

/// One search for a member.
#[derive(Clone, Copy)]
pub(super) struct MemberSearch<'s> {
    pub receiver: &'s Value,
    pub name: &'s str,
    pub want: Want,
    pub via_type: bool,
}

impl MemberSearch<'_> {
    /// A function's own members are the static ones of the class that it constructs.
    pub(super) fn is_static(&self) -> bool {
        self.via_type || matches!(self.receiver, Value::Function(_))
    }
}

impl Engine<'_> {
    pub fn member(&mut self, receiver: &Value, name: &str, want: Want) -> Named {
        match receiver {
            Value::Unknown | Value::Null => Named::Unknown(UnresolvedReason::UnknownReceiver),
            Value::Opaque if self.rules.opaque_is_external => Named::Value(Value::Opaque),
            Value::Opaque => self.unless_namesake(name, UnresolvedReason::UnknownReceiver),
            Value::Unexplained(None) => Named::Unknown(UnresolvedReason::UnknownImport),
            Value::Module(module) => {
                let member = self.nested(|this| this.module_member(*module, name, want));
                member.unwrap_or(Named::Unknown(UnresolvedReason::UnknownMember))
            }
            Value::Tuple(items) if let Ok(place) = name.parse::<usize>() => {
                Named::Value(items.get(place).cloned().unwrap_or(Value::Unknown))
            }
            Value::This(inner) if matches!(**inner, Value::Tuple(_)) => {
                self.member(inner, name, want)
            }
            Value::Function(_) | Value::Class(_)
                if name == "prototype" && self.rules.extends_values =>
            {
                Named::Value(self.instance_of(receiver))
            }
            Value::Lookup(..) => {
                let member = self.nested(|this| {
                    this.settled(receiver).map(|settled| this.member(&settled, name, want))
                });
                member.flatten().unwrap_or(Named::Unknown(UnresolvedReason::UnknownReceiver))
            }
            Value::Instance(_, pointee) if self.outside_name(receiver) == Some(POINTER) => {
                self.member(pointee.first().unwrap_or(&Value::Unknown), name, want)
            }
            Value::Either(parts) => self.union_member(parts, name, want),
            Value::All(parts)
                if parts.iter().any(|part| {
                    matches!(part, Value::Module(_) | Value::Class(_) | Value::Either(_))
                }) =>
            {
                let mut members: Vec<_> =
                    parts.iter().map(|part| self.member(part, name, want)).collect();
                let best = members.iter().position(|member| member.first().is_some());
                members.swap_remove(
                    best.or(members.iter().position(|member| !member.is_unknown())).unwrap_or(0),
                )
            }
            Value::Class(ty) => match self.declared_member(ty, name, want, true) {
                Some(found) => found,
                None if receiver.is_unexplained() => Named::Value(Value::unexplained(name)),
                None if receiver.is_outside()
                    || want == Want::Type && self.outside_name(ty).is_some() =>
                {
                    self.outside_member(name, want)
                }
                None => self.undeclared_member(ty, name, want),
            },
            _ => {
                let mut receiver = receiver.clone();
                for _ in 0..MAX_DEREFERENCES {
                    if let Some(found) = self.declared_member(&receiver, name, want, false)
                        && !self.takes_as_wrapper(&found, &receiver)
                    {
                        return found;
                    }
                    match self
                        .rules
                        .has_traits
                        .then(|| self.protocol_value(&receiver, protocol::DEREF))
                        .flatten()
                    {
                        Some(inner) if inner.is_known() && !matches!(inner, Value::Either(_)) => {
                            receiver = inner
                        }
                        Some(inner) => return self.member(&inner, name, want),
                        None => break,
                    }
                }
                self.undeclared_member(&receiver, name, want)
            }
        }
    }

    /// A member that the receiver's type, or one of its supertypes, is known to have.
    pub fn declared_member(
        &mut self,
        receiver: &Value,
        name: &str,
        want: Want,
        via_type: bool,
    ) -> Option<Named> {
        let search = MemberSearch { receiver, name, want, via_type };
        let mut named = self.nested(|this| {
            // A companion's function comes before its class's instance member of that name.
            let is_static_call =
                via_type && want == Want::Callable && !this.rules.separates_statics;
            let companion = is_static_call.then(|| this.singleton_member(search)).flatten();
            (companion.or_else(|| this.inherited(search)).or_else(|| this.blanket_member(search)))
                .or_else(|| this.singleton_member(search))
        })??;
        if let (Named::Symbols(found), true) = (&mut named, via_type) {
            Rc::make_mut(found).via_type = true;
        }
        Some(named)
    }

    pub(super) fn inherited(&mut self, search: MemberSearch<'_>) -> Option<Named> {
        let (world, extensions, family) = (self.world, self.extensions, self.family);
        let is_open = self.rules.shares_namespaces;
        let has = |scope: ScopeRef| world.bindings(scope, search.name).next().is_some();
        let extended = |target| {
            extensions
                .of(family, target)
                .iter()
                .any(|In(file, extension)| has(In(*file, extension.members)))
        };
        let may_have = &mut |ancestor: &Value| match ancestor {
            Value::Object(scope, _) => has(*scope) || extended(Extended::Object(*scope)),
            Value::Instance(head, _) | Value::Unexplained(Some(head)) => {
                let declares = |symbol| {
                    is_open
                        || world.members(symbol).is_some_and(has)
                        || (search.want == Want::Type && !world.is_project(symbol))
                };
                ancestor.symbol().is_some_and(declares) || extended(Extended::Type(head.clone()))
            }
            _ => false,
        };
        let mut owners = Vec::new();
        self.collect_ancestry(search.receiver, &mut owners, may_have);
        // A mixin keeps its static methods to itself.
        if self.rules.separates_statics && search.via_type && search.want == Want::Method {
            let is_lent = |ty: SymbolRef| {
                world[ty].kind == SymbolKind::Trait && search.receiver.symbol() != Some(ty)
            };
            owners.retain(|owner| !owner.symbol().is_some_and(is_lent));
        }
        // An outside type may well have a method of its own with a trait's method's name.
        if self.rules.has_traits && self.outside_name(search.receiver).is_some() {
            owners.retain(|owner| {
                owner
                    .symbol()
                    .is_none_or(|ty| !world.is_project(ty) || self.has_in_scope(&world[ty].name))
            });
        }

        let gathers_overloads = self.rules.inherits_overloads
            && matches!(search.want, Want::Method | Want::Callable)
            && search.name != protocol::CONSTRUCTOR;
        let mut first: Option<Named> = None;
        for owner in &owners {
            let Some(found) = self.own_member(owner, search) else { continue };
            match (&mut first, &found) {
                (Some(Named::Symbols(all)), Named::Symbols(more)) if gathers_overloads => {
                    let is_function = |it: &&Candidate| world[it.symbol].kind.is_function();
                    let candidates = &mut Rc::make_mut(all).candidates;
                    if search.want == Want::Callable
                        && more.candidates.iter().any(|it| is_function(&it))
                    {
                        candidates.retain(|it| is_function(&it));
                    }
                    let is_kept = |it: &&Candidate| search.want == Want::Method || is_function(it);
                    candidates.extend(more.candidates.iter().filter(is_kept).cloned());
                }
                (None, _) if gathers_overloads || self.is_untyped_field(&found) => {
                    first = Some(found)
                }
                (Some(_), _) if gathers_overloads || self.is_untyped_field(&found) => {}
                _ => return Some(found),
            }
        }
        first
    }

    /// Assigning to an inherited field does not change the type that a base declares for it.
    fn is_untyped_field(&self, named: &Named) -> bool {
        named.first().is_some_and(|at| {
            let symbol = &self.world[at];
            let is_typed = symbol
                .value
                .is_some_and(|value| matches!(self.world[In(at.file, value)], Expr::Instance(_)));
            self.rules.has_implicit_generics && symbol.kind == SymbolKind::Field && !is_typed
        })
    }

    pub(super) fn own_member(&mut self, owner: &Value, search: MemberSearch<'_>) -> Option<Named> {
        let (scope, mut substitution, extended) = match owner {
            Value::Object(scope, substitution) => {
                (Some(*scope), (**substitution).clone(), Extended::Object(*scope))
            }
            Value::Instance(head @ Head::Symbol(symbol), arguments) => (
                self.world.members(*symbol),
                self.bind_generics(*symbol, arguments),
                Extended::Type(head.clone()),
            ),
            _ => (None, Substitution::default(), Extended::Type(owner.head()?.clone())),
        };
        let is_generic = |&&(generic, _): &&(BindingRef, Value)| {
            search.want == Want::Type
                && self.rules.has_traits
                && self.world[generic].name == search.name
        };
        if let Some((_, associated)) = substitution.parameters.iter().find(is_generic) {
            return Some(Named::Value(associated.clone().class()));
        }
        // In `Box::new(x)`, what `Self` holds is still to be inferred.
        let is_unapplied = search.via_type
            && owner == search.receiver
            && owner.arguments().len() < substitution.parameters.len();
        if !is_unapplied && !matches!(owner, Value::Object(..)) {
            substitution.this = Some(search.receiver.clone());
        }
        let own = scope.and_then(|scope| self.in_members(scope, search, substitution));
        let is_open_to_traits =
            self.rules.has_traits && search.via_type && self.outside_name(owner).is_some();
        let is_method =
            own.as_ref().and_then(Named::first).is_some_and(|it| self.world[it].kind.is_function());
        if own.is_some() && !is_open_to_traits && !(is_method && self.rules.extensions_add_bases) {
            return own;
        }
        let mut added = self.extension_member(self.extensions_of(extended), owner, search);
        if let (Some(Named::Symbols(own)), true) = (&own, self.rules.extensions_add_bases) {
            let mut all = (**own).clone();
            if let Some(Named::Symbols(added)) = added {
                all.candidates.extend(added.candidates.iter().cloned());
            }
            return Some(Named::Symbols(Rc::new(all)));
        }
        // `impl From<Mine> for Theirs` is one more overload beside those from outside.
        if let (Some(Named::Symbols(found)), true) = (&mut added, is_open_to_traits) {
            let root = self.standard_instance(self.rules.root_type, []);
            if let Some(Named::Symbols(outside)) = own
                .clone()
                .or_else(|| self.own_member(&root, MemberSearch { via_type: false, ..search }))
            {
                Rc::make_mut(found).candidates.extend(outside.candidates.iter().cloned());
            }
        }
        added.or(own).or_else(|| self.type_declared_apart(owner, search))
    }

    /// Such a type may itself be extended, so it has to be found before extensions are known.
    fn type_declared_apart(&mut self, owner: &Value, search: MemberSearch<'_>) -> Option<Named> {
        let is_possible = self.rules.has_includes || self.rules.extensions_add_bases;
        let (world, owner) = (self.world, owner.symbol().filter(|_| is_possible)?);
        let (path, is_type) =
            (&world[owner].qualified_name, &|it: SymbolRef| world[it].kind.is_type());
        self.shared(path, self.file, search.name, search.want, &Rc::default(), is_type)
    }

    pub(super) fn in_members(
        &mut self,
        scope: ScopeRef,
        search: MemberSearch<'_>,
        substitution: Substitution,
    ) -> Option<Named> {
        let world = self.world;
        if let Some(path) = world.facts(scope.0).shared_path(scope.1)
            && world.facts(scope.0)[world[scope].owner].is_partial
        {
            let separates = self.rules.separates_statics;
            let is_on_its_side = &|member: SymbolRef| {
                let member = &world[member];
                let has_side =
                    separates && (member.kind == SymbolKind::Method || member.is_property);
                !has_side || member.is_static == search.via_type
            };
            let substitution = &Rc::new(substitution);
            let found = self.shared(
                path,
                self.file,
                search.name,
                search.want,
                substitution,
                is_on_its_side,
            );
            return found.map(|found| found.by(Rule::DeclaredType));
        }
        let bindings = self.world.bindings(scope, search.name);
        bindings.clone().next()?;
        let mut named =
            self.choose(bindings, search.want, &Rc::new(substitution), Rule::DeclaredType)?;
        if let Named::Symbols(found) = &mut named
            && self.rules.extends_values
            && found
                .candidates
                .iter()
                .any(|candidate| self.world[candidate.symbol].is_static == search.is_static())
        {
            Rc::make_mut(found)
                .candidates
                .retain(|candidate| self.world[candidate.symbol].is_static == search.is_static());
        }
        Some(named)
    }

    /// Whether a member that no known type declares comes from outside the project.
    fn undeclared_member(&mut self, receiver: &Value, name: &str, want: Want) -> Named {
        let root = self.standard_instance(self.rules.root_type, []);
        if let Some(universal) =
            self.own_member(&root, MemberSearch { receiver, name, want, via_type: false })
        {
            return universal;
        }
        if let Some(supplied) = self.supplied_by_host(receiver, name, want) {
            return supplied;
        }
        if self.rules.extends_values
            && let Some(indexed) =
                self.protocol_value(receiver, protocol::INDEX).filter(Value::is_known)
            && self.outside_name(receiver).is_none_or(|outside| outside == "Record")
        {
            return Named::Value(indexed);
        }
        let ancestry = self.ancestry(receiver);
        if ancestry.iter().any(Value::is_unexplained) {
            return Named::Unknown(UnresolvedReason::UnknownImport);
        }
        let is_outside = |ancestor: &Value| {
            *ancestor == Value::Opaque
                || self
                    .outside_name(ancestor)
                    .is_some_and(|name| !self.rules.empty_bases.contains(&name))
        };
        let has_outside_type =
            ancestry.iter().any(is_outside) && !ancestry.contains(&Value::Unknown);
        let is_project = receiver.symbol().is_some_and(|symbol| self.world.is_project(symbol));
        if self.rules.has_traits && (is_project || self.may_hide_project_type(receiver, name, want))
        {
            return self.unless_namesake(name, UnresolvedReason::UnknownMember);
        }
        // The project may extend a supertype that kg does not know the outside type to have.
        if has_outside_type
            && (self.rules.extensions_add_bases || self.may_forward(receiver, &ancestry))
        {
            return self.unless_namesake(name, UnresolvedReason::UnknownMember);
        }
        if has_outside_type {
            return Named::Value(Value::Opaque);
        }
        match receiver.plain() {
            Value::Parameter(_) if !self.rules.has_traits => {
                Named::Unknown(UnresolvedReason::UnknownReceiver)
            }
            _ if self.rules.reassigns || self.rules.extends_values => {
                Named::Unknown(UnresolvedReason::UnknownMember)
            }
            _ => self.unless_namesake(name, UnresolvedReason::UnknownMember),
        }
    }

    /// Whether a class of the project may hand a member that it lacks to other code, as a facade does.
    fn may_forward(&mut self, receiver: &Value, ancestry: &[Value]) -> bool {
        let world = self.world;
        let is_project = |ty: &Value| ty.symbol().is_some_and(|ty| world.is_project(ty));
        if !(self.rules.reassigns || self.rules.extends_values) || !ancestry.iter().any(is_project)
        {
            return false;
        }
        // `super` asks for the base's own member, whose namesake is nearly always the caller.
        let is_super = matches!(receiver, Value::This(bases) if matches!(**bases, Value::All(_)));
        let is_unlisted = |ty: &Value| match ty.head() {
            Some(Head::Foreign(name)) => !self.rules.empty_bases.contains(&name.as_str()),
            _ => *ty == Value::Opaque,
        };
        if !is_super && ancestry.iter().any(is_unlisted) {
            return true;
        }
        self.rules.catch_alls.iter().any(|name| {
            [false, true].into_iter().any(|via_type| {
                let found = self.declared_member(receiver, name, Want::Method, via_type);
                found.and_then(|it| it.first()).is_some_and(|it| world.is_project(it))
            })
        })
    }

    /// A mixin calls what its users supply. That is sure where one of them alone has the name.
    fn supplied_by_host(&mut self, receiver: &Value, name: &str, want: Want) -> Option<Named> {
        let (world, mixin) = (self.world, receiver.symbol()?);
        let is_mixin = world[mixin].kind == SymbolKind::Trait && !self.rules.has_traits;
        if !is_mixin || want != Want::Method || !matches!(receiver, Value::This(_)) {
            return None;
        }
        let only = self.dialect.only_method(name)?;
        let host = Value::instance(self.whole(world.parent(only)?), []);
        self.is_subtype(&host, receiver).then(|| self.declared_member(&host, name, want, false))?
    }

    /// An unknown wrapper may dereference to a type in it, through any number of other wrappers.
    fn may_hide_project_type(&mut self, receiver: &Value, name: &str, want: Want) -> bool {
        let is_foreign = |ty: &Value| matches!(ty.head(), Some(Head::Foreign(_)));
        if !is_foreign(receiver) || !self.dialect.has_name(name) {
            return false;
        }
        let mut pending = receiver.arguments().to_vec();
        while let Some(inner) = pending.pop() {
            if is_foreign(&inner) {
                pending.extend_from_slice(inner.arguments());
                continue;
            }
            let member = self.nested(|this| this.member(&inner, name, want).first()).flatten();
            if inner == Value::Unknown || member.is_some_and(|it| self.world.is_project(it)) {
                return true;
            }
            // Only arguments are followed, since types may dereference to each other in a circle.
            let target = self.protocol_value(&inner, protocol::DEREF);
            if target.is_some_and(|it| is_foreign(&it) || inner.arguments().contains(&it)) {
                pending.extend_from_slice(inner.arguments());
            }
        }
        false
    }

    /// External, unless the project has something of this name that it might be.
    fn unless_namesake(&self, name: &str, reason: UnresolvedReason) -> Named {
        if self.dialect.has_name(name) {
            Named::Unknown(reason)
        } else {
            Named::Value(Value::Opaque)
        }
    }

    fn union_member(&mut self, parts: &[Value], name: &str, want: Want) -> Named {
        let members: Vec<_> = parts.iter().map(|part| self.member(part, name, want)).collect();
        let mut union = Found { is_union: true, ..Found::new(Vec::new(), Rule::DeclaredType) };
        let mut declaring = Vec::new();
        for member in &members {
            if let (Named::Symbols(found), Some(first)) = (member, member.first())
                && self.world.is_project(first)
                && !declaring.iter().any(|known: &&Named| known.first() == Some(first))
            {
                union.candidates.push(found.candidates[0].clone());
                declaring.push(member);
            }
        }
        match declaring[..] {
            [only] => only.clone(),
            [] => match members.iter().find(|member| !member.is_unknown()) {
                Some(Named::Value(_)) => Named::Value(Value::either(
                    members.iter().map(|member| self.value_of(member)).collect::<Vec<_>>(),
                )),
                known => known.unwrap_or(&members[0]).clone(),
            },
            _ => Named::Symbols(Rc::new(union)),
        }
    }

    /// The value of a member that syntax uses, such as what a loop yields.
    pub(super) fn protocol_value(&mut self, receiver: &Value, name: &str) -> Option<Value> {
        let member = self.declared_member(receiver, name, Want::Data, false)?;
        Some(self.value_of(&member))
    }

    /// As [`Self::protocol_value`], or through the methods that the language calls for it.
    pub(super) fn through_protocol(&mut self, receiver: &Value, name: &str) -> Option<Value> {
        for &(_, method, then) in
            self.rules.protocol_methods.iter().filter(|(protocol, ..)| *protocol == name)
        {
            if let Some(signature) = self.protocol_signatures(receiver, method).first() {
                let result = self.result(signature, &signature.substitution);
                let is_own_iterator =
                    then == Some(Projection::Element) && result.head() == receiver.head();
                if !is_own_iterator {
                    return self.nested(|this| {
                        then.map_or(result.clone(), |how| this.project(&result, how))
                    });
                }
            }
        }
        self.protocol_value(receiver, name)
    }
}
