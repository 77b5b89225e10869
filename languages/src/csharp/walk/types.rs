//! C#: names, and the types that they spell.

use kg_model::facts::{Expr, ExprIx, ScopeKind};
use kg_model::{Name, ReferenceKind};

use super::{CSharp, children_of, identifier};
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

const MAX_SPELLING_CHARACTERS: usize = 200;

impl Extractor<'_, CSharp> {
    pub(super) fn type_of(&mut self, node: Node<'_>) -> ExprIx {
        match node.kind() {
            "identifier" if node.text() == "dynamic" => ExprIx::UNKNOWN,
            "identifier" | "generic_name" => self.simple_name(None, node, ReferenceKind::Type),
            "qualified_name" | "member_access_expression" | "alias_qualified_name" => {
                let outer = match node.field("alias") {
                    Some(alias) if alias.text() == "global" => self.add(Expr::Namespace("".into())),
                    _ => self.ty(node.first()),
                };
                let Some(name) = node.field("name") else { return ExprIx::UNKNOWN };
                self.simple_name(Some(outer), name, ReferenceKind::Type)
            }
            "predefined_type" => self.builtin(node.text(), &[]),
            "array_type" => {
                let element = self.ty(node.field("type"));
                self.values(node.items("rank"));
                self.builtin("[]", &[element])
            }
            "pointer_type" => {
                let pointee = self.ty(node.field("type"));
                self.builtin("*", &[pointee])
            }
            // Only of a built-in type does the text say that `?` wraps it.
            "nullable_type" if node.first().is_some_and(is_value_keyword) => {
                let inner = self.ty(node.first());
                self.builtin("Nullable`1", &[inner])
            }
            "nullable_type" | "ref_type" | "scoped_type" => self.ty(node.field("type")),
            "tuple_type" => {
                let items = node.children().map(|item| {
                    (item.field("name").map(identifier), self.instance(item.field("type")))
                });
                let items = items.collect();
                self.object(items, true)
            }
            "function_pointer_type" => {
                self.types(node.children().map(|part| match part.role() {
                    "returns" => part,
                    _ => part.field("type").unwrap_or(part),
                }));
                ExprIx::UNKNOWN
            }
            _ => ExprIx::UNKNOWN,
        }
    }

    /// `Name` or `Name<T>`, maybe after a dot. Only a type's name includes its arity.
    pub(super) fn simple_name(
        &mut self,
        object: Option<ExprIx>,
        node: Node<'_>,
        kind: ReferenceKind,
    ) -> ExprIx {
        let name_node = node.child("identifier").unwrap_or(node);
        let mut name = Name::from(identifier(name_node));
        if let Some(list) = node.child("type_argument_list").filter(|_| kind == ReferenceKind::Type)
        {
            // In `typeof(Map<,>)`, only the commas are there to count.
            let commas = list.all_children().filter(|part| part.text() == ",").count();
            name = with_arity(&name, commas + 1);
        }
        let base = match object {
            Some(object) => self.member(object, &name),
            // Before C# 14, `field` in a property could only be a member of that name.
            None if name == "field"
                && self.bound(&name).is_some_and(|it| Some(it) == self.state.backing_field) =>
            {
                let name = self.name_at(&name, node.start());
                self.add(Expr::Label { owner: self.here.this, name })
            }
            None => self.name_at(&name, node.start()),
        };
        self.refer(base, kind, name_node);
        let arguments = self.types(children_of(node, "type_argument_list"));
        self.apply(base, arguments)
    }

    /// A member that syntax uses without naming it, and that no extension can supply.
    pub(super) fn implied_member(&mut self, object: ExprIx, name: &str) -> ExprIx {
        self.add(Expr::Member { object, name: name.into(), scope: None })
    }

    /// An anonymous object, or a tuple, whose items are also called `Item1` and so on.
    pub(super) fn object(&mut self, items: Vec<(Option<&str>, ExprIx)>, is_tuple: bool) -> ExprIx {
        self.restoring(|this| {
            let scope = this.open(ScopeKind::Members);
            for (index, (name, value)) in items.into_iter().enumerate() {
                let numbered = is_tuple.then(|| item_name(index));
                for name in name.into_iter().chain(numbered.as_deref()) {
                    this.bind_local(name, 0, value);
                }
            }
            this.add(Expr::Object(scope))
        })
    }
}

pub(super) fn item_name(index: usize) -> String {
    format!("Item{}", index + 1)
}

/// As .NET names it: types of one name differ by the number of their type parameters.
pub(super) fn with_arity(name: &str, arity: usize) -> Name {
    if arity == 0 { name.into() } else { ecow::eco_format!("{name}`{arity}") }
}

/// A type's text without spaces.
pub(super) fn spelled(ty: Node<'_>) -> String {
    ty.text().chars().filter(|c| !c.is_whitespace()).take(MAX_SPELLING_CHARACTERS).collect()
}

fn is_value_keyword(ty: Node<'_>) -> bool {
    ty.is("predefined_type") && !matches!(ty.text(), "string" | "object")
}
