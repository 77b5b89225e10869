//! JavaScript and TypeScript. [`super::modules`] finds their modules.
//!
//! A name is looked for in the blocks around it, then among the built-ins, and then among the globals
//! of files that are not modules. Declarations of one name merge. A member is that of the nearest
//! class, interface or object that declares it or was assigned it. Of several signatures, the first
//! that fits is taken.

use kg_model::SymbolKind;
use kg_model::facts::Literal;

use super::modules::Resolver;
use crate::semantics::*;

pub(crate) static RULES: Rules = Rules {
    modules: |_, files, layout| Box::new(Resolver::new(files, layout)),
    standard_types: include_str!("standard.types"),
    want: |_, _| Want::Value,
    is_type: is_type_or_path,
    is_value: |kind| !matches!(kind, SymbolKind::Interface | SymbolKind::Type),
    semantics: Semantics {
        names: NameLookup {
            in_scope: &[ScopeStep::MergedBindings, ScopeStep::Globs],
            global: &[GlobalStep::Standard, GlobalStep::ScriptGlobals],
            unknown: UnknownNames::ExternalWithoutNamesake,
            class_scope: ClassScope::Hidden,
            module_scope: ModuleScope::Nested,
            shared_scopes: SharedScopes::MergedDeclarations,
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
            default_export: Some("default"),
        },
        members: MemberLookup {
            steps: &[MemberStep::Nearest],
            in_type: &[TypeStep::Replacements, TypeStep::Body, TypeStep::Extensions],
            fallbacks: &[
                Fallback::CopiedMembers,
                Fallback::RootType,
                Fallback::IndexSignature { map_type: "Record" },
            ],
            additions: &[],
            undeclared: Undeclared::RunTime { catch_alls: &[], subclasses: Subclasses::Ignored },
            order: MemberOrder::ClassesFirst,
            conformance: Conformance::Bases,
            objects: ObjectModel::Prototypes {
                property: "prototype",
                function_type: "Function",
                forwarders: &["call", "apply"],
                list_forwarder: "apply",
            },
            statics: Statics::Preferred,
            outside_results: OutsideResults::MayBeProjectTypes,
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
            in_extensions: &[ExtensionOverride::Inherited],
            base_alias: BaseAlias::Alias,
        },
        expressions: ExpressionRules {
            type_call: TypeCall::Constructs,
            property_call: PropertyCall::MayRead,
            brackets: Brackets::TypeArguments,
            awaiting: Awaiting::Flattening,
            pointers: Pointers::Explicit,
            branches: Branches::Union,
            function_value: FunctionValue::DeclaredType,
            type_parameters: TypeParameters::Bounded,
            untyped_parameters: UntypedParameters::FromCallers,
        },
        uses: HiddenUses {
            typing: Typing::Dynamic,
            reflection: Reflection::ComputedKeys,
            member_read: MemberRead::FieldOrMethod,
        },
        standard: StandardNames {
            literal,
            operation: |operands| operands.contains(&Some("string")).then_some("string"),
            converts: |_, _| false,
            root_type: "Object",
            tuple_type: "Array",
            future_type: "Promise",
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
        Literal::Boolean => "boolean",
        _ => "number",
    }
}
