//! What Spring uses although no code names it.

use kg_model::{Flag, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Code, Output, Spot, lists};

use super::application::Application;
use super::beans;
use crate::jvm::{annotations, properties};

pub(super) const ENTRIES: &str = "SpringBootApplication Component Service Repository Controller \
    RestController Configuration ControllerAdvice RestControllerAdvice ConfigurationProperties Aspect \
    Bean Autowired Inject Resource PostConstruct PreDestroy Scheduled EventListener \
    TransactionalEventListener KafkaListener RabbitListener JmsListener ModelAttribute InitBinder \
    ExceptionHandler RequestMapping GetMapping PostMapping PutMapping PatchMapping DeleteMapping \
    Entity MappedSuperclass Embeddable Document";

/// With those of JPA, Bean Validation and OpenAPI, which only describe what they stand on.
pub(super) const INERT: &str = "Transactional Async Cacheable CacheEvict CachePut Caching CacheConfig \
    Retryable PreAuthorize PostAuthorize Secured RolesAllowed Validated Valid Primary Qualifier Lazy Scope \
    Order Profile DependsOn Conditional* Enable* Import ImportRuntimeHints ComponentScan EntityScan \
    PropertySource CrossOrigin ResponseBody ResponseStatus SessionAttributes Query Modifying EntityGraph \
    Lock QueryHints NoRepositoryBean Table Column JoinColumn JoinTable Cache Inheritance EntityListeners \
    Tag Api ApiOperation Operation ApiResponse ApiResponses SecurityRequirement Schema ApiModel";

pub(super) fn link(code: &mut Code, application: &Application, class: SymbolRef, out: &mut Output) {
    let members = code.children(class);
    let is_bean = beans::is_component(code, class);
    // Any object that is no service may end up in JSON, a form, a template or a mapper.
    let holds_data =
        !is_bean || annotations::has(code, class, "ConfigurationProperties Scope *Scope");
    // Outside an application's own module, other projects may use a class that Spring uses too.
    let is_offered = !application.is_started_here
        && code.symbol(class).is_exported()
        && (code.annotation(class, ENTRIES).is_some() || code.symbol(class).kind.is_interface());
    let is_field = |name: &str| {
        members
            .iter()
            .any(|&it| code.symbol(it).kind == SymbolKind::Field && code.symbol(it).name == name)
    };
    for &member in &members {
        let symbol = code.symbol(member);
        let is_public = symbol.is_exported() || symbol.flags.has(Flag::Protected);
        let is_accessor = || {
            properties::read_by(code, member)
                .or_else(|| properties::written_by(code, member))
                .is_some()
                || is_field(&symbol.name)
        };
        // A converter calls `valueOf(String)`, and a mapper `builder()` and `build()`.
        let is_factory = lists("valueOf of from fromString builder build", &symbol.name)
            && properties::arity(code, member) <= 1;
        let is_kept = symbol.kind == SymbolKind::Method
            && (holds_data && (is_accessor() || is_factory)
                || is_public && lists("close shutdown", &symbol.name));
        if is_kept || is_public && is_offered {
            out.keep(class, member);
        }
    }
    link_lifecycle(code, &members, out);
}

/// `@Bean(initMethod = "start")` calls a method of what it makes.
fn link_lifecycle(code: &mut Code, members: &[SymbolRef], out: &mut Output) {
    for bean in members.iter().filter_map(|&it| code.annotation(it, "Bean")).collect::<Vec<_>>() {
        for given in
            ["initMethod", "destroyMethod"].into_iter().filter_map(|it| bean.call.keyword(it))
        {
            let made = properties::value_of(code, bean.on);
            if let Some(method) = code.text(given).and_then(|name| code.member(&made, &name).0) {
                out.call(Spot { from: bean.on, ..code.spot(given) }, method);
            }
        }
    }
}
