//! Members that syntax uses without naming them, as a loop uses an iterator.

use kg_languages::semantics::{ObjectModel, Want};
use kg_model::facts::Projection;

use crate::syntax::engine::Engine;
use crate::syntax::value::{Signature, Value};

impl Engine<'_> {
    /// The value of a member that syntax uses, such as what a loop yields.
    pub fn protocol_value(&mut self, receiver: &Value, name: &str) -> Option<Value> {
        let member = self.declared_member(receiver, name, Want::Data, false)?;
        Some(self.value_of(&member))
    }

    /// As [`Self::protocol_value`], or through the methods that the language calls for it.
    pub fn through_protocol(&mut self, receiver: &Value, name: &str) -> Option<Value> {
        for &(_, method, then) in self
            .semantics
            .standard
            .protocol_methods
            .iter()
            .filter(|(protocol, ..)| *protocol == name)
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

    /// The signatures of a member that syntax calls.
    pub fn protocol_signatures(&mut self, receiver: &Value, name: &str) -> Vec<Signature> {
        let want = match self.semantics.members.objects {
            ObjectModel::Classes => Want::Method,
            ObjectModel::Prototypes { .. } => Want::Value,
        };
        match self.declared_member(receiver, name, want, false).map(|member| self.value_of(&member))
        {
            Some(Value::Function(signatures)) => signatures.to_vec(),
            _ => Vec::new(),
        }
    }
}
