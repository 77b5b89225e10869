//! Members that a type declares in its body, or inherits.

use std::rc::Rc;

use kg_languages::modules::{In, ScopeRef};
use kg_languages::semantics::{ObjectModel, Statics, Want};
use kg_model::{Rule, SymbolKind, SymbolRef};

use super::MemberSearch;
use crate::syntax::engine::Engine;
use crate::syntax::extensions::Extended;
use crate::syntax::value::{Head, Named, Substitution, Value};

impl Engine<'_> {
    pub fn nearest_member(&mut self, search: MemberSearch<'_>) -> Option<Named> {
        self.possible_owners(search).iter().find_map(|owner| self.own_member(owner, search))
    }

    pub fn root_member(&mut self, search: MemberSearch<'_>) -> Option<Named> {
        let root = self.standard_instance(self.semantics.standard.root_type, []);
        self.own_member(&root, search)
    }

    /// The receiver's type and supertypes in order, without those that cannot have the name.
    pub fn possible_owners(&mut self, search: MemberSearch<'_>) -> Vec<Value> {
        let (world, extensions) = (self.world, self.extension_lookup.clone());
        let is_open = self.semantics.names.shared_scopes.are_modules();
        let has = |scope: ScopeRef| world.bindings(scope, search.name).next().is_some();
        let may_be_replaced = self.semantics.members.objects != ObjectModel::Classes;
        let replaces =
            |scope| may_be_replaced && world.bindings(scope, search.copied()).next().is_some();
        let extended = |target| {
            extensions
                .sample_with(&target, search.name)
                .iter()
                .any(|&In(file, it)| has(In(file, it.members)) || replaces(In(file, it.members)))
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
        owners
    }

    pub fn body_member(&mut self, owner: &Value, search: MemberSearch<'_>) -> Option<Named> {
        let (scope, substitution) = match owner {
            Value::Object(scope, substitution) => (*scope, (**substitution).clone()),
            Value::Instance(Head::Symbol(symbol), arguments) => {
                let scope = self.world.members(*symbol)?;
                let mut substitution = self.bind_generics(*symbol, arguments);
                // In `Box::new(x)`, what `Self` holds is still to be inferred.
                let is_unapplied = search.via_type
                    && owner == search.receiver
                    && arguments.len() < substitution.parameters.len();
                if !is_unapplied {
                    substitution.this = Some(search.receiver.clone());
                }
                (scope, substitution)
            }
            _ => return None,
        };
        self.in_members(scope, search, substitution)
    }

    pub fn in_members(
        &mut self,
        scope: ScopeRef,
        search: MemberSearch<'_>,
        substitution: Substitution,
    ) -> Option<Named> {
        let world = self.world;
        if let Some(path) = self.shared_path(scope)
            && world.facts(scope.0)[world[scope].owner].is_partial
        {
            let separates = self.semantics.members.statics == Statics::Separate;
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
        let bindings = self.bindings_to_try(scope, search.name, search.via_type);
        bindings.clone().next()?;
        let mut named =
            self.choose(bindings, search.want, &Rc::new(substitution), Rule::DeclaredType)?;
        if let Named::Symbols(found) = &mut named
            && self.semantics.members.statics == Statics::Preferred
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

    /// Such a type may itself be extended, so it has to be found before extensions are known.
    pub fn type_declared_apart(
        &mut self,
        owner: &Value,
        search: MemberSearch<'_>,
    ) -> Option<Named> {
        let (world, owner) = (self.world, owner.symbol()?);
        let (path, is_type) =
            (&world[owner].qualified_name, &|it: SymbolRef| world[it].kind.is_type());
        self.shared(path, self.file, search.name, search.want, &Rc::default(), is_type)
    }
}
