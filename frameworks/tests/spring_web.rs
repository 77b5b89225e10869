//! Spring's routes and requests, and what runs for a handler.

use expect_test::expect;

use crate::check::{check_edges, check_routes};

#[test]
fn mappings_are_joined_inherited_and_composed() {
    check_routes(
        r#"
=== src/main/resources/application.yml
server:
  servlet:
    context-path: /shop # for the proxy
api:
  prefix: v1
---
spring.config.activate.on-profile: test
server.servlet.context-path: /other
=== src/main/java/shop/Paths.java
package shop;
class Paths { static final String CARTS = "/carts"; }
=== src/main/java/shop/Crud.java
package shop;
import org.springframework.web.bind.annotation.*;
abstract class Crud<T> {
    @GetMapping("/{id:\\d+}") T show(long id) { return null; }
    @PostMapping void create(T item) {}
    @DeleteMapping("/old") void drop() {}
}
=== src/main/java/shop/Api.java
package shop;
import org.springframework.core.annotation.AliasFor;
import org.springframework.web.bind.annotation.*;
@RestController @RequestMapping
@interface Api {
    @AliasFor(annotation = RequestMapping.class, attribute = "path") String[] value();
}
=== src/main/java/shop/Carts.java
package shop;
import org.springframework.web.bind.annotation.*;
@Api("${api.prefix}" + Paths.CARTS)
class Carts extends Crud<String> {
    @Override void create(String item) {}
    @Override @DeleteMapping("/new") void drop() {}
    @RequestMapping(path = {"/a", "b/**"}, method = {RequestMethod.PUT, RequestMethod.PATCH}) void edit() {}
    @RequestMapping("${missing}/${other:c}") void any() {}
}
class NoController { @GetMapping("/decoy") void show() {} }
=== src/main/kotlin/shop/Orders.kt
package shop
import org.springframework.web.bind.annotation.*
const val ROOT = "/orders"
interface OrderApi { @GetMapping("/{id}", "/by/{id}") fun show(@PathVariable("id") id: Long): String }
@RestController
@RequestMapping(value = ["\${api.prefix}$ROOT/all"])
class Orders : OrderApi {
    override fun show(id: Long) = ""
    @RequestMapping(ROOT + "/x", method = [RequestMethod.POST]) fun add() {}
}
"#,
        expect![[r#"
            DELETE /shop/v1/carts/new -> src/main/java/shop/Carts.java::Carts.drop
            PATCH /shop/v1/carts/a -> src/main/java/shop/Carts.java::Carts.edit
            PUT /shop/v1/carts/a -> src/main/java/shop/Carts.java::Carts.edit
            PATCH /shop/v1/carts/b/{path} -> src/main/java/shop/Carts.java::Carts.edit
            PUT /shop/v1/carts/b/{path} -> src/main/java/shop/Carts.java::Carts.edit
            ANY /shop/v1/carts/{?}/c -> src/main/java/shop/Carts.java::Carts.any
            GET /shop/v1/carts/{id} -> src/main/java/shop/Crud.java::Crud.show
            POST /shop/v1/carts -> src/main/java/shop/Carts.java::Carts.create
            GET /shop/v1/orders/all/by/{id} -> src/main/kotlin/shop/Orders.kt::Orders.show
            GET /shop/v1/orders/all/{id} -> src/main/kotlin/shop/Orders.kt::Orders.show
            POST /shop/v1/orders/all/orders/x -> src/main/kotlin/shop/Orders.kt::Orders.add
        "#]],
    );
}

#[test]
fn configuration_adds_prefixes_and_views() {
    check_routes(
        r#"
=== Web.java
import org.springframework.web.bind.annotation.*;
@Configuration class Web {
    void configurePathMatch(PathMatchConfigurer paths) {
        paths.addPathPrefix("/api", HandlerTypePredicate.forAnnotation(RestController.class));
    }
    void addViewControllers(ViewControllerRegistry views) { views.addViewController("/login"); }
}
@RestController class Data { @GetMapping("/data") void show() {} }
@Controller class Pages { @GetMapping("/page") void show() {} }
@RestController class Pets implements PetsApi { @Override public void list() {} public void other() {} }
"#,
        expect![[r#"
            GET /login -> Web.java::Web.addViewControllers
            GET /api/data -> Web.java::Data.show
            GET /page -> Web.java::Pages.show
            ANY /api/{?} -> Web.java::Pets.list
        "#]],
    );
}

#[test]
fn functional_routers_nest() {
    check_routes(
        r#"
=== Routes.java
import org.springframework.web.reactive.function.server.*;
class Notes { Object list(Object r) { return r; } Object add(Object r) { return r; } }
class Routes {
    @Bean Object built(Notes notes) {
        return RouterFunctions.route().path("/notes", b -> b.GET(notes::list).POST("/new", r -> notes.add(r))).build();
    }
    @Bean Object nested(Notes notes) {
        return nest(path("/v2"), route(GET("/a").and(accept(JSON)), notes::list).andRoute(PUT("/b"), notes::add));
    }
    Object part(Notes notes) { return route(GET("/part"), notes::list); }
}
=== Dsl.kt
import org.springframework.web.reactive.function.server.router
class Dsl {
    @Bean fun routes(notes: Notes) = router {
        "/k".nest {
            accept(JSON).nest { GET("/all", notes::list) }
            DELETE("/{id}") { ok().build() }
        }
    }
}
"#,
        expect![[r#"
            GET /k/all -> Routes.java::Notes.list
            DELETE /k/{id} -> Dsl.kt::Dsl.routes
            GET /notes -> Routes.java::Notes.list
            POST /notes/new -> Routes.java::Notes.add
            GET /v2/a -> Routes.java::Notes.list
            PUT /v2/b -> Routes.java::Notes.add
            GET /{?}/part -> Routes.java::Notes.list
        "#]],
    );
}

#[test]
fn clients_reach_their_endpoints() {
    check_routes(
        r#"
=== till/src/main/resources/application.properties
server.servlet.context-path=/till
=== till/src/main/java/till/Sales.java
package till;
import org.springframework.stereotype.Controller;
@Controller
class Sales {
    @GetMapping("/sales/{id}") String show() { return "sale"; }
    @PostMapping("/sales") String add(int id) { return id > 0 ? "redirect:/sales/" + id : "form"; }
}
=== till/src/test/java/till/SalesTest.java
package till;
import static io.restassured.RestAssured.given;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.*;
import org.springframework.http.HttpMethod;
class SalesTest {
    TestRestTemplate rest; WebTestClient web; java.util.Map<String, String> map;
    void mock() { mvc.perform(get("/sales/{id}", 7)); }
    void template() { rest.exchange(URI.create("/sales"), HttpMethod.POST, null, Void.class); }
    void reactive() { web.get().uri(b -> b.path("/sales/7").queryParam("a", 1).build()); }
    void assured() { given().body("").when().post("/till/sales").jsonPath().get("/sales/1"); }
    void decoy() { map.get("/sales/7"); }
    void gone() { mvc.perform(delete("/sales")); }
}
=== till/src/test/kotlin/till/DslTest.kt
package till
import org.springframework.test.web.servlet.MockMvc
class DslTest(val mvc: MockMvc) { fun show(id: Int) { mvc.get("/sales/$id") } }
=== desk/src/main/java/desk/Desk.java
package desk;
import org.springframework.web.client.*;
@RestController
class Desk {
    RestClient client; RestTemplate rest;
    @GetMapping("/sales/{id}") void own() { client.get().uri("/sales/{id}", 1); }
    void remote() { rest.getForObject("https://example.com/till/sales/1", String.class); }
}
@FeignClient(name = "till", path = "/till")
interface Till { @PostMapping("/sales") void add(); }
"#,
        expect![[r#"
            GET /sales/{id} -> desk/src/main/java/desk/Desk.java::Desk.own
            GET /till/sales/{id} -> till/src/main/java/till/Sales.java::Sales.show
              from desk/src/main/java/desk/Desk.java:6 Desk.own
              from till/src/main/java/till/Sales.java:6 Sales.add
              from till/src/test/java/till/SalesTest.java:7 SalesTest.mock
              from till/src/test/java/till/SalesTest.java:9 SalesTest.reactive
              from till/src/test/kotlin/till/DslTest.kt:3 DslTest.show
            POST /till/sales -> till/src/main/java/till/Sales.java::Sales.add
              from desk/src/main/java/desk/Desk.java:10 Till.add
              from till/src/test/java/till/SalesTest.java:8 SalesTest.template
              from till/src/test/java/till/SalesTest.java:10 SalesTest.assured
            unmatched DELETE /till/sales from till/src/test/java/till/SalesTest.java:12 SalesTest.gone
        "#]],
    );
}

#[test]
fn filters_and_interceptors_guard_their_paths() {
    check_routes(
        r#"
=== Web.java
import org.springframework.web.servlet.*;
@Component class Trace extends OncePerRequestFilter { void doFilterInternal() {} }
class Unused extends OncePerRequestFilter { void doFilterInternal() {} }
class Login implements HandlerInterceptor { boolean preHandle() { return true; } }
@Configuration class Web {
    void addInterceptors(InterceptorRegistry all) {
        all.addInterceptor(new Login()).addPathPatterns("/admin/**").excludePathPatterns("/admin/login");
    }
}
@RestController class Pages {
    @GetMapping({"/", "/admin/{page}", "/admin/login"}) void show() {}
}
"#,
        expect![[r#"
            GET / -> Web.java::Pages.show behind Web.java::Trace.doFilterInternal
            GET /admin/login -> Web.java::Pages.show behind Web.java::Trace.doFilterInternal
            GET /admin/{page} -> Web.java::Pages.show behind Web.java::Trace.doFilterInternal behind Web.java::Login.preHandle
        "#]],
    );
}

#[test]
fn a_handler_depends_on_what_runs_for_it() {
    check_edges(
        r#"
=== Pets.java
import org.springframework.web.bind.annotation.*;
@Constraint(validatedBy = ShortCheck.class) @interface Brief {}
class ShortCheck { boolean isValid() { return true; } }
class PetCheck { void validate() {} }
record Kind(String label) {}
class Pet {
    @Brief private String name;
    @JsonIgnore private String secret;
    public void setName(String name) {}
    public Kind getKind() { return null; }
    public String getSecret() { return secret; }
}
@Controller class Pets {
    @ModelAttribute("kinds") Object kinds() { return null; }
    @InitBinder("pet") void bind(WebDataBinder binder) { binder.setValidator(new PetCheck()); }
    @PostMapping("/a") void add(@Valid @RequestBody Pet given) {}
    @GetMapping("/b") @ResponseBody java.util.List<Pet> all() { return null; }
    @GetMapping("/c") @PreAuthorize("@access.allows(#id)") String page() { return "c"; }
}
@Component class Access { boolean allows(long id) { return true; } }
"#,
        expect![[r#"
            Pets.java:2 Brief calls Pets.java::ShortCheck.isValid (framework:spring)
            Pets.java:15 Pets.bind calls Pets.java::PetCheck.validate (framework:spring)
            Pets.java:16 Pets.add calls Pets.java::ShortCheck.isValid (framework:spring)
            Pets.java:16 Pets.add calls Pets.java::Pet.setName (framework:spring)
            Pets.java:16 Pets.add calls Pets.java::Pets.kinds (framework:spring)
            Pets.java:16 Pets.add calls Pets.java::Pets.bind (framework:spring)
            Pets.java:17 Pets.all read Pets.java::Kind.label (framework:spring)
            Pets.java:17 Pets.all calls Pets.java::Pet.getKind (framework:spring)
            Pets.java:17 Pets.all calls Pets.java::Pets.kinds (framework:spring)
            Pets.java:18 Pets.page calls Pets.java::Access.allows (framework:spring)
            Pets.java:18 Pets.page calls Pets.java::Pets.kinds (framework:spring)
        "#]],
    );
}
