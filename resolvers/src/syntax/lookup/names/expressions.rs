//! What a name, a member or a path means, and why that is believed.

use kg_languages::HasSpec;
use kg_languages::modules::{ExprRef, In};
use kg_languages::semantics::{Qualifier, Want};
use kg_model::facts::{Expr, Meaning};
use kg_model::{Rule, SymbolKind, SymbolRef, UnresolvedReason};

use crate::syntax::engine::Engine;
use crate::syntax::value::{Named, Value};

impl Engine<'_> {
    /// What the name, member or path at `at` means. Any other expression is just a value.
    pub fn named(&mut self, at: ExprRef, want: Want) -> Named {
        self.named_for(at, want, None)
    }

    /// As [`Self::named`]. Of very many overloads, only those that `call` may mean are listed.
    pub fn named_for(&mut self, at: ExprRef, want: Want, call: Option<ExprRef>) -> Named {
        let resolve = |this: &mut Self| {
            let named = this.resolve_for(at, want, call);
            this.framework_meaning(at, want, &named).unwrap_or(named)
        };
        let named = self.memoised(|memos| &mut memos.names, (at, want), resolve);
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

    /// Whether the expression is a cast, or names something whose type is written out.
    pub fn is_declared(&mut self, object: ExprRef) -> bool {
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

    pub fn resolve(&mut self, at: ExprRef, want: Want) -> Named {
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
                    !self.world.is_project(it)
                        && self.semantics.standard.hidden_members.contains(&name.as_str())
                };
                let is_open = member.first().is_none_or(is_hidden) && want != Want::Type;
                let scope = scope.filter(|_| is_open);
                let added =
                    scope.and_then(|it| self.added_member(&receiver, In(file, it), name, want));
                added.unwrap_or(member)
            }
            &Expr::Path { qualifier, ref name } => {
                let qualifier = In(file, qualifier);
                // `<Disc as Shape>::area`.
                if let Expr::All(sides) = &self.world[qualifier]
                    && let [ty, interface] = &self.types(file, sides)[..]
                {
                    let implemented = self.trait_member(ty, interface, name, want);
                    return implemented
                        .unwrap_or_else(|| self.member(&interface.clone().class(), name, want))
                        .by(Rule::Static);
                }
                let receiver = match self.semantics.names.qualifier {
                    Qualifier::Value => self.value(qualifier),
                    Qualifier::Type => match self.ty(qualifier) {
                        module @ Value::Module(_) => module,
                        ty => ty.class(),
                    },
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
}
