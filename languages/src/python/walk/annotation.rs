//! Python: type annotations, and the forms of `typing` that are more than generic classes.

use kg_model::ReferenceKind;
use kg_model::facts::{Expr, ExprIx, Literal, ParameterKind};

use super::{Python, last_name};
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

/// Forms that mean their first argument.
const TRANSPARENT: &[&str] =
    &["Annotated", "ClassVar", "Final", "Required", "NotRequired", "ReadOnly"];
const OTHER_FORMS: &[&str] = &["Optional", "Union", "Callable", "Tuple", "Literal"];

impl Extractor<'_, Python> {
    pub(super) fn annotation(&mut self, node: Node<'_>) -> ExprIx {
        match node.kind() {
            "type" | "parenthesized_expression" => self.ty(node.first()),
            "identifier" | "attribute" if last_name(node) == "Self" => self.here.this,
            "identifier" | "attribute" if last_name(node) == "Any" => ExprIx::UNKNOWN,
            "identifier" | "attribute" => {
                let name = self.value(node);
                self.reclassify(name, ReferenceKind::Type);
                name
            }
            "member_type" => {
                let outer = self.ty(node.first());
                self.use_member(outer, node.children().last(), ReferenceKind::Type)
            }
            "union_type" | "binary_operator" => {
                let sides = self.types(node.children());
                self.add(Expr::Either(sides))
            }
            "string" => self.quoted_annotation(node).unwrap_or(ExprIx::UNKNOWN),
            "subscript" | "generic_type" => self.subscripted(node),
            _ => self.value(node),
        }
    }

    /// Whether a subscript can only be a type, even outside an annotation.
    pub(super) fn is_typing_form(node: Node<'_>) -> bool {
        TRANSPARENT.contains(&last_name(node)) || OTHER_FORMS.contains(&last_name(node))
    }

    fn quoted_annotation(&mut self, node: Node<'_>) -> Option<ExprIx> {
        let content = node.child("string_content")?;
        if content.text().chars().all(|c| c.is_alphanumeric() || c == '_')
            && content.text() != "Self"
        {
            return Some(self.use_name(content, ReferenceKind::Type));
        }
        let tree = node.tree.reparse("(", content.start()..content.end(), ")")?;
        let statement = tree.root().first().filter(|_| tree.first_error.is_none())?;
        Some(self.ty(statement.first()))
    }

    fn subscripted(&mut self, node: Node<'_>) -> ExprIx {
        let arguments: Vec<_> = match node.child("type_parameter") {
            Some(list) => list.children().filter_map(Node::first).collect(),
            None => node.fields("subscript").collect(),
        };
        let first = arguments.first().copied();
        match last_name(node) {
            form if TRANSPARENT.contains(&form) => {
                let ty = self.ty(first);
                for metadata in arguments.into_iter().skip(1) {
                    let (on, value) = (self.here.symbol, self.value(metadata));
                    // The `Depends(connect)` of `Annotated[Db, Depends(connect)]` describes a
                    // parameter, a field or an alias.
                    if self.state.parameter.is_some() || !self.facts[on].kind.is_function() {
                        self.annotate(on, self.state.parameter, value, metadata);
                    }
                }
                ty
            }
            "Optional" | "Union" => {
                let mut options = self.types(arguments.into_iter()).into_vec();
                if last_name(node) == "Optional" {
                    options.push(self.literal(Literal::Null));
                }
                self.add(Expr::Either(options.into()))
            }
            "Literal" => {
                let options = self.values(arguments.into_iter());
                let value = self.add(Expr::Either(options));
                self.add(Expr::TypeOf(value))
            }
            "Type" | "type" => {
                let instance = self.instance(first);
                let class = self.add(Expr::TypeOf(instance));
                self.add(Expr::TypeOf(class))
            }
            "Tuple" | "tuple" if arguments.last().is_some_and(|last| last.is("ellipsis")) => {
                let element = self.ty(first);
                self.builtin("tuple", &[element])
            }
            "Tuple" | "tuple" => {
                let items = self.types(arguments.into_iter());
                self.add(Expr::Tuple(items))
            }
            "Callable" => self.restoring(|this| {
                let callable = this.open_function();
                match first.filter(|list| list.is("list")) {
                    Some(list) => {
                        for ty in this.types(list.children()) {
                            this.add_parameter("", Some(ty), ParameterKind::Required);
                        }
                    }
                    None => this.add_parameter("", None, ParameterKind::Variadic),
                }
                this.facts[callable].returns = Some(this.ty(arguments.get(1).copied()));
                this.add(Expr::Function(callable))
            }),
            _ => {
                let base = self.ty(node.first());
                let arguments = self.types(arguments.into_iter());
                self.apply(base, arguments)
            }
        }
    }
}
