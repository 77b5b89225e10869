//! Finding the member of a value, by the steps of the language's `MemberLookup`.

pub mod ancestry;
mod callbacks;
mod companions;
mod conformances;
mod deref;
mod extension_functions;
pub mod extensions;
mod getters;
mod inherited_overloads;
mod mixins;
mod namesakes;
mod nominal;
mod protocols;
mod prototypes;
mod run_time;
mod traits;
mod typed_fields;
mod undeclared;

use std::rc::Rc;

use kg_languages::modules::ScopeRef;
use kg_languages::modules::standard::POINTER;
use kg_languages::semantics::{Addition, Fallback, MemberStep, OutsideResults, TypeStep, Want};
use kg_model::facts::protocol;
use kg_model::{Rule, UnresolvedReason};

use crate::syntax::engine::Engine;
use crate::syntax::value::{Found, Named, Value};

/// One search for a member.
#[derive(Clone, Copy)]
pub(in crate::syntax) struct MemberSearch<'s> {
    pub receiver: &'s Value,
    pub name: &'s str,
    pub want: Want,
    pub via_type: bool,
}

impl MemberSearch<'_> {
    /// A function's own members are the static ones of the class that it constructs.
    fn is_static(&self) -> bool {
        self.via_type || matches!(self.receiver, Value::Function(_))
    }

    /// The name under which an extension lists what was copied to the receiver's side.
    fn copied(&self) -> &'static str {
        let is_instance = !self.is_static() && matches!(self.receiver.plain(), Value::Instance(..));
        if is_instance { protocol::COPIED_TO_INSTANCES } else { protocol::COPIED }
    }
}

impl Engine<'_> {
    pub fn member(&mut self, receiver: &Value, name: &str, want: Want) -> Named {
        match receiver {
            Value::Unknown | Value::Null => Named::Unknown(UnresolvedReason::UnknownReceiver),
            Value::Opaque if self.semantics.members.outside_results == OutsideResults::External => {
                Named::Value(Value::Opaque)
            }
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
            Value::Function(_) | Value::Class(_) if self.is_prototype(name) => {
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
                None => self.missing_member(ty, name, want, true),
            },
            _ => self
                .instance_member(receiver, name, want)
                .unwrap_or_else(|| self.missing_member(receiver, name, want, false)),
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
        let steps = self.semantics.members.steps;
        let mut named =
            self.nested(|this| steps.iter().find_map(|&step| this.member_step(step, search)))??;
        if let (Named::Symbols(found), true) = (&mut named, via_type) {
            Rc::make_mut(found).via_type = true;
        }
        Some(named)
    }

    /// A member of `owner` itself, and not of its supertypes.
    pub fn own_member(&mut self, owner: &Value, search: MemberSearch<'_>) -> Option<Named> {
        self.semantics.members.in_type.iter().find_map(|step| match step {
            TypeStep::AssociatedType => self.associated_generic(owner, search),
            TypeStep::ImplsForOutsideType => self.impls_for_outside_type(owner, search),
            TypeStep::Replacements => self.replacing_member(owner, search),
            TypeStep::Body => {
                let declared = self.body_member(owner, search)?;
                Some(self.filled_in(&declared, owner, search).unwrap_or(declared))
            }
            TypeStep::BodyWithAddedOverloads => self.body_with_added_overloads(owner, search),
            TypeStep::Extensions => self.member_of_extensions(owner, search),
            TypeStep::Conformances => self.conformance_member(owner, search),
            TypeStep::NestedTypesApart => self.type_declared_apart(owner, search),
        })
    }

    /// What code in `scope` can use on `receiver` although its type has no such member.
    pub fn added_member(
        &mut self,
        receiver: &Value,
        scope: ScopeRef,
        name: &str,
        want: Want,
    ) -> Option<Named> {
        self.semantics.members.additions.iter().find_map(|addition| match addition {
            Addition::Getters(prefixes) => self.getter(receiver, name, want, prefixes),
            Addition::ExtensionFunctions => {
                self.extension_functions(receiver, scope, name, want).into_iter().next()
            }
        })
    }

    fn member_step(&mut self, step: MemberStep, search: MemberSearch<'_>) -> Option<Named> {
        match step {
            MemberStep::Nearest => self.nearest_member(search),
            MemberStep::NearestTyped => self.nearest_typed_member(search),
            MemberStep::AllOverloads => self.all_overloads(search),
            MemberStep::OwnThenTraits => self.own_or_trait_member(search),
            MemberStep::Blanket => self.blanket_member(search),
            MemberStep::OwnThenMixins => self.own_or_mixin_member(search),
            MemberStep::ClassMixins => self.class_mixin_member(search),
            MemberStep::CompanionCall => self.companion_function(search),
            MemberStep::Companion => self.companion_member(search),
        }
    }

    /// A member that neither the receiver's type nor its supertypes declare.
    fn missing_member(
        &mut self,
        receiver: &Value,
        name: &str,
        want: Want,
        via_type: bool,
    ) -> Named {
        let mut receiver = receiver.clone();
        let found = self.semantics.members.fallbacks.iter().find_map(|fallback| match fallback {
            Fallback::Deref if via_type => None,
            Fallback::Deref => self.behind_pointers(&mut receiver, name, want),
            Fallback::RootType => {
                self.root_member(MemberSearch { receiver: &receiver, name, want, via_type: false })
            }
            Fallback::CopiedMembers => self.copied_member(&receiver, name, want),
            Fallback::Forwarded if via_type => None,
            Fallback::Forwarded => self.forwarded_member(&receiver, name, want),
            Fallback::MixinHost => self.supplied_by_host(&receiver, name, want),
            Fallback::IndexSignature { map_type } => self.indexed_member(&receiver, map_type),
        });
        found.unwrap_or_else(|| self.undeclared_member(&receiver, name, want))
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
}
