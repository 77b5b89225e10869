//! Swift: all top-level names are one namespace, in which a file's own target comes first.

use kg_model::facts::Literal;
use kg_model::{Family, FileIx, Language, Name, RepoPath, SourceFile};
use rustc_hash::FxHashSet;

use super::{ClassScope, Imported, Modules, Rules, Want, files_of};
use crate::syntax::value::Module;

pub(super) static RULES: Rules = Rules {
    want: |_, is_callee| if is_callee { Want::Callable } else { Want::Data },
    is_type: |kind| kind.is_type(),
    class_scope: ClassScope::Inherited,
    overloads_by_type: true,
    inherits_overloads: true,
    shares_namespaces: true,
    extensions_add_bases: true,
    tries_further_callees: true,
    labels_arguments: true,
    doubts_ties: true,
    converts,
    root_type: "Any",
    protocol_methods: &[("@index", "@index", None)],
    ..Rules::plain(
        Language::Swift,
        |_, files, _| Box::new(Targets::new(files)),
        include_str!("swift.types"),
        literal,
    )
};

/// The namespace with the empty path, which sorts first.
const GLOBAL: Module = Module::Package(0);

fn literal(literal: Literal) -> &'static str {
    match literal {
        Literal::Null => "Any",
        Literal::Boolean => "Bool",
        Literal::Integer | Literal::Long => "Int",
        Literal::Float | Literal::Double => "Double",
        Literal::Character | Literal::String => "String",
    }
}

/// What a literal can stand for. A variable of its type is taken to do the same.
fn converts(from: &str, to: &str) -> bool {
    let is_fraction = matches!(to, "Double" | "Float" | "CGFloat" | "TimeInterval" | "NSNumber");
    match from {
        "Int" => is_fraction || to.trim_start_matches('U').starts_with("Int"),
        "Double" | "CGFloat" => is_fraction,
        "String" => matches!(to, "Character" | "StaticString" | "Substring"),
        "Array" => to == "Set",
        _ => false,
    }
}

struct Targets<'a> {
    files: &'a [SourceFile],
    names: FxHashSet<&'a str>,
}

impl<'a> Targets<'a> {
    fn new(files: &'a [SourceFile]) -> Self {
        let targets = files_of(Family::Swift, files).filter_map(|(_, it)| target_of(&it.path));
        Self { files, names: targets.collect() }
    }
}

impl Modules for Targets<'_> {
    fn resolve(&self, _from: FileIx, specifier: &str) -> Imported {
        if self.names.contains(specifier) { Imported::Module(GLOBAL) } else { Imported::External }
    }

    fn package_name(&self, segments: &[&str]) -> Option<Name> {
        segments.first().filter(|name| !self.names.contains(*name)).map(|&name| name.into())
    }

    fn ambient(&self, _inside: Module, name: &str) -> Option<Imported> {
        self.names.contains(name).then_some(Imported::Module(GLOBAL))
    }

    fn is_second_choice(&self, file: FileIx, from: FileIx) -> bool {
        let target = |file: FileIx| target_of(&self.files.get(file.index())?.path);
        target(file) != target(from)
    }

    fn loaded_with(&self, _file: FileIx) -> Vec<FileIx> {
        Vec::new()
    }
}

/// By the layout of the Swift package manager.
fn target_of(path: &RepoPath) -> Option<&str> {
    let (folder, _) = path.as_str().rsplit_once('/')?;
    folder.split('/').skip_while(|name| !matches!(*name, "Sources" | "Tests")).nth(1)
}
