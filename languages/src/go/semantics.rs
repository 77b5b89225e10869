//! Go.
//!
//! A name is looked for in the blocks around it, then in the other files of its package, and then
//! among the built-ins. A method is one that is declared for the type, or else that of the shallowest
//! embedded type. Nothing is overloaded, and a type implements each interface whose methods it has.

use kg_model::facts::Literal;

use super::modules::Packages;
use crate::semantics::*;

pub(crate) static RULES: Rules = Rules {
    modules: |_, files, layout| Box::new(Packages::new(files, layout)),
    standard_types: include_str!("standard.types"),
    want: |_, _| Want::Value,
    // The `x` of `new(x)` is read as a type, and may be a variable.
    is_type: |kind| !kind.is_function(),
    is_value: |_| true,
    semantics: Semantics {
        names: NameLookup {
            in_scope: &[ScopeStep::Bindings, ScopeStep::Siblings, ScopeStep::Globs],
            global: &[GlobalStep::Standard],
            unknown: UnknownNames::External,
            class_scope: ClassScope::Hidden,
            module_scope: ModuleScope::Nested,
            shared_scopes: SharedScopes::None,
            receivers: Receivers::Written,
            binding: NameBinding::Shadowing,
            types_and_values: TypesAndValues::Overlap,
            qualifier: Qualifier::Value,
            module_keywords: &[],
            macro_mark: None,
        },
        imports: ImportRules {
            dependency: Dependency::Module,
            origins: Origins::Manifests,
            type_glob: TypeGlob::StaticMembers,
            reexports: Reexports::Marked,
            default_export: None,
        },
        members: MemberLookup {
            steps: &[MemberStep::Nearest],
            in_type: &[TypeStep::Body, TypeStep::Extensions],
            fallbacks: &[Fallback::RootType],
            additions: &[],
            undeclared: Undeclared::OutsideBase,
            order: MemberOrder::Shallowest,
            conformance: Conformance::MethodSets,
            objects: ObjectModel::Classes,
            statics: Statics::Mixed,
            outside_results: OutsideResults::External,
        },
        overloads: OverloadRules {
            callee: &[],
            set: OverloadSet::Signatures,
            constness: Constness::Ignored,
            arguments: ArgumentMatching::PositionOrName,
            filters: &[OverloadFilter::Arity, OverloadFilter::Types],
            fit: TypeFit::Structural,
            ranking: &[Ranking::First],
        },
        overrides: OverrideRules {
            members: Overridable::Methods,
            conditions: &[],
            in_extensions: &[],
            base_alias: BaseAlias::Alias,
        },
        expressions: ExpressionRules {
            type_call: TypeCall::Converts,
            property_call: PropertyCall::MayRead,
            brackets: Brackets::IndexOrTypeArguments,
            awaiting: Awaiting::AnyValue,
            pointers: Pointers::Explicit,
            branches: Branches::Union,
            function_value: FunctionValue::DeclaredType,
            type_parameters: TypeParameters::Bounded,
            untyped_parameters: UntypedParameters::FromContext,
        },
        uses: HiddenUses {
            typing: Typing::Structural,
            reflection: Reflection::None,
            member_read: MemberRead::FieldOrMethod,
        },
        standard: StandardNames {
            literal,
            operation: |_| None,
            converts: |_, _| false,
            root_type: "any",
            tuple_type: "tuple",
            future_type: "Future",
            empty_bases: &[],
            hidden_members: &[],
            boxes: &[],
            protocol_methods: &[],
        },
    },
};

fn literal(literal: Literal) -> &'static str {
    match literal {
        Literal::String => "string",
        Literal::Boolean => "bool",
        _ => "int",
    }
}
