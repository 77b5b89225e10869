use expect_test::expect;

use crate::check::{check_dependents, check_routes};

const GIN: &str = r#"
=== go.mod
module shop
=== main.go
package main
import ("github.com/gin-gonic/gin"; "shop/carts")
type controller interface{ Mount(r gin.IRouter) }
type server struct{ *gin.Engine }
type cache struct{}
func (cache) GET(key string, f func()) {}
func logged() gin.HandlerFunc { return func(c *gin.Context) {} }
func auth(c *gin.Context) {}
func secure(r *gin.RouterGroup) { r.Use(auth) }
func price() int { return 1 }
func main() {
	s := server{Engine: gin.New()}
	s.GET("/early", func(c *gin.Context) { price() })
	s.Use(logged())
	api := s.Group("/api")
	{
		api := api.Group("/v1")
		carts.Routes(api.Group("/carts"))
		secure(api)
		api.Match([]string{"PUT", "PATCH"}, "/files/*name", func(c *gin.Context) {})
	}
	for _, it := range []controller{carts.Admin{}} { it.Mount(api) }
	cache{}.GET("/decoy", nil)
}
=== carts/carts.go
package carts
import "github.com/gin-gonic/gin"
type Admin struct{}
func (a Admin) Mount(r gin.IRouter) { r.DELETE("/all", owner, a.clear) }
func (Admin) clear(c *gin.Context) {}
func owner(c *gin.Context) {}
func show(c *gin.Context) {}
func Routes(r *gin.RouterGroup) { r.GET("/:id", show) }
func Lost(r *gin.RouterGroup) { r.POST("/lost", show) }
=== carts/carts_test.go
package carts
import ("fmt"; "net/http/httptest"; "testing"; "github.com/gin-gonic/gin")
func ask(r *gin.Engine, method, path string) { r.ServeHTTP(nil, httptest.NewRequest(method, path, nil)) }
func TestShow(t *testing.T) {
	r := gin.New()
	Routes(r.Group("/carts"))
	ask(r, "GET", fmt.Sprintf("/carts/%d", 7))
}
"#;

#[test]
fn gin_composes_groups_and_keeps_the_order_of_middleware() {
    check_routes(
        GIN,
        expect![[r#"
        DELETE /api/all -> carts/carts.go::Admin.clear behind main.go::logged behind carts/carts.go::owner
        GET /api/v1/carts/{id} -> carts/carts.go::show behind main.go::logged
          from carts/carts_test.go:7 TestShow
        POST /{?}/lost -> carts/carts.go::show
        GET /early -> main.go::main.<GET /early>
        PATCH /api/v1/files/{name} -> main.go::main.<Match /files/*name> behind main.go::logged behind main.go::auth
        PUT /api/v1/files/{name} -> main.go::main.<Match /files/*name> behind main.go::logged behind main.go::auth
    "#]],
    );
}

#[test]
fn an_inline_handler_is_a_symbol_of_its_own() {
    check_dependents(
        "price",
        GIN,
        expect![[r#"
        main.go:13 main.<GET /early>
        main.go:13 main
    "#]],
    );
}

#[test]
fn the_standard_mux_has_patterns_wrappers_and_tables() {
    check_routes(
        r#"
=== go.mod
module shop
=== main.go
package main
import "net/http"
type files struct{}
func (files) ServeHTTP(w http.ResponseWriter, r *http.Request) {}
type timed struct{ next http.Handler }
func (t timed) ServeHTTP(w http.ResponseWriter, r *http.Request) { t.next.ServeHTTP(w, r) }
func auth(next http.Handler) http.Handler { return next }
func recovered(next http.Handler) http.Handler { return next }
func show(w http.ResponseWriter, r *http.Request) {}
func save() {}
func create(store func()) http.Handler {
	return auth(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {}))
}
func api() *http.ServeMux {
	mux := http.NewServeMux()
	mux.Handle("GET /carts/{id}", auth(http.HandlerFunc(show)))
	mux.Handle("POST example.com/carts/{$}", create(save))
	for _, it := range []struct{ path string; run http.HandlerFunc }{{"/a", show}, {"/b/{rest...}", show}} {
		mux.HandleFunc("PUT "+it.path, it.run)
	}
	return mux
}
func main() {
	root := http.NewServeMux()
	root.Handle("/api/", http.StripPrefix("/api", api()))
	root.Handle("/static/", files{})
	var all http.Handler = root
	all = timed{next: all}
	all = recovered(all)
	http.HandleFunc("/debug", show)
}
=== main_test.go
package main
import ("net/http"; "testing")
func TestAll(t *testing.T, base string, header http.Header, client *http.Client) {
	client.Get(base + "/api/carts/7")
	http.NewRequest(http.MethodPut, base+"/api/a", nil)
	http.Post("https://example.com/api/carts/", "", nil)
	header.Get("/debug")
}
"#,
        expect![[r#"
            GET /api/carts/{id} -> main.go::show behind main.go::recovered behind main.go::timed.ServeHTTP behind main.go::auth
              from main_test.go:4 TestAll
            POST /api/carts/ -> main.go::create behind main.go::recovered behind main.go::timed.ServeHTTP behind main.go::auth
            PUT /api/a -> main.go::show behind main.go::recovered behind main.go::timed.ServeHTTP
              from main_test.go:5 TestAll
            PUT /api/b/{rest} -> main.go::show behind main.go::recovered behind main.go::timed.ServeHTTP
            ANY /static/{path} -> main.go::files.ServeHTTP behind main.go::recovered behind main.go::timed.ServeHTTP
            ANY /debug -> main.go::show
        "#]],
    );
}

#[test]
fn chi_echo_and_gorilla_nest_their_routers() {
    check_routes(
        r#"
=== go.mod
module shop
=== a/chi.go
package a
import ("net/http"; "github.com/go-chi/chi/v5")
type app struct{ router chi.Router }
func list(w http.ResponseWriter, r *http.Request) {}
func paged(next http.Handler) http.Handler { return next }
func admin() http.Handler {
	r := chi.NewRouter()
	r.Get("/files/*", list)
	return r
}
func (a *app) routes() {
	a.router.Route("/carts", func(r chi.Router) {
		r.With(paged).Get("/", list)
		r.Post("/{id:[0-9]+}", list)
	})
	a.router.Mount("/admin", admin())
}
=== a/start.go
package a
import "github.com/go-chi/chi/v5"
func start(a *app) { a.router = chi.NewRouter() }
=== b/echo.go
package b
import web "github.com/labstack/echo/v4"
func list(c web.Context) error { return nil }
func first(next web.HandlerFunc) web.HandlerFunc { return next }
func last(next web.HandlerFunc) web.HandlerFunc { return next }
func start() {
	e := web.New()
	e.Group("/v1").GET("/users/:id", list, last)
	e.Use(first)
}
=== c/gorilla.go
package c
import ("net/http"; "github.com/gorilla/mux")
func list(w http.ResponseWriter, r *http.Request) {}
func start() {
	mux := mux.NewRouter()
	api := mux.PathPrefix("/v2").Subrouter()
	api.HandleFunc("/orders", list).Methods("GET", http.MethodHead).Name("orders")
	api.Methods("POST").Path("/pay").HandlerFunc(list)
}
"#,
        expect![[r#"
            GET /admin/files/{path} -> a/chi.go::list
            GET /carts/ -> a/chi.go::list behind a/chi.go::paged
            POST /carts/{id} -> a/chi.go::list
            GET /v1/users/{id} -> b/echo.go::list behind b/echo.go::first behind b/echo.go::last
            GET /v2/orders -> c/gorilla.go::list as orders
            HEAD /v2/orders -> c/gorilla.go::list as orders
            POST /v2/pay -> c/gorilla.go::list
        "#]],
    );
}
