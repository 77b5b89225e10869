//! PHP.
//!
//! A variable means its latest assignment. A class or a function is looked for in the file's `use`
//! statements, and then in its namespace, which all files share. A method is that of the class, of
//! its traits or of its parents, and a trait may call what its user supplies. Nothing is overloaded.

use kg_model::facts::{Expr, Literal, Projection, protocol};

use super::modules::Files;
use crate::semantics::*;

pub(crate) static RULES: Rules = Rules {
    modules: |_, files, layout| Box::new(Files::new(files, layout)),
    standard_types: include_str!("standard.types"),
    want: |expr, is_callee| match expr {
        Expr::Name { name, .. } if name.starts_with('$') => Want::Data,
        _ if is_callee => Want::Method,
        _ => Want::Data,
    },
    is_type: |kind| kind.is_type(),
    is_value: |_| true,
    semantics: Semantics {
        names: NameLookup {
            in_scope: &[ScopeStep::SharedNamespace, ScopeStep::Bindings],
            global: &[GlobalStep::Standard],
            unknown: UnknownNames::External,
            class_scope: ClassScope::Hidden,
            module_scope: ModuleScope::Nested,
            shared_scopes: SharedScopes::Namespaces,
            receivers: Receivers::Written,
            binding: NameBinding::Assignment,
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
            steps: &[MemberStep::Nearest],
            in_type: &[TypeStep::Body],
            fallbacks: &[Fallback::RootType, Fallback::MixinHost],
            additions: &[],
            undeclared: Undeclared::RunTime {
                catch_alls: &["__call", "__callStatic", "__get"],
                subclasses: Subclasses::Ignored,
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
            brackets: Brackets::TypeArguments,
            awaiting: Awaiting::AnyValue,
            pointers: Pointers::Explicit,
            branches: Branches::Union,
            function_value: FunctionValue::DeclaredType,
            type_parameters: TypeParameters::Bounded,
            untyped_parameters: UntypedParameters::FromCallers,
        },
        uses: HiddenUses {
            typing: Typing::DynamicWithFacades,
            reflection: Reflection::Functions {
                on_module: &["eval"],
                on_argument: &[],
                module_table: None,
            },
            member_read: MemberRead::FieldOrMethod,
        },
        standard: StandardNames {
            literal,
            operation: |_| None,
            converts: |_, _| false,
            root_type: "object",
            tuple_type: "array",
            future_type: "Future",
            empty_bases: &[
                "ArrayAccess",
                "BackedEnum",
                "Countable",
                "Iterator",
                "IteratorAggregate",
                "JsonSerializable",
                "Stringable",
                "Traversable",
            ],
            hidden_members: &[],
            boxes: &[],
            protocol_methods: &[
                (protocol::ELEMENT, "getIterator", Some(Projection::Element)),
                (protocol::ELEMENT, "current", None),
                (protocol::INDEX, "offsetGet", None),
            ],
        },
    },
};

fn literal(literal: Literal) -> &'static str {
    match literal {
        Literal::Null | Literal::Boolean => "bool",
        Literal::Integer | Literal::Long => "int",
        Literal::Float | Literal::Double => "float",
        Literal::Character | Literal::String => "string",
    }
}
