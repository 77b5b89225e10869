//! Whether a value can be passed for a type.

use kg_languages::modules::standard::{ARRAY, FINAL};
use kg_languages::semantics::{Conformance, TypeFit};
use kg_model::SymbolKind;
use kg_model::facts::{ParameterKind, protocol};

use crate::syntax::engine::Engine;
use crate::syntax::value::{Head, Signature, Value};

/// How well a value suits a type, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::syntax) enum Fit {
    Yes,
    Boxed,
    Maybe,
    No,
}

impl Engine<'_> {
    pub fn fit(&mut self, value: &Value, ty: &Value) -> Fit {
        self.nested(|this| this.fit_plain(value.plain(), ty.plain())).unwrap_or(Fit::Maybe)
    }

    /// The class that wraps a primitive.
    pub fn boxed(&self, value: &Value) -> Option<&'static str> {
        let name = self.outside_name(value)?;
        self.semantics
            .standard
            .boxes
            .iter()
            .find(|(primitive, _)| *primitive == name)
            .map(|(_, class)| *class)
    }

    /// Whether a type of the project, of one of these kinds, may take `value` by converting it.
    pub fn may_convert(&mut self, value: &Value, kinds: &[SymbolKind]) -> bool {
        let converts = self.semantics.standard.converts;
        self.name_or_kind(value)
            .is_some_and(|from| kinds.iter().any(|to| converts(from, to.as_str())))
            || self.declares_conversions(value)
    }

    pub fn declares_conversions(&mut self, ty: &Value) -> bool {
        matches!(self.semantics.overloads.fit, TypeFit::Exact { .. })
            && !self.protocol_signatures(ty, protocol::CONVERT).is_empty()
    }

    fn fit_plain(&mut self, value: &Value, ty: &Value) -> Fit {
        let mode = self.semantics.overloads.fit;
        let as_reference = if self.boxed(value).is_some() { Fit::Boxed } else { Fit::Yes };
        match (value, ty) {
            (_, Value::Unknown | Value::Opaque | Value::Unexplained(None)) => Fit::Maybe,
            (Value::Either(parts), _) => {
                parts.iter().map(|part| self.fit(part, ty)).max().unwrap_or(Fit::No)
            }
            (_, Value::Either(parts)) => {
                parts.iter().map(|part| self.fit(value, part)).min().unwrap_or(Fit::No)
            }
            (_, Value::All(parts)) => {
                parts.iter().map(|part| self.fit(value, part)).max().unwrap_or(Fit::No)
            }
            (_, Value::Parameter(generic)) => {
                let bounds = self.bounds(*generic);
                bounds
                    .iter()
                    .map(|bound| self.fit(value, bound))
                    .max()
                    .unwrap_or(as_reference)
                    .max(as_reference)
            }
            (Value::Function(_), _) => self.fit_function(value, ty),
            _ if self.outside_name(ty) == Some(self.semantics.standard.root_type) => as_reference,
            (Value::Unknown | Value::Opaque | Value::Unexplained(_), _) => Fit::Maybe,
            _ if value.is_outside() => Fit::Maybe,
            (Value::Null, _) if self.boxed(ty).is_some() => Fit::No,
            (Value::Null, _) if mode != TypeFit::Structural || *ty == Value::Null => Fit::Yes,
            (_, Value::Null) => Fit::No,
            (_, Value::Instance(head, _) | Value::Unexplained(Some(head))) => {
                self.fit_named(value, ty, head)
            }
            (Value::Instance(Head::Symbol(_), _), Value::Function(_))
                if mode == TypeFit::TypeArguments && self.signatures(value).is_empty() =>
            {
                Fit::No
            }
            _ if self.is_final(value) => Fit::No,
            _ => Fit::Maybe,
        }
    }

    fn fit_function(&mut self, function: &Value, ty: &Value) -> Fit {
        let mode = self.semantics.overloads.fit;
        if matches!(mode, TypeFit::Exact { .. }) && self.differs_in_shape(function, ty) {
            return Fit::No;
        }
        let (given, wanted) = (self.signatures(function), self.signatures(ty));
        let count = |signature: &Signature| self.world[signature.callable].parameters.len();
        match (&given[..], wanted.first()) {
            ([lambda], Some(wanted)) if lambda.symbol.is_none() && mode != TypeFit::Structural => {
                let is_variadic = |signature: &Signature| {
                    self.world[signature.callable]
                        .parameters
                        .iter()
                        .any(|p| p.kind == ParameterKind::Variadic)
                };
                let optional = self.world[lambda.callable].parameters.iter();
                let optional = optional.filter(|it| it.kind == ParameterKind::Optional).count();
                if (count(lambda) - optional..=count(lambda)).contains(&count(wanted))
                    || is_variadic(lambda)
                    || is_variadic(wanted)
                {
                    Fit::Yes
                } else {
                    Fit::No
                }
            }
            (_, Some(_)) => Fit::Yes,
            _ if mode == TypeFit::TypeArguments
                && self.outside_name(ty) == Some(self.semantics.standard.root_type) =>
            {
                Fit::Yes
            }
            _ if self.is_final(ty)
                || mode != TypeFit::Structural
                    && ty.symbol().is_some_and(|ty| !self.world[ty].kind.is_interface()) =>
            {
                Fit::No
            }
            _ => Fit::Maybe,
        }
    }

    fn fit_named(&mut self, value: &Value, ty: &Value, head: &Head) -> Fit {
        let mode = self.semantics.overloads.fit;
        if let Some(ancestor) = self.as_type(value, head) {
            return match (ancestor.arguments(), ty.arguments()) {
                ([given], [wanted]) if self.outside_name(ty) == Some(ARRAY) => {
                    let is_primitive = self.boxed(given).is_some() || self.boxed(wanted).is_some();
                    let is_inferred = matches!(mode, TypeFit::Exact { .. })
                        && matches!(wanted, Value::Parameter(_));
                    match is_primitive && given.is_known() {
                        true if is_inferred || given.head() == wanted.head() => Fit::Yes,
                        true => Fit::No,
                        false => self.fit(given, wanted),
                    }
                }
                (given, wanted) if mode == TypeFit::TypeArguments => {
                    let fits = given.iter().zip(wanted).map(|(a, b)| self.fit_argument(a, b));
                    fits.max().unwrap_or(Fit::Yes)
                }
                _ if matches!(mode, TypeFit::Exact { .. })
                    && self.differs_in_arguments(&ancestor, ty) =>
                {
                    Fit::No
                }
                _ => Fit::Yes,
            };
        }
        if matches!(mode, TypeFit::Exact { .. }) && self.has_conversion(value, ty) {
            return Fit::Boxed;
        }
        if let [Some(from), Some(to)] = [value, ty].map(|it| self.name_or_kind(it))
            && (self.semantics.standard.converts)(from, to)
        {
            return Fit::Boxed;
        }
        let twin =
            self.boxed(value).or_else(|| self.unboxed(value).filter(|_| self.boxed(ty).is_some()));
        if let Some(twin) = twin {
            let twin = self.standard_instance(twin, []);
            return if self.is_subtype(&twin, ty) { Fit::Boxed } else { Fit::No };
        }
        if self.is_final(value) && mode != TypeFit::Structural
            || self.is_final(ty) && value.head().is_some()
        {
            return Fit::No;
        }
        if mode == TypeFit::Structural {
            return if *value == Value::Null { Fit::No } else { Fit::Maybe };
        }
        // Only a type from outside can have supertypes that kg does not know.
        let ancestry = self.ancestry(value);
        let is_open = |ancestor: &Value| {
            matches!(
                ancestor,
                Value::Unknown | Value::Unexplained(_) | Value::Instance(Head::Foreign(_), _)
            )
        };
        let is_unlisted = matches!(head, Head::Foreign(_))
            && ancestry.iter().any(|ancestor| self.outside_name(ancestor).is_some());
        let may_be = self.outside_name(ty).is_some()
            && self.semantics.members.conformance != Conformance::Impls
            && (is_unlisted || ancestry.iter().any(is_open));
        if may_be && self.outside_name(value) != Some(self.semantics.standard.root_type)
            || ancestry.contains(&Value::Unknown)
        {
            Fit::Maybe
        } else {
            Fit::No
        }
    }

    /// By heads alone, since a bound may mention its own parameter. Variance is not known.
    fn fit_argument(&mut self, given: &Value, wanted: &Value) -> Fit {
        let bounds = match wanted {
            Value::Parameter(generic) => self.bounds(*generic),
            _ => vec![wanted.clone()],
        };
        let bare = |it: &Value| Some(Value::Instance(it.head()?.clone(), [].into()));
        let fits = bounds.iter().filter_map(bare).map(|bound| match self.fit(given, &bound) {
            Fit::No if bare(given).is_some_and(|it| self.fit(&bound, &it) != Fit::No) => Fit::Maybe,
            Fit::Boxed => Fit::Yes,
            fit => fit,
        });
        fits.max().unwrap_or(Fit::Yes)
    }

    fn name_or_kind<'v>(&'v self, value: &'v Value) -> Option<&'v str> {
        self.outside_name(value).or_else(|| Some(self.world[value.symbol()?].kind.as_str()))
    }

    fn is_final(&self, value: &Value) -> bool {
        value.symbol().is_some_and(|symbol| {
            !self.world.is_project(symbol)
                && self.world[symbol].decorators.iter().any(|mark| mark == FINAL)
        })
    }

    fn unboxed(&self, value: &Value) -> Option<&'static str> {
        let name = self.outside_name(value)?;
        self.semantics
            .standard
            .boxes
            .iter()
            .find(|(_, class)| *class == name)
            .map(|(primitive, _)| *primitive)
    }
}
