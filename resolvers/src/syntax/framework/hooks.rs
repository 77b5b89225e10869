//! Where the engine asks the frameworks about what the language alone does not explain.

use std::rc::Rc;

use kg_languages::modules::{ExprRef, In};
use kg_languages::semantics::Want;
use kg_model::facts::Expr;
use kg_model::{FrameworkId, Rule, UnresolvedReason};

use super::{Code, Meaning, Type};
use crate::syntax::engine::Engine;
use crate::syntax::value::{Found, Named, Value};

impl Engine<'_> {
    /// What a framework makes of a name or a member, which to the language means `named`.
    pub fn framework_meaning(&mut self, at: ExprRef, want: Want, named: &Named) -> Option<Named> {
        let (world, frameworks) = (self.world, self.frameworks);
        let is_settled = match named {
            Named::Symbols(found) => world.is_project(found.candidates[0].symbol),
            Named::Value(value) => value.is_known() && !value.is_outside(),
            Named::Unknown(_) => false,
        };
        if frameworks.is_empty() || is_settled {
            return None;
        }
        match &world[at] {
            Expr::Name { name, .. } => frameworks.iter().find_map(|it| {
                as_named((it.spec.bare_name?)(&mut Code::in_hook(self), at, name)?, it.id)
            }),
            _ if want == Want::Type => None,
            Expr::Member { object, name, .. } | Expr::Path { qualifier: object, name } => {
                let receiver = self.value(In(at.0, *object));
                self.framework_member(&receiver, name)
            }
            // `owner` of a label is the receiver that a bare `title` has inside a method.
            &Expr::Label { owner, name } if self.local_value(In(at.0, name)).is_none() => {
                let receiver = self.value(In(at.0, owner));
                self.framework_member(&receiver, world.facts(at.0).spelled_name(name)?)
            }
            _ => None,
        }
    }

    pub fn framework_result(&mut self, at: ExprRef) -> Option<Value> {
        self.frameworks.iter().find_map(|it| {
            let (hook, mut code) = (it.spec.result?, Code::in_hook(self));
            let call = code.call(at)?;
            Some(hook(&mut code, &call)?.0)
        })
    }

    pub(super) fn framework_member(&mut self, receiver: &Value, name: &str) -> Option<Named> {
        let frameworks = self.frameworks;
        let mut known = receiver.alternatives().iter().filter(|it| it.is_known());
        known.find_map(|receiver| {
            frameworks.iter().find_map(|it| {
                let hook = it.spec.member?;
                as_named(hook(&mut Code::in_hook(self), &Type(receiver.clone()), name)?, it.id)
            })
        })
    }
}

fn as_named(Meaning { symbol, gives }: Meaning, framework: FrameworkId) -> Option<Named> {
    let gives = gives.map(|it| it.0);
    if symbol.is_none() && gives == Some(Value::Unknown) {
        return Some(Named::Unknown(UnresolvedReason::UnknownReceiver));
    }
    let Some(symbol) = symbol else { return gives.map(Named::Value) };
    Some(Named::Symbols(Rc::new(Found { gives, ..Found::of(symbol, Rule::Framework(framework)) })))
}
