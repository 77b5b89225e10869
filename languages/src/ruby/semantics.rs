//! Ruby.
//!
//! A constant is looked for in the classes and modules around it, then in the ancestors of the
//! innermost, and then at the top level. Any file may reopen a class. An instance has the methods of
//! its class, its mixins and its superclasses. A class has only those defined on `self`, and those of
//! the modules that it extends itself with.

use kg_model::SymbolKind;
use kg_model::facts::{Literal, protocol};

use super::modules::LoadPath;
use crate::modules::paths::Paths;
use crate::ruby::RUBY;
use crate::semantics::*;

pub(crate) static RULES: Rules = Rules {
    modules: |_, files, _| Box::new(LoadPath(Paths::new(RUBY.family(), files))),
    standard_types: include_str!("standard.types"),
    want: |_, is_callee| if is_callee { Want::Method } else { Want::Data },
    is_type: |kind| kind.is_type() || kind == SymbolKind::Constant,
    is_value: |_| true,
    semantics: Semantics {
        names: NameLookup {
            in_scope: &[ScopeStep::SharedNamespace, ScopeStep::Bindings],
            global: &[GlobalStep::Standard],
            unknown: UnknownNames::ExternalWithoutNamesake,
            class_scope: ClassScope::Constants,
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
            dependency: Dependency::Module,
            origins: Origins::Assumed,
            type_glob: TypeGlob::StaticMembers,
            reexports: Reexports::Marked,
            default_export: None,
        },
        members: MemberLookup {
            steps: &[MemberStep::OwnThenMixins, MemberStep::ClassMixins],
            in_type: &[TypeStep::Body],
            fallbacks: &[Fallback::RootType, Fallback::MixinHost],
            additions: &[],
            undeclared: Undeclared::RunTime {
                catch_alls: &["method_missing"],
                subclasses: Subclasses::Ignored,
            },
            order: MemberOrder::Linearised,
            conformance: Conformance::Bases,
            objects: ObjectModel::Classes,
            statics: Statics::Separate,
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
            typing: Typing::Dynamic,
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
            root_type: "Object",
            tuple_type: "Array",
            future_type: "Future",
            empty_bases: &["Object", "BasicObject"],
            hidden_members: &[],
            boxes: &[],
            protocol_methods: &[(protocol::INDEX, "[]", None)],
        },
    },
};

fn literal(literal: Literal) -> &'static str {
    match literal {
        Literal::Null | Literal::Boolean => "Object",
        Literal::Integer | Literal::Long => "Integer",
        Literal::Float | Literal::Double => "Float",
        Literal::Character | Literal::String => "String",
    }
}
