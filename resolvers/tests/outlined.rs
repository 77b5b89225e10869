//! The languages that are only outlined, and SQL with dbt.

use std::fs;
use std::path::{Path, PathBuf};

use expect_test::{expect, expect_file};
use kg_languages::named;
use kg_model::{Checkout, DEFAULT_MIN_CONFIDENCE, EdgeKind, ImportTarget};
use kg_resolvers::unexplained::Unexplained;

use crate::check::{Linked, check_edges, link};

const LABELS: &[&str] = &["CALLS", "REFERENCES", "IMPORTS"];

#[test]
fn lua_follows_require_and_locals_shadow() {
    check_edges(
        LABELS,
        r#"
=== lib/tax.lua
local M = {}
local function rate() end
function M.rate() return rate() end
function M:twice() return self:rate() end
return M
=== cart.lua
local tax = require "lib.tax"
local rate = tax.rate
local function total() return tax.rate() + rate() end
local function shadowed(tax, total) return tax.rate() + total() end
"#,
        expect![[r#"
            cart.lua::total CALLS lib/tax.lua::M.rate
            cart.lua::total CALLS lib/tax.lua::M.rate
            lib/tax.lua::M.rate CALLS lib/tax.lua::rate
            lib/tax.lua::M.twice CALLS lib/tax.lua::M.rate
            cart.lua IMPORTS lib/tax.lua
        "#]],
    );
}

#[test]
fn bash_sees_only_what_it_sources() {
    check_edges(
        LABELS,
        r#"
=== lib/log.sh
say() { echo "$1"; }
=== other.sh
shout() { :; }
=== run.sh
source "$(dirname "$0")/lib/log.sh"
main() { say hi; shout; }
"#,
        expect![[r#"
            run.sh::main CALLS lib/log.sh::say
            run.sh IMPORTS lib/log.sh
        "#]],
    );
}

#[test]
fn elixir_follows_aliases_and_arity() {
    check_edges(
        LABELS,
        r#"
=== tax.ex
defmodule Shop.Tax do
  def rate(0), do: 0
  def rate(a), do: rate(a, 1)
  def rate(a, b), do: a * b
end
=== cart.ex
defmodule Shop do
  alias Shop.Tax, as: Vat
  def total(a), do: a |> Vat.rate(2)
  def foreign(a), do: Tax.rate(a)
end
"#,
        expect![[r#"
            cart.ex::Shop import tax.ex::Shop.Tax
            cart.ex::Shop.total type tax.ex::Shop.Tax
            cart.ex::Shop.total CALLS tax.ex::Shop.Tax.rate/2
            tax.ex::Shop.Tax.rate/1 CALLS tax.ex::Shop.Tax.rate/2
            cart.ex IMPORTS tax.ex
        "#]],
    );
}

#[test]
fn scala_shares_packages_and_tells_companions_apart() {
    check_edges(
        LABELS,
        r#"
=== Tax.scala
package shop
class Tax { def rate(): Int = 1 }
object Tax { def rate(): Int = 2 }
=== Cart.scala
package shop
object Cart {
  def fixed(): Int = Tax.rate()
  def own(tax: Tax): Int = tax.rate()
  def shadowed(fixed: () => Int): Int = fixed()
}
"#,
        expect![[r#"
            Cart.scala::Cart.fixed CALLS Tax.scala::Tax.rate~2
            Cart.scala::Cart.own type Tax.scala::Tax
            Cart.scala::Cart.own CALLS Tax.scala::Tax.rate
        "#]],
    );
}

#[test]
fn dart_imports_only_public_names() {
    check_edges(
        LABELS,
        r#"
=== lib/tax.dart
int rate() => 1;
int _hidden() => 2;
=== lib/cart.dart
import 'tax.dart';
int total() => rate() + _hidden();
"#,
        expect![[r#"
            lib/cart.dart::total CALLS lib/tax.dart::rate
            lib/cart.dart IMPORTS lib/tax.dart
        "#]],
    );
}

#[test]
fn protobuf_types_cross_files() {
    check_edges(
        LABELS,
        r#"
=== a/money.proto
package shop.base;
message Money {}
=== a/other.proto
package other;
message Money {}
=== a/cart.proto
package shop.cart;
import "a/money.proto";
message Cart { message Line {} base.Money total = 1; Line line = 2; }
"#,
        expect![[r#"
            a/cart.proto::Cart type a/money.proto::Money
            a/cart.proto::Cart type a/cart.proto::Cart.Line
            a/cart.proto IMPORTS a/money.proto
        "#]],
    );
}

#[test]
fn terraform_stays_in_its_folder() {
    check_edges(
        LABELS,
        r#"
=== variables.tf
variable "size" {}
=== net/main.tf
variable "zone" {}
=== main.tf
module "net" {
  source = "./net"
  size = var.size
  zone = var.zone
}
"#,
        expect![[r#"
            main.tf::module.net value variables.tf::var.size
            main.tf IMPORTS net/main.tf
        "#]],
    );
}

#[test]
fn markdown_links_are_mentions() {
    check_edges(
        LABELS,
        r#"
=== README.md
# Shop
See [tax](docs/tax.md#rates), not `[this](other.md)`.
=== docs/tax.md
# Tax
=== other.md
# Other
"#,
        expect![[r#"
            README.md IMPORTS docs/tax.md type_only deferred
        "#]],
    );
}

#[test]
fn sql_tables_are_shadowed_by_common_expressions() {
    check_edges(
        LABELS,
        r#"
=== schema.sql
CREATE TABLE users (id int);
CREATE TABLE recent (id int);
CREATE TABLE orders (user_id int REFERENCES users (id));
=== views.sql
CREATE VIEW buyers AS WITH recent AS (SELECT * FROM Orders) SELECT id FROM recent JOIN users ON true;
"#,
        expect![[r#"
            schema.sql::orders type schema.sql::users
            views.sql::buyers read schema.sql::orders
            views.sql::buyers read schema.sql::users
        "#]],
    );
}

#[test]
fn dbt_refs_lead_to_models_before_descriptions() {
    check_edges(
        LABELS,
        r#"
=== models/schema.yml
version: 2
models:
  - name: orders
seeds:
  - name: rates
sources:
  - name: shop
    tables:
      - name: orders
=== macros/cents.sql
{% macro cents(x) %} {{ x }} * 100 {% endmacro %}
=== models/orders.sql
select {{ cents('total') }} as total from {{ source('shop', 'orders') }}
=== models/report.sql
{# {{ ref('rates') }} #}
select * from {{ ref('orders') }} join {{ ref("rates") }} join {{ ref('elsewhere', 'orders') }}
"#,
        expect![[r#"
            models/orders.sql::orders declaration models/schema.yml::orders
            models/orders.sql::orders CALLS macros/cents.sql::cents
            models/orders.sql::orders read models/schema.yml::shop.orders
            models/report.sql::report read models/orders.sql::orders
            models/report.sql::report read models/schema.yml::rates
            models/orders.sql IMPORTS models/schema.yml
            models/report.sql IMPORTS models/orders.sql
            models/report.sql IMPORTS models/schema.yml
            models/report.sql IMPORTS package elsewhere
        "#]],
    );
}

const OUTLINED: &str = r##"
=== a.json
{"token": "secret", "deep": {"inner": 1}}
=== a.yml
# token: old-secret
token: secret
template: {{ broken
=== b.yml
token: secret
=== a.md
# Café
First.
## Rates
# Last
=== a.lua
--- Adds one.
local function inc(n) return n + 1 end
=== a.glsl
#include "b.glsl"
float half(float x) { return x / 2.0; }
=== a.sql
-- People.
CREATE TABLE app.users (
  id int, -- The kéy.
  name text COMMENT 'It''s free.',
  KEY by_name (name)
);
ALTER TABLE app.users ADD COLUMN age int;
COMMENT ON COLUMN app.users.age IS 'In years.';
CREATE FUNCTION n() RETURNS int AS $f$ BEGIN RETURN (SELECT 1 FROM users); END; $f$;
=== paid.sql
{# Paid. #}
with final as (select o.id, sum(x) as total from {{ ref('é') }} o) select * from final
"##;

#[test]
fn outlines_have_docs_and_no_values_of_keys() {
    let mut lines = String::new();
    for file in &link(OUTLINED).checkout.files {
        assert_eq!(file.facts.problems, []);
        for (it, shown) in file.facts.described_symbols().skip(1) {
            let (path, name, first, last) =
                (&file.path, &it.qualified_name, it.start_line, it.end_line);
            lines += &format!(
                "{path}:{first}-{last} {} {name} `{}` {:?}\n",
                it.kind, shown.signature, shown.doc
            );
        }
    }
    expect![[r#"
        a.glsl:2-2 function half `float half(float x)` ""
        a.json:1-1 section token `token` ""
        a.json:1-1 section deep `deep` ""
        a.lua:2-2 function inc `local function inc(n)` "Adds one."
        a.md:1-3 section Café `# Café` "First."
        a.md:3-3 section Rates `## Rates` ""
        a.md:4-4 section Last `# Last` ""
        a.sql:2-6 table app.users `CREATE TABLE app.users` "People."
        a.sql:3-3 column app.users.id `id int` "The kéy."
        a.sql:4-4 column app.users.name `name text` "It's free."
        a.sql:7-7 column app.users.age `age int` "In years."
        a.sql:9-9 function n `CREATE FUNCTION n() RETURNS int` ""
        b.yml:1-1 section token `token` ""
        paid.sql:1-3 table paid `model paid` "Paid."
        paid.sql:2-2 column paid.id `o.id` ""
        paid.sql:2-2 column paid.total `sum(x) as total` ""
    "#]]
    .assert_eq(&lines);
}

#[test]
fn text_that_is_cut_anywhere_still_gives_facts() {
    for file in &link(OUTLINED).checkout.files {
        let language = file.facts.language;
        for (cut, _) in OUTLINED.char_indices() {
            let (before, after) = OUTLINED.split_at(cut);
            if language == named("sql") || cut % 40 == 0 {
                assert!(
                    [before, after].iter().all(|it| kg_languages::extract(language, it).is_ok())
                );
            }
        }
    }
}

/// The folder of a language may hold a project, `example.txt`, and all that kg must make of it.
#[test]
fn each_language_outlines_its_example() {
    for (folder, project) in examples() {
        let found = described(&link(&project));
        expect_file![folder.join("example.expected")].assert_eq(&found);

        let as_windows_saves = |file: &str| {
            let (path, text) = file.split_once('\n').unwrap();
            format!("\n=== {path}\n\u{feff}{}", text.replace('\n', "\r\n"))
        };
        let saved: String = project.split("\n=== ").skip(1).map(as_windows_saves).collect();
        assert_eq!(described(&link(&saved)), found, "{}", folder.display());
    }
}

#[test]
fn an_example_that_is_cut_anywhere_still_gives_facts() {
    for (_, project) in examples() {
        let linked = link(&project);
        for file in &linked.checkout.files {
            let text = &linked.texts[file.path.as_str()];
            for (cut, _) in text.char_indices().step_by(7) {
                let (before, after) = text.split_at(cut);
                for broken in [before, after, &format!("{before}é{after}")] {
                    assert!(kg_languages::extract(file.facts.language, broken).is_ok(), "{broken}");
                }
            }
        }
    }
}

fn examples() -> Vec<(PathBuf, String)> {
    let languages = Path::new(env!("CARGO_MANIFEST_DIR")).join("../languages/src");
    let examples = fs::read_dir(languages).unwrap().filter_map(|entry| {
        let folder = entry.unwrap().path();
        let project = fs::read_to_string(folder.join("example.txt")).ok()?;
        Some((folder, format!("\n{}", project.trim_end())))
    });
    let examples = Vec::from_iter(examples);
    assert!(!examples.is_empty());
    examples
}

/// Each file with its symbols and edges, and the unexplained places of what resolved languages declare.
fn described(linked: &Linked) -> String {
    let (Checkout { files, texts, .. }, links) = (&linked.checkout, &linked.links);
    let (unexplained, mut lines) = (Unexplained::of(files, texts, links), Vec::new());
    for (index, file) in files.iter().enumerate() {
        let state = if file.facts.problems.is_empty() { "" } else { ", partly parsed" };
        lines.push(format!("{} ({}, {}{state})", file.path, file.facts.language, file.role));
        for (it, shown) in file.facts.described_symbols().skip(1) {
            let (name, first, last) = (&it.qualified_name, it.start_line, it.end_line);
            let mut line = format!(
                "  {first}-{last} {} {name}{} `{}`",
                it.kind, it.distinction, shown.signature
            );
            let notes = [
                (!it.is_exported(), " private".to_owned()),
                (it.is_test, " test".to_owned()),
                (it.complexity > 1, format!(" complexity {}", it.complexity)),
                (!shown.doc.is_empty(), format!(" {:?}", shown.doc)),
            ];
            line.extend(notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)));
            lines.push(line);
            if file.facts.language.family().is_resolved() {
                for (_, place) in unexplained.places([(&file.path, name.as_str())]) {
                    lines
                        .push(format!("    unexplained at {}:{}", place.file, place.position.line));
                }
            }
        }
        for import in links.imports.iter().filter(|it| it.from.index() == index) {
            lines.push(match &import.to {
                ImportTarget::File(to) => format!("  imports {}", files[to.index()].path),
                ImportTarget::Package(name) => format!("  imports package {name}"),
            });
        }
        let edges = links.edges.iter().filter(|it| it.from.file.index() == index);
        for edge in edges.filter(|it| it.kind != EdgeKind::Loads) {
            let (from, to) = (linked.name(edge.from), linked.path(edge.to));
            let doubt =
                if edge.evidence.confidence < DEFAULT_MIN_CONFIDENCE { " (possible)" } else { "" };
            lines.push(format!(
                "  {}: {from} {} {to}{doubt}",
                edge.evidence.position.line,
                edge.kind.label()
            ));
        }
    }
    lines.extend(texts.iter().map(|it| format!("{} (unparsed text)", it.path)));
    lines.join("\n") + "\n"
}
