//! How a report's paths are matched with the checkout's.

use kg_resolvers::ladder::EvidenceStore;

use super::{CART_LINES, Options, SHOP, gzipped, section, shop_report};
use crate::check::link;

fn moved(folder: &str) -> String {
    SHOP.replace("=== ", &format!("=== {folder}/"))
}

#[test]
fn paths_and_text_from_another_machine_give_the_same() {
    let (shop, report) = (link(SHOP), shop_report());
    let expected = shop.imported(&report);
    for path in [
        "/ci/work/shop/cart.py",
        "C:\\Users\\ci\\shop\\cart.py",
        "./shop/cart.py",
        "../shop/cart.py",
        "file:///ci/shop/cart.py",
        "cart.py",
    ] {
        assert_eq!(shop.imported(report.replace("shop/cart.py", path)), expected, "{path}");
    }
    let from_windows = format!("\u{feff}{}", report.replace('\n', "\r\n"));
    assert_eq!(shop.imported(&from_windows), expected);
    assert_eq!(shop.imported(gzipped(from_windows.as_bytes())), expected);
    let windows_checkout = link(&SHOP.replace("RATE = 2\n\n\n", "RATE = 2\r\n\r\n\r\n"));
    assert_eq!(windows_checkout.imported(&report), expected);
}

#[test]
fn an_installed_copy_is_matched_but_a_dependency_is_not() {
    let project = link(&SHOP.replace("=== shop/", "=== src/shop/"));
    let levy = |path| section("", path, &[1, 2], &[1, 2]);
    let report = [
        section("", "/ci/tests/test_cart.py", &[1, 2, 5, 6], &[1, 5]),
        section("", "/ci/.tox/site-packages/shop/cart.py", CART_LINES, &[10]),
        levy("/usr/lib/other/tax.py"),
        levy("/usr/lib/big/shop/tax.py"),
        levy("/usr/lib/big/shop/a.py"),
        levy("/usr/lib/big/shop/b.py"),
    ];
    let mut store = EvidenceStore::default();
    let summary = project.import(&mut store, report.concat());
    assert_eq!((summary.files, summary.unknown_files.count), (2, 4));
    assert_eq!(Vec::from_iter(store.paths()), ["src/shop/cart.py", "tests/test_cart.py"]);
}

#[test]
fn the_text_and_then_a_prefix_choose_between_folders_with_the_same_files() {
    let first_path = |project: &str, report: &str, prefix| {
        let (mut store, options) = (EvidenceStore::default(), Options { prefix, ..<_>::default() });
        let imported = link(project).import_with(&mut store, report, options);
        imported.map_or_else(|it| it.to_string(), |_| Vec::from_iter(store.paths()).join(" "))
    };
    let (report, in_b) = (shop_report(), "b/shop/cart.py b/tests/test_cart.py");
    let differing = moved("a").replace("RATE = 2\n", "") + &moved("b");
    assert_eq!(first_path(&differing, &report, None), in_b);
    let twins = moved("a") + &moved("b");
    assert_eq!(first_path(&twins, &report, None), "fits several folders equally well: a/, b/");
    assert_eq!(first_path(&twins, &report, Some("b")), in_b);
    assert_eq!(first_path(&twins, &report.replace("shop/", ""), Some("b/")), in_b);
    assert_eq!(first_path(&twins, &report, Some("c")), "matches no file under this root");
    let cobertura = r#"<coverage><sources><source>D:\ci\b</source></sources>
        <class filename="shop\tax.py"><line number="2" hits="1"/></class></coverage>"#;
    assert_eq!(first_path(&twins, cobertura, None), "b/shop/tax.py");
}

#[test]
fn the_packages_of_one_jacoco_report_may_lie_in_several_modules() {
    let class = |module, name| {
        format!(
            "\n=== {module}/src/main/java/shop/{name}.java\nclass {name} {{\n  void go() {{}}\n}}"
        )
    };
    let file =
        |name| format!(r#"<sourcefile name="{name}.java"><line nr="2" ci="1"/></sourcefile>"#);
    let (till, safe) = (file("Till"), file("Safe"));
    let report = format!(r#"<report><package name="shop">{till}{safe}</package></report>"#);
    let store = link(&(class("a", "Till") + &class("b", "Safe"))).imported(report);
    let expected = ["a/src/main/java/shop/Till.java", "b/src/main/java/shop/Safe.java"];
    assert_eq!(Vec::from_iter(store.paths()), expected);
}
