//! Java.
//!
//! A name is looked for in the blocks and classes around it, then in the file's imports, its package
//! and its wildcards. Methods and fields have names of their own. A method call sees the overloads
//! of the class and of all its supertypes, and the most specific one that takes the arguments runs.

use kg_model::facts::{Expr, Literal};

use super::modules::Packages;
use crate::semantics::*;

pub(crate) static RULES: Rules = Rules {
    modules: |_, files, _| Box::new(Packages::new(files)),
    standard_types: concat!(
        include_str!("standard.types"),
        include_str!("../kotlin/standard.types")
    ),
    want: |expr, is_callee| {
        if is_callee || matches!(expr, Expr::Path { .. }) { Want::Method } else { Want::Data }
    },
    is_type: |kind| kind.is_type(),
    is_value: |_| true,
    semantics: Semantics {
        names: NameLookup {
            in_scope: &[ScopeStep::Bindings, ScopeStep::Siblings, ScopeStep::Globs],
            global: &[GlobalStep::AmbientModule, GlobalStep::Standard],
            unknown: UnknownNames::External,
            class_scope: ClassScope::Inherited,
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
            dependency: Dependency::Item,
            origins: Origins::Assumed,
            type_glob: TypeGlob::StaticMembers,
            reexports: Reexports::Marked,
            default_export: None,
        },
        members: MemberLookup {
            // A class that is written in Kotlin may have a companion object.
            steps: &[MemberStep::CompanionCall, MemberStep::AllOverloads, MemberStep::Companion],
            in_type: &[TypeStep::Body],
            fallbacks: &[Fallback::RootType],
            additions: &[],
            undeclared: Undeclared::OutsideBase,
            order: MemberOrder::ClassesFirst,
            conformance: Conformance::Bases,
            objects: ObjectModel::Classes,
            statics: Statics::Mixed,
            outside_results: OutsideResults::MayBeProjectTypes,
        },
        overloads: OverloadRules {
            callee: &[CalleeStep::MethodOrAccessor],
            set: OverloadSet::Inherited,
            constness: Constness::Ignored,
            arguments: ArgumentMatching::PositionOrName,
            filters: &[OverloadFilter::Arity, OverloadFilter::Types],
            fit: TypeFit::Erased,
            ranking: &[Ranking::DropOverridden, Ranking::MostSpecific(Ties::FirstWins)],
        },
        overrides: OverrideRules {
            members: Overridable::Methods,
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
            operation,
            converts: |_, _| false,
            root_type: "Object",
            tuple_type: "tuple",
            future_type: "Future",
            empty_bases: &["@data"],
            hidden_members: &[],
            boxes: BOXES,
            protocol_methods: &[],
        },
    },
};

const BOXES: &[(&str, &str)] = &[
    ("boolean", "Boolean"),
    ("double", "Double"),
    ("float", "Float"),
    ("long", "Long"),
    ("int", "Integer"),
    ("char", "Character"),
    ("short", "Short"),
    ("byte", "Byte"),
];

fn literal(literal: Literal) -> &'static str {
    match literal {
        Literal::Null => "Object",
        Literal::Boolean => "boolean",
        Literal::Integer => "int",
        Literal::Long => "long",
        Literal::Float => "float",
        Literal::Double => "double",
        Literal::Character => "char",
        Literal::String => "String",
    }
}

/// Concatenation, or else promotion to the widest operand and at least to `int`.
fn operation(operands: &[Option<&str>]) -> Option<&'static str> {
    if operands.contains(&Some("String")) {
        return Some("String");
    }
    let rank = |name: &Option<&str>| {
        BOXES.iter().position(|&(primitive, class)| [Some(primitive), Some(class)].contains(name))
    };
    let widest = operands.iter().map(rank).min()??;
    Some(BOXES[widest].0).filter(|name| !matches!(*name, "char" | "short" | "byte")).or(Some("int"))
}
