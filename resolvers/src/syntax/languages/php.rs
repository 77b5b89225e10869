//! PHP: a namespace is every file that opens it, and Composer says which file a class is loaded from.

use kg_model::facts::{Expr, Literal, Projection, protocol};
use kg_model::{Family, FileIx, Language, Layout, Name, RepoPath, SourceFile};
use rustc_hash::FxHashSet;

use super::paths::Paths;
use super::{Imported, MemberOrder, Modules, Rules, UnknownNames, Want, files_of};
use crate::syntax::value::Module;

pub(super) static RULES: Rules = Rules {
    want: |expr, is_callee| match expr {
        Expr::Name { name, .. } if name.starts_with('$') => Want::Data,
        _ if is_callee => Want::Method,
        _ => Want::Data,
    },
    is_type: |kind| kind.is_type(),
    member_order: MemberOrder::Linearised,
    reassigns: true,
    has_facades: true,
    imports_items: true,
    shares_namespaces: true,
    unknown_names: UnknownNames::External,
    root_type: "object",
    tuple_type: "array",
    catch_alls: &["__call", "__callStatic", "__get"],
    empty_bases: &[
        "ArrayAccess",
        "BackedEnum",
        "Countable",
        "Iterator",
        "IteratorAggregate",
        "JsonSerializable",
        "Stringable",
        "Traversable",
    ],
    protocol_methods: &[
        (protocol::ELEMENT, "getIterator", Some(Projection::Element)),
        (protocol::ELEMENT, "current", None),
        (protocol::INDEX, "offsetGet", None),
    ],
    ..Rules::plain(
        Language::Php,
        |_, files, layout| Box::new(Files::new(files, layout)),
        include_str!("php.types"),
        literal,
    )
};

/// A dependency is named by this many parts of its namespace: the vendor and the package.
const PACKAGE_PARTS: usize = 2;

fn literal(literal: Literal) -> &'static str {
    match literal {
        Literal::Null | Literal::Boolean => "bool",
        Literal::Integer | Literal::Long => "int",
        Literal::Float | Literal::Double => "float",
        Literal::Character | Literal::String => "string",
    }
}

struct Files<'a> {
    paths: Paths<'a>,
    /// Those that lie where PSR-4 looks for their namespace.
    autoloaded: FxHashSet<FileIx>,
}

impl<'a> Files<'a> {
    fn new(files: &'a [SourceFile], layout: &Layout) -> Self {
        let is_autoloaded = |source: &SourceFile| {
            let namespace = source.facts.package.as_deref().unwrap_or_default();
            let mut roots = layout.composer_packages.iter().flat_map(|it| &it.autoload);
            roots.any(|(prefix, root)| {
                source.path.is_within(root)
                    && folder_of(namespace, prefix, root) == Some(source.path.folder())
            })
        };
        let autoloaded = files_of(Family::Php, files).filter(|(_, source)| is_autoloaded(source));
        Self {
            paths: Paths::new(Family::Php, files),
            autoloaded: autoloaded.map(|(file, _)| file).collect(),
        }
    }
}

fn folder_of(namespace: &str, prefix: &str, root: &RepoPath) -> Option<RepoPath> {
    let rest = namespace.strip_prefix(prefix)?;
    let rest = if rest.is_empty() || prefix.is_empty() { rest } else { rest.strip_prefix('.')? };
    root.join(&rest.replace('.', "/"))
}

impl Modules for Files<'_> {
    fn resolve(&self, from: FileIx, specifier: &str) -> Imported {
        let on_include_path = || match self.paths.ending_in(from, specifier)[..] {
            [(_, only)] => Some(only),
            _ => None,
        };
        let found = match specifier.starts_with('/') {
            true => None,
            false => self.paths.beside(from, specifier).or_else(on_include_path),
        };
        found.map_or(Imported::Missing, |file| Imported::Module(Module::File(file)))
    }

    fn package_name(&self, segments: &[&str]) -> Option<Name> {
        let namespace = segments.first().filter(|it| !it.is_empty())?;
        Some(namespace.split('.').take(PACKAGE_PARTS).collect::<Vec<_>>().join("\\").into())
    }

    fn is_second_choice(&self, file: FileIx, _from: FileIx) -> bool {
        !self.autoloaded.contains(&file)
    }
}
