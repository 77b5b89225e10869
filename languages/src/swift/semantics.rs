//! Swift.
//!
//! A name is looked for in the blocks and types around it, and then at the top level, which all files
//! share. A method call sees the overloads of the type, of its extensions and of its supertypes.
//! The labels of the arguments choose among them, and then their types.

use kg_model::facts::Literal;

use super::modules::Targets;
use crate::semantics::*;

pub(crate) static RULES: Rules = Rules {
    modules: |_, files, _| Box::new(Targets::new(files)),
    standard_types: include_str!("standard.types"),
    want: |_, is_callee| if is_callee { Want::Callable } else { Want::Data },
    is_type: |kind| kind.is_type(),
    is_value: |_| true,
    semantics: Semantics {
        names: NameLookup {
            in_scope: &[ScopeStep::SharedNamespace, ScopeStep::Bindings],
            global: &[GlobalStep::AmbientModule, GlobalStep::Standard],
            unknown: UnknownNames::ExternalWithoutNamesake,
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
            dependency: Dependency::Module,
            origins: Origins::Assumed,
            type_glob: TypeGlob::StaticMembers,
            reexports: Reexports::Marked,
            default_export: None,
        },
        members: MemberLookup {
            steps: &[MemberStep::AllOverloads],
            in_type: &[
                TypeStep::BodyWithAddedOverloads,
                TypeStep::Conformances,
                TypeStep::NestedTypesApart,
            ],
            fallbacks: &[Fallback::RootType],
            additions: &[],
            undeclared: Undeclared::AnyExtension,
            order: MemberOrder::ClassesFirst,
            conformance: Conformance::BasesAndExtensions,
            objects: ObjectModel::Classes,
            statics: Statics::Mixed,
            outside_results: OutsideResults::MayBeProjectTypes,
        },
        overloads: OverloadRules {
            callee: &[CalleeStep::Farther, CalleeStep::MethodOrAccessor],
            set: OverloadSet::Extended,
            constness: Constness::Ignored,
            arguments: ArgumentMatching::Labels,
            filters: &[OverloadFilter::Arity, OverloadFilter::Types],
            fit: TypeFit::Erased,
            ranking: &[Ranking::DropOverridden, Ranking::MostSpecific(Ties::SimplestOrDoubted)],
        },
        overrides: OverrideRules {
            members: Overridable::Methods,
            conditions: &[
                OverrideCondition::NotStatic,
                OverrideCondition::NotPrivate,
                OverrideCondition::SameParameters,
            ],
            in_extensions: &[
                ExtensionOverride::Inherited,
                ExtensionOverride::DefaultBodies,
                ExtensionOverride::Implemented,
                ExtensionOverride::ImplementedByBody,
            ],
            base_alias: BaseAlias::Alias,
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
            operation: |_| None,
            converts,
            root_type: "Any",
            tuple_type: "tuple",
            future_type: "Future",
            empty_bases: &[],
            hidden_members: &[],
            boxes: &[],
            protocol_methods: &[("@index", "@index", None)],
        },
    },
};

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
