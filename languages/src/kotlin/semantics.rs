//! Kotlin, which shares Java's packages and standard types.
//!
//! A name is found as in Java, but each scope may also bring an implicit receiver. A member comes from
//! the type, its supertypes or its companion, then from a Java getter, and then from an extension in
//! scope. Where the nearest function does not take the arguments, a farther one is tried.

use kg_model::facts::{Expr, Projection, protocol};

use crate::java::semantics as java;
use crate::semantics::*;

pub(crate) static RULES: Rules = Rules {
    modules: java::RULES.modules,
    standard_types: java::RULES.standard_types,
    want: |expr, is_callee| match expr {
        Expr::Path { .. } | Expr::Label { .. } => Want::Callable,
        _ if is_callee => Want::Callable,
        _ => Want::Data,
    },
    is_type: |kind| kind.is_type(),
    is_value: |_| true,
    semantics: Semantics {
        names: NameLookup {
            in_scope: &[ScopeStep::Bindings, ScopeStep::Siblings, ScopeStep::Globs],
            global: &[GlobalStep::AmbientModule, GlobalStep::Standard],
            unknown: UnknownNames::ExternalWithoutNamesake,
            class_scope: ClassScope::Inherited,
            module_scope: ModuleScope::Nested,
            shared_scopes: SharedScopes::None,
            receivers: Receivers::Implicit,
            binding: NameBinding::Overloading,
            types_and_values: TypesAndValues::Overlap,
            qualifier: Qualifier::Value,
            module_keywords: &[],
            macro_mark: None,
        },
        imports: ImportRules {
            dependency: Dependency::EveryNamesake,
            origins: Origins::Assumed,
            type_glob: TypeGlob::StaticMembers,
            reexports: Reexports::Marked,
            default_export: None,
        },
        members: MemberLookup {
            steps: &[MemberStep::CompanionCall, MemberStep::AllOverloads, MemberStep::Companion],
            in_type: &[TypeStep::Body],
            fallbacks: &[Fallback::RootType],
            additions: &[
                Addition::Getters(AccessorPrefixes {
                    getter: "get",
                    setter: "set",
                    predicate: "is",
                }),
                Addition::ExtensionFunctions,
            ],
            undeclared: Undeclared::OutsideBase,
            order: MemberOrder::ClassesFirst,
            conformance: Conformance::Bases,
            objects: ObjectModel::Classes,
            statics: Statics::Mixed,
            outside_results: OutsideResults::MayBeProjectTypes,
        },
        overloads: OverloadRules {
            callee: &[CalleeStep::FartherOrDoubted, CalleeStep::MethodOrAccessor],
            set: OverloadSet::Inherited,
            constness: Constness::Ignored,
            arguments: ArgumentMatching::EachOnce,
            filters: &[OverloadFilter::Arity, OverloadFilter::Types],
            fit: TypeFit::TypeArguments,
            ranking: &[
                Ranking::DropOverridden,
                Ranking::MostSpecific(Ties::SimplestOrDoubted),
                Ranking::InheritedDefaults,
            ],
        },
        overrides: OverrideRules {
            members: Overridable::MethodsPropertiesAndExtensions,
            conditions: &[
                OverrideCondition::NotStatic,
                OverrideCondition::SameKind,
                OverrideCondition::NotPrivate,
                OverrideCondition::SameParameters,
            ],
            in_extensions: &[],
            base_alias: BaseAlias::Alias,
        },
        expressions: ExpressionRules {
            type_call: TypeCall::ConstructsOrWrapsLambda,
            property_call: PropertyCall::MayRead,
            brackets: Brackets::TypeArguments,
            awaiting: Awaiting::AnyValue,
            pointers: Pointers::Explicit,
            branches: Branches::CommonSupertype,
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
            literal: java::RULES.semantics.standard.literal,
            operation,
            // Only a literal converts, as in `val b: Byte = 1`, but kg cannot tell one from a variable.
            converts: |from, to| from == "int" && matches!(to, "short" | "byte" | "Long"),
            root_type: "Object",
            tuple_type: "tuple",
            future_type: "Future",
            empty_bases: java::RULES.semantics.standard.empty_bases,
            hidden_members: &["clone", "concat", "notify", "notifyAll", "split", "wait"],
            boxes: java::RULES.semantics.standard.boxes,
            protocol_methods: &[
                (protocol::ELEMENT, "iterator", Some(Projection::Element)),
                (protocol::ELEMENT, "next", None),
                (protocol::ENTER, "getValue", None),
            ],
        },
    },
};

/// An operator is a method of its left operand.
fn operation(operands: &[Option<&str>]) -> Option<&'static str> {
    match operands {
        [Some("String"), ..] => Some("String"),
        [Some("char"), Some("int")] => Some("char"),
        [_, Some("String")] => None,
        _ => (java::RULES.semantics.standard.operation)(operands),
    }
}
