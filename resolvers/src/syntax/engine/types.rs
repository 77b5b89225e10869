//! The type that an expression spells.

use kg_languages::modules::{ExprRef, In, Module};
use kg_languages::semantics::{ObjectModel, SharedScopes};
use kg_model::facts::{Expr, ExprIx, protocol};
use kg_model::{FileIx, SymbolKind};

use super::Engine;
use crate::syntax::value::{Candidate, Head, Named, Value};

impl Engine<'_> {
    /// An instance of the type at `at`.
    pub fn ty(&mut self, at: ExprRef) -> Value {
        if at.1 == ExprIx::UNKNOWN {
            return Value::Unknown;
        }
        self.memoised(|memos| &mut memos.types, at, |this| this.evaluate_type(at).bounded())
            .unwrap_or(Value::Unknown)
    }

    pub fn types(&mut self, file: FileIx, exprs: &[ExprIx]) -> Vec<Value> {
        exprs.iter().map(|&expr| self.ty(In(file, expr))).collect()
    }

    pub fn symbol_type(&mut self, candidate: &Candidate, arguments: &[Value]) -> Value {
        let at = candidate.symbol;
        let symbol = &self.world[at];
        match (symbol.kind, symbol.value) {
            (SymbolKind::Module, _) => Value::Module(Module::File(at.file)),
            (SymbolKind::Namespace, _) => self
                .world
                .members(at)
                .map_or(Value::Unknown, |scope| Value::Module(Module::Inline(scope))),
            (kind, Some(aliased)) if kind == SymbolKind::Type || kind.is_data() => {
                let aliased = self.ty(In(at.file, aliased));
                let mut substitution = self.bind_generics(at, arguments);
                substitution.this.clone_from(&candidate.substitution.this);
                substitution.parameters.extend(candidate.substitution.parameters.iter().cloned());
                self.substitute(&aliased, &substitution)
            }
            // It keeps the type that it was asked of, which a call site may make concrete.
            _ if self.is_associated_type(at) => {
                Value::instance(at, candidate.substitution.this.clone())
            }
            _ => Value::instance(at, arguments.iter().cloned()),
        }
    }

    /// What constructing `class` gives.
    pub fn instance_of(&mut self, class: &Value) -> Value {
        match class {
            Value::Class(instance) => (**instance).clone(),
            Value::Module(_) if self.semantics.members.objects == ObjectModel::Classes => {
                class.clone()
            }
            // After `module.exports = Disc`, the module is the class.
            Value::Module(module) => match self.whole_module(*module) {
                Some(whole) => {
                    let class = self.value_of(&whole);
                    self.nested(|this| this.instance_of(&class)).unwrap_or(Value::Unknown)
                }
                None => class.clone(),
            },
            Value::Null | Value::Opaque | Value::Unexplained(None) => class.clone(),
            Value::Either(parts) => {
                Value::either(parts.iter().map(|part| self.instance_of(part)).collect::<Vec<_>>())
            }
            Value::All(parts) => {
                Value::all(parts.iter().map(|part| self.instance_of(part)).collect::<Vec<_>>())
            }
            Value::Function(signatures) => {
                signatures[0].symbol.map_or(Value::Unknown, |symbol| Value::instance(symbol, []))
            }
            _ => match self.protocol_signatures(class, protocol::CONSTRUCTOR).first() {
                Some(constructor) if constructor.symbol.is_none() => {
                    self.result(constructor, &constructor.substitution)
                }
                _ => Value::Unknown,
            },
        }
    }

    fn evaluate_type(&mut self, at: ExprRef) -> Value {
        let file = at.0;
        match self.world[at] {
            Expr::Builtin(ref name) if name == protocol::OPAQUE => Value::Opaque,
            Expr::Name { .. }
            | Expr::Member { .. }
            | Expr::Path { .. }
            | Expr::Symbol(_)
            | Expr::Builtin(_) => self.applied(at, &[]),
            Expr::Apply { base, ref arguments } => self.applied(In(file, base), arguments),
            Expr::Either(ref parts) => Value::either(self.types(file, parts)),
            Expr::All(ref parts) => Value::all(self.types(file, parts)),
            Expr::Tuple(ref items) => Value::Tuple(self.types(file, items).into()),
            Expr::Keyword { value, .. } | Expr::Constant(value) => self.ty(In(file, value)),
            Expr::Lookup { ty, ref name } => {
                let of = self.ty(In(file, ty));
                self.lookup_type(of, name)
            }
            // A comment's name that is not in scope may well be the project's all the same.
            Expr::Documented(ty) => Some(self.ty(In(file, ty)))
                .filter(|ty| !matches!(ty.head(), Some(Head::Foreign(_))))
                .unwrap_or(Value::Unknown),
            Expr::TypeOf(value) => self.value(In(file, value)),
            Expr::This(_) | Expr::Function(_) | Expr::Object(_) => self.value(at),
            _ => {
                let class = self.value(at);
                self.instance_of(&class)
            }
        }
    }

    /// The type that `base` names, with these generic arguments.
    fn applied(&mut self, base: ExprRef, arguments: &[ExprIx]) -> Value {
        match self.named_type(base) {
            Named::Symbols(found) => {
                let merged = match self.semantics.names.shared_scopes {
                    SharedScopes::MergedDeclarations => found.candidates.len(),
                    _ => 1,
                };
                let types = found.candidates[..merged].iter().map(|candidate| {
                    let arguments = self.arrange(candidate, base.0, arguments);
                    self.symbol_type(candidate, &arguments)
                });
                Value::all(types.collect::<Vec<_>>())
            }
            Named::Value(class) => match self.instance_of(&class) {
                Value::Instance(head, _) if !arguments.is_empty() => {
                    Value::Instance(head, self.types(base.0, arguments).into())
                }
                instance => instance,
            },
            Named::Unknown(_) => Value::Unknown,
        }
    }

    /// Puts named arguments, as in `Iterator<Item = T>`, in the place of their parameters.
    fn arrange(&mut self, candidate: &Candidate, file: FileIx, arguments: &[ExprIx]) -> Vec<Value> {
        let mut arranged = Vec::new();
        for &argument in arguments {
            let mut ty = self.ty(In(file, argument));
            // A bare `?` is its parameter's bound, which an unknown argument falls back to.
            if matches!(&self.world[In(file, argument)], Expr::Builtin(name) if name == protocol::WILDCARD)
            {
                let generic = self.generics(candidate.symbol).get(arranged.len()).copied();
                let is_bounded = generic.is_some_and(|generic| !self.bounds(generic).is_empty());
                ty = if is_bounded {
                    Value::Unknown
                } else {
                    self.standard_instance(self.semantics.standard.root_type, [])
                };
            }
            let Expr::Keyword { name, .. } = &self.world[In(file, argument)] else {
                arranged.push(ty);
                continue;
            };
            if let Some(place) = self
                .generics(candidate.symbol)
                .iter()
                .position(|&generic| self.world[generic].name == *name)
            {
                arranged.resize(arranged.len().max(place + 1), Value::Unknown);
                arranged[place] = ty;
            }
        }
        arranged
    }
}
