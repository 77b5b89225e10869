//! Reports that are damaged or for other sources. `tools` does the same to real ones.

use expect_test::expect;
use kg_resolvers::ladder::EvidenceStore;

use super::{Options, SHOP, cart, gzipped, section, shop_report};
use crate::check::link;

#[test]
fn each_refusal_names_its_cause() {
    let shop = link(SHOP);
    let with_function =
        |function: &str| cart("", &[]).replace("DA:1,", &format!("{function}\nDA:1,"));
    let packed = gzipped(shop_report().as_bytes());
    let reports: [Vec<u8>; _] = [
        "".into(),
        "mode: set\n".into(),
        "Name Stmts Miss".into(),
        r#"{"shop/cart.js": {"statementMap": {}}}"#.into(),
        r#"<coverage generated="1"><project/></coverage>"#.into(),
        b"\x01\xc0\xc0\x10\x07".into(),
        shop_report().strip_suffix("end_of_record\n").unwrap().into(),
        shop_report().replacen("end_of_record\n", "", 1).into(),
        shop_report().replace("DA:9,", "DA:nine,").into(),
        packed[..packed.len() - 4].into(),
        "mode: set\nshop/cart.go:1.1,4000000000.2 1 1\n".into(),
        section("", "other/main.py", &[1], &[1]).into(),
        section("", "shop/cart.py", &[1, 40], &[1]).into(),
        section("", "shop/cart.py", &[1, 7], &[1]).into(),
        with_function("FN:9,total").into(),
        with_function("FN:4,6,subtotal").into(),
        with_function("FNL:0,4,6\nFNA:0,1,refund").into(),
    ];
    expect![[r#"
        holds no lines
        holds no lines
        is not a coverage report that kg can read
        is not a coverage report that kg can read
        is not a coverage report that kg can read
        is JaCoCo's binary data, which names no lines
        is truncated or damaged (its last file has no end_of_record)
        is truncated or damaged (a file that starts before the last one ends on line 10)
        is truncated or damaged (a malformed record on line 7)
        is truncated or damaged (unexpected end of file)
        is truncated or damaged (a malformed block on line 2)
        matches no file under this root
        is for other sources (shop/cart.py: line 40 is past its end)
        is for other sources (shop/cart.py: line 7 holds no code)
        is for other sources (shop/cart.py: `total` is not on line 9)
        is for other sources (shop/cart.py: `subtotal` is not on line 4)
        is for other sources (shop/cart.py: `refund` is not on line 4)
    "#]]
    .assert_eq(&reports.map(|report| shop.refusal(report) + "\n").concat());
}

#[test]
fn an_empty_file_that_fits_does_not_save_a_report_for_other_sources() {
    let project = link(&format!("{SHOP}=== shop/__init__.py\n"));
    let report =
        section("", "shop/__init__.py", &[], &[]) + &section("", "shop/tax.py", &[9], &[9]);
    assert_eq!(
        project.refusal(report),
        "is for other sources (shop/tax.py: line 9 is past its end)"
    );
}

#[test]
fn a_cut_lcov_file_is_refused_unless_it_ends_between_two_files() {
    let (shop, report) = (link(SHOP), shop_report());
    for end in 0..report.len() {
        let (cut, mut store) = (&report[..end], EvidenceStore::default());
        let after_last_file = cut.rsplit_once("end_of_record").map(|it| it.1.trim());
        let looks_whole = after_last_file
            .is_some_and(|it| it.is_empty() || it.starts_with("TN:") && !it.contains('\n'));
        let outcome = shop.import_with(&mut store, cut, Options::default());
        assert_eq!(outcome.is_ok(), looks_whole, "{cut}");
    }
}

#[test]
fn no_changed_byte_gives_coverage_that_cannot_be_stored() {
    let shop = link(SHOP);
    let reports = [
        "TN:test_total\nSF:shop/tax.py\nFN:1,levy\nFNDA:1,levy\nFNL:0,1\nFNA:0,1,levy\nDA:2,1\nend_of_record",
        "mode: set\nshop/tax.py:1.5,2.5 1 1",
        r#"{"meta":{},"files":{"tax.py":{"executed_lines":[1,2],"contexts":{"2":["test_total[1]"]}}}}"#,
        r#"<report><package name="shop"><sourcefile name="tax.py"><line nr="2" ci="1"/></sourcefile></package></report>"#,
    ];
    for report in reports {
        assert!(shop.covered(&shop.imported(report), "shop/tax.py::levy").contains("levy "));
        for (at, byte) in (0..report.len()).flat_map(|at| b"09\n\xff".map(|byte| (at, byte))) {
            let (mut changed, mut store) = (report.as_bytes().to_vec(), EvidenceStore::default());
            changed[at] = byte;
            let is_taken = shop.import_with(&mut store, &changed, Options::default()).is_ok();
            let stored = EvidenceStore::from_bytes(&store.to_bytes()).unwrap();
            assert_eq!(shop.ladder().coverage(&stored).is_empty(), !is_taken);
            if is_taken {
                shop.import(&mut store, &changed);
                assert_eq!(store, stored);
            }
        }
    }
}
