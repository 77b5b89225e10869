//! The semantics that the outlined languages share.
//!
//! A name is looked for in the blocks and types around it, in shared namespaces and in imports. A
//! member is that of the nearest type that has it. Overloads that nothing tells apart are all possible.

use super::*;

pub(crate) const SEMANTICS: Semantics = Semantics {
    names: NameLookup {
        in_scope: &[
            ScopeStep::SharedNamespace,
            ScopeStep::Bindings,
            ScopeStep::Siblings,
            ScopeStep::Globs,
        ],
        global: &[GlobalStep::AmbientModule, GlobalStep::Standard],
        unknown: UnknownNames::ExternalWithoutNamesake,
        class_scope: ClassScope::Inherited,
        module_scope: ModuleScope::Nested,
        shared_scopes: SharedScopes::Namespaces,
        receivers: Receivers::Written,
        binding: NameBinding::Shadowing,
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
        undeclared: Undeclared::OutsideBase,
        order: MemberOrder::ClassesFirst,
        conformance: Conformance::Bases,
        objects: ObjectModel::Classes,
        statics: Statics::Mixed,
        outside_results: OutsideResults::MayBeProjectTypes,
    },
    overloads: OverloadRules {
        callee: &[],
        set: OverloadSet::Declared,
        constness: Constness::Ignored,
        arguments: ArgumentMatching::PositionOrName,
        filters: &[OverloadFilter::Arity, OverloadFilter::Types],
        fit: TypeFit::Erased,
        ranking: &[Ranking::DropOverridden, Ranking::MostSpecific(Ties::SimplestOrDoubted)],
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
        untyped_parameters: UntypedParameters::FromContext,
    },
    uses: HiddenUses {
        typing: Typing::Nominal,
        reflection: Reflection::None,
        member_read: MemberRead::FieldOrMethod,
    },
    standard: StandardNames {
        literal: |_| "int",
        operation: |_| None,
        converts: |_, _| false,
        root_type: "Object",
        tuple_type: "tuple",
        future_type: "Future",
        empty_bases: &[],
        hidden_members: &[],
        boxes: &[],
        protocol_methods: &[],
    },
};

/// The ways in which an outlined language may depart from the shared semantics.
impl Semantics {
    /// No scope spans files.
    pub const fn without_namespaces(mut self) -> Self {
        self.names.shared_scopes = SharedScopes::None;
        self.names.qualifier = Qualifier::Value;
        self
    }

    /// A bare name never means a member of the type around it.
    pub const fn without_class_scope(mut self) -> Self {
        self.names.class_scope = ClassScope::Hidden;
        self
    }

    /// A name in one scope has one function.
    pub const fn without_overloads(mut self) -> Self {
        self.overloads.set = OverloadSet::Signatures;
        self.overloads.fit = TypeFit::Structural;
        self.overloads.ranking = &[Ranking::First];
        self
    }

    /// A method hides, and overrides, only the inherited one with the same parameters.
    pub const fn with_inherited_overloads(mut self) -> Self {
        self.members.steps = &[MemberStep::AllOverloads];
        self.overloads.callee = &[CalleeStep::MethodOrAccessor];
        self.overloads.set = OverloadSet::Inherited;
        self.overrides.conditions = &[
            OverrideCondition::NotStatic,
            OverrideCondition::NotPrivate,
            OverrideCondition::SameParameters,
        ];
        self
    }

    /// `Token(address)` converts its argument, and constructs nothing.
    pub const fn with_converting_calls(mut self) -> Self {
        self.expressions.type_call = TypeCall::Converts;
        self
    }
}
