//! Which test and which function a run belongs to.

use expect_test::expect;
use kg_resolvers::ladder::EvidenceStore;

use super::{Options, SHOP, cart, section};
use crate::check::link;

const SUITES: &str = "
=== tests/test_kinds.py
class Base:
    def test_shared(self):
        pass
class TestCard(Base):
    def test_own(self):
        pass
def test_twin():
    pass
=== tests/deep/test_more.py
def test_twin():
    pass
=== web/[id].test.js
test('adds', () => {});
=== pay/pay_test.go
package pay
func TestAdd(t *testing.T) {}
=== tax/tax_test.go
package tax
func TestAdd(t *testing.T) {}
=== app/src/test/java/shop/TillTest.java
package shop;
class TillTest {
    @Test void rings() {}
    class Empty { @Test void opens() {} }
}";

#[test]
fn a_name_means_its_test_or_else_its_class_or_else_its_file() {
    let project = link(&format!("{SHOP}{SUITES}"));
    let names = [
        "tests/test_kinds.py::TestCard::test_own|setup",
        "tests/test_kinds.py::test_twin[a.py::b|c]|run",
        "tests\\test_kinds.py::TestCard::test_shared|teardown",
        "test_kinds.py::test_renamed|run",
        "api/tests/deep/test_more.py::test_twin",
        "tests.test_kinds.TestCard.test_own",
        "linux|test_more.test_twin",
        "test_kinds.TestCard.test_shared",
        "web/[id].test.js",
        "example.com/shop/tax.TestAdd/empty",
        "shop.TillTest#rings",
        "shop.TillTest$Empty.opens()",
        "TillTest",
        "test_twin",
        "TestAdd",
        "other.test_own",
        "tests/test_gone.py::test_own|run",
    ];
    let rows = names.map(|name| {
        let mut store = EvidenceStore::default();
        let summary = project.import(&mut store, cart(name, &[10]));
        let coverage = project.ladder().coverage(&store);
        assert!(coverage.symbols.iter().all(|it| !it.ran_outside_tests), "{name}");
        assert_eq!(summary.tests + summary.unknown_tests.count, 1);
        let found = coverage.tests.first().map_or("unknown".into(), |&it| project.path(it));
        format!("{name} -> {found}\n")
    });
    expect![[r#"
        tests/test_kinds.py::TestCard::test_own|setup -> tests/test_kinds.py::TestCard.test_own
        tests/test_kinds.py::test_twin[a.py::b|c]|run -> tests/test_kinds.py::test_twin
        tests\test_kinds.py::TestCard::test_shared|teardown -> tests/test_kinds.py::TestCard
        test_kinds.py::test_renamed|run -> tests/test_kinds.py::<module>
        api/tests/deep/test_more.py::test_twin -> tests/deep/test_more.py::test_twin
        tests.test_kinds.TestCard.test_own -> tests/test_kinds.py::TestCard.test_own
        linux|test_more.test_twin -> tests/deep/test_more.py::test_twin
        test_kinds.TestCard.test_shared -> tests/test_kinds.py::TestCard
        web/[id].test.js -> web/[id].test.js::<module>
        example.com/shop/tax.TestAdd/empty -> tax/tax_test.go::TestAdd
        shop.TillTest#rings -> app/src/test/java/shop/TillTest.java::TillTest.rings
        shop.TillTest$Empty.opens() -> app/src/test/java/shop/TillTest.java::TillTest.Empty.opens
        TillTest -> app/src/test/java/shop/TillTest.java::TillTest
        test_twin -> unknown
        TestAdd -> unknown
        other.test_own -> unknown
        tests/test_gone.py::test_own|run -> unknown
    "#]]
    .assert_eq(&rows.concat());
}

#[test]
fn a_report_without_names_takes_the_given_test_or_that_of_its_file_name() {
    let shop = link(SHOP);
    let refund = |name, test, file_name| {
        let mut store = EvidenceStore::default();
        let options = Options { test, file_name: Some(file_name), ..Options::default() };
        shop.import_with(&mut store, cart(name, &[10]), options).unwrap();
        shop.covered(&store, "shop/cart.py::refund").replace("shop/cart.py::refund 1/1", "")
    };
    assert_eq!(refund("", None, "lcov.info"), " outside\n");
    assert_eq!(refund("", None, "test_refund.info"), " test_refund\n");
    assert_eq!(refund("", None, "test_cart.lcov.gz"), " tests/test_cart.py\n");
    assert_eq!(refund("", None, "test_refund.old.info"), " outside\n");
    assert_eq!(refund("", None, "cart.py.info"), " outside\n");
    assert_eq!(refund("", Some("test_total"), "test_refund.info"), " test_total\n");
    assert_eq!(refund("", Some("no_such_test"), "lcov.info"), "\n");
    assert_eq!(refund("nightly", Some("test_total"), "lcov.info"), " test_total\n");
    assert_eq!(refund("test_refund", Some("test_total"), "lcov.info"), " test_refund\n");
}

#[test]
fn a_one_line_function_has_not_run_because_it_was_declared() {
    let project = link(&format!("{SHOP}=== short.py\ndef one(): return 1\ndef two(): return 2"));
    let short = |test, run| section(test, "short.py", &[1, 2], run);
    let covered = |report: String| project.covered(&project.imported(report), "short");
    expect![[r#"
        short.py::<module> 0/0
        short.py::one 1/1 test_total
        short.py::two 0/1
    "#]]
    .assert_eq(&covered(short("", &[1, 2]) + &short("test_total", &[1])));
    // Without test names, nothing tells the import from a call.
    assert_eq!(covered(short("", &[1, 2])), "short.py::<module> 0/0\n");
}

#[test]
fn where_a_report_counts_calls_a_line_alone_proves_nothing() {
    let project = link(
        "
=== cart.js
class Cart {
  constructor() {
    this.items = [];
  }
  static empty = () => new Cart();
  add = (item) => {
    this.items.push(item);
  };
}",
    );
    let functions = "FN:2,Cart\nFN:5,<static_initializer>\nFN:5,empty\n\
                     FNDA:1,Cart\nFNDA:1,<static_initializer>\nFNDA:0,empty\nDA:1,";
    let lines = Vec::from_iter(1..=9);
    let report = section("", "cart.js", &lines, &lines).replace("DA:1,", functions);
    expect![[r#"
        cart.js::Cart.constructor 1/1 outside
        cart.js::Cart.empty 0/1
    "#]]
    .assert_eq(&project.covered(&project.imported(report), "cart.js::Cart"));
}
