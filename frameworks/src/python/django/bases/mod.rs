//! What Django's classes may call on a subclass. Each `.names` file lists all attributes of a family of
//! classes, and the names that they look up.

use kg_model::SymbolKind;
use kg_resolvers::framework::{Code, Output, OutsideBase};

use super::classes::Class;

pub(super) const VIEW: &str = include_str!("view.names");
pub(super) const API_VIEW: &str = include_str!("api_view.names");
pub(super) const FORM: &str = include_str!("form.names");
pub(super) const SERIALIZER: &str = include_str!("serializer.names");

pub(super) const BASES: &[OutsideBase] = &[
    OutsideBase {
        names: "Model AbstractUser AbstractBaseUser PermissionsMixin",
        calls: include_str!("model.names"),
        finds_subclasses: true,
    },
    found_by_use("Manager BaseUserManager UserManager QuerySet", include_str!("manager.names")),
    found_by_use(
        "View TemplateView RedirectView DetailView ListView FormView CreateView UpdateView \
        DeleteView ArchiveIndexView YearArchiveView MonthArchiveView WeekArchiveView DayArchiveView \
        DateDetailView BaseDetailView BaseListView BaseFormView BaseCreateView BaseUpdateView \
        BaseDeleteView ProcessFormView ContextMixin TemplateResponseMixin SingleObjectMixin \
        MultipleObjectMixin FormMixin ModelFormMixin DeletionMixin SuccessMessageMixin AccessMixin \
        LoginRequiredMixin PermissionRequiredMixin UserPassesTestMixin LoginView LogoutView \
        PasswordChangeView PasswordChangeDoneView PasswordResetView PasswordResetDoneView \
        PasswordResetConfirmView PasswordResetCompleteView",
        VIEW,
    ),
    found_by_use(
        "APIView GenericAPIView CreateAPIView ListAPIView RetrieveAPIView UpdateAPIView \
        DestroyAPIView ListCreateAPIView RetrieveUpdateAPIView RetrieveDestroyAPIView \
        RetrieveUpdateDestroyAPIView ViewSet ViewSetMixin GenericViewSet ModelViewSet \
        ReadOnlyModelViewSet CreateModelMixin ListModelMixin RetrieveModelMixin UpdateModelMixin \
        DestroyModelMixin",
        API_VIEW,
    ),
    found_by_use(
        "Form ModelForm AuthenticationForm UserCreationForm UserChangeForm PasswordChangeForm \
        PasswordResetForm SetPasswordForm",
        FORM,
    ),
    found_by_use(
        "Serializer ModelSerializer HyperlinkedModelSerializer ListSerializer",
        SERIALIZER,
    ),
    found_by_use("BasePermission", "has_permission has_object_permission message code"),
];

/// Bases are known by their last names. Another package's `LoginView` may call more than Django's.
pub(super) fn keep_unknown_hooks(code: &Code, class: &Class, out: &mut Output) {
    let is_listed = |name: &str| BASES.iter().any(|it| it.names.split(' ').any(|it| it == name));
    if class.bases.iter().any(|it| !it.is_of_django && is_listed(&it.name)) {
        let is_method = |it: &_| code.symbol(*it).kind == SymbolKind::Method;
        let methods = class.members(code).into_iter().filter(is_method);
        methods.for_each(|method| out.keep(class.symbol, method));
    }
}

const fn found_by_use(names: &'static str, calls: &'static str) -> OutsideBase {
    OutsideBase { names, calls, finds_subclasses: false }
}
