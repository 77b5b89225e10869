//! What findings do to edges, and for how long they hold.

use expect_test::expect;
use kg_model::{CallCounts, Rule, Rung};
use kg_resolvers::ladder::{
    Agreement, EvidenceStore, Finding, FindingCounts, SiteStatus, Subject, Target, Unreadable,
};

use crate::check::{Linked, link};

const CALLS: &[&str] = &["CALLS"];

const SHOP: &str = "
=== pay.py
class Card:
    def charge(self): ...
    def refund(self): ...
class Cash:
    def charge(self): ...
def rate():
    return 1
def make():
    return lookup(Card)
=== cart.py
from pay import make, rate
def total():
    return rate()
def checkout():
    make().charge()
def undo(stream):
    stream.refund()
=== far.py
def unrelated(): ...
";

/// `at` and `declared` are spots as [`Linked::place`] takes them.
fn finding(project: &Linked, at: &str, declared: &str) -> Finding {
    let target = match declared {
        "external" => Target::External,
        "silent" => Target::Silent,
        _ => Target::Symbols(vec![project.ladder().symbol_at(project.place(declared)).unwrap()]),
    };
    Finding::at(project.place(at), target)
}

fn record_findings(
    project: &Linked,
    store: &mut EvidenceStore,
    rung: Rung,
    said: &[(&str, &str)],
) -> FindingCounts {
    let findings: Vec<_> =
        said.iter().map(|(at, declared)| finding(project, at, declared)).collect();
    project.ladder().record(store, rung, &findings)
}

const CARD_CHARGE: &str = "pay.py: Card:\n    def ▸charge";
const CASH_CHARGE: &str = "pay.py: Cash:\n    def ▸charge";
const SAID: &[(&str, &str)] = &[
    ("cart.py: ▸rate()", "pay.py: ▸rate"),
    ("cart.py: ▸charge", CARD_CHARGE),
    ("cart.py: ▸refund", "external"),
];

fn shop_evidence() -> EvidenceStore {
    let mut store = EvidenceStore::default();
    record_findings(&link(SHOP), &mut store, Rung::Scip, SAID);
    store
}

/// The calls of `from` once `SHOP` has had `old` replaced by `new`.
fn after_edit(old: &str, new: &str, from: &str) -> String {
    assert!(SHOP.contains(old));
    let calls = link(&SHOP.replace(old, new)).edges_with(&shop_evidence(), CALLS);
    calls.lines().filter(|line| line.starts_with(from)).collect::<Vec<_>>().join("; ")
}

#[test]
fn a_higher_rung_confirms_adds_and_refutes() {
    let (shop, mut store) = (link(SHOP), EvidenceStore::default());
    expect![[r#"
        total -> pay.py::rate (syntax import)
        checkout -> pay.py::make (syntax import)
        checkout -> ?charge
        undo -> ?refund
        undo -> pay.py::Card.refund (syntax name_guess)
        make -> ?lookup
    "#]]
    .assert_eq(&shop.edges_with(&store, CALLS));
    let outcomes = record_findings(&shop, &mut store, Rung::Scip, SAID);
    assert_eq!(
        outcomes,
        FindingCounts { confirmed: 1, added: 1, refuted: 1, ..FindingCounts::default() }
    );
    expect![[r#"
        total -> pay.py::rate (scip import 0.98)
        checkout -> pay.py::make (syntax import)
        checkout -> pay.py::Card.charge (scip compiler 0.98)
        make -> ?lookup
    "#]]
    .assert_eq(&shop.edges_with(&store, CALLS));
    let merged = shop.ladder().apply_evidence(&store);
    assert_eq!(merged.links.calls[0], CallCounts { internal: 3, external: 1, unresolved: 0 });
    let graded = |rule| merged.agreement[&("python".to_owned(), rule)];
    assert_eq!(graded(Rule::Import), Agreement { confirmed: 1, refuted: 0 });
    assert_eq!(graded(Rule::NameGuess), Agreement { confirmed: 0, refuted: 1 });
}

#[test]
fn silence_removes_neither_an_edge_nor_an_earlier_answer() {
    let (shop, mut store) = (link(SHOP), shop_evidence());
    let before = shop.edges_with(&store, CALLS);
    let silence = ["cart.py: ▸make()", "cart.py: ▸charge"].map(|at| (at, "silent"));
    for rung in [Rung::Lsp, Rung::Scip] {
        record_findings(&shop, &mut store, rung, &silence);
        assert_eq!(shop.edges_with(&store, CALLS), before);
    }
    let sites = shop.ladder().sites(&store, Rung::Lsp);
    let status = |at| sites.iter().find(|site| site.place == shop.place(at)).unwrap().status;
    assert_eq!(status("cart.py: ▸make()"), SiteStatus::Silent);
    assert_eq!(status("cart.py: ▸rate()"), SiteStatus::Unasked);
}

#[test]
fn a_server_outranks_an_index_unless_only_the_index_is_fresh() {
    let (shop, mut store) = (link(SHOP), shop_evidence());
    record_findings(&shop, &mut store, Rung::Lsp, &[("cart.py: ▸charge", CASH_CHARGE)]);
    let calls = shop.edges_with(&store, CALLS);
    assert!(
        calls.contains("Cash.charge (lsp compiler 0.99)") && !calls.contains("Card.charge"),
        "{calls}"
    );

    let edited = link(&SHOP.replace("lookup(Card)", "find(Card)"));
    record_findings(&edited, &mut store, Rung::Scip, SAID);
    let calls = edited.edges_with(&store, CALLS);
    assert!(
        calls.contains("Card.charge (scip compiler 0.98)") && !calls.contains("Cash.charge"),
        "{calls}"
    );
    assert_eq!(store.forget(Rung::Scip), 3);
    assert!(edited.edges_with(&store, CALLS).contains("Cash.charge (lsp carried 0.6)"));
}

#[test]
fn evidence_outlives_moved_lines_and_edits_to_other_symbols() {
    for (old, new) in [
        ("def checkout():", "\n\n# moved\ndef checkout():"),
        ("class Card:", "\n\nclass Card:"),
        ("    return rate()", "    print('x')\n    return rate()"),
        ("return 1", "log()\n    return 2"),
        ("def unrelated(): ...", "def renamed(x): ..."),
    ] {
        let calls = after_edit(old, new, "checkout");
        assert!(calls.ends_with("pay.py::Card.charge (scip compiler 0.98)"), "{new}: {calls}");
    }
}

#[test]
fn an_edit_costs_the_evidence_of_its_own_symbol() {
    let edit = ("    make().charge()", "    make().charge()\n    pass");
    assert!(after_edit(edit.0, edit.1, "checkout").ends_with("checkout -> ?charge"));
    assert_eq!(after_edit(edit.0, edit.1, "total"), "total -> pay.py::rate (scip import 0.98)");
}

#[test]
fn evidence_is_outdated_once_a_visible_declaration_changes() {
    for (old, new) in [
        ("lookup(Card)", "lookup(Cash)"),
        ("def make():", "def make(kind=None):"),
        ("class Cash:", "class Cash(Card):"),
        ("import make, rate", "import make, rate, Cash"),
    ] {
        let calls = after_edit(old, new, "checkout");
        assert!(calls.ends_with("pay.py::Card.charge (scip carried 0.6)"), "{new}: {calls}");
        assert_eq!(after_edit(old, new, "total"), "total -> pay.py::rate (scip import 0.98)");
    }
}

#[test]
fn evidence_lapses_when_its_target_goes_or_the_syntax_rung_changes_its_mind() {
    assert!(
        after_edit("class Card:", "class Credit:", "checkout").ends_with("checkout -> ?charge")
    );
    let calls = after_edit("lookup(Card)", "Cash()", "checkout");
    assert!(calls.ends_with("pay.py::Cash.charge (syntax inferred_type)"), "{calls}");
    let calls = after_edit("lookup(Card)", "Card()", "checkout");
    assert!(calls.ends_with("pay.py::Card.charge (scip inferred_type 0.98)"), "{calls}");
}

#[test]
fn a_nested_function_depends_on_the_locals_that_it_captures() {
    let project = "\n=== a.py\nclass A:\n  def go(self): ...\nclass B:\n  def go(self): ...\n\
                   def outer() -> None:\n  it = find(A)\n  other = 1\n  def inner():\n    it.go()";
    let mut store = EvidenceStore::default();
    record_findings(
        &link(project),
        &mut store,
        Rung::Scip,
        &[("a.py: it.▸go", "a.py: A:\n  def ▸go")],
    );
    let after = |old, new| link(&project.replace(old, new)).edges_with(&store, CALLS);
    assert!(after("other = 1", "other = B").contains("A.go (scip compiler"));
    assert!(after("find(A)", "find(B)").contains("A.go (scip carried"));
}

#[test]
fn equal_statements_keep_their_own_evidence_until_one_goes() {
    let project = "\n=== a.py\nclass A:\n  def go(self): ...\nclass B:\n  def go(self): ...\n\
                   x = find(A)\nx.go()\nx = find(B)\nx.go()";
    let mut store = EvidenceStore::default();
    let said =
        [("a.py: A)\nx.▸go", "a.py: A:\n  def ▸go"), ("a.py: B)\nx.▸go", "a.py: B:\n  def ▸go")];
    record_findings(&link(project), &mut store, Rung::Scip, &said);
    let after = |old, new| link(&project.replace(old, new)).edges_with(&store, CALLS);
    expect![[r#"
        x -> ?find
        <module> -> a.py::A.go (scip compiler 0.98)
        <module> -> ?find
        <module> -> a.py::B.go (scip compiler 0.98)
    "#]]
    .assert_eq(&after("class A", "\nclass A"));
    assert!(!after("A)\nx.go()", "A)").contains("scip"));
}

#[test]
fn going_back_to_earlier_text_brings_its_evidence_back() {
    let mut store = shop_evidence();
    let before = link(SHOP).edges_with(&store, CALLS);
    let branch = link(&SHOP.replace("def checkout():", "def checkout(): # edited"));
    record_findings(&branch, &mut store, Rung::Scip, &[("cart.py: ▸charge", CASH_CHARGE)]);
    assert_eq!(link(SHOP).edges_with(&store, CALLS), before);
}

#[test]
fn a_constructor_or_its_class_gives_both_edges() {
    let project = link(
        "\n=== a.ts\nclass Base { constructor() {} }\nclass Sub extends Base {}\n\
         function f(lib) { new Sub(); new lib.One(); new lib.Two(); }",
    );
    let mut store = EvidenceStore::default();
    let constructor = "a.ts: ▸constructor";
    let said = [
        ("a.ts: ▸Sub()", constructor),
        ("a.ts: ▸One", constructor),
        ("a.ts: ▸Two", "a.ts: class ▸Base"),
    ];
    record_findings(&project, &mut store, Rung::Lsp, &said);
    expect![[r#"
        Sub -> a.ts::Base (syntax scope)
        f -> a.ts::Base.constructor (lsp constructor 0.99)
        f -> a.ts::Sub (syntax scope)
        f -> a.ts::Base (lsp compiler 0.99)
        f -> a.ts::Base.constructor (lsp compiler 0.99)
        f -> a.ts::Base (lsp compiler 0.99)
        f -> a.ts::Base.constructor (lsp compiler 0.99)
    "#]]
    .assert_eq(&project.edges_with(&store, &["CALLS", "REFERENCES"]));
}

#[test]
fn the_member_that_a_shorthand_names_does_not_refute_its_value() {
    let project = link(
        "\n=== a.ts\ninterface Task { run(): void }\nfunction run() {}\nconst t = use({ run });",
    );
    for declared in ["a.ts: ▸run(): void", "external"] {
        let mut store = EvidenceStore::default();
        record_findings(&project, &mut store, Rung::Scip, &[("a.ts: ▸run }", declared)]);
        assert!(project.edges_with(&store, &["REFERENCES"]).contains("t -> a.ts::run (syntax"));
    }
}

#[test]
fn only_direct_and_upward_implementations_are_added() {
    let project = link(
        "\n=== a.py\nclass Top:\n  def go(self): ...\nclass Middle(Top):\n  def go(self): ...\n\
         class Low(mix()):\n  def go(self): ...",
    );
    let [top, middle, low] = ["Top", "Middle", "Low"].map(|name| format!("a.py: class ▸{name}"));
    let [top_go, middle_go, low_go] =
        ["Top", "(Top)", "())"].map(|end| format!("a.py: {end}:\n  def ▸go"));
    let implements = |from: &str, bases: &[&String]| {
        let bases =
            bases.iter().map(|base| project.ladder().symbol_at(project.place(base)).unwrap());
        let target = Target::Symbols(bases.collect());
        Finding { place: project.place(from), target, subject: Subject::Implementation }
    };
    let findings = [
        implements(&middle, &[&top]),
        implements(&low, &[&top, &middle]),
        implements(&top_go, &[&middle_go, &low_go]),
        implements(&middle_go, &[&top_go, &low_go]),
        implements(&low_go, &[&top_go, &middle_go]),
    ];
    let mut store = EvidenceStore::default();
    let outcomes = project.ladder().record(&mut store, Rung::Scip, &findings);
    assert_eq!((outcomes.confirmed, outcomes.added), (2, 2));
    expect![[r#"
        Middle -> a.py::Top (scip hierarchy 0.98)
        Middle.go -> a.py::Top.go (scip hierarchy 0.98)
        Top.go -> a.py::Middle.go (scip hierarchy 0.98)
        Low -> a.py::Middle (scip compiler 0.98)
        Low -> ?mix
        Low.go -> a.py::Middle.go (scip compiler 0.98)
        Middle.go -> a.py::Low.go (scip compiler 0.98)
    "#]]
    .assert_eq(&project.edges_with(&store, &["EXTENDS", "OVERRIDES", "DISPATCHES"]));
}

#[test]
fn recording_twice_or_in_parts_gives_the_same_bytes() {
    let (shop, mut store) = (link(SHOP), EvidenceStore::default());
    for said in SAID.chunks(1).rev().chain([SAID]) {
        record_findings(&shop, &mut store, Rung::Scip, said);
    }
    assert_eq!(store.to_bytes(), shop_evidence().to_bytes());
}

#[test]
fn merged_evidence_adds_sites_and_never_overrules_what_was_there() {
    let (shop, mut own) = (link(SHOP), EvidenceStore::default());
    record_findings(&shop, &mut own, Rung::Scip, &[("cart.py: ▸charge", CASH_CHARGE)]);
    own.merge(shop_evidence());
    assert_eq!(own.sites(Rung::Scip), SAID.len());
    let merged = own.clone();
    own.merge(shop_evidence());
    assert_eq!(own, merged);
    // A later answer about the same function gathers its resolutions into one record.
    for later in [&[][..], &[("cart.py: ▸make().", "pay.py: ▸make")]] {
        record_findings(&shop, &mut own, Rung::Scip, later);
        let calls = shop.edges_with(&own, CALLS);
        assert!(calls.contains("Cash.charge (scip") && !calls.contains("Card.charge"), "{calls}");
        assert!(calls.contains("rate (scip") && !calls.contains("refund"), "{calls}");
    }
}

/// The file was written by the first release. It must open, and mean the same, in every later one.
#[test]
fn the_first_format_still_holds() {
    let stored = EvidenceStore::from_bytes(include_bytes!("evidence-v1.kge")).unwrap();
    assert_eq!(
        link(SHOP).edges_with(&stored, CALLS),
        link(SHOP).edges_with(&shop_evidence(), CALLS)
    );
    assert!(link(SHOP).edges_with(&stored, CALLS).contains("(scip compiler"));
}

#[test]
fn damage_anywhere_and_a_newer_format_are_told_apart() {
    let bytes = shop_evidence().to_bytes();
    for at in 0..bytes.len() {
        assert_eq!(EvidenceStore::from_bytes(&bytes[..at]), Err(Unreadable::Damaged));
        let mut flipped = bytes.clone();
        flipped[at] ^= 1;
        assert!(EvidenceStore::from_bytes(&flipped).is_err());
    }
    let newer = [b"kg evidence\n", &99u32.to_le_bytes()[..], &[0; 8]].concat();
    assert_eq!(EvidenceStore::from_bytes(&newer), Err(Unreadable::Newer(99)));
}
