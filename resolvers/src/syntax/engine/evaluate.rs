//! The value of an expression.

use std::rc::Rc;

use kg_languages::modules::{ExprRef, In, Module, ScopeRef};
use kg_languages::semantics::{Branches, FunctionValue, SharedScopes, Want};
use kg_model::facts::{Expr, ExprIx, Literal, Projection};
use kg_model::{FileIx, SymbolKind, SymbolRef};

use super::Engine;
use super::generics::is_incomplete;
use crate::syntax::extensions::Extended;
use crate::syntax::value::{Candidate, Head, Named, Signature, Value};

/// A literal collection is typed by this many of its items.
const MAX_ITEMS_SAMPLED: usize = 4;

impl Engine<'_> {
    pub fn value(&mut self, at: ExprRef) -> Value {
        if at.1 == ExprIx::UNKNOWN {
            return Value::Unknown;
        }
        self.memoised(|memos| &mut memos.values, at, |this| this.evaluate(at).bounded())
            .unwrap_or(Value::Unknown)
    }

    pub fn values(&mut self, file: FileIx, exprs: &[ExprIx]) -> Vec<Value> {
        exprs.iter().map(|&expr| self.value(In(file, expr))).collect()
    }

    /// The value that a name has.
    pub fn value_of(&mut self, named: &Named) -> Value {
        let found = match named {
            Named::Symbols(found) if let Some(value) = &found.gives => return value.clone(),
            Named::Symbols(found) if found.is_accessor => {
                let getter = self.signatures_of(&found.candidates[0]).into_iter().next();
                return getter.map_or(Value::Unknown, |it| self.result(&it, &it.substitution));
            }
            Named::Symbols(found) => found,
            Named::Value(value) => return value.clone(),
            Named::Unknown(_) => return Value::Unknown,
        };
        let values: Vec<_> =
            found.candidates.iter().map(|candidate| self.symbol_value(candidate)).collect();
        let overloads = values.iter().map(|value| match value {
            Value::Function(signatures) => Some(signatures.iter().cloned()),
            _ => None,
        });
        match overloads.collect::<Option<Vec<_>>>() {
            _ if values.len() == 1 || found.is_union => Value::either(values),
            Some(overloads) => Value::Function(overloads.into_iter().flatten().collect()),
            None if self.semantics.names.shared_scopes == SharedScopes::MergedDeclarations => {
                Value::all(values)
            }
            None => values.into_iter().next().unwrap_or(Value::Unknown),
        }
    }

    pub fn signatures_of(&self, candidate: &Candidate) -> Vec<Signature> {
        let at = candidate.symbol;
        let signature = |&callable| Signature {
            callable: In(at.file, callable),
            symbol: Some(at),
            substitution: candidate.substitution.clone(),
        };
        self.world[at].callables.iter().map(signature).collect()
    }

    /// The receiver inside the members `scope`.
    pub fn this(&mut self, scope: ScopeRef) -> Value {
        let (world, file) = (self.world, scope.0);
        let owner = SymbolRef { file, symbol: world[scope].owner };
        let extensions = &world.facts(file).extensions;
        let this = if world.members(owner) == Some(scope) {
            self.own_instance(self.whole(owner))
        } else if let Ok(index) =
            extensions.binary_search_by_key(&scope.1, |extension| extension.members)
        {
            self.extension_target(In(file, &extensions[index]))
        } else {
            Value::Object(scope, Rc::default())
        };
        if this.is_known() { Value::This(Rc::new(this)) } else { this }
    }

    /// An instance of a standard type.
    pub fn standard_instance(
        &mut self,
        name: &str,
        arguments: impl IntoIterator<Item = Value>,
    ) -> Value {
        match self.standard(name, Want::Type).and_then(|named| named.first()) {
            Some(symbol) => Value::instance(symbol, arguments),
            None => Value::foreign(name),
        }
    }

    /// The name of a type that is not the project's.
    pub fn outside_name<'v>(&'v self, value: &'v Value) -> Option<&'v str> {
        match value.head()? {
            Head::Symbol(symbol) => {
                (!self.world.is_project(*symbol)).then(|| self.world[*symbol].name.as_str())
            }
            Head::Foreign(name) => Some(name),
        }
    }

    fn evaluate(&mut self, at: ExprRef) -> Value {
        let file = at.0;
        match self.world[at] {
            Expr::Unknown => Value::Unknown,
            Expr::Name { .. }
            | Expr::Member { .. }
            | Expr::Path { .. }
            | Expr::Label { .. }
            | Expr::Symbol(_)
            | Expr::Builtin(_) => {
                let named = self.named(at, self.want(at, false));
                self.value_of(&named)
            }
            Expr::Module(ref specifier) => {
                self.imported(self.modules.resolve_at(at, specifier), specifier)
            }
            Expr::Namespace(ref path) => self
                .dialect
                .namespaces
                .find(path)
                .map_or_else(|| Value::outside(path), Value::Module),
            Expr::First(ref choices) => {
                let mut value = Value::Unknown;
                for &choice in choices {
                    value = self.value(In(file, choice));
                    if value.is_known() && !value.is_outside() {
                        break;
                    }
                }
                value
            }
            Expr::ModuleFile { .. } => {
                self.modules.declared_module(at).map_or(Value::Unknown, Value::Module)
            }
            Expr::This(scope) => self.this(In(file, scope)),
            Expr::Super(scope) => {
                let this = self.this(In(file, scope));
                self.super_of(&this)
            }
            Expr::Literal(Literal::Null) => Value::Null,
            Expr::Literal(literal) => {
                self.standard_instance((self.semantics.standard.literal)(literal), [])
            }
            Expr::Text { .. } | Expr::Template(_) => {
                self.standard_instance((self.semantics.standard.literal)(Literal::String), [])
            }
            Expr::Call { .. } | Expr::New { .. } => {
                self.framework_result(at).unwrap_or_else(|| self.call_result(at))
            }
            Expr::Keyword { value, .. } | Expr::Constant(value) => self.value(In(file, value)),
            Expr::Apply { base, .. } => match self.value(In(file, base)) {
                Value::Class(_) => self.ty(at).class(),
                function @ Value::Function(_) => function,
                container => self.subscript(at, &container),
            },
            Expr::Instance(ty) => self.ty(In(file, ty)),
            Expr::TypeOf(value) => self.value(In(file, value)).class(),
            Expr::Project { of, how } => {
                let of = self.value(In(file, of));
                self.project(&of, how)
            }
            Expr::Destructure { subject, shape, ref field } => {
                self.destructure(In(file, subject), In(file, shape), field)
            }
            Expr::Refine { value, by } => {
                let value = self.value(In(file, value));
                let is_generic =
                    value.symbol().is_some_and(|symbol| !self.generics(symbol).is_empty());
                if !is_generic || !is_incomplete(&value) {
                    return value;
                }
                let by = self.value(In(file, by));
                self.refine(&value, &by)
            }
            Expr::Lookup { .. } | Expr::Documented(_) => self.ty(at).class(),
            Expr::Either(ref parts) => {
                let parts = self.values(file, parts);
                parts.iter().for_each(|part| self.note_alternative(part));
                let union = Value::either(parts);
                self.common_supertype(&union).unwrap_or(union)
            }
            Expr::All(ref parts) => Value::all(self.values(file, parts)),
            Expr::Tuple(ref items) => Value::Tuple(self.values(file, items).into()),
            Expr::Collection { ref ty, ref items } => {
                let items = self.values(file, &items[..items.len().min(MAX_ITEMS_SAMPLED)]);
                self.collection(ty, items)
            }
            Expr::Operation(ref operands) => {
                let operands = self.values(file, operands);
                self.operation(operands)
            }
            Expr::Function(callable) => {
                let signature = Signature {
                    callable: In(file, callable),
                    symbol: None,
                    substitution: Rc::default(),
                };
                Value::Function([signature].into())
            }
            Expr::Object(scope) => Value::Object(In(file, scope), Rc::default()),
            Expr::Expected { call, argument } => self.expected(In(file, call), argument as usize),
            Expr::ParameterOf { function, index } => {
                let function = self.value(In(file, function));
                self.parameter_of(&function, index as usize)
            }
            Expr::Narrow { subject, ty, holds } => {
                let (subject, ty) = (self.value(In(file, subject)), self.ty(In(file, ty)));
                self.narrow(subject, ty, holds)
            }
        }
    }

    fn symbol_value(&mut self, candidate: &Candidate) -> Value {
        let (at, substitution) = (candidate.symbol, &candidate.substitution);
        let symbol = &self.world[at];
        match (symbol.kind, symbol.value) {
            (SymbolKind::Module, _) => Value::Module(Module::File(at.file)),
            (SymbolKind::Namespace, _) => self
                .world
                .members(at)
                .map_or(Value::Unknown, |scope| Value::Module(Module::Inline(scope))),
            (SymbolKind::Type, _) => self.symbol_type(candidate, &[]).class(),
            // A function that is given a type has that type's members and signatures first.
            (SymbolKind::Function, Some(declared)) => {
                let mut declared = self.value(In(at.file, declared));
                // A decorator that returns a function nearly always keeps the signature.
                if self.semantics.expressions.function_value == FunctionValue::Decorated
                    && !declared.symbol().is_some_and(|class| self.world.is_project(class))
                {
                    declared = Value::Unknown;
                }
                Value::all([declared, Value::Function(self.signatures_of(candidate).into())])
            }
            (kind, Some(given)) => {
                let mut value = self.value(In(at.file, given));
                if kind == SymbolKind::Field {
                    value = self.through_descriptor(In(at.file, given), value);
                }
                let value = self.field(at, value);
                let value = self
                    .substitute(if kind.is_data() { &value } else { value.plain() }, substitution);
                let is_extended = kind.is_data()
                    && !self.extensions_of(Extended::Type(Head::Symbol(at))).is_empty();
                if is_extended {
                    Value::All([Value::instance(at, []), value].into())
                } else {
                    value
                }
            }
            (kind, None) if kind.is_type() => Value::instance(at, []).class(),
            _ => match self.signatures_of(candidate).as_slice() {
                [] => Value::Unknown,
                [getter, ..] if symbol.is_property => self.result(getter, &getter.substitution),
                signatures => Value::Function(signatures.into()),
            },
        }
    }

    fn collection(&mut self, ty: &str, items: Vec<Value>) -> Value {
        let is_map = self
            .standard(ty, Want::Type)
            .and_then(|named| named.first())
            .is_some_and(|map| self.world[map].generics.len() == 2);
        if !is_map {
            return self.standard_instance(ty, [Value::either(items)]);
        }
        let [keys, values] = [0, 1].map(|side| {
            Value::either(
                items
                    .iter()
                    .map(|pair| self.project(pair, Projection::Item(side)))
                    .collect::<Vec<_>>(),
            )
        });
        self.standard_instance(ty, [keys, values])
    }

    fn operation(&mut self, operands: Vec<Value>) -> Value {
        let names: Vec<_> = operands.iter().map(|operand| self.outside_name(operand)).collect();
        if let Some(name) = (self.semantics.standard.operation)(&names) {
            return self.standard_instance(name, []);
        }
        // In `2 * interval`, the literal takes the type of the other side.
        let is_plain_number = |operand: &Value| {
            self.outside_name(operand) == Some((self.semantics.standard.literal)(Literal::Integer))
        };
        let decisive = operands.iter().find(|operand| !is_plain_number(operand));
        decisive.or(operands.first()).cloned().unwrap_or(Value::Unknown)
    }

    fn narrow(&mut self, subject: Value, ty: Value, holds: bool) -> Value {
        if !ty.is_known() {
            return subject;
        }
        let is_kept = |this: &mut Self, part: &Value| {
            ty.alternatives().iter().any(|ty| this.is_subtype(part, ty)) == holds
        };
        let kept: Vec<_> =
            subject.alternatives().iter().filter(|part| is_kept(self, part)).cloned().collect();
        match kept.is_empty() {
            true if holds => ty,
            true => subject,
            false => Value::either(kept),
        }
    }

    fn common_supertype(&mut self, union: &Value) -> Option<Value> {
        let Value::Either(parts) = union else { return None };
        let first = match self.semantics.expressions.branches {
            Branches::Union => return None,
            Branches::CommonSupertype => parts.first()?,
        };
        let ancestry = self.ancestry(first);
        ancestry.into_iter().find(|ty| parts.iter().all(|part| self.is_subtype(part, ty)))
    }
}
