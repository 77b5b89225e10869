//! C and C++.
//!
//! A name is looked for in the blocks and classes around it, and then in namespaces, which all files
//! share; what the file includes comes first. A method is that of the nearest class that has the
//! name, and the arguments and the receiver's `const` choose among its overloads. A use of a
//! declaration leads to its definition.

use kg_model::facts::{Literal, Projection, protocol};

use super::modules::Includes;
use crate::modules::standard::POINTER;
use crate::semantics::*;

pub(crate) static RULES: Rules = Rules {
    modules: |_, files, layout| Box::new(Includes::new(files, layout)),
    standard_types: include_str!("standard.types"),
    want: |_, is_callee| if is_callee { Want::Callable } else { Want::Value },
    is_type: |kind| kind.is_type(),
    is_value: |_| true,
    semantics: Semantics {
        names: NameLookup {
            in_scope: &[ScopeStep::SharedNamespace, ScopeStep::Bindings, ScopeStep::Globs],
            global: &[GlobalStep::Standard],
            unknown: UnknownNames::ExternalWithoutNamesake,
            class_scope: ClassScope::Inherited,
            module_scope: ModuleScope::Nested,
            shared_scopes: SharedScopes::Headers,
            receivers: Receivers::Written,
            binding: NameBinding::Shadowing,
            types_and_values: TypesAndValues::Overlap,
            qualifier: Qualifier::Type,
            module_keywords: &[],
            macro_mark: None,
        },
        imports: ImportRules {
            dependency: Dependency::Module,
            origins: Origins::Assumed,
            type_glob: TypeGlob::StaticMembers,
            reexports: Reexports::Marked,
            default_export: None,
        },
        members: MemberLookup {
            steps: &[MemberStep::Nearest],
            in_type: &[TypeStep::Body, TypeStep::Extensions, TypeStep::NestedTypesApart],
            fallbacks: &[Fallback::RootType],
            additions: &[],
            undeclared: Undeclared::OutsideBase,
            order: MemberOrder::Linearised,
            conformance: Conformance::Bases,
            objects: ObjectModel::Classes,
            statics: Statics::Mixed,
            outside_results: OutsideResults::MayBeProjectTypes,
        },
        overloads: OverloadRules {
            callee: &[],
            set: OverloadSet::Declared,
            constness: Constness::OfReceiver { pointer_suffix: "_ptr" },
            arguments: ArgumentMatching::PositionOrName,
            filters: &[OverloadFilter::Arity, OverloadFilter::Types],
            fit: TypeFit::Erased,
            ranking: &[Ranking::DropOverridden, Ranking::MostSpecific(Ties::SimplestOrDoubted)],
        },
        overrides: OverrideRules {
            members: Overridable::Methods,
            // A private method can be overridden too: `private: virtual void step();`.
            conditions: &[OverrideCondition::NotStatic, OverrideCondition::SameParameters],
            in_extensions: &[],
            base_alias: BaseAlias::AliasedType,
        },
        expressions: ExpressionRules {
            type_call: TypeCall::Constructs,
            property_call: PropertyCall::MayRead,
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
            operation: |operands| {
                let widest = NUMBERS.iter().rev().find(|&&number| operands.contains(&Some(number)));
                let is_arithmetic =
                    operands.iter().all(|it| it.is_some_and(|it| NUMBERS.contains(&it)));
                let promoted = widest
                    .filter(|_| is_arithmetic)
                    .map(|&it| if NUMBERS[..3].contains(&it) { "int" } else { it });
                promoted.or(operands.contains(&Some("string")).then_some("string"))
            },
            converts,
            root_type: "@anything",
            tuple_type: "tuple",
            future_type: "Future",
            empty_bases: &[],
            hidden_members: &[],
            boxes: &[],
            protocol_methods: &[
                (protocol::DEREF, "operator->", Some(Projection::DerefTwice)),
                (protocol::DEREF, "operator*", None),
                (protocol::INDEX, "operator[]", None),
                (protocol::ELEMENT, "begin", Some(Projection::DerefTwice)),
            ],
        },
    },
};

/// From the narrowest to the widest.
const NUMBERS: &[&str] =
    &["bool", "char", "short", "int", "unsigned", "long", "ulong", "float", "double"];

fn literal(literal: Literal) -> &'static str {
    match literal {
        Literal::Boolean => "bool",
        Literal::Long => "long",
        Literal::Float => "float",
        Literal::Double => "double",
        Literal::Character => "char",
        _ => "int",
    }
}

fn converts(from: &str, to: &str) -> bool {
    match (from, to) {
        (POINTER, "bool" | "string" | "string_view") | ("string", "string_view") => true,
        _ => (from == "enum" || NUMBERS.contains(&from)) && NUMBERS.contains(&to),
    }
}
