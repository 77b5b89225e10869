//! Rust: `use` and `extern crate`.

use kg_model::facts::{Expr, ExprIx, Meaning};

use super::Rust;
use super::attribute::Attributes;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

impl Extractor<'_, Rust> {
    pub(super) fn use_declaration(&mut self, node: Node<'_>) -> Option<()> {
        let known = self.facts.imports.len();
        self.use_tree(node.field("argument")?, None, node.child("visibility_modifier").is_some());
        self.note_if_internal(node, known);
        Some(())
    }

    /// `item` has added the imports after the first `known`.
    pub(super) fn note_if_internal(&mut self, item: Node<'_>, known: usize) {
        let is_internal = |it: Node<'_>| it.text() != "pub" || Attributes::of(item).is_hidden();
        if item.child("visibility_modifier").is_some_and(is_internal) {
            let sources = self.facts.imports[known..].iter().map(|it| it.source);
            self.facts.internal_reexports.extend(sources);
        }
    }

    pub(super) fn extern_crate(&mut self, node: Node<'_>) -> Option<()> {
        let name = node.field("name")?;
        let target = self.add(Expr::Module(name.text().into()));
        let reexported = node.child("visibility_modifier").is_some();
        self.bind(
            node.field("alias").unwrap_or(name).text(),
            Meaning::Alias { target, reexported },
        );
        let known = self.facts.imports.len();
        self.import(target, name, false, false);
        self.note_if_internal(node, known);
        Some(())
    }

    /// `prefix` is the path before the braces that hold `node`, with its last name.
    fn use_tree(
        &mut self,
        node: Node<'_>,
        prefix: Option<(ExprIx, &str)>,
        public: bool,
    ) -> Option<()> {
        match node.kind() {
            "use_list" => {
                for item in node.children() {
                    self.descend(item, |this| this.use_tree(item, prefix, public));
                }
            }
            "scoped_use_list" => {
                let prefix = node.field("path").map_or(prefix, |path| self.use_path(path, prefix));
                self.use_tree(node.field("list")?, prefix, public);
            }
            "use_wildcard" => {
                let (source, _) =
                    node.first().map_or(prefix, |path| self.use_path(path, prefix))?;
                self.glob(source, node, public);
                self.import(source, node, false, false);
            }
            _ => {
                let path = if node.is("use_as_clause") { node.field("path")? } else { node };
                let (target, name) = self.use_path(path, prefix)?;
                let at = path.field("name").unwrap_or(path);
                self.alias(node.field("alias").map_or(name, Node::text), target, at, public);
                self.import(target, at, false, false);
            }
        }
        Some(())
    }

    fn use_path<'t>(
        &mut self,
        path: Node<'t>,
        prefix: Option<(ExprIx, &'t str)>,
    ) -> Option<(ExprIx, &'t str)> {
        if path.is("self") && prefix.is_some() {
            return prefix;
        }
        let nested = std::iter::successors(Some(path), |path| path.field("path"));
        let mut segments: Vec<_> =
            nested.map(|path| (path.field("name").unwrap_or(path), path)).collect();
        segments.reverse();
        segments.into_iter().fold(prefix, |before, (name, whole)| {
            let expr = match before {
                Some((qualifier, _)) => {
                    self.add(Expr::Path { qualifier, name: name.text().into() })
                }
                None if whole != name => self.add(Expr::Module(name.text().into())),
                None => self.path_start(name),
            };
            Some((expr, name.text()))
        })
    }
}
