//! What part a class of the project plays for Django, going by its outside bases.

use kg_model::{Name, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Code, ExprRef, In, Provided, Provisions, lists};

use super::values::{first_value, is_of_django};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Model,
    /// A manager or a queryset.
    Rows,
    View,
    /// A form or a filter set.
    Form,
    Serializer,
    Admin,
    /// A class that the framework only asks, such as a permission, a feed or a middleware.
    Policy,
}

/// `*Manager` would take in `ContextManager`.
pub(crate) const ROW_BASES: &str = "*QuerySet Manager BaseManager *UserManager *RelatedManager \
    TreeManager PageManager PolymorphicManager InheritanceManager";

/// Other packages derive from Django's classes and keep the endings of their names.
const KINDS: [(Kind, &str, &str); 7] = [
    (Kind::Model, "model", "Model AbstractUser AbstractBaseUser PermissionsMixin"),
    (Kind::Rows, "rows", ROW_BASES),
    (Kind::View, "view", "*View *ViewSet"),
    (Kind::Form, "form", "*Form *FormSet FilterSet"),
    (Kind::Serializer, "serializer", "*Serializer"),
    (Kind::Admin, "admin", "*Admin *Inline"),
    (
        Kind::Policy,
        "policy",
        "Feed Sitemap *Permission *Permissions IsAuthenticated* IsAdminUser *Authentication \
        *Throttle *Pagination *FilterBackend *Middleware MiddlewareMixin",
    ),
];

pub(crate) struct Class {
    pub symbol: SymbolRef,
    pub kind: Option<Kind>,
    /// The class and the project's classes that it derives from, nearest first.
    pub lineage: Vec<SymbolRef>,
    pub bases: Vec<Base>,
}

/// A base from outside the project.
pub(crate) struct Base {
    pub name: Name,
    /// False for a namesake from another package.
    pub is_of_django: bool,
}

impl Class {
    pub fn of(code: &mut Code, symbol: SymbolRef) -> Self {
        let (lineage, mut bases) = (code.lineage(symbol), Vec::new());
        for &class in &lineage {
            for base in code.symbol(class).bases.iter().map(|it| In(class.file, it.ty)) {
                let ty = code.spelled_type(base);
                if code.class_of(&ty).is_none() {
                    let name = code.outside_class_of(&ty).unwrap_or_default();
                    let is_of_django = code.import_path(base).is_some_and(|it| is_of_django(&it));
                    bases.push(Base { name, is_of_django });
                }
            }
        }
        let mut class = Self { symbol, kind: None, lineage, bases };
        class.kind = KINDS.iter().find(|it| class.has_base(it.2)).map(|it| it.0);
        if matches!(class.kind, None | Some(Kind::Model)) {
            let is_model = class.kind.is_some() && class.bases.iter().any(|it| it.is_of_django);
            class.kind = (is_model || class.has_model_field(code)).then_some(Kind::Model);
        }
        class
    }

    /// Lets [`kind_of`] answer without looking at bases.
    pub fn provide(&self, provisions: &mut Provisions) {
        if let Some((_, word, _)) = KINDS.iter().find(|it| Some(it.0) == self.kind) {
            let provided = Provided { text: (*word).into(), ..self.symbol.into() };
            provisions.add(("django class", self.symbol), provided);
        }
    }

    pub fn has_base(&self, names: &str) -> bool {
        self.bases.iter().any(|it| lists(names, &it.name))
    }

    /// The members of its lineage, with those that are overridden.
    pub fn members(&self, code: &Code) -> Vec<SymbolRef> {
        self.lineage.iter().flat_map(|&it| code.children(it)).collect()
    }

    /// A base from another package, such as a tree node, shows no model by its name.
    fn has_model_field(&self, code: &Code) -> bool {
        let is_field = |member: SymbolRef| {
            let call = first_value(code, member).and_then(|it| code.call(it));
            let call = call.filter(|it| it.name.ends_with("Field") || it.name == "ForeignKey");
            let path = call.and_then(|it| code.import_path(it.callee));
            path.is_some_and(|it| it.starts_with("django.db.models."))
        };
        !self.bases.is_empty() && self.members(code).into_iter().any(is_field)
    }
}

pub(crate) fn kind_of(code: &Code, class: SymbolRef) -> Option<Kind> {
    let word = &code.provided(("django class", class)).first()?.text;
    KINDS.iter().find(|it| it.1 == word).map(|it| it.0)
}

/// What the class, or a base in the project, assigns to `name`.
pub(crate) fn attribute(code: &mut Code, class: SymbolRef, name: &str) -> Option<ExprRef> {
    let member = code.member_of(class, name)?;
    first_value(code, member)
}

/// What the class's `Meta` assigns to `name`.
pub(crate) fn option(code: &mut Code, class: SymbolRef, name: &str) -> Option<ExprRef> {
    let meta = code.member_of(class, "Meta")?;
    attribute(code, meta, name)
}

/// The nearest class whose text holds `at`.
pub(crate) fn class_around(code: &Code, at: ExprRef) -> Option<SymbolRef> {
    let mut holders = std::iter::successors(Some(code.spot(at).from), |&it| code.parent(it));
    holders.find(|&it| code.symbol(it).kind == SymbolKind::Class)
}
