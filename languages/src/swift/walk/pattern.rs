//! Swift: patterns, and the conditions that bind names.

use kg_model::ReferenceKind;
use kg_model::facts::{Expr, ExprIx, Projection};

use super::types::is_type;
use super::{Swift, unquoted};
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

impl Extractor<'_, Swift> {
    /// With `binds`, a bare name is a new variable, which holds from the offset `from`.
    pub(super) fn pattern(&mut self, node: Node<'_>, subject: ExprIx, binds: bool, from: u32) {
        let parts: Vec<_> = node.all_children().filter(|part| !part.is_comment()).collect();
        self.descend(node, |this| this.pattern_parts(&parts, subject, binds, from));
    }

    /// One clause of an `if`, a `guard` or a `while`. The grammar gives it no node.
    pub(super) fn condition(&mut self, parts: &[Node<'_>]) {
        let (Some(first), Some(last)) = (parts.first(), parts.last()) else { return };
        if !first.is("value_binding_pattern") && first.text() != "case" {
            self.values(parts.iter().copied().filter(|part| !part.kind().is_empty()));
            return;
        }
        // `if let name` only unwraps what the name already means.
        let equals = parts.iter().position(|part| part.text() == "=").unwrap_or(parts.len());
        let (pattern, rest) = parts.split_at(equals);
        let (declared, pattern) = match pattern.split_last() {
            Some((&last, before)) if last.is("type_annotation") => {
                (Some(self.instance(last)), before)
            }
            _ => (None, pattern),
        };
        let source = rest.get(1).or(pattern.last()).copied();
        let value = self.value_as(source, declared.unwrap_or(ExprIx::UNKNOWN));
        self.pattern_parts(pattern, declared.unwrap_or(value), false, last.end());
    }

    fn pattern_parts(
        &mut self,
        mut parts: &[Node<'_>],
        subject: ExprIx,
        mut binds: bool,
        from: u32,
    ) {
        while let [first, rest @ ..] = parts
            && (first.is("value_binding_pattern") || first.text() == "case" && !rest.is_empty())
        {
            (binds, parts) = (binds || first.is("value_binding_pattern"), rest);
        }
        while let [rest @ .., last] = parts
            && last.text() == "?"
        {
            parts = rest;
        }
        let open = parts.iter().position(|part| part.text() == "(").unwrap_or(parts.len());
        let (head, items) = parts.split_at(open);
        let shape = match *head {
            [] => None,
            [only] if only.is("pattern") => return self.pattern(only, subject, binds, from),
            [name] if name.is("simple_identifier") && binds && items.is_empty() => {
                self.bind_local(unquoted(name), from, subject);
                return;
            }
            [first, .., ty] if is_type(ty) => {
                let value = self.instance(ty);
                return self.pattern(first, value, binds, from);
            }
            [.., dot, name] if dot.text() == "." => {
                let owner = match head.first().filter(|first| first.is("user_type")) {
                    Some(&ty) => self.instance(ty),
                    None => subject,
                };
                let owner = self.add(Expr::TypeOf(owner));
                let case = self.member(owner, unquoted(name));
                Some(self.refer(case, ReferenceKind::Value, name))
            }
            _ => {
                for &part in head.iter().filter(|part| !part.kind().is_empty()) {
                    self.value_as(part, subject);
                }
                Some(ExprIx::UNKNOWN)
            }
        };
        let items = || items.iter().filter(|item| item.is("pattern"));
        let is_grouping = items().nth(1).is_none();
        for (&item, index) in items().zip(0u32..) {
            let part = match shape {
                Some(shape) => {
                    let field = ecow::eco_format!("{index}");
                    self.add(Expr::Destructure { subject, shape, field })
                }
                None if is_grouping => subject,
                None => self.project(subject, Projection::Item(index)),
            };
            self.pattern(item, part, binds, from);
        }
    }
}
