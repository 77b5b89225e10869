//! Any file is refused, or gives evidence that can be stored and applied.

use std::fs;

use kg_model::Rung;
use kg_project::Analysis;
use kg_resolvers::ladder::EvidenceStore;
use kg_resolvers::scip::Joiner;
use protobuf::Message;
use scip::types::{Document, Index, Metadata, Occurrence, Relationship, SymbolInformation};

use crate::checkout::Checkout;

const DEFINITION: i32 = 1;

thread_local! {
    static ANALYSED: (Analysis, Checkout) = {
        let checkout = Checkout::new();
        (checkout.project().analyse(&|_| {}).unwrap(), checkout)
    };
}

pub fn seeds() -> Vec<Vec<u8>> {
    let symbol = |name: &str| format!("scip-python python shop 1 {name}");
    let at = |range: &[i32], name, symbol_roles| Occurrence {
        range: range.into(),
        symbol: symbol(name),
        symbol_roles,
        ..Occurrence::default()
    };
    let base =
        Relationship { symbol: symbol("tax/rate()."), is_implementation: true, ..<_>::default() };
    let levy = SymbolInformation {
        symbol: symbol("tax/Duty#levy()."),
        relationships: vec![base],
        ..<_>::default()
    };
    let document = |path: &str, occurrences, symbols| Document {
        relative_path: path.into(),
        occurrences,
        symbols,
        ..Document::default()
    };
    let uses =
        vec![at(&[1, 4, 9], "cart/total().", DEFINITION), at(&[2, 11, 2, 15], "tax/rate().", 0)];
    let declarations = vec![
        at(&[0, 4, 8], "tax/rate().", DEFINITION),
        at(&[3, 8, 12], "tax/Duty#levy().", DEFINITION),
    ];
    let index = Index {
        metadata: Some(Metadata { project_root: "file:///shop".into(), ..<_>::default() }).into(),
        documents: vec![
            document("cart.py", uses, vec![]),
            document("tax.py", declarations, vec![levy]),
        ],
        ..Index::default()
    };
    vec![index.write_to_bytes().unwrap()]
}

pub fn check(input: &[u8]) -> bool {
    ANALYSED.with(|(analysis, checkout)| {
        let file = checkout.beside("index.scip");
        fs::write(&file, input).unwrap();
        let (ladder, text) = (analysis.ladder(), |file| analysis.text(file));
        let mut joiner = Joiner::new(&ladder, &analysis.layout, &text);
        if joiner.add(&file, None).is_err() {
            return false;
        }
        let (findings, mut store) = (joiner.finish().findings, EvidenceStore::default());
        ladder.record(&mut store, Rung::Scip, &findings);
        let stored = EvidenceStore::from_bytes(&store.to_bytes()).unwrap();
        assert_eq!(ladder.apply_evidence(&stored).links, ladder.apply_evidence(&store).links);
        !findings.is_empty()
    })
}
