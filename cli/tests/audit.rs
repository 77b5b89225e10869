use expect_test::expect;

use crate::repo::Repo;

#[test]
fn only_what_is_gone_is_reported() {
    let repo = Repo::committed(
        r#"
=== .gitignore
dist/
=== src/cart.py
import requests
class Cart:
    def add_item(self): requests.get("x").raise_for_status()
=== lib/tax.py
def vat_rate(): ...
=== docs/old.md
We had `remove_item`.
=== AGENTS.md
Use `Cart.add_item()` in `src/cart.py:3`, or `cart.py`, with `raise_for_status`, on `Node.js`.
Build into `dist/`, from `origin/main`, as `application/json`, in `src/*.py`.
Gone: `src/tax.py`, `Cart.remove_item`, `vat_rates()`, `tools/` and [the guide](docs/guide.md).
=== .cursor/rules/style.mdc
See `helpers.py`.
"#,
    );
    expect![[r#"
        2 rule files, 107 tokens
          8 tokens   .cursor/rules/style.mdc
          99 tokens  AGENTS.md
        6 stale mentions
        .cursor/rules/style.mdc
          1 helpers.py        no such path
        AGENTS.md
          3 src/tax.py        no such path    perhaps lib/tax.py
          3 Cart.remove_item  no such symbol
          3 vat_rates         no such symbol  perhaps lib/tax.py::vat_rate#function
          3 tools/            no such path
          3 docs/guide.md     no such path
    "#]]
    .assert_eq(&repo.ok(&["audit"]));
    assert_eq!(Repo::new("=== a.py").json(&["audit"])["verdict"], "absent");
}
