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
    expect![""].assert_eq(&repo.ok(&["audit"]));
    assert_eq!(Repo::new("=== a.py").json(&["audit"])["verdict"], "absent");
}
