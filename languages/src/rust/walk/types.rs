//! Rust: types, paths and generics. References and pointers count as what they point to.

use kg_model::ReferenceKind;
use kg_model::facts::{BindingIx, Expr, ExprIx, Meaning, ParameterKind};

use super::Rust;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

impl Extractor<'_, Rust> {
    pub(super) fn type_of(&mut self, node: Node<'_>) -> ExprIx {
        match node.kind() {
            "primitive_type" => self.name(node),
            "type_identifier" | "identifier" | "scoped_type_identifier" | "scoped_identifier" => {
                self.path(node, ReferenceKind::Type)
            }
            "self" | "super" | "crate" => self.path_start(node),
            "generic_type" | "generic_type_with_turbofish" => {
                let base = self.ty(node.field("type"));
                let array = node.items("type_arguments").next().filter(|it| it.is("array_type"));
                match array.filter(|_| self.facts.spelled_name(base) == Some("SmallVec")) {
                    // `SmallVec<[Cart; 4]>` holds carts, and not arrays.
                    Some(array) => {
                        self.value(array.field("length"));
                        let element = self.ty(array.field("element"));
                        self.apply(base, [element].into())
                    }
                    None => self.with_type_arguments(base, node),
                }
            }
            "reference_type" | "pointer_type" | "higher_ranked_trait_bound" => {
                self.ty(node.field("type"))
            }
            "dynamic_type" | "abstract_type" => self.ty(node.field("trait")),
            "bracketed_type" => self.ty(node.first()),
            "bounded_type" | "qualified_type" => {
                let parts = self.types(node.children().filter(|part| !part.is("lifetime")));
                self.add(Expr::All(parts))
            }
            "type_binding" => {
                let value = self.ty(node.field("type"));
                self.keyword(node.field_text("name"), node, value)
            }
            "array_type" => {
                self.value(node.field("length"));
                let element = self.ty(node.field("element"));
                self.builtin("[]", &[element])
            }
            "tuple_type" | "unit_type" => match &*self.types(node.children()) {
                &[only] if !node.has_token(",") => only,
                items => self.add(Expr::Tuple(items.into())),
            },
            "function_type" => self.restoring(|this| {
                let callable = this.open_function();
                for parameter in node.items("parameters") {
                    let ty = this.ty(if parameter.is("parameter") {
                        parameter.field("type")
                    } else {
                        Some(parameter)
                    });
                    this.add_parameter("", Some(ty), ParameterKind::Required);
                }
                this.facts[callable].returns = Some(this.ty(node.field("return_type")));
                this.add(Expr::Function(callable))
            }),
            "macro_invocation" | "block" => {
                self.value(node);
                ExprIx::UNKNOWN
            }
            _ => ExprIx::UNKNOWN,
        }
    }

    /// A name or a path, whose last segment is used as `kind`.
    pub(super) fn path(&mut self, node: Node<'_>, kind: ReferenceKind) -> ExprIx {
        let Some(name) = node.field("name") else {
            return match node.text() {
                "Self" if kind == ReferenceKind::Type => self.here.this,
                "Self" => self.add(Expr::TypeOf(self.here.this)),
                "_" => ExprIx::UNKNOWN,
                _ => self.use_name(node, kind),
            };
        };
        let path = match node.field("path") {
            Some(qualifier) => {
                Expr::Path { qualifier: self.ty(qualifier), name: name.text().into() }
            }
            None => Expr::Module(name.text().into()),
        };
        let path = self.add(path);
        self.refer(path, kind, name)
    }

    pub(super) fn path_start(&mut self, node: Node<'_>) -> ExprIx {
        match node.kind() {
            // Spelled apart from the `self` that is a parameter.
            "self" => self.name_at("self::", node.start()),
            _ => self.name(node),
        }
    }

    pub(super) fn with_type_arguments(&mut self, base: ExprIx, node: Node<'_>) -> ExprIx {
        let arguments =
            self.types(node.items("type_arguments").filter(|part| !part.is("lifetime")));
        self.apply(base, arguments)
    }

    /// Binds an item's type parameters, with the bounds of its `where` clause too.
    pub(super) fn generics(&mut self, node: Node<'_>) -> Vec<BindingIx> {
        let mut generics = Vec::new();
        for parameter in node.items("type_parameters") {
            if matches!(parameter.kind(), "type_parameter" | "const_parameter") {
                let generic = self.bind_generic(parameter.field_text("name"));
                let bounds = self.types(parameter.items("bounds"));
                let default = parameter.field("default_type").map(|ty| self.ty(ty));
                self.constrain(generic, &bounds, default);
                generics.push(generic);
            }
        }
        for predicate in node.child("where_clause").into_iter().flat_map(Node::children) {
            let bounds = self.types(predicate.items("bounds"));
            let is_generic = |&found: &BindingIx| {
                matches!(self.facts[found].meaning, Meaning::TypeParameter { .. })
            };
            if let Some(generic) = self.bound(predicate.field_text("left")).filter(is_generic) {
                self.constrain(generic, &bounds, None);
            }
        }
        generics
    }
}

/// What the items of `impl … for ty` are named after.
pub(super) fn short_name(mut ty: Node<'_>) -> String {
    while let Some(inner) = match ty.kind() {
        "generic_type" | "reference_type" | "pointer_type" => ty.field("type"),
        "scoped_type_identifier" => ty.field("name"),
        "dynamic_type" => ty.field("trait"),
        "bounded_type" => ty.first(),
        _ => None,
    } {
        ty = inner;
    }
    ty.text().split_whitespace().collect()
}
