//! What `read` adds to a target, and what it leaves out.

use expect_test::expect;
use serde_json::json;

use crate::repo::{Repo, column};

const FILES: &str = "
=== money.py
class Money:
    cents = 0
=== cart.py
import os
from decimal import (
    Decimal,
    localcontext,
)
from money import Money

def total(prices) -> Money:
    return Decimal(sum(prices))

def report():
    print(os.name)
    print(total([]))
=== a.go
package a

import (
\t\"fmt\"
\t\"net/http\"
)

func Get() { http.Get(\"\") }

func Say() { fmt.Println() }
=== README.md
# Shop
Sells.
";

#[test]
fn a_symbol_can_come_with_the_imports_types_and_callers_that_it_needs() {
    let repo = Repo::new(FILES);
    expect![[r#"
        cart.py::total#function
        8  def total(prices) -> Money:
        9      return Decimal(sum(prices))

        a.go::Get#function
        8  func Get() { http.Get("") }

        imports in a.go
        3  import (
        5  	"net/http"
        6  )

        imports in cart.py
        2  from decimal import (
        3      Decimal,
        5  )
        6  from money import Money

        type money.py::Money#class
        1  class Money:
        2      cents = 0

        caller cart.py::report#function
        11  def report():
        13      print(total([]))
    "#]]
    .assert_eq(&repo.ok(&["read", "total", "Get", "--with=imports,types,callers"]));
}

#[test]
fn context_stays_within_the_file_and_any_text_file_can_be_read() {
    let repo = Repo::new(FILES);
    let parts = &repo.json(&["read", "total", "money.py:2-2", "README.md:2", "-C", "2"])["results"];
    assert_eq!(column(parts, "start_line"), ["6", "1", "1"]);
    assert_eq!(column(parts, "end_line"), ["11", "2", "2"]);
    assert!(repo.fails(&["read", "README.md:2-1"]).contains("reversed"));
    assert!(repo.fails(&["read", "README.md:9"]).contains("has no line 9"));
}

#[test]
fn a_large_class_comes_as_a_skeleton_unless_it_is_asked_for_whole() {
    let body = "        step()\n".repeat(70);
    let repo = Repo::new(&format!(
        "=== big.py\n@final\nclass Big(Base):\n    'Does much.'\n    size = 2\n    def one(\n        self,\n    ):\n{body}    def two(self):\n{body}"
    ));
    expect![[r#"
        big.py::Big#class  (a skeleton of 148 lines; read a member, or all with --full)
         1  @final
         2  class Big(Base):
         3      'Does much.'
         4      size = 2
         5      def one(self) …
        78      def two(self) …
    "#]]
    .assert_eq(&repo.ok(&["read", "Big"]));
    let skeleton = &repo.json(&["read", "Big"])["results"][0];
    assert_eq!(
        (&skeleton["skeleton"], &skeleton["line_numbers"]),
        (&json!(true), &json!([1, 2, 3, 4, 5, 78]))
    );
    assert_eq!(repo.json(&["read", "Big", "--full"])["total_lines"], 148);
}
