//! Calls that go through a member of the function itself, as JavaScript's `call` and `apply` are.

use kg_languages::modules::In;
use kg_languages::semantics::Want;
use kg_model::facts::{Reference, Usage};
use kg_model::{EdgeKind, Rule};

use super::Linker;
use crate::syntax::value::{Named, Value};

impl Linker<'_> {
    /// Links the `area` of `area.call(disc)` as a call. `next` is the site after it.
    pub(super) fn forwarded_call(&mut self, site: &Reference, next: Option<&Reference>) -> bool {
        let (world, at) = (self.engine.world, In(self.engine.file, site.expr));
        let call = next.filter(|it| it.usage == Usage::Call && site.usage != Usage::Call);
        let Some(call) =
            call.filter(|it| self.engine.may_forward_call(In(at.0, it.expr)) == Some(at))
        else {
            return false;
        };
        self.engine.begin_site();
        if self.engine.forwarded_to(In(at.0, call.expr)).is_none() {
            return false;
        }
        let named = self.engine.named(at, Want::Value);
        let (function, rule) = match (&named, self.engine.value_of(&named)) {
            (Named::Symbols(found), _) if found.candidates.len() == 1 => {
                (named.first(), found.rule)
            }
            (Named::Value(_), Value::Function(signatures)) => {
                (signatures[0].symbol, Rule::InferredType)
            }
            _ => return false,
        };
        let function =
            function.filter(|&it| world[it].kind.is_function() && !world[it].is_property);
        function.inspect(|&it| self.add_at(site, it, EdgeKind::Calls, rule)).is_some()
    }
}
