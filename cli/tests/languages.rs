//! What the languages beyond the first six ask of the questions.

use expect_test::expect;

use crate::repo::{Repo, column};

const FILES: &str = r#"
=== tank.h
/** Adds water. */
int fill(int litres);
=== tank.c
#include "tank.h"
static int unused(void);
int fill(int litres) { return litres; }
static int unused(void) { return 0; }
int main(void) { return fill(1); }
=== pump.h
namespace pump { class Valve { public: void open(); bool operator<(const Valve&) const; }; }
=== README.md
# fill
How to fill the tank.
## Draining
=== package.json
{"fill": "a secret"}
=== tools/spare.lua
local function never_called() end
=== bin/level
#!/usr/bin/env python3
def gauge(): ...
gauge()
=== notes.txt
fill it on Mondays
"#;

fn ids(repo: &Repo, arguments: &[&str]) -> Vec<String> {
    column(&repo.json(arguments)["results"], "id")
}

#[test]
fn a_name_means_the_definition_and_not_a_prototype_a_heading_or_a_key() {
    let repo = Repo::new(FILES);
    for target in ["fill", "tank.h::fill", "tank.h"] {
        assert_eq!(ids(&repo, &["callers", target]), ["tank.c::main#function"], "{target}");
    }
    assert!(repo.ok(&["read", "tank.h::fill"]).contains("int fill(int litres);"));
    assert!(repo.ok(&["read", "Draining"]).contains("## Draining"));
    assert!(repo.ok(&["read", "Valve::operator<"]).contains("operator<"));
    assert_eq!(ids(&repo, &["impact", "tank.h::fill"]), ["tank.c::main#function"]);
}

#[test]
fn an_outlined_language_is_never_said_to_be_unused() {
    let repo = Repo::new(FILES);
    let callers = repo.json(&["callers", "never_called"]);
    assert_eq!(callers["verdict"], "degraded");
    expect![[r#"["kg only outlines lua, so there may be uses that it does not see"]"#]]
        .assert_eq(&callers["warnings"].to_string());
    assert_eq!(repo.json(&["callers", "unused"])["verdict"], "absent");
    assert_eq!(ids(&repo, &["dead-code"]), ["tank.c::unused#function"]);
    let all = repo.ok(&["dead-code", "--unused-exports", "--test-only", "--possible"]);
    assert!(!all.contains("never_called") && !all.contains("README"), "{all}");
}

#[test]
fn the_text_decides_the_language_of_a_header_and_of_a_script() {
    let repo = Repo::new(FILES);
    let in_language = |name, language| ids(&repo, &["search", name, "--language", language]);
    assert!(in_language("Valve", "cpp").contains(&"pump.h::pump.Valve#class".to_owned()));
    assert_eq!(in_language("Valve", "c"), [""; 0]);
    assert_eq!(ids(&repo, &["callers", "gauge"]), ["bin/level::<module>#module"]);

    repo.write("bin/level", "#!/bin/sh\ngauge() { :; }\n");
    assert_eq!(in_language("gauge", "bash")[0], "bin/level::gauge#function");
    repo.write("bin/level", "gauge: no script any more\n");
    assert_eq!(in_language("gauge", "bash"), [""; 0]);
}

#[test]
fn headings_and_keys_stay_out_of_a_search_unless_asked_for() {
    let repo = Repo::new(FILES);
    assert!(ids(&repo, &["search", "fill"]).iter().all(|id| id.starts_with("tank.")));
    let mut sections = ids(&repo, &["search", "fill", "--kind", "section"]);
    sections.sort();
    assert_eq!(sections, ["README.md::fill#section", "package.json::fill#section"]);
    assert!(!repo.ok(&["outline", "package.json"]).contains("secret"));
    assert!(repo.ok(&["search", "Mondays", "--mode", "text"]).contains("notes.txt"));
}

#[test]
fn impact_follows_dbt_models_and_search_finds_their_columns() {
    let repo = Repo::new(
        r#"
=== models/orders.sql
select id as order_id, total from {{ source('shop', 'raw_orders') }}
=== models/revenue.sql
select sum(total) as revenue_total from {{ ref('orders') }}
=== models/board.sql
select * from {{ ref('revenue') }}
=== models/unrelated.sql
with orders as (select 1 as one) select one from orders
=== models/schema.yml
models:
  - name: orders
    columns:
      - name: order_id
        description: The number printed on the receipt.
"#,
    );
    let dependents = ids(&repo, &["impact", "orders"]);
    assert_eq!(dependents, ["models/revenue.sql::revenue#table", "models/board.sql::board#table"]);
    let columns = ids(&repo, &["search", "receipt", "--kind", "column"]);
    assert_eq!(columns, ["models/schema.yml::orders.order_id#column"]);
}

#[test]
fn an_outlined_language_is_asked_in_its_own_spelling_and_says_what_it_misses() {
    let repo = Repo::new(
        "=== src/tax.erl\n-module(tax).\n-export([rate/1]).\nrate(Rule) -> Rule:rate(rate(1, 2)).\nrate(A, _) -> A.
=== test/tax_SUITE.erl\n-module(tax_SUITE).\nusual(_) -> tax:rate(plain).",
    );
    assert_eq!(repo.json(&["callers", "tax:rate/1"])["results"][0]["name"], "usual");
    assert_eq!(
        repo.json(&["impact", "rate/2", "--tests"])["results"][0]["file"],
        "test/tax_SUITE.erl"
    );
    let callees = repo.ok(&["callees", "rate/1"]);
    assert!(callees.contains("only outlines"), "{callees}");
}
