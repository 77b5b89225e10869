//! The languages that are only outlined, and SQL with dbt.

use expect_test::expect;

use crate::check::check_edges;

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
        expect![[""]],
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
        expect![[""]],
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
        expect![[""]],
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
        expect![[""]],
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
        expect![[""]],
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
        expect![[""]],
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
        expect![[""]],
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
        expect![[""]],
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
        expect![[""]],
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
        expect![[""]],
    );
}
