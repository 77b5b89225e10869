//! Choosing among the functions of one name, by the steps of the language's `OverloadRules`.

mod accessors;
mod arity;
mod by_type;
mod constness;
mod exact;
mod farther;
pub mod fit;
mod inherited;
mod labels;
mod most_specific;

use kg_languages::modules::ExprRef;
use kg_languages::semantics::{CalleeStep, Constness, OverloadFilter, Ranking};
use kg_model::facts::ExprIx;

use self::fit::Fit;
use crate::syntax::engine::Engine;
use crate::syntax::value::{Named, Signature, Value};

/// A use that may mean more overloads than this stays unresolved. Otherwise n such uses of n
/// overloads would need n × n edges.
pub(in crate::syntax) const MAX_OVERLOADS: usize = 256;

pub(in crate::syntax) struct Argument {
    /// Its place in the call.
    pub index: usize,
    pub expr: ExprIx,
    /// The parameter that takes it, if any does.
    pub parameter: Option<usize>,
}

/// An overload that the arguments do not rule out.
pub(in crate::syntax) struct Applicable {
    signature: Signature,
    /// For each argument, the type that it must have and how well it does.
    wanted: Vec<Value>,
    fits: Vec<Fit>,
    /// Whether each is of that very type, where the language goes by that.
    exact: Vec<bool>,
    /// Its last arguments are packed into an array.
    packs: bool,
}

impl Engine<'_> {
    /// The callee of `call`, whose `name` means `named`.
    pub fn choose_callee(&mut self, mut named: Named, call: ExprRef, name: ExprRef) -> Named {
        for step in self.semantics.overloads.callee {
            let better = match step {
                CalleeStep::TraitImplementation => self.implementation_for(call, name),
                CalleeStep::Farther | CalleeStep::FartherOrDoubted
                    if !self.is_unfit(&named, call) =>
                {
                    None
                }
                CalleeStep::Farther => self.farther_callee(call, name),
                CalleeStep::FartherOrDoubted => {
                    self.farther_callee(call, name).or_else(|| Some(self.doubted(named.clone())))
                }
                CalleeStep::MethodOrAccessor => self.method_or_accessor(&named, call),
            };
            named = better.unwrap_or(named);
        }
        named
    }

    /// The best signature, then the others that may be meant.
    pub fn choose_overload(
        &mut self,
        mut signatures: Vec<Signature>,
        call: ExprRef,
        via_type: bool,
    ) -> Vec<Signature> {
        let rules = &self.semantics.overloads;
        if let Constness::OfReceiver { pointer_suffix } = rules.constness {
            self.keep_by_constness(&mut signatures, call, pointer_suffix);
        }
        if signatures.len() <= 1 && !rules.set.spans_supertypes() {
            return signatures;
        }
        let mut applicable: Vec<_> =
            signatures.iter().filter_map(|it| self.applicable(it, call, via_type)).collect();
        if applicable.is_empty() {
            return self.closest_overloads(signatures, call, via_type);
        }
        for ranking in rules.ranking {
            match *ranking {
                Ranking::First => applicable.truncate(1),
                Ranking::DropOverridden => self.drop_overridden(&mut applicable),
                Ranking::MostSpecific(ties) => self.keep_most_specific(&mut applicable, ties),
                Ranking::InheritedDefaults => {
                    applicable[0].signature =
                        self.overriding(&applicable[0].signature, &signatures).clone();
                }
            }
        }
        applicable.into_iter().map(|it| it.signature).collect()
    }

    pub fn applicable(
        &mut self,
        signature: &Signature,
        call: ExprRef,
        via_type: bool,
    ) -> Option<Applicable> {
        let arguments = self.arguments(signature, call, via_type);
        let mut found = Applicable {
            signature: signature.clone(),
            wanted: Vec::new(),
            fits: Vec::new(),
            exact: Vec::new(),
            packs: false,
        };
        let passes = self.semantics.overloads.filters.iter().all(|filter| match filter {
            OverloadFilter::Arity => self.has_arity(signature, &arguments),
            OverloadFilter::TypeArgumentCount => self.takes_generics(signature, call),
            OverloadFilter::Types => self.fit_arguments(&mut found, &arguments, call, via_type),
            OverloadFilter::Exactness => {
                self.mark_exact(&mut found, &arguments, call, via_type);
                true
            }
        });
        passes.then_some(found)
    }

    /// What a call may still mean when no overload is applicable.
    fn closest_overloads(
        &mut self,
        mut signatures: Vec<Signature>,
        call: ExprRef,
        via_type: bool,
    ) -> Vec<Signature> {
        let set = self.semantics.overloads.set;
        // Where overloads are inherited, the one that fits may be in a base from outside.
        if set.spans_supertypes() && self.may_inherit_from_outside(&signatures) {
            return Vec::new();
        }
        let takes_count = |it: &Signature| self.has_arity(it, &self.arguments(it, call, via_type));
        if set.spans_supertypes() || signatures.iter().any(takes_count) {
            signatures.retain(takes_count);
        }
        if !set.are_functions() {
            signatures.truncate(1);
        }
        signatures
    }
}

/// Whether two parameter types are the same once generics are erased.
pub(in crate::syntax) fn same_type(a: Option<&Value>, b: Option<&Value>) -> bool {
    match (a.map(Value::plain), b.map(Value::plain)) {
        (Some(Value::Parameter(_)), Some(Value::Parameter(_))) => true,
        (Some(Value::Instance(a, inner_a)), Some(Value::Instance(b, inner_b))) => {
            let both_applied = inner_a.len() == 1
                && inner_b.len() == 1
                && inner_a[0].is_known()
                && inner_b[0].is_known();
            a == b && (!both_applied || same_type(inner_a.first(), inner_b.first()))
        }
        (a, b) => a == b,
    }
}
