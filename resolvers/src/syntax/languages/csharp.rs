//! C#: namespaces span files, and a project is the folder of a `.csproj`.

use kg_model::facts::{Literal, Projection, protocol};
use kg_model::layout::Using;
use kg_model::{Family, FileIx, Language, Layout, Name, SourceFile};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{ClassScope, Imported, Modules, Rules, UnknownNames, Want, files_of};

pub(super) static RULES: Rules = Rules {
    want: |_, is_callee| if is_callee { Want::Callable } else { Want::Value },
    is_type: |kind| kind.is_type(),
    class_scope: ClassScope::Inherited,
    overloads_by_type: true,
    inherits_overloads: true,
    imports_items: true,
    shares_namespaces: true,
    tries_further_callees: true,
    doubts_ties: true,
    matches_exactly: true,
    has_virtual_properties: true,
    converts,
    unknown_names: UnknownNames::External,
    operation,
    root_type: "object",
    tuple_type: "ValueType",
    future_type: "Task`1",
    boxes: BOXES,
    protocol_methods: &[(protocol::ELEMENT, "GetEnumerator", Some(Projection::Element))],
    ..Rules::plain(
        Language::CSharp,
        |_, files, layout| Box::new(Projects::new(files, layout)),
        include_str!("csharp.types"),
        literal,
    )
};

/// The type of a whole number that is written out, which converts to any type that can hold it.
const WHOLE_NUMBER: &str = "@integer";

/// The widest first.
const BOXES: &[(&str, &str)] = &[
    ("bool", "ValueType"),
    ("decimal", "ValueType"),
    ("double", "ValueType"),
    ("float", "ValueType"),
    ("ulong", "ValueType"),
    ("long", "ValueType"),
    ("uint", "ValueType"),
    ("int", "ValueType"),
    (WHOLE_NUMBER, "ValueType"),
    ("char", "ValueType"),
    ("ushort", "ValueType"),
    ("short", "ValueType"),
    ("byte", "ValueType"),
    ("sbyte", "ValueType"),
];

fn literal(literal: Literal) -> &'static str {
    match literal {
        Literal::Null => "object",
        Literal::Boolean => "bool",
        Literal::Integer => WHOLE_NUMBER,
        Literal::Long => "long",
        Literal::Float => "float",
        Literal::Double => "double",
        Literal::Character => "char",
        Literal::String => "string",
    }
}

fn rank(name: &str) -> Option<usize> {
    BOXES.iter().position(|(primitive, _)| *primitive == name)
}

fn converts(from: &str, to: &str) -> bool {
    match (from, to) {
        (_, "Nullable`1") => rank(from).is_some() || matches!(from, "struct" | "enum"),
        (WHOLE_NUMBER | "int", "IntPtr") | (WHOLE_NUMBER | "uint", "UIntPtr") => true,
        (WHOLE_NUMBER, _) => matches!(to, "uint" | "ulong" | "ushort" | "short" | "byte" | "sbyte"),
        (_, "Span`1" | "Memory`1" | "ArraySegment`1") => from == "[]",
        (_, "ReadOnlySpan`1") => matches!(from, "[]" | "string" | "Span`1" | "ArraySegment`1"),
        (_, "ReadOnlyMemory`1") => matches!(from, "[]" | "Memory`1" | "ArraySegment`1"),
        ("DateTime", "DateTimeOffset") | ("struct", "ValueType") => true,
        _ => false,
    }
}

/// Concatenation, or else promotion to the widest operand and at least to `int`.
fn operation(operands: &[Option<&str>]) -> Option<&'static str> {
    if operands.contains(&Some("string")) {
        return Some("string");
    }
    if let [Some("DateTime"), Some("DateTime")] | [Some("DateTimeOffset"), Some("DateTimeOffset")] =
        operands
    {
        return Some("TimeSpan");
    }
    let widest = operands.iter().map(|name| rank((*name)?)).min()??;
    let promoted = BOXES.get(widest).filter(|_| Some(widest) <= rank(WHOLE_NUMBER));
    Some(promoted.map_or("int", |(primitive, _)| primitive))
}

struct Projects<'a> {
    layout: &'a Layout,
    /// The innermost project around each file that has one.
    project_of: FxHashMap<FileIx, usize>,
    /// Files outside every project count as one more.
    files: FxHashMap<Option<usize>, FxHashSet<FileIx>>,
}

impl<'a> Projects<'a> {
    fn new(files: &'a [SourceFile], layout: &'a Layout) -> Self {
        let projects = layout.dotnet_projects.iter().enumerate();
        let by_folder: FxHashMap<_, _> =
            projects.map(|(number, project)| (project.folder.as_str(), number)).collect();
        let mut all =
            Self { layout, project_of: FxHashMap::default(), files: FxHashMap::default() };
        for (file, source) in files_of(Family::CSharp, files) {
            let path = source.path.as_str();
            let folders = path.rmatch_indices('/').map(|(slash, _)| &path[..slash]);
            let project = folders.chain([""]).find_map(|folder| by_folder.get(folder).copied());
            all.project_of.extend(project.map(|project| (file, project)));
            all.files.entry(project).or_default().insert(file);
        }
        all
    }
}

impl Modules for Projects<'_> {
    fn resolve(&self, _from: FileIx, _specifier: &str) -> Imported {
        Imported::External
    }

    fn package_name(&self, segments: &[&str]) -> Option<Name> {
        // The namespace of a `using`, or the path of a type without the type.
        let namespace = match segments {
            [whole] => std::slice::from_ref(whole),
            _ => segments.split_last()?.1,
        };
        let named: Vec<_> = namespace.iter().copied().filter(|it| !it.is_empty()).collect();
        (!named.is_empty()).then(|| named.join(".").into())
    }

    fn sight(&self, file: FileIx) -> FxHashSet<FileIx> {
        self.files.get(&self.project_of.get(&file).copied()).cloned().unwrap_or_default()
    }

    fn usings(&self, file: FileIx) -> &[Using] {
        let project =
            self.project_of.get(&file).and_then(|&it| self.layout.dotnet_projects.get(it));
        project.map_or(&[], |project| &project.usings)
    }

    fn loaded_with(&self, _file: FileIx) -> Vec<FileIx> {
        Vec::new()
    }
}
