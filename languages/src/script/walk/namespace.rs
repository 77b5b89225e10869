//! TypeScript: namespaces, whose blocks merge, and the global scope that scripts share.

use kg_model::facts::{ScopeIx, ScopeKind, Visibility, protocol};
use kg_model::{Name, SymbolIx, SymbolKind};

use super::{Script, with_prefix};
use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

/// Each level repeats the whole path, so namespaces that nest deeper do not merge.
const MAX_PATH_BYTES: usize = 512;

/// A file without a top-level `import` or `export` declares its names for all files.
pub(super) fn is_script(root: Node<'_>) -> bool {
    !root.children().any(|it| matches!(it.kind(), "import_statement" | "export_statement"))
}

impl Extractor<'_, Script> {
    /// `namespace A.B { … }` is a block of `A` that exports a block of `B`.
    pub(super) fn namespace(&mut self, node: Node<'_>) -> Option<()> {
        let written = node.field("name")?;
        let mut segments: Vec<_> =
            written.descendants().filter(|it| it.kind().ends_with("identifier")).collect();
        segments.retain(|it| it.first().is_none());
        if segments.is_empty() {
            segments.push(written);
        }
        let wrappers = std::iter::successors(node.parent(), |it| it.parent()).take(2);
        let wrappers: Vec<_> = wrappers.take_while(|it| !it.is("statement_block")).collect();
        let is_ambient = wrappers.iter().any(|it| it.is("ambient_declaration"));
        let mut is_exported = wrappers.iter().any(|it| it.is("export_statement"));
        let was_ambient = self.state.is_ambient;
        self.state.is_ambient |= is_ambient;
        self.restoring(|this| {
            for (depth, &segment) in segments.iter().enumerate() {
                let Some(declaration) = Declaration::named(segment, node) else { continue };
                let symbol = this.declare(SymbolKind::Namespace, with_prefix(declaration));
                if depth > 0 {
                    (is_exported, this.facts[symbol].visibility) = (true, Visibility::Public);
                }
                // `declare module "name"` describes a module, and is no namespace.
                let path = this.path_of(segment.text(), is_exported || was_ambient);
                this.enter_block(symbol, path.filter(|_| !segment.is("string")));
            }
            let first = this.facts.symbols.len();
            this.values(node.items("body"));
            // What an ambient namespace declares is exported without the keyword.
            if this.state.is_ambient && !written.is("string") {
                let members = this.facts.symbols[first..].iter_mut();
                for member in members.filter(|it| it.parent == Some(this.here.symbol)) {
                    member.visibility = Visibility::Public;
                }
            }
        });
        self.state.is_ambient = was_ambient;
        Some(())
    }

    /// `declare global { … }`.
    pub(super) fn global_block(&mut self, body: Node<'_>) {
        let was_ambient = std::mem::replace(&mut self.state.is_ambient, true);
        self.in_block(|this| {
            this.share("");
            this.walk_children(body);
        });
        self.state.is_ambient = was_ambient;
    }

    /// The path under which the blocks of the namespace `name`, declared here, are one.
    fn path_of(&self, name: &str, is_exported: bool) -> Option<Name> {
        let mark = protocol::FILE_LOCAL;
        let path = match self.facts.shared_path(self.here.scope) {
            Some("") => name.into(),
            Some(outer) if is_exported => format!("{outer}.{name}"),
            Some(outer) => format!("{mark}{outer}.{name}"),
            None if self.here.scope == ScopeIx::FILE => format!("{mark}{name}"),
            None => return None,
        };
        (path.len() < MAX_PATH_BYTES).then(|| path.into())
    }

    fn enter_block(&mut self, namespace: SymbolIx, path: Option<Name>) {
        self.here.symbol = namespace;
        self.here.qualifier = self.facts[namespace].qualified_name.clone();
        self.facts[namespace].members = Some(self.open(ScopeKind::Module));
        if let Some(path) = path {
            self.share(&path);
        }
    }
}
