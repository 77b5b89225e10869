//! C#.
//!
//! A name is looked for in the blocks and types around it, and then in each enclosing namespace and
//! its usings. A method call sees the overloads of the type and of all its bases, and then extension
//! methods. The overload whose parameters match exactly wins.

use kg_model::facts::{Literal, Projection, protocol};

use super::modules::Projects;
use crate::semantics::*;

pub(crate) static RULES: Rules = Rules {
    modules: |_, files, layout| Box::new(Projects::new(files, layout)),
    standard_types: include_str!("standard.types"),
    want: |_, is_callee| if is_callee { Want::Callable } else { Want::Value },
    is_type: |kind| kind.is_type(),
    is_value: |_| true,
    semantics: Semantics {
        names: NameLookup {
            in_scope: &[ScopeStep::SharedNamespace, ScopeStep::Bindings, ScopeStep::Globs],
            global: &[GlobalStep::Standard],
            unknown: UnknownNames::External,
            class_scope: ClassScope::Inherited,
            module_scope: ModuleScope::Nested,
            shared_scopes: SharedScopes::Namespaces,
            receivers: Receivers::Written,
            binding: NameBinding::Overloading,
            types_and_values: TypesAndValues::Overlap,
            qualifier: Qualifier::Type,
            module_keywords: &[],
            macro_mark: None,
        },
        imports: ImportRules {
            dependency: Dependency::Item,
            origins: Origins::Assumed,
            type_glob: TypeGlob::StaticMembers,
            reexports: Reexports::Marked,
            default_export: None,
        },
        members: MemberLookup {
            steps: &[MemberStep::AllOverloads],
            in_type: &[TypeStep::Body],
            fallbacks: &[Fallback::RootType],
            additions: &[Addition::ExtensionFunctions],
            undeclared: Undeclared::OutsideBase,
            order: MemberOrder::ClassesFirst,
            conformance: Conformance::Bases,
            objects: ObjectModel::Classes,
            statics: Statics::Mixed,
            outside_results: OutsideResults::MayBeProjectTypes,
        },
        overloads: OverloadRules {
            callee: &[CalleeStep::Farther, CalleeStep::MethodOrAccessor],
            set: OverloadSet::Inherited,
            constness: Constness::Ignored,
            arguments: ArgumentMatching::PositionOrName,
            filters: &[
                OverloadFilter::Arity,
                OverloadFilter::TypeArgumentCount,
                OverloadFilter::Types,
                OverloadFilter::Exactness,
            ],
            fit: TypeFit::Exact { void_type: "void" },
            ranking: &[Ranking::DropOverridden, Ranking::MostSpecific(Ties::SimplestOrDoubted)],
        },
        overrides: OverrideRules {
            members: Overridable::MethodsAndProperties,
            conditions: &[
                OverrideCondition::NotStatic,
                OverrideCondition::NotPrivate,
                OverrideCondition::SameParameters,
            ],
            in_extensions: &[],
            base_alias: BaseAlias::Alias,
        },
        expressions: ExpressionRules {
            type_call: TypeCall::Constructs,
            property_call: PropertyCall::CallsValue,
            brackets: Brackets::TypeArguments,
            awaiting: Awaiting::AnyValue,
            pointers: Pointers::Explicit,
            branches: Branches::Union,
            function_value: FunctionValue::DeclaredType,
            type_parameters: TypeParameters::Bounded,
            untyped_parameters: UntypedParameters::FromContext,
        },
        uses: HiddenUses {
            typing: Typing::Nominal,
            reflection: Reflection::None,
            member_read: MemberRead::FieldOrMethod,
        },
        standard: StandardNames {
            literal,
            operation,
            converts,
            root_type: "object",
            tuple_type: "ValueType",
            future_type: "Task`1",
            empty_bases: &[],
            hidden_members: &[],
            boxes: BOXES,
            protocol_methods: &[(protocol::ELEMENT, "GetEnumerator", Some(Projection::Element))],
        },
    },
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
