//! Any file is refused, or gives coverage that can be stored, and that a second import leaves as it is.

use std::fs;

use kg_project::Analysis;
use kg_resolvers::coverage::Importer;
use kg_resolvers::ladder::EvidenceStore;

use crate::checkout::Checkout;

const REPORTS: [&str; 5] = [
    "TN:cart.py::total\nSF:/ci/tax.py\nFN:1,rate\nFNDA:1,rate\nDA:1,1\nDA:2,1\nDA:4,0\nend_of_record\n",
    "mode: set\nexample.com/shop/tax.py:1.12,2.13 1 1\n",
    r#"{"meta": {}, "files": {"tax.py": {"executed_lines": [1, 2], "missing_lines": [4],
        "contexts": {"1": [""], "2": ["cart.py::total[1]|run"]}, "functions": {"rate": {"start_line": 1}}}}}"#,
    r#"<report name="shop"><sessioninfo id="a"/><package name="">
        <class sourcefilename="Till.java"><method name="ring" line="1"/></class>
        <sourcefile name="Till.java"><line nr="1" ci="2"/></sourcefile></package></report>"#,
    r#"<coverage><sources><source>/ci</source></sources><class filename="tax.py">
        <method name="rate" hits="1"><line number="1" hits="1"/></method>
        <line number="2" hits="1"/></class></coverage>"#,
];

thread_local! {
    static ANALYSED: (Analysis, Checkout) = {
        let checkout = Checkout::new();
        (checkout.project().analyse(&|_| {}).unwrap(), checkout)
    };
}

pub fn seeds() -> Vec<Vec<u8>> {
    REPORTS.iter().map(|report| report.as_bytes().to_vec()).collect()
}

pub fn check(input: &[u8]) -> bool {
    ANALYSED.with(|(analysis, checkout)| {
        let file = checkout.beside("report");
        fs::write(&file, input).unwrap();
        let (ladder, text) = (analysis.ladder(), |file| analysis.text(file));
        let mut importer = Importer::new(&ladder, &analysis.layout, &text);
        if importer.add(&file, None, None).is_err() {
            return false;
        }
        let (runs, mut store) = (importer.finish(), EvidenceStore::default());
        runs.record(&mut store);
        let mut stored = EvidenceStore::from_bytes(&store.to_bytes()).unwrap();
        runs.record(&mut stored);
        assert_eq!(ladder.coverage(&stored), ladder.coverage(&store));
        true
    })
}
