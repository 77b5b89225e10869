//! Members that are assigned to a value or to a prototype, and members that are keys.

use kg_languages::HasSpec;
use kg_languages::modules::{ExprRef, In};
use kg_languages::semantics::{ObjectModel, Want};
use kg_model::facts::{CallableIx, Expr, Extension, Meaning, protocol};
use kg_model::{SymbolKind, SymbolRef, node_key};

use super::MemberSearch;
use crate::syntax::engine::Engine;
use crate::syntax::extensions::Extended;
use crate::syntax::value::{Head, Named, Value};

impl Engine<'_> {
    /// Whether this member of a constructor stands for its instances.
    pub fn is_prototype(&self, name: &str) -> bool {
        matches!(self.semantics.members.objects, ObjectModel::Prototypes { property, .. } if property == name)
    }

    /// What `this` means in a function that is assigned to a member of `target`.
    pub fn assigned_receiver(&mut self, target: ExprRef) -> Value {
        match self.value(target) {
            class @ (Value::Class(_) | Value::Function(_) | Value::Module(_)) => {
                self.instance_of(&class)
            }
            object => object,
        }
    }

    pub fn extended_by_assignment(
        &mut self,
        extension: In<&Extension>,
        target: Value,
    ) -> Option<Extended> {
        // Assigning to a member of an instance changes that one value, not its class.
        let named = self.named(In(extension.0, extension.1.target), Want::Value);
        let is_untyped = self.world.facts(extension.0).language.spec().dialect.has_open_objects;
        // After `var child = Object.create(parent)`, a new member is the child's alone.
        let is_made = named.first().is_some_and(|variable| {
            let value = self.world[variable].value.map(|it| &self.world[In(variable.file, it)]);
            self.world[variable].kind != SymbolKind::Field
                && matches!(value, Some(Expr::Call { .. }))
        });
        match (target, self.value_of(&named)) {
            // After `const api = {}; api.get = …`, that one object has the member. With declared
            // types, it may be a type that many values have.
            (Value::Object(scope, _), _) if is_untyped && !is_made => Some(Extended::Object(scope)),
            (target, Value::Class(_) | Value::Function(_) | Value::Module(_)) => {
                target.head().cloned().map(Extended::Type)
            }
            // A declared type already says which members the variable has.
            _ if self.is_declared(In(extension.0, extension.1.target)) && !is_untyped => None,
            _ => {
                let variable =
                    named.first().filter(|&symbol| self.world[symbol].kind != SymbolKind::Field)?;
                self.world.is_project(variable).then_some(Extended::Type(Head::Symbol(variable)))
            }
        }
    }

    /// A member of an object whose members were copied to `receiver`, or that became its prototype.
    pub fn copied_member(&mut self, receiver: &Value, name: &str, want: Want) -> Option<Named> {
        let (world, mut sources) = (self.world, Vec::new());
        for owner in self.ancestry(receiver) {
            for &In(file, extension) in self.extensions_for(&owner) {
                sources
                    .extend(world.globs(In(file, extension.members)).map(|it| In(file, it.source)));
            }
        }
        sources.into_iter().rev().find_map(|source| self.member_of_source(source, name, want))
    }

    /// The member that was last copied to `owner`, unless an assignment came after. A copy that
    /// another file makes, such as a test's, may not have happened.
    pub fn replacing_member(&mut self, owner: &Value, search: MemberSearch<'_>) -> Option<Named> {
        let world = self.world;
        let home = match owner {
            Value::Object(scope, _) => scope.0,
            _ => owner.symbol()?.file,
        };
        let extensions = self.extensions_for(owner).iter().rev().filter(|it| it.0 == home);
        let scopes = extensions.map(|it| In(home, it.1.members));
        let copies = scopes.take_while(|&it| world.bindings(it, search.name).next().is_none());
        let mut sources = copies
            .flat_map(|it| Vec::from_iter(world.bindings(it, search.copied())).into_iter().rev());
        sources.find_map(|source| match world[source].meaning {
            Meaning::Local(it) => self.member_of_source(In(home, it), search.name, search.want),
            _ => None,
        })
    }

    /// What `server.close = close` puts in the place of the `null` in `{ close: null }`.
    pub fn filled_in(
        &mut self,
        declared: &Named,
        owner: &Value,
        search: MemberSearch<'_>,
    ) -> Option<Named> {
        matches!((declared, owner), (Named::Value(Value::Null), Value::Object(..)))
            .then(|| self.extension_member(self.extensions_for(owner), owner, search))?
    }

    /// The setter that stands beside a getter.
    pub fn setter_beside(&self, getter: SymbolRef) -> Option<SymbolRef> {
        let (world, own) = (self.world, &self.world[getter]);
        if !own.is_property || self.semantics.members.objects == ObjectModel::Classes {
            return None;
        }
        world.symbols(getter.file).skip(getter.symbol.index() + 1).find(|&it| {
            let other = &world[it];
            let takes_value =
                |&callable: &CallableIx| !world[In(it.file, callable)].parameters.is_empty();
            (other.parent, other.is_static) == (own.parent, own.is_static)
                && other.is_property
                && other.qualified_name == own.qualified_name
                && other.callables.iter().any(takes_value)
        })
    }

    /// The value that any name has as a key of `receiver`.
    pub fn indexed_member(&mut self, receiver: &Value, map_type: &str) -> Option<Named> {
        let indexed = self.protocol_value(receiver, protocol::INDEX).filter(Value::is_known)?;
        self.outside_name(receiver)
            .is_none_or(|outside| outside == map_type)
            .then_some(Named::Value(indexed))
    }

    fn member_of_source(&mut self, source: ExprRef, name: &str, want: Want) -> Option<Named> {
        let search = |this: &mut Self| {
            let source = this.value(source);
            this.member(&source, name, want)
        };
        let member =
            self.memoised(|memos| &mut memos.copied, (source, node_key(name), want), search);
        member.filter(|member| match member {
            Named::Value(value) => value.is_known() && !value.is_outside(),
            _ => member.first().is_some_and(|it| self.world.is_project(it)),
        })
    }
}
