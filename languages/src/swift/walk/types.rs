//! Swift: types as they are written. An optional is the type that it wraps.

use kg_model::ReferenceKind;
use kg_model::facts::{BindingIx, Expr, ExprIx, ParameterKind};

use super::{Swift, unquoted};
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

/// The grammar files most types under the field `name`, so only their kind tells them apart.
pub(super) fn is_type(node: Node<'_>) -> bool {
    node.kind().ends_with("_type") && !node.is("lambda_function_type")
        || matches!(node.kind(), "metatype" | "type_pack_expansion" | "type_parameter_pack")
}

pub(super) fn type_in(node: Node<'_>) -> Option<Node<'_>> {
    node.children().find(|&part| is_type(part))
}

impl Extractor<'_, Swift> {
    pub(super) fn type_of(&mut self, node: Node<'_>) -> ExprIx {
        let inner = || node.children().filter(|&part| is_type(part));
        match node.kind() {
            "user_type" => self.dotted_type(node),
            "array_type" | "dictionary_type" => {
                let arguments = self.types(inner());
                self.builtin(if node.is("array_type") { "Array" } else { "Dictionary" }, &arguments)
            }
            "tuple_type" => match *self.types(node.children()) {
                [only] => only,
                ref items => self.add(Expr::Tuple(items.into())),
            },
            "protocol_composition_type" => {
                let parts = self.types(inner());
                self.add(Expr::All(parts))
            }
            "function_type" => self.restoring(|this| {
                let callable = this.open_function();
                let list = node.field("params");
                let single = list.filter(|list| !list.is("tuple_type"));
                let several = node.items("params").filter(|_| single.is_none());
                for parameter in single.into_iter().chain(several) {
                    let ty = this.ty(parameter);
                    this.add_parameter("", Some(ty), ParameterKind::Required);
                }
                let result = inner().last().filter(|&last| Some(last) != list);
                this.facts[callable].returns = Some(this.ty(result));
                this.add(Expr::Function(callable))
            }),
            "metatype" => {
                let ty = self.ty(node.first());
                self.metatype(ty)
            }
            _ => self.ty(type_in(node)),
        }
    }

    pub(super) fn generics(&mut self, node: Node<'_>) -> Vec<BindingIx> {
        let mut generics = Vec::new();
        let parameters = node.child("type_parameters").into_iter().flat_map(Node::children);
        for parameter in parameters.filter(|part| part.is("type_parameter")) {
            let name = parameter.descendants().find(|part| part.is("type_identifier"));
            let generic = self.bind_generic(name.map_or("", unquoted));
            let bounds = self.types(parameter.children().skip(1));
            self.constrain(generic, &bounds, None);
            generics.push(generic);
        }
        self.constraints(node);
        generics
    }

    /// A `where` clause, which may bound the generics of the current scope.
    pub(super) fn constraints(&mut self, node: Node<'_>) {
        let clause = node.child("type_constraints").into_iter().flat_map(Node::children);
        for constraint in clause.filter_map(Node::first) {
            let bound = self.ty(constraint.children().last());
            let name = constraint.field_text("constrained_type");
            if let Some(generic) = self.bound_in(self.here.scope, name) {
                self.constrain(generic, &[bound], None);
            }
        }
    }

    fn dotted_type(&mut self, node: Node<'_>) -> ExprIx {
        let mut ty = None;
        for part in node.children() {
            ty = Some(match (ty, unquoted(part)) {
                (Some(base), _) if part.is("type_arguments") => {
                    let arguments = self.types(part.children().filter(|&it| is_type(it)));
                    match self.facts.spelled_name(base) {
                        Some("Optional") => arguments.first().copied().unwrap_or(base),
                        _ => self.apply(base, arguments),
                    }
                }
                (Some(inner), "Type" | "Protocol") => self.metatype(inner),
                (Some(qualifier), name) => {
                    let path = self.add(Expr::Path { qualifier, name: name.into() });
                    self.refer(path, ReferenceKind::Type, part)
                }
                (None, "Self") => self.here.this,
                (None, name) => {
                    let name = self.name_at(name, part.start());
                    self.refer(name, ReferenceKind::Type, part)
                }
            });
        }
        ty.unwrap_or(ExprIx::UNKNOWN)
    }

    /// The type whose one value is `ty` itself.
    fn metatype(&mut self, ty: ExprIx) -> ExprIx {
        let instance = self.add(Expr::Instance(ty));
        let class = self.add(Expr::TypeOf(instance));
        self.add(Expr::TypeOf(class))
    }
}
