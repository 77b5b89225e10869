//! Go.

use expect_test::expect;

use crate::check::{check_calls, check_edges};

#[test]
fn packages_go_by_their_clause_and_tests_stay_apart() {
    check_calls(
        r#"
=== go.mod
module example.test/shop
=== go-tax/tax.go
package tax
func Rate() { round() }
=== go-tax/round.go
package tax
func round() {}
=== go-tax/tax_test.go
package tax_test
import "example.test/shop/go-tax"
func round() {}
func TestRate() { tax.Rate(); round() }
"#,
        expect![[r#"
            Rate -> go-tax/round.go::round (scope)
            TestRate -> go-tax/tax.go::Rate (import)
            TestRate -> go-tax/tax_test.go::round (scope)
        "#]],
    );
}

#[test]
fn receivers_have_types_and_the_shallowest_embedding_wins() {
    check_calls(
        r#"
=== a.go
package a
import "testing"
type Deep struct{}
func (Deep) Next() {}
type Middle struct{ Deep }
type Near struct{}
func (*Near) Next() {}
type Outer struct { Middle; *Near; all map[string][]Deep }
type Stack[T any] struct{ items []T }
func (s *Stack[T]) Pop() (T, bool) { return s.items[0], true }
func run(o Outer, s Stack[Deep], pb *testing.PB, x any) {
	o.Next()
	pb.Next()
	for _, d := range o.all["k"] { d.Next() }
	top, _ := s.Pop()
	top.Next()
	switch v := x.(type) { case *Near: v.Next() }
}
"#,
        expect![[r#"
            run -> a.go::Near.Next (declared_type)
            run -> a.go::Deep.Next (inferred_type)
            run -> a.go::Stack.Pop (declared_type)
            run -> a.go::Deep.Next (inferred_type)
            run -> a.go::Near.Next (declared_type)
        "#]],
    );
}

#[test]
fn the_default_build_is_sure_and_others_are_possible() {
    check_calls(
        r#"
=== a.go
package a
func run() { open() }
=== fast.go
//go:build turbo && linux

package a
func open() {}
=== plain.go
//go:build !turbo

package a
func open() {}
"#,
        expect![[r#"
            run -> fast.go::open (other_build, possible)
            run -> plain.go::open (scope)
        "#]],
    );
}

#[test]
fn interfaces_are_implemented_by_method_sets() {
    check_edges(
        &["IMPLEMENTS", "OVERRIDES", "EXTENDS"],
        r#"
=== a.go
package a
type Sink interface { Put(line string) error }
type File struct{}
func (f *File) Put(text string) error { return nil }
type Logged struct{ File }
type Counter struct{}
func (c Counter) Put(n int) error { return nil }
"#,
        expect![[r#"
            a.go::Logged EXTENDS a.go::File
            a.go::File IMPLEMENTS a.go::Sink
            a.go::File.Put OVERRIDES a.go::Sink.Put
            a.go::Logged IMPLEMENTS a.go::Sink
        "#]],
    );
}
