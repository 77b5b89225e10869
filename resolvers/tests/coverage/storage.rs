//! How imports add up, how long they hold, and what they mean for liveness.

use std::sync::Arc;

use expect_test::expect;
use kg_model::Rung;
use kg_model::liveness::EntryReason;
use kg_resolvers::ladder::{EvidenceStore, Unreadable};
use kg_resolvers::liveness::{self, Settings};
use kg_resolvers::unexplained::Unexplained;

use super::{SHOP, cart, section, shop_report};
use crate::check::link;

const FIRST_FORMAT: &[u8] = include_bytes!("../../../cli/tests/evidence/7a0f7ac/evidence.kge");

#[test]
fn coverage_follows_moved_lines_and_survives_edits() {
    let store = link(SHOP).imported(shop_report());
    let before = link(SHOP).covered(&store, "");
    expect![[r#"
        shop/cart.py::<module> 3/3 outside
        shop/cart.py::total 2/2 test_total
        shop/cart.py::refund 1/1 test_refund
        tests/test_cart.py::test_total 0/0 test_total
        tests/test_cart.py::test_refund 0/0 test_refund
    "#]]
    .assert_eq(&before);
    assert_eq!(link(&SHOP.replace("RATE = 2\n", "\n\nRATE = 2\n\n")).covered(&store, ""), before);

    let edited = SHOP
        .replace("    return count", "    count = len(items)\n    log(count)\n    return count")
        .replace("def refund():\n    return 0", "def added():\n    return 0")
        .replace("total([]) == 0", "total([1]) == 2");
    expect![[r#"
        shop/cart.py::<module> 3/3 outside
        shop/cart.py::total 2/2 test_total, edited [6, 7]
        tests/test_cart.py::test_total 0/0 test_total, edited [2]
        tests/test_cart.py::test_refund 0/0 test_refund
    "#]]
    .assert_eq(&link(&edited).covered(&store, ""));
}

#[test]
fn a_later_import_replaces_only_what_its_tests_ran() {
    let shop = link(SHOP);
    let mut store = shop.imported(shop_report());
    shop.import(&mut store, section("test_total", "shop/tax.py", &[1, 2], &[2]));
    expect![[r#"
        shop/cart.py::<module> 3/3 outside
        shop/cart.py::total 0/2
        shop/cart.py::refund 1/1 test_refund
        shop/tax.py::<module> 0/1
        shop/tax.py::levy 1/1 test_total
    "#]]
    .assert_eq(&shop.covered(&store, "shop"));
}

#[test]
fn shards_add_up_in_any_order_and_a_second_import_changes_nothing() {
    let shop = link(SHOP);
    let shards = [
        cart("", &[1, 4, 9]),
        cart("test_total[1]", &[5]),
        cart("test_total[2]", &[6, 10]),
        cart("test_refund", &[10]),
    ];
    let whole = shop.imported(shards.concat());
    for order in [[0, 1, 2, 3], [3, 2, 1, 0], [2, 0, 3, 1]] {
        let mut store = EvidenceStore::default();
        for shard in order.into_iter().chain(order) {
            shop.import(&mut store, &shards[shard]);
        }
        assert_eq!(store.to_bytes(), whole.to_bytes(), "{order:?}");
    }
    let mut store = whole;
    shop.import(&mut store, cart("test_total[1]", &[5]) + &cart("test_total[2]", &[5]));
    expect![[r#"
        shop/cart.py::<module> 3/3 outside
        shop/cart.py::total 1/2 test_total
        shop/cart.py::refund 1/1 test_refund
    "#]]
    .assert_eq(&shop.covered(&store, "shop"));
}

#[test]
fn an_edited_function_is_current_once_all_its_tests_have_run_again() {
    let both = cart("test_total", &[5, 6]) + &cart("test_refund", &[5, 6]);
    let mut store = link(SHOP).imported(both);
    let edited = link(&SHOP.replace("len(items)", "size(items)"));
    let mut total_after = |test| {
        edited.import(&mut store, cart(test, &[5, 6]));
        edited.covered(&store, "shop/cart.py::total")
    };
    assert_eq!(
        total_after("test_total"),
        "shop/cart.py::total 2/2 test_total, test_refund, edited [5]\n"
    );
    assert_eq!(total_after("test_refund"), "shop/cart.py::total 2/2 test_total, test_refund\n");
}

#[test]
fn a_file_that_stands_for_its_tests_is_edited_with_any_of_them() {
    let store = link(SHOP).imported(cart("tests/test_cart.py", &[10]));
    let edited = link(&SHOP.replace("refund() == 0", "refund() < 1"));
    let expected = "tests/test_cart.py::<module> 0/0 tests/test_cart.py, edited [6]\n";
    assert_eq!(edited.covered(&store, "tests"), expected);
}

#[test]
fn a_file_that_is_left_out_keeps_its_earlier_tests() {
    let report = cart("test_total", &[5, 6]) + &section("test_total", "shop/tax.py", &[1, 2], &[2]);
    let mut store = link(SHOP).imported(&report);
    let moved = link(&SHOP.replace("RATE = 2\n", "RATE = 2\n\n"));
    let summary = moved.import(&mut store, &report);
    assert_eq!(summary.changed_files.examples, ["shop/cart.py: line 4 holds no code"]);
    assert_eq!(
        moved.covered(&store, "shop/cart.py::total"),
        "shop/cart.py::total 2/2 test_total\n"
    );
}

#[test]
fn equal_sets_of_tests_are_shared_even_after_a_test_is_deleted() {
    let store = link(SHOP).imported(cart("test_total", &[5, 10]) + &cart("test_refund", &[10]));
    let coverage = link(&SHOP.replace("def test_refund", "def other")).ladder().coverage(&store);
    let [total, refund] = [1, 2].map(|at| &coverage.symbols[at].tests);
    assert!(**total == [0] && Arc::ptr_eq(total, refund) && coverage.tests.len() == 1);
}

#[test]
fn evidence_of_the_first_format_opens_whole_and_takes_coverage() {
    let (shop, first) = (link(SHOP), EvidenceStore::from_bytes(FIRST_FORMAT).unwrap());
    assert!(first.sites(Rung::Scip) > 0 && first.sites(Rung::Lsp) > 0 && !first.has_coverage());
    let mut store = first.clone();
    shop.import(&mut store, shop_report());
    let bytes = store.to_bytes();
    assert_eq!(bytes["kg evidence\n".len()], 2);
    assert_eq!(EvidenceStore::from_bytes(&bytes).as_ref(), Ok(&store));
    assert_eq!(store.forget_coverage(), 5);
    assert_eq!(store.to_bytes(), FIRST_FORMAT);

    let mut mislabelled = bytes;
    mislabelled["kg evidence\n".len()] = 1;
    assert_eq!(EvidenceStore::from_bytes(&mislabelled), Err(Unreadable::Damaged));
}

/// The file was written by the first release with coverage. It must mean the same in every later one.
#[test]
fn the_second_format_still_holds() {
    let (shop, stored) = (link(SHOP), EvidenceStore::from_bytes(include_bytes!("evidence-v2.kge")));
    assert_eq!(shop.covered(&stored.unwrap(), ""), shop.covered(&shop.imported(shop_report()), ""));
}

#[test]
fn coverage_is_merged_and_recognised_like_other_evidence() {
    let shop = link(SHOP);
    let (old, new) = (shop.imported(shop_report()), shop.imported(cart("test_total", &[10])));
    assert!(!old.is_empty() && !old.has_resolutions());
    assert_eq!(Vec::from_iter(old.paths()), ["shop/cart.py", "tests/test_cart.py"]);
    let is_about = |project| {
        let files = link(project).checkout.files;
        Vec::from_iter(files.iter().map(|it| old.is_about(&it.path, &it.facts)))
    };
    assert_eq!(is_about(SHOP), [true, false, true]);
    assert_eq!(is_about("\n=== shop/cart.py\ndef total():\n    pass"), [false]);

    let (mut merged, mut reversed, mut imported) = (old.clone(), new.clone(), old.clone());
    merged.merge(new);
    reversed.merge_older(old);
    shop.import(&mut imported, cart("test_total", &[10]));
    assert!(merged == imported && reversed == imported);
    merged.merge(imported.clone());
    assert_eq!(merged, imported);
}

#[test]
fn what_ran_is_alive_and_no_edge_changes() {
    let shop = link(SHOP);
    let entries = |store: &EvidenceStore| {
        let mut links = shop.ladder().apply_evidence(store).links;
        assert_eq!(links.edges, shop.links.edges);
        links.coverage = shop.ladder().coverage(store);
        let (checkout, settings) = (&shop.checkout, Settings { library: None, entries: &[] });
        let unexplained = Unexplained::of(&checkout.files, &checkout.texts, &links);
        liveness::of(&checkout.files, &checkout.layout, &links, &unexplained, &settings).entries
    };
    let before = entries(&EvidenceStore::default());
    let added = |report: String| {
        let after = entries(&shop.imported(report));
        assert!(before.iter().all(|it| after.contains(it)));
        let added = after.into_iter().filter(|it| !before.contains(it));
        Vec::from_iter(added.map(|(symbol, reason)| (shop.name(symbol), reason)))
    };
    assert_eq!(added(cart("", &[1, 4, 9])), []);
    assert_eq!(added(cart("", &[5])), [("total".into(), EntryReason::Ran)]);
    assert_eq!(added(cart("test_total", &[10])), [("refund".into(), EntryReason::Test)]);
    assert_eq!(added(cart("no_such_test", &[10])), [("refund".into(), EntryReason::Test)]);
    assert_eq!(added(section("", "tests/test_cart.py", &[1, 2], &[1, 2])), []);
}
