//! Members that a dynamic language finds only at run time: through a forwarding method, a descriptor
//! or a subclass.

use kg_languages::modules::{ExprRef, In, ScopeRef};
use kg_languages::semantics::{Subclasses, Undeclared, Want};
use kg_model::facts::{Expr, Meaning, ScopeKind, protocol};
use kg_model::{SymbolKind, SymbolRef};

use crate::syntax::engine::Engine;
use crate::syntax::value::{Named, Value};

/// The subclasses are not searched for a name that more methods have than this.
const MAX_NAMESAKES: usize = 64;

impl Engine<'_> {
    /// A member of the value to which `receiver` hands the names that it lacks.
    pub fn forwarded_member(&mut self, receiver: &Value, name: &str, want: Want) -> Option<Named> {
        let (world, ancestry) = (self.world, self.ancestry(receiver));
        let mut scopes = ancestry.iter().filter_map(|it| world.members(it.symbol()?));
        let scope = scopes.find(|&it| world.bindings(it, protocol::FORWARD).next().is_some())?;
        // A base from outside may have the name itself, and then nothing is forwarded.
        self.is_all_in_sight(&ancestry).then(|| self.forwarded_from(scope, name, want))?
    }

    /// The same for the scope of a module or a class.
    pub fn forwarded_from(&mut self, scope: ScopeRef, name: &str, want: Want) -> Option<Named> {
        let binding = self.world.bindings(scope, protocol::FORWARD).next()?;
        let Meaning::Local(target) = self.world[binding].meaning else { return None };
        let target = self.value(In(scope.0, target));
        let member = self.nested(|this| this.member(&target, name, want))?;
        member.first().is_some_and(|it| self.world.is_project(it)).then_some(member)
    }

    /// After `price = Money()` in a class's body, reading `price` gives what `Money.__get__` returns.
    /// On the class, that is usually the descriptor itself, so both count.
    pub fn through_descriptor(&mut self, given: ExprRef, value: Value) -> Value {
        let (world, methods) = (self.world, self.semantics.standard.protocol_methods);
        let Expr::Call { callee, .. } = world[given] else { return value };
        let facts = world.facts(given.0);
        let is_in_class_body = matches!(facts[facts.root_of(callee)],
            Expr::Name { scope, .. } if facts[scope].kind == ScopeKind::Members);
        let may_be_one = is_in_class_body
            && methods.iter().any(|it| it.0 == protocol::READ)
            && value.symbol().is_some_and(|it| world.is_project(it));
        match may_be_one.then(|| self.through_protocol(&value, protocol::READ)).flatten() {
            Some(read) => Value::either([read, value]),
            None => value,
        }
    }

    /// The setter that assigning to the member `at` runs.
    pub fn bound_setter(&mut self, at: ExprRef) -> Option<SymbolRef> {
        let Expr::Member { object, name, .. } = &self.world[at] else { return None };
        let (receiver, name) = (self.value(In(at.0, *object)), protocol::setter(name));
        let mut parts = receiver.alternatives().iter();
        parts.find_map(|it| self.declared_member(it, &name, Want::Method, false)?.first())
    }

    /// For `self.render` in a class without such a member, the methods of that name in its subclasses.
    pub fn supplied_by_subclasses(&mut self, at: ExprRef) -> Vec<SymbolRef> {
        let world = self.world;
        let Expr::Member { object, name, .. } = &world[at] else { return Vec::new() };
        let undeclared = self.semantics.members.undeclared;
        if !matches!(undeclared, Undeclared::RunTime { subclasses: Subclasses::Searched, .. }) {
            return Vec::new();
        }
        let receiver = self.value(In(at.0, *object));
        if !matches!(receiver, Value::This(_)) || receiver.symbol().is_none() {
            return Vec::new();
        }
        let ancestry = self.ancestry(&receiver);
        if !self.is_all_in_sight(&ancestry) {
            return Vec::new();
        }
        let mut methods = world.methods_named(self.file, name, MAX_NAMESAKES).to_vec();
        methods.retain(|&method| {
            let class = world.parent(method).filter(|&it| world[it].kind == SymbolKind::Class);
            class.is_some_and(|class| {
                // A setter has its property's name, and is not bound to it.
                let class = Value::instance(class, []);
                self.is_subtype(&class, &receiver)
                    && self.member(&class, name, Want::Value).first() == Some(method)
            })
        });
        methods
    }

    /// Whether kg knows every member of these types.
    fn is_all_in_sight(&self, ancestry: &[Value]) -> bool {
        ancestry.iter().all(|it| match self.outside_name(it) {
            Some(name) => self.semantics.standard.empty_bases.contains(&name),
            None => it.symbol().is_some(),
        })
    }
}
