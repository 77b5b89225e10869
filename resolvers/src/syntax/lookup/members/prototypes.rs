//! Members that are assigned to a value or to a prototype, and members that are keys.

use kg_languages::HasSpec;
use kg_languages::modules::{ExprRef, In};
use kg_languages::semantics::{ObjectModel, Want};
use kg_model::SymbolKind;
use kg_model::facts::{Extension, protocol};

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
        match (target, self.value_of(&named)) {
            // After `const api = {}; api.get = …`, that one object has the member. With declared
            // types, it may be a type that many values have.
            (Value::Object(scope, _), _) if is_untyped => Some(Extended::Object(scope)),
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

    /// The value that any name has as a key of `receiver`.
    pub fn indexed_member(&mut self, receiver: &Value, map_type: &str) -> Option<Named> {
        let indexed = self.protocol_value(receiver, protocol::INDEX).filter(Value::is_known)?;
        self.outside_name(receiver)
            .is_none_or(|outside| outside == map_type)
            .then_some(Named::Value(indexed))
    }
}
