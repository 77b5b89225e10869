//! Python.
//!
//! A name means its latest assignment in the functions around it or in its module, or else a
//! built-in. A class's body is hidden from its methods. An attribute is that of the first class in
//! the method resolution order that has it. Of several `@overload`s, the first that fits is taken.

use kg_model::SymbolKind;
use kg_model::facts::{Literal, Projection, protocol};

use super::modules::Roots;
use crate::semantics::*;

pub(crate) static RULES: Rules = Rules {
    modules: |_, files, layout| Box::new(Roots::new(files, layout)),
    standard_types: include_str!("standard.types"),
    want: |_, _| Want::Value,
    is_type: |kind| !kind.is_function() && kind != SymbolKind::Field,
    is_value: |_| true,
    semantics: Semantics {
        names: NameLookup {
            in_scope: &[ScopeStep::Bindings, ScopeStep::Globs],
            global: &[GlobalStep::Standard],
            unknown: UnknownNames::Unresolved,
            class_scope: ClassScope::OwnBodyOnly,
            module_scope: ModuleScope::Nested,
            shared_scopes: SharedScopes::None,
            receivers: Receivers::Written,
            binding: NameBinding::Assignment,
            types_and_values: TypesAndValues::Overlap,
            qualifier: Qualifier::Value,
            module_keywords: &[],
            macro_mark: None,
        },
        imports: ImportRules {
            dependency: Dependency::Module,
            origins: Origins::Manifests,
            type_glob: TypeGlob::StaticMembers,
            reexports: Reexports::Listed { package_file: "__init__" },
            default_export: None,
        },
        members: MemberLookup {
            steps: &[MemberStep::NearestTyped],
            in_type: &[TypeStep::Body],
            fallbacks: &[Fallback::RootType, Fallback::Forwarded],
            additions: &[],
            undeclared: Undeclared::RunTime {
                catch_alls: &["__getattr__", "__getattribute__"],
                subclasses: Subclasses::Searched,
            },
            order: MemberOrder::Linearised,
            conformance: Conformance::Bases,
            objects: ObjectModel::Classes,
            statics: Statics::Mixed,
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
            in_extensions: &[],
            base_alias: BaseAlias::Alias,
        },
        expressions: ExpressionRules {
            type_call: TypeCall::Constructs,
            property_call: PropertyCall::MayRead,
            brackets: Brackets::IndexOrTypeArguments,
            awaiting: Awaiting::AnyValue,
            pointers: Pointers::Explicit,
            branches: Branches::Union,
            function_value: FunctionValue::Decorated,
            type_parameters: TypeParameters::FromBases { ordering: &["Generic", "Protocol"] },
            untyped_parameters: UntypedParameters::FromCallers,
        },
        uses: HiddenUses {
            typing: Typing::Dynamic,
            reflection: Reflection::Functions {
                on_module: &["globals", "eval", "exec"],
                on_argument: &["getattr", "dir", "vars", "getmembers"],
                module_table: Some("modules"),
            },
            member_read: MemberRead::FieldOrMethod,
        },
        standard: StandardNames {
            literal,
            operation: |_| None,
            converts: |_, _| false,
            root_type: "object",
            tuple_type: "tuple",
            future_type: "Awaitable",
            empty_bases: &["object", "Generic", "Protocol", "ABC"],
            hidden_members: &[],
            boxes: &[],
            protocol_methods: &[
                (protocol::INDEX, "__getitem__", None),
                (protocol::ELEMENT, "__iter__", Some(Projection::Element)),
                (protocol::ELEMENT, "__aiter__", Some(Projection::Element)),
                (protocol::ELEMENT, "__next__", None),
                (protocol::ELEMENT, "__anext__", Some(Projection::Await)),
                (protocol::READ, "__get__", None),
                (protocol::ENTER, "__enter__", None),
                (protocol::ENTER, "__aenter__", Some(Projection::Await)),
            ],
        },
    },
};

fn literal(literal: Literal) -> &'static str {
    match literal {
        Literal::String => "str",
        Literal::Boolean => "bool",
        Literal::Float | Literal::Double => "float",
        _ => "int",
    }
}
