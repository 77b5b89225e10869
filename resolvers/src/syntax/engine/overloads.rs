//! Choosing among functions of one name, by the number and the types of the arguments.

use kg_languages::modules::{ExprRef, In};
use kg_model::facts::{Expr, ExprIx, ParameterKind, protocol};
use kg_model::{SymbolIx, SymbolKind};

use super::Engine;
use super::fit::Fit;
use crate::syntax::value::{Head, Signature, Value};

pub(super) struct Argument {
    /// Its place in the call.
    pub index: usize,
    pub expr: ExprIx,
    /// The parameter that takes it, if any does.
    pub parameter: Option<usize>,
}

/// An overload that the arguments do not rule out.
struct Applicable {
    signature: Signature,
    /// For each argument, the type that it must have and how well it does.
    wanted: Vec<Value>,
    fits: Vec<Fit>,
    /// Whether each is of that very type, where the language goes by that.
    exact: Vec<bool>,
    /// Its last arguments are packed into an array.
    packs: bool,
}

impl Applicable {
    /// Compilers try exact arguments, then boxing, then packing.
    fn phase(&self) -> u8 {
        if self.packs { 2 } else { u8::from(self.fits.contains(&Fit::Boxed)) }
    }

    fn is_more_exact(&self, other: &Self) -> bool {
        self.exact != other.exact && self.exact.iter().zip(&other.exact).all(|(a, b)| a >= b)
    }

    fn doubts(&self) -> usize {
        self.fits.iter().filter(|&&fit| fit == Fit::Maybe).count()
    }
}

impl Engine<'_> {
    /// The best signature, then the others that may be meant.
    pub(super) fn choose_overload(
        &mut self,
        mut signatures: Vec<Signature>,
        call: ExprRef,
        via_type: bool,
    ) -> Vec<Signature> {
        self.keep_by_constness(&mut signatures, call);
        if signatures.len() <= 1 && !self.rules.inherits_overloads {
            return signatures;
        }
        let mut applicable: Vec<_> = signatures
            .iter()
            .filter_map(|signature| self.applicable(signature, call, via_type))
            .collect();
        if applicable.is_empty() {
            if self.rules.inherits_overloads && self.may_inherit_from_outside(&signatures) {
                return Vec::new();
            }
            let takes_count = |signature: &Signature| {
                self.has_arity(signature, &self.arguments(signature, call, via_type))
            };
            // Where overloads are inherited, the one that fits may be in a base from outside.
            if self.rules.inherits_overloads || signatures.iter().any(takes_count) {
                signatures.retain(takes_count);
            }
            signatures.truncate(if self.rules.overloads_by_type { signatures.len() } else { 1 });
            return signatures;
        }
        if !self.rules.overloads_by_type {
            return vec![applicable.swap_remove(0).signature];
        }
        self.drop_overridden(&mut applicable);
        // Doubt about an argument that every overload takes alike decides nothing.
        for place in 0..applicable[0].fits.len() {
            if applicable
                .iter()
                .all(|other| same_type(other.wanted.get(place), applicable[0].wanted.get(place)))
            {
                applicable
                    .iter_mut()
                    .filter_map(|each| each.fits.get_mut(place))
                    .for_each(|fit| *fit = Fit::Yes);
            }
        }
        applicable.sort_by_key(|each| (each.doubts(), each.phase()));
        let rank = (applicable[0].doubts(), applicable[0].phase());
        let mut best = 0;
        for index in 1..applicable.len() {
            let challenger = &applicable[index];
            if (challenger.doubts(), challenger.phase()) == rank
                && self.is_more_specific(challenger, &applicable[best])
            {
                best = index;
            }
        }
        let best = applicable.remove(best);
        let mut chosen = vec![self.overriding(&best.signature, &signatures).clone()];
        for other in applicable {
            let may_win = match (best.doubts(), other.doubts()) {
                (0, 0) if other.phase() != best.phase() => false,
                (0, 0) if self.rules.doubts_ties => !self.is_more_specific(&best, &other),
                (0, 0) => self.rules.has_traits,
                (0, _) if best.is_more_exact(&other) && !best.exact.contains(&false) => false,
                // What is not known may be a primitive, which the best would have to box.
                (0, _)
                    if other
                        .wanted
                        .iter()
                        .zip(&other.fits)
                        .any(|(ty, &fit)| fit == Fit::Maybe && self.boxed(ty).is_some()) =>
                {
                    true
                }
                (0, _) => {
                    other.phase() < best.phase()
                        || other.phase() == best.phase() && self.is_more_specific(&other, &best)
                }
                _ => true,
            };
            chosen.extend(may_win.then_some(other.signature));
        }
        chosen
    }

    fn may_inherit_from_outside(&mut self, signatures: &[Signature]) -> bool {
        let is_method = |it: &&Signature| {
            it.symbol.is_some_and(|symbol| self.world[symbol].kind == SymbolKind::Method)
        };
        let receiver =
            signatures.iter().find(is_method).and_then(|it| it.substitution.this.as_ref());
        let ancestry = receiver.map(|receiver| self.ancestry(receiver)).unwrap_or_default();
        ancestry.iter().any(|ancestor| matches!(ancestor.head(), Some(Head::Foreign(_))))
    }

    /// An override takes the default arguments of the method that it overrides.
    fn overriding<'s>(&self, best: &'s Signature, all: &'s [Signature]) -> &'s Signature {
        let callable = &self.world[best.callable];
        let has_defaults = callable.parameters.iter().any(|it| it.kind == ParameterKind::Optional);
        let owner = |it: &Signature| it.symbol.map(|symbol| self.world.parent(symbol));
        let overrides = |it: &&Signature| {
            let own = &self.world[it.callable];
            own.spelling == callable.spelling
                && own.parameters.iter().all(|it| it.kind != ParameterKind::Optional)
                && it.symbol.is_some_and(|it| self.world[it].kind == SymbolKind::Method)
                && owner(it) != owner(best)
        };
        let is_possible = has_defaults && self.rules.has_implicit_receivers;
        all.iter().take_while(|&it| is_possible && it != best).find(overrides).unwrap_or(best)
    }

    pub(super) fn arguments(
        &self,
        signature: &Signature,
        call: ExprRef,
        via_type: bool,
    ) -> Vec<Argument> {
        let (Expr::Call { arguments, .. } | Expr::New { arguments, .. }) = &self.world[call] else {
            return Vec::new();
        };
        let parameters = &self.world[signature.callable].parameters;
        let variadic =
            parameters.iter().position(|parameter| parameter.kind == ParameterKind::Variadic);
        // One that is given by name takes nothing more.
        let is_named = |place: usize, it: ExprIx| match &self.world[In(call.0, it)] {
            Expr::Keyword { name, .. } => *name == parameters[place].name,
            _ => false,
        };
        let variadic = variadic.filter(|&place| {
            !self.rules.has_implicit_receivers
                || !arguments.iter().take(place + 1).any(|&it| is_named(place, it))
        });
        let skipped = usize::from(self.passed_receiver(signature, call, via_type).is_some());
        if self.rules.labels_arguments {
            return self.labelled_arguments(signature, In(call.0, arguments));
        }
        let argument = |(index, &expr): (usize, &ExprIx)| match self.world[In(call.0, expr)] {
            Expr::Keyword { ref name, value } if name == protocol::TRAILING => {
                Argument { index, expr: value, parameter: parameters.len().checked_sub(1) }
            }
            Expr::Keyword { ref name, value } => {
                let by_name = parameters.iter().position(|parameter| parameter.name == name);
                let rest = parameters
                    .iter()
                    .rposition(|parameter| parameter.kind == ParameterKind::Variadic);
                Argument { index, expr: value, parameter: by_name.or(rest) }
            }
            _ => {
                let place = (index - skipped).min(variadic.unwrap_or(usize::MAX));
                Argument { index, expr, parameter: (place < parameters.len()).then_some(place) }
            }
        };
        arguments.iter().enumerate().skip(skipped).map(argument).collect()
    }

    /// Arguments keep the order of their parameters. The standard types are listed without labels.
    fn labelled_arguments(&self, signature: &Signature, written: In<&[ExprIx]>) -> Vec<Argument> {
        let (world, file) = (self.world, signature.callable.0);
        let parameters = &world[signature.callable].parameters;
        let has_labels = file != self.dialect.standard;
        let labelled = |expr| match &world[In(written.0, expr)] {
            Expr::Keyword { name, value } => (name.as_str(), *value),
            _ => ("", expr),
        };
        let mut next = 0usize;
        let argument = |(index, &expr): (usize, &ExprIx)| {
            let (label, expr) = labelled(expr);
            let packed = next.checked_sub(1).filter(|&last| {
                parameters[last].kind == ParameterKind::Variadic
                    && (label.is_empty() || !has_labels)
            });
            let mut left = next..parameters.len();
            let parameter = packed.or_else(|| match label {
                _ if !has_labels => left.next(),
                protocol::TRAILING => {
                    let later = written.1.get(index + 1).map(|&it| labelled(it).0);
                    let open = left.take_while(|&it| later != Some(&parameters[it].name));
                    let is_function = |ty| matches!(world[In(file, ty)], Expr::Function(_));
                    let mut each = open.clone();
                    (each.find(|&it| parameters[it].kind == ParameterKind::Required))
                        .or_else(|| {
                            open.clone().find(|&it| parameters[it].ty.is_some_and(is_function))
                        })
                        .or_else(|| open.last())
                }
                _ => left.find(|&it| parameters[it].name == label),
            });
            next = parameter.map_or(next, |taken| taken + 1);
            Argument { index, expr, parameter }
        };
        written.1.iter().enumerate().map(argument).collect()
    }

    fn has_arity(&self, signature: &Signature, arguments: &[Argument]) -> bool {
        let mut parameters = self.world[signature.callable].parameters.iter().enumerate();
        arguments.iter().all(|argument| argument.parameter.is_some())
            && parameters.all(|(index, parameter)| {
                let given = arguments.iter().filter(|it| it.parameter == Some(index)).count();
                match parameter.kind {
                    ParameterKind::Variadic => true,
                    _ if given > 1 && self.rules.has_implicit_receivers => false,
                    kind => given > 0 || kind == ParameterKind::Optional,
                }
            })
    }

    pub(super) fn is_applicable(
        &mut self,
        signature: &Signature,
        call: ExprRef,
        via_type: bool,
    ) -> bool {
        self.applicable(signature, call, via_type).is_some()
    }

    fn applicable(
        &mut self,
        signature: &Signature,
        call: ExprRef,
        via_type: bool,
    ) -> Option<Applicable> {
        let arguments = self.arguments(signature, call, via_type);
        let is_strict = self.rules.matches_exactly;
        if !self.has_arity(signature, &arguments)
            || is_strict && !self.takes_generics(signature, call)
        {
            return None;
        }
        let parameters = &self.world[signature.callable].parameters;
        let mut packs = parameters.last().is_some_and(|last| last.kind == ParameterKind::Variadic);
        let (mut wanted, mut fits, mut exact) = (Vec::new(), Vec::new(), Vec::new());
        if let Some((receiver, taken)) = self.passed_to_extension(signature, call, via_type) {
            fits.push(Some(self.fit(&receiver, &taken)).filter(|&fit| fit != Fit::No)?);
            exact.push(is_strict && self.is_exact(&receiver, &taken, signature));
            wanted.push(taken);
        }
        for argument in &arguments {
            let declared = self.parameter_type(signature, argument);
            let mut ty = self.substitute_known(&declared, signature);
            let value = self.value(In(call.0, argument.expr));
            // An array may be passed in place of the arguments that it would hold.
            if packs
                && arguments.len() == parameters.len()
                && arguments.last().is_some_and(|last| last.index == argument.index)
                && self.rules.overloads_by_type
            {
                let array = self.standard_instance("[]", [ty.clone()]);
                if self.fit(&value, &array) == Fit::Yes {
                    (ty, packs) = (array, false);
                }
            }
            // A variadic parameter that is given by name takes all its arguments in one array.
            if self.rules.compares_type_arguments
                && argument
                    .parameter
                    .is_some_and(|it| parameters[it].kind == ParameterKind::Variadic)
                && self.outside_name(&value) == Some("[]")
                && self.fit(&value, &ty) == Fit::No
            {
                ty = self.standard_instance("[]", [ty]);
            }
            let fit = Some(self.fit(&value, &ty)).filter(|&fit| fit != Fit::No)?;
            let is_exact = is_strict && self.is_exact(&value, &ty, signature);
            // Such a language has no phases: any conversion is weighed against any other.
            fits.push(if is_strict && fit == Fit::Boxed { Fit::Yes } else { fit });
            exact.push(is_exact);
            wanted.push(ty);
        }
        Some(Applicable { signature: signature.clone(), wanted, fits, exact, packs })
    }

    /// A parameter's type with the receiver's generics, where those are known.
    fn substitute_known(&mut self, declared: &Value, signature: &Signature) -> Value {
        let mut known = (*signature.substitution).clone();
        known.parameters.retain(|(_, value)| value.is_known());
        self.substitute(declared, &known)
    }

    /// Subtypes come first, so a later method with the same parameters is one that they override.
    fn drop_overridden(&mut self, applicable: &mut Vec<Applicable>) {
        let mut kept: Vec<Applicable> = Vec::new();
        for next in applicable.drain(..) {
            let owner = |each: &Applicable| {
                each.signature.symbol.map(|symbol| (symbol.file, self.world[symbol].parent))
            };
            // Extensions of one type may differ only in constraints that kg does not weigh.
            let extended = |each: &Applicable| {
                let symbol = &self.world[each.signature.symbol?];
                (self.rules.extensions_add_bases && symbol.parent == Some(SymbolIx::MODULE))
                    .then_some(&symbol.qualified_name)
            };
            let overrides = |earlier: &Applicable| {
                !self.rules.has_traits
                    && extended(earlier).is_none_or(|name| Some(name) != extended(&next))
                    && owner(earlier) != owner(&next)
                    && earlier.packs == next.packs
                    && earlier
                        .wanted
                        .iter()
                        .zip(&next.wanted)
                        .all(|(a, b)| same_type(Some(a), Some(b)) || are_functions(a, b))
            };
            if !kept.iter().any(overrides) {
                kept.push(next);
            }
        }
        *applicable = kept;
    }

    fn is_more_specific(&mut self, this: &Applicable, other: &Applicable) -> bool {
        if this.is_more_exact(other) || other.is_more_exact(this) {
            return this.is_more_exact(other);
        }
        let mut is_narrower = |a: &Applicable, b: &Applicable| {
            a.wanted.iter().zip(&b.wanted).all(|(a, b)| a == b || self.fit(a, b) == Fit::Yes)
        };
        match (is_narrower(this, other), is_narrower(other, this)) {
            (false, false) if self.rules.matches_exactly && !this.exact.contains(&false) => {
                let [this, other] = [this, other].map(|it| &self.world[it.signature.callable]);
                this.generics.len() < other.generics.len()
            }
            // Of two that take the same, the one that is not generic or needs fewer defaults.
            (true, true) if self.rules.doubts_ties => {
                let [this, other] = [this, other].map(|it| &self.world[it.signature.callable]);
                (this.generics.len(), this.parameters.len())
                    < (other.generics.len(), other.parameters.len())
            }
            (narrower, wider) => narrower && !wider,
        }
    }
}

/// Each function type is a value of its own, so two that are written alike still differ.
fn are_functions(a: &Value, b: &Value) -> bool {
    matches!((a, b), (Value::Function(_), Value::Function(_)))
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
