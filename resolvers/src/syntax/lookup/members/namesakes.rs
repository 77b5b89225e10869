//! What an unknown receiver probably is, going by its name. In `(request, reply) => reply.send()`,
//! nothing gives `reply` a type, but the project exports one class `Reply`, and that has a `send`.

use kg_languages::HasSpec;
use kg_languages::modules::{ExprRef, In};
use kg_languages::semantics::Want;
use kg_model::facts::Expr;
use kg_model::{Rule, SymbolKind, SymbolRef, node_key};

use crate::syntax::engine::Engine;
use crate::syntax::value::{Named, Value};

/// How far back a chain such as `reply.code(404).type("text").send()` is followed.
const MAX_CHAIN: usize = 8;

impl Engine<'_> {
    /// The one member of the project that the expression would name, if its receiver were what it is
    /// called after.
    pub fn member_of_namesake(&mut self, member: ExprRef) -> Option<SymbolRef> {
        if !self.world.facts(member.0).language.spec().dialect.has_open_objects {
            return None;
        }
        // The site does not depend on the parameters that a guess happens to look at.
        let (Named::Symbols(found), _) = self.apart(|it| it.guessed_member(member, MAX_CHAIN))
        else {
            return None;
        };
        Some(found.candidates[0].symbol).filter(|&it| !found.is_union && self.world.is_project(it))
    }

    fn guessed_member(&mut self, member: ExprRef, steps: usize) -> Named {
        let Expr::Member { object, ref name, .. } = self.world[member] else {
            return Named::Value(Value::Unknown);
        };
        let receiver = self.guessed_value(In(member.0, object), steps);
        self.member(&receiver, name, Want::Value)
    }

    fn guessed_value(&mut self, at: ExprRef, steps: usize) -> Value {
        let Some(steps) = steps.checked_sub(1) else { return Value::Unknown };
        match &self.world[at] {
            &Expr::Call { callee, .. } => {
                let method = self.guessed_member(In(at.0, callee), steps);
                let method = self.value_of(&method);
                let signature = self.signatures(&method).into_iter().next();
                signature.map_or(Value::Unknown, |it| self.result(&it, &it.substitution))
            }
            Expr::Name { name, .. } | Expr::Member { name, .. } => {
                let name = name.trim_start_matches('_');
                let find = |this: &mut Self| this.namesakes(name);
                self.memoised(|memos| &mut memos.namesakes, node_key(name), find)
                    .unwrap_or(Value::Unknown)
            }
            _ => Value::Unknown,
        }
    }

    fn namesakes(&mut self, name: &str) -> Value {
        let mut capitalised = name.to_owned();
        if let Some(first) = capitalised.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        let world = self.world;
        let symbols =
            world.definitions_named(name).iter().chain(world.definitions_named(&capitalised));
        Value::either(Vec::from_iter(symbols.filter_map(|&it| self.object_of(it))))
    }

    /// An instance of a class, the object that a factory makes, or a variable that is given members.
    pub(super) fn object_of(&mut self, definition: SymbolRef) -> Option<Value> {
        let (facts, symbol) = (self.world.facts(definition.file), &self.world[definition]);
        let is_built_up = || {
            symbol.value.is_some_and(|it| matches!(facts[it], Expr::Object(_)))
                || facts
                    .extensions
                    .iter()
                    .any(|it| facts.spelled_name(it.target) == Some(&symbol.name))
        };
        if !symbol.is_exported() || symbol.kind.is_data() && !is_built_up() {
            return None;
        }
        let value = self.value_of(&Named::symbol(definition, Rule::Scope));
        match symbol.kind {
            SymbolKind::Function if !symbol.name.starts_with(char::is_uppercase) => {
                let signature = self.signatures(&value).into_iter().next()?;
                Some(self.result(&signature, &signature.substitution))
            }
            SymbolKind::Function | SymbolKind::Class => Some(self.instance_of(&value)),
            _ => Some(value),
        }
    }
}
