use expect_test::{Expect, expect};
use kg_languages::named;
use kg_model::{DEFAULT_MIN_CONFIDENCE, EdgeKind};

use crate::check::{check_calls, check_edges, link};

#[test]
fn a_call_leads_to_the_definition_and_a_static_one_stays_in_its_file() {
    check_calls(
        r#"
=== include/tax.h
int rate(int year);
int provided_elsewhere(void);
#define DOUBLED(year) (2 * rate(year))
=== src/tax.c
#include "tax.h"
static int round_up(int x) { return x; }
int rate(int year) { return round_up(year); }
=== src/cart.c
#include <tax.h>
#include <string.h>
static int round_up(int x) { return x + 1; }
int total(int (*rate_of)(int)) { return round_up(rate(1)) + DOUBLED(2) + rate_of(3) + provided_elsewhere() + strlen(""); }
=== src/other.c
int other(void) { return round_up(1); }"#,
        expect![[r#"
            DOUBLED -> src/tax.c::rate (scope)
            total -> src/cart.c::round_up (scope)
            total -> src/tax.c::rate (scope)
            total -> include/tax.h::DOUBLED (scope)
            total -> ?rate_of (local_value)
            total -> include/tax.h::provided_elsewhere (scope)
            other -> ?round_up (unknown_name)
            rate -> src/tax.c::round_up (scope)
        "#]],
    );
}

#[test]
fn a_definition_refers_to_its_prototype() {
    check_edges(
        &["REFERENCES", "IMPORTS"],
        r#"
=== a/store.h
extern int count;
void put(void);
=== a/store.c
#include "store.h"
#include <sys/types.h>
int count;
void put(void) { count++; }
=== b/store.h
void put(void);"#,
        expect![[r#"
            a/store.c::put write a/store.c::count
            a/store.c::count declaration a/store.h::count
            a/store.c::put declaration a/store.h::put
            a/store.c IMPORTS a/store.h
            a/store.c IMPORTS package sys
        "#]],
    );
}

#[test]
fn each_program_has_its_own_functions() {
    check_calls(
        r#"
=== client/main.c
void usage(void);
int main(void) { usage(); }
=== client/usage.c
void usage(void) {}
=== server/usage.c
void usage(void) {}
=== main.c
void usage(void);
void either(void) { usage(); }"#,
        expect![[r#"
            main -> client/usage.c::usage (scope)
            either -> client/usage.c::usage (ambiguous, possible)
            either -> server/usage.c::usage (ambiguous, possible)
        "#]],
    );
}

#[test]
fn the_default_build_gets_the_sure_edge() {
    check_calls(
        r#"
=== clock.h
long now(void);
#ifdef _WIN32
#define snprintf _snprintf
static int tick(void) { return 1; }
#else
static int tick(void) { return 2; }
#endif
=== clock_posix.c
long now(void) { return 0; }
=== clock_win32.c
long now(void) { return 1; }
=== main.c
#include "clock.h"
#if 0
it's not code (
#endif
int main(void) {
#ifdef DEBUG
  if (tick() > 1) {
#else
  if (now()) {
#endif
    return snprintf(0, 0, "") + tick();
  }
}"#,
        expect![[r#"
            main -> clock_posix.c::now (scope)
            main -> clock_win32.c::now (other_build, possible)
            main -> clock.h::snprintf (other_build, possible)
            main -> clock.h::tick (other_build, possible)
            main -> clock.h::tick~2 (scope)
        "#]],
    );
}

#[test]
fn compile_commands_choose_the_header_and_the_definition() {
    check_calls(
        r#"
=== build/compile_commands.json
[{"directory": "/home/me/app/build", "file": "../app/main.c", "command": "cc -I ../deps/new -I/usr/include -c ../app/main.c"},
 {"directory": "/home/me/app/build", "file": "/home/me/app/deps/new/log.c", "arguments": ["cc", "-c"]}]
=== app/main.c
#include <config.h>
void log_line(void);
int main(void) { log_line(); return level(); }
=== app/include/config.h
static int level(void) { return 1; }
=== app/log.c
void log_line(void) {}
=== deps/new/config.h
static int level(void) { return 2; }
=== deps/new/log.c
void log_line(void) {}"#,
        expect![[r#"
            main -> app/log.c::log_line (other_build, possible)
            main -> deps/new/log.c::log_line (scope)
            main -> deps/new/config.h::level (scope)
        "#]],
    );
}

#[test]
fn namespaces_overloads_and_methods_defined_apart() {
    check_calls(
        r#"
=== cart.h
#include <memory>
#include <vector>
namespace shop {
class Item { public: int price() const; };
class Cart {
 public:
  explicit Cart(int size);
  void add(const Item& item, int count = 1);
  void add(const char* name);
  Item& first();
  const Item& first() const;
  struct Ledger;
 private:
  std::vector<std::unique_ptr<Item>> items_;
  Ledger* ledger_;
};
int price();
}
namespace decoy { class Cart { public: void add(const char*) {} }; }
=== cart.cc
#include "cart.h"
using namespace shop;
struct shop::Cart::Ledger { void note(); };
void Cart::Ledger::note() {}
Cart::Cart(int) {}
int Item::price() const { return shop::price(); }
void Cart::add(const shop::Item& other, int) { ledger_->note(); for (auto& item : items_) item->price(); }
void Cart::add(const char*) { add(first()); }
Item& Cart::first() { return *items_[0]; }
const Item& Cart::first() const { return *items_.front(); }
int shop::price() { return 0; }
void use(const Cart& fixed, int size) { Cart cart(size); cart.add("tea"); fixed.first().price(); }"#,
        expect![[r#"
            Item.price -> cart.cc::shop.price (import)
            Cart.add(const Item&,int) -> cart.cc::Cart.Ledger.note (inferred_type)
            Cart.add(const Item&,int) -> cart.cc::Item.price (inferred_type)
            Cart.add(const char*) -> cart.cc::Cart.add(const Item&,int) (self)
            Cart.add(const char*) -> cart.cc::Cart.first() (self)
            use -> cart.cc::Cart.Cart (constructor)
            use -> cart.cc::Cart.add(const char*) (declared_type)
            use -> cart.cc::Cart.first()const (declared_type)
            use -> cart.cc::Item.price (inferred_type)
        "#]],
    );
}

#[test]
fn only_virtual_methods_are_overridden() {
    check_edges(
        &["EXTENDS", "OVERRIDES"],
        r#"
=== shape.hpp
struct Shape { virtual double area() const = 0; virtual void scale(int); void name(); };
struct Square : Shape { double area() const override; void scale(float); void name(); };
=== shape.cpp
#include "shape.hpp"
double Square::area() const { return 1; }"#,
        expect![[r#"
            shape.hpp::Square EXTENDS shape.hpp::Shape
            shape.cpp::Square.area OVERRIDES shape.hpp::Shape.area
        "#]],
    );
}

#[test]
fn a_kernel_launch_is_a_call() {
    check_calls(
        r#"
=== add.cu
__device__ __forceinline__ float twice(float x) { return 2 * x; }
template <typename T> __global__ void add(T* __restrict__ out) { __shared__ float part[4]; out[0] = twice(part[0]); }
void run(float* out) { add<float><<<dim3(1, 2), 256>>>(out); }"#,
        expect![[r#"
            add -> add.cu::twice (scope)
            run -> add.cu::add (scope)
        "#]],
    );
}

#[test]
fn macros_around_declarations_leave_the_file_whole() {
    let linked = link(
        r#"
=== widget.h
BEGIN_LIBRARY
class LIB_EXPORT Widget final : public Base {
  Q_OBJECT
 public slots:
  LIB_API static Widget* make(int size) LIB_NOEXCEPT;
  DISALLOW_COPY(Widget);
  int size_ GUARDED_BY(mutex_);
};
TEST_F(WidgetTest, Grows) { make(1); }
=== driver.h
#ifdef __cplusplus
extern "C" {
#endif
API(int) open_port OF((const char __user *name));
#ifdef __cplusplus
}
#endif
=== driver.c
static DEFINE_MUTEX(lock);
struct port { int id; } __packed;
static int __init __maybe_unused start(void) {
  struct port *port = container_of(first, struct port, id);
  for_each_port(port, all) { stop(port); }
}
module_init(start);"#,
    );
    let mut lines = String::new();
    for file in &linked.checkout.files {
        assert_eq!(file.facts.problems, [], "{}", file.path);
        for id in &kg_model::symbol_ids(&file.path, &file.facts)[1..] {
            lines += &format!("{} {id}\n", file.facts.language);
        }
    }
    expect![[r#"
        c driver.c::port#struct
        c driver.c::port.id#field
        c driver.c::start#function
        c driver.h::open_port#function
        cpp widget.h::Widget#class
        cpp widget.h::Widget.make#method
        cpp widget.h::Widget.size_#field
        cpp widget.h::WidgetTest.Grows#function
    "#]]
    .assert_eq(&lines);
}

#[test]
fn a_script_without_an_extension_goes_by_its_first_line() {
    let linked = link(
        r#"
=== bin/deploy
#!/usr/bin/env -S python3.12 -u
=== bin/build
#!/bin/sh
=== bin/report
#!/usr/bin/awk -f
=== Makefile
all:
=== package-lock.json
{}"#,
    );
    let files = linked.checkout.files.iter().map(|it| format!("{} {}", it.path, it.facts.language));
    assert_eq!(Vec::from_iter(files), ["bin/build bash", "bin/deploy python"]);
}

#[test]
fn no_macro_of_one_project_is_known_in_all() {
    check_lines(
        r#"
=== a.c
#ifdef __KERNEL__
static int put(void) { return 1; }
#else
static int put(void) { return 2; }
#endif
static int __user(int size) { return size; }
int main(void) { return __user(put()); }"#,
        expect![[r#"
            main -> __user a.c:6
            main -> put a.c:4
        "#]],
    );
}

#[test]
fn flags_choose_the_branches_of_each_file_and_its_headers() {
    check_lines(
        r#"
=== compile_commands.json
[{"directory": "/app", "file": "a.c", "command": "cc -DFAST -D LEVEL=3 -DGONE -UGONE -U HAVE_POLL -c /Users/me/a.c"},
 {"directory": "/app", "file": "b.c", "arguments": ["cc", "-Wp,-DLEVEL=1", "-c", "b.c"]}]
=== a.h
#define NEEDED LEVEL
#if NEEDED > 2 && !defined(GONE)
static int level(void) { return 3; }
#else
static int level(void) { return 0; }
#endif
=== a.c
#include "a.h"
#ifdef FAST
int put(void) { return 1; }
#else
int put(void) { return 2; }
#endif
#ifdef HAVE_POLL
static int wait(void) { return 1; }
#else
static int wait(void) { return 2; }
#endif
#ifdef FAST
static int split(int fast) {
#else
static int split(void) {
#endif
  return 0;
}
int a(void) { return level() + wait() + split(1); }
=== b.c
int put(void);
#if defined(FAST)
static int own(void) { return 1; }
#elif LEVEL == 1
static int own(void) { return 2; }
#else
static int own(void) { return 3; }
#endif
int b(void) { return put() + own(); }"#,
        expect![[r#"
            a -> level a.h:3
            a -> wait a.c:10
            a -> split a.c:15
            b -> put a.c:3
            b -> own b.c:5
        "#]],
    );
}

#[test]
fn cpp_overloads_what_a_plain_header_declares() {
    check_calls(
        r#"
=== both.h
struct A {};
struct B {};
void ser(A x);
void ser(B x);
=== a.h
void put(A x);
=== b.h
void put(B x);
=== a.cpp
#include "both.h"
void ser(A x) {}
void put(A x) {}
=== b.cpp
#include "both.h"
#include "a.h"
#include "b.h"
void ser(B x) { A y; ser(y); }
void put(B x) { A y; put(y); }"#,
        expect![[r#"
            ser -> a.cpp::ser (scope)
            put -> a.cpp::put (scope)
        "#]],
    );
}

#[test]
fn a_header_is_cpp_only_if_c_cannot_mean_it() {
    let language =
        |text: &str| link(&format!("\n=== a.h\n{text}")).checkout.files[0].facts.language;
    for text in [
        "void put(int a);\nvoid put(char *a);",
        "inline void put(int a) {}\ninline void put(int a, int b) {}",
        "void put(const Item &item);",
        "void put(int size = 1);",
        "using Size = int;",
        "enum class Size { Small };",
        "struct Item { virtual void put() = 0; };",
        "bool operator==(Item a, Item b);",
    ] {
        assert_eq!(language(text), named("cpp"), "{text}");
    }
    for text in [
        "void put();\nvoid put(int a);",
        "void put(int a);\nvoid put(int b);",
        "void put(size_type a);\nvoid put(unsigned a) {}",
        "#ifdef HAVE_A\nvoid put(int a);\n#endif\n#ifdef HAVE_B\nvoid put(long a);\n#endif",
        "int mask(int this, int operator) { return put(this & operator); }",
    ] {
        assert_eq!(language(text), named("c"), "{text}");
    }
}

/// The line that each sure call leads to, since the branches of an `#if` declare the same names.
#[track_caller]
fn check_lines(project: &str, expected: Expect) {
    let linked = link(project);
    let calls = linked.links.edges.iter().filter(|edge| edge.kind == EdgeKind::Calls);
    let lines =
        calls.filter(|edge| edge.evidence.confidence >= DEFAULT_MIN_CONFIDENCE).map(|edge| {
            let (file, to) =
                (&linked.checkout.files[edge.to.file.index()], edge.to.get(&linked.checkout.files));
            format!(
                "{} -> {} {}:{}\n",
                linked.name(edge.from),
                to.name,
                file.path,
                to.position.line
            )
        });
    expected.assert_eq(&lines.collect::<String>());
}

#[test]
fn an_edit_that_matters_only_under_the_flags_relinks_the_callers() {
    let project = |condition: &str| {
        format!(
            r#"
=== compile_commands.json
[{{"directory": "/app", "file": "a.c", "command": "cc -DFAST"}},
 {{"directory": "/app", "file": "b/b.c", "command": "cc"}},
 {{"directory": "/app", "file": "main.c", "command": "cc"}}]
=== a.c
#ifdef {condition}
int put(void) {{ return 1; }}
#endif
=== b/b.c
int put(void) {{ return 2; }}
=== main.c
int main(void) {{ return put(); }}"#
        )
    };
    let (before, after) = (link(&project("SLOW")), link(&project("FAST")));
    let (relinked, _) = crate::arguments::relinked(&before.checkout, &after.checkout);
    assert_ne!(before.links.edges, after.links.edges);
    assert_eq!(relinked.edges, after.links.edges);
}

#[test]
fn a_header_is_relinked_when_its_includer_shows_it_another_definition() {
    let project = |first: &str| {
        link(&format!(
            r#"
=== fast.h
static inline int put(void) {{ return 1; }}
=== slow.h
static inline int put(void) {{ return 2; }}
=== queue.h
static inline int push(void) {{ return put(); }}
=== main.c
#include "{first}"
#include "queue.h""#
        ))
    };
    let (before, after) = (project("slow.h"), project("fast.h"));
    let (relinked, _) = crate::arguments::relinked(&before.checkout, &after.checkout);
    let calls = |links: &kg_model::Links| {
        Vec::from_iter(
            links.edges.iter().filter(|it| it.kind == kg_model::EdgeKind::Calls).copied(),
        )
    };
    assert_ne!(calls(&before.links), calls(&after.links));
    assert_eq!(relinked.edges, after.links.edges);
}
