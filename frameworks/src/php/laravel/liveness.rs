//! What Laravel uses although no code names it.

use kg_languages::php::layout::ComposerPackage;
use kg_model::facts::{Expr, Usage};
use kg_model::{ReferenceKind, RepoPath, SymbolRef};
use kg_resolvers::framework::{Code, In, Output, OutsideBase, lists};

use super::application::{self, PACKAGE};
use super::{eloquent, policies};
use crate::php::spelling::{class_around, class_at, listed, methods};

pub(super) const FORM_REQUEST: &str = "authorize rules messages attributes after withValidator \
    validator validationData validationRules prepareForValidation passedValidation \
    failedValidation failedAuthorization";
pub(super) const MAILABLE: &str = "build envelope content attachments headers";
pub(super) const NOTIFICATION: &str = "via* to* shouldSend withDelay broadcast* databaseType";
pub(super) const RESOURCE: &str = "toArray with withResponse paginationInformation";
pub(super) const RULE: &str = "validate passes message __invoke setData setValidator";

/// What the framework calls on jobs, listeners, events, middleware, composers and exceptions. These need
/// no base class.
const CONVENTIONAL: &str = "handle handle* terminate failed middleware retryUntil backoff tries \
    tags displayName unique* via* should* withDelay subscribe broadcast* join compose create \
    render report context dispatch toArray toJson deduplicationId messageGroup";

/// The methods of Eloquent's `Model` and of its own traits, and those that they look for.
const MODEL: &str = "get* set* new* boot* initialize* resolve* to* morph* with* from* cast* \
    relation* parse* fire* force* perform* prevent* handle* register* merge* sync* guess* \
    mutate* serialize* as* add*ToArray addGlobalScope* *ObservableEvents all append* \
    attributesToArray belongsTo belongsToMany broadcast* cacheMutatedAttributes callNamedScope \
    clearBootedModels created creating decrement* delete deleteOrFail deleteQuietly deleted \
    deleting destroy *CastableAttribute is*Castable isDateCastable* encryptUsing \
    escapeWhenCastingToString except fill* filterModelEventResults finishSave \
    flushEventListeners fresh* guard hasAppended hasAttribute* hasCast hasChanges has*Mutator \
    hasGlobalScope hasMany* hasNamedScope hasOne* increment* insertAndSetId is isClass* isClean \
    is*Cast isDateAttribute isDirty isFillable isForceDeleting isGuard* isIgnoringTouch isNot \
    isRelation isStandardDateFormat isUnguarded isValidUniqueId joiningTable* jsonSerialize \
    load* makeHidden* makeVisible* normalizeCastClassResponse observe offset* on \
    onWriteConnection only originalIsEquivalent prun* push* qualifyColumn* query refresh reguard \
    replicat* restor* retrieved runSoftDelete save* saving softDeleted touch* \
    transformModelValue trashed unguard* uniqueIds unset* update updateOrFail updateQuietly \
    updateTimestamps updated updating uses* wasChanged can canAny cannot cant hasVerifiedEmail \
    markEmailAsVerified send*Notification routeNotificationFor* receivesBroadcastNotificationsOn \
    preferredLocale notify* *otifications factory";

/// Where the framework has too many methods to list, `*` keeps all of a class that is itself in use.
pub(super) static BASES: &[OutsideBase] = &[
    base(eloquent::MODELS, MODEL),
    base(
        "HasFactory SoftDeletes Notifiable HasUuids HasUlids Prunable MassPrunable \
        MustVerifyEmail",
        MODEL,
    ),
    base(
        "Controller AuthorizesRequests ValidatesRequests DispatchesJobs HasMiddleware",
        "callAction getMiddleware authorize* validate* dispatch* resource* \
        normalizeGuessedAbilityName parseAbilityAndArguments getValidationFactory",
    ),
    base(
        "ShouldQueue* ShouldBeUnique* ShouldBeEncrypted ShouldBroadcast* \
        ShouldDispatchAfterCommit Queueable Dispatchable InteractsWithQueue InteractsWithSockets \
        SerializesModels Batchable",
        "dispatch* on* all* delay *Commit through chain *Chain *ChainCatchCallbacks attempts \
        delete fail release setJob dontBroadcast* batch* with* get*Value restore* \
        getQueryForModelRestoration",
    ),
    base(
        "Searchable",
        "*Searchable search* *Search *SearchUsing *SearchUsingQueue *SearchableUsing \
        *SearchableQuery toSearchableArray wasSearchable* unsearchable *SearchSyncing getScout* \
        *ScoutMetadata scoutMetadata queryScout* bootSearchable registerSearchableMacros \
        indexableAs typesense* split* usesSoftDelete pushSoftDeleteMetadata",
    ),
    base(
        "HasApiTokens",
        "token* *Token *TokenString findForPassport* validateForPassport* clients oauthApps \
        getProvider*",
    ),
    base("Feedable", "toFeedItem"),
    base("HandlesAuthorization", "allow deny*"),
    base("FormRequest Mailable Notification JsonResource ResourceCollection Facade", "*"),
    base("Rule ValidationRule InvokableRule ImplicitRule DataAwareRule ValidatorAwareRule", RULE),
];

pub(super) fn link(code: &mut Code, out: &mut Output) {
    let packages = code.layout().all::<ComposerPackage>();
    let is_program =
        |folder: &RepoPath| packages.iter().any(|it| it.folder == *folder && !it.is_library);
    let Some(folder) = code.folder_using(PACKAGE).filter(|&it| is_program(it)) else { return };
    out.application(folder.clone());
    for symbol in code.symbols() {
        if code.symbol(symbol).kind.is_type() {
            link_class(code, symbol, out);
        } else if code.symbol(symbol).name == "LARAVEL_START" {
            out.entry(symbol);
        }
    }
    link_handed_over(code, out);
    link_computed_names(code, out);
}

fn link_class(code: &mut Code, class: SymbolRef, out: &mut Output) {
    // The framework finds policies and listeners by their folders.
    let is_policy = policies::is_policy(code, class);
    if is_policy || application::is_in(code, "app/Listeners") {
        out.entry(class);
    }
    // The framework calls an observer's methods by the names of a model's events, which a model may add to.
    let is_open = is_policy || code.symbol(class).name.ends_with("Observer");
    for method in methods(code, class) {
        let symbol = code.symbol(method);
        if symbol.is_exported() && (is_open || lists(CONVENTIONAL, &symbol.name)) {
            out.keep(class, method);
        }
    }
}

/// A package may call any method of a class that a configuration file names, and the framework any of
/// a mixin or an observer.
fn link_handed_over(code: &mut Code, out: &mut Output) {
    let mut given = Vec::new();
    for call in code.calls().filter(|it| lists("mixin observe ObservedBy subscribe", it.name)) {
        given.extend(listed(code, &call));
    }
    let mut classes = Vec::from_iter(given.into_iter().filter_map(|it| class_at(code, it)));
    if application::is_in(code, "config") {
        let types = code
            .facts()
            .references
            .iter()
            .filter(|it| it.usage == Usage::Other(ReferenceKind::Type));
        for at in types.map(|it| In(code.file(), it.expr)).collect::<Vec<_>>() {
            let named = code.target(at).filter(|_| matches!(code.expr(at), Expr::Member { .. }));
            classes.extend(named.filter(|&it| !eloquent::is_model(code, it)));
        }
    }
    for class in classes {
        methods(code, class).into_iter().for_each(|it| out.keep(class, it));
    }
}

/// After `method_exists($this, $name)` or `Str::camel($name)`, a class may call any of its methods.
fn link_computed_names(code: &mut Code, out: &mut Output) {
    for call in code.calls() {
        let (class, name) = match (call.name, call.nth(0)) {
            ("method_exists", Some(object)) => (class_at(code, object), call.nth(1)),
            ("camel" | "studly", name) => (class_around(code, call.at), name),
            _ => continue,
        };
        if let Some(class) = class.filter(|_| name.and_then(|it| code.text(it)).is_none()) {
            methods(code, class).into_iter().for_each(|it| out.keep(code.spot(call.at).from, it));
        }
    }
}

const fn base(names: &'static str, calls: &'static str) -> OutsideBase {
    OutsideBase { names, calls, finds_subclasses: false }
}
