//! Rust.
//!
//! A name is looked for in the blocks around it up to its module, then among the crates and in the
//! prelude. Only macros are seen from an outer module. A method comes from the type's own `impl`
//! blocks, then from its traits, then from a blanket `impl`, and then the same is tried behind each
//! `Deref`. Several `impl`s of one trait are overloads.

use kg_model::SymbolKind;
use kg_model::facts::{Expr, Literal};

use super::modules::Crates;
use crate::semantics::*;

pub(crate) static RULES: Rules = Rules {
    modules: |_, files, layout| Box::new(Crates::new(files, layout)),
    standard_types: include_str!("standard.types"),
    want: |expr, is_callee| match (expr, is_callee) {
        (Expr::Member { .. }, true) => Want::Method,
        (Expr::Member { .. }, false) => Want::Data,
        _ => Want::Value,
    },
    is_type: is_type_or_path,
    is_value: |kind| {
        !matches!(
            kind,
            SymbolKind::Field | SymbolKind::Namespace | SymbolKind::Trait | SymbolKind::Enum
        )
    },
    semantics: Semantics {
        names: NameLookup {
            in_scope: &[ScopeStep::Bindings, ScopeStep::Siblings, ScopeStep::Globs],
            global: &[GlobalStep::AmbientModule, GlobalStep::Standard, GlobalStep::ImplicitRoot],
            unknown: UnknownNames::ExternalWithoutNamesake,
            class_scope: ClassScope::Hidden,
            module_scope: ModuleScope::Closed,
            shared_scopes: SharedScopes::None,
            receivers: Receivers::Written,
            binding: NameBinding::Shadowing,
            types_and_values: TypesAndValues::Apart,
            qualifier: Qualifier::Type,
            module_keywords: &["crate", "super", "self::"],
            macro_mark: Some('!'),
        },
        imports: ImportRules {
            dependency: Dependency::Origin,
            origins: Origins::Manifests,
            type_glob: TypeGlob::Variants,
            reexports: Reexports::Marked,
            default_export: None,
        },
        members: MemberLookup {
            steps: &[MemberStep::OwnThenTraits, MemberStep::Blanket],
            in_type: &[
                TypeStep::AssociatedType,
                TypeStep::ImplsForOutsideType,
                TypeStep::Body,
                TypeStep::Extensions,
            ],
            fallbacks: &[Fallback::Deref, Fallback::RootType],
            additions: &[],
            undeclared: Undeclared::AnyTrait,
            order: MemberOrder::ClassesFirst,
            conformance: Conformance::Impls,
            objects: ObjectModel::Classes,
            statics: Statics::Mixed,
            outside_results: OutsideResults::MayBeProjectTypes,
        },
        overloads: OverloadRules {
            callee: &[CalleeStep::TraitImplementation],
            set: OverloadSet::Declared,
            constness: Constness::Ignored,
            arguments: ArgumentMatching::PositionOrName,
            filters: &[OverloadFilter::Arity, OverloadFilter::Types],
            fit: TypeFit::Erased,
            ranking: &[Ranking::MostSpecific(Ties::AllPossible)],
        },
        overrides: OverrideRules {
            members: Overridable::Methods,
            conditions: &[],
            in_extensions: &[ExtensionOverride::Implemented],
            base_alias: BaseAlias::Alias,
        },
        expressions: ExpressionRules {
            type_call: TypeCall::Constructs,
            property_call: PropertyCall::MayRead,
            brackets: Brackets::IndexOrTypeArguments,
            awaiting: Awaiting::FuturesOnly,
            pointers: Pointers::AutoDeref,
            branches: Branches::Union,
            function_value: FunctionValue::DeclaredType,
            type_parameters: TypeParameters::Monomorphised,
            untyped_parameters: UntypedParameters::FromContext,
        },
        uses: HiddenUses {
            typing: Typing::Nominal,
            reflection: Reflection::None,
            member_read: MemberRead::Field,
        },
        standard: StandardNames {
            literal,
            operation: |_| None,
            converts: |_, _| false,
            root_type: "@any",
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
        Literal::String => "str",
        Literal::Boolean => "bool",
        Literal::Character => "char",
        Literal::Float | Literal::Double => "f64",
        _ => "i32",
    }
}
