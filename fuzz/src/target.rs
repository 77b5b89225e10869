//! Any text is a target, or gets an error that blames the text.

use kg_queries::questions::read::ReadRequest;
use kg_queries::{Context, Index};
use kg_reply::{ErrorKind, Format};
use serde_json::json;

use crate::checkout::Checkout;

thread_local! {
    static INDEXED: (Context, Checkout) = {
        let checkout = Checkout::new();
        let index = Index::open(Some(&checkout.root()), &checkout.options()).unwrap();
        (index.refresh(&|_| {}).unwrap(), checkout)
    };
}

pub fn seeds() -> Vec<Vec<u8>> {
    let targets = [
        "tax.py::Duty.levy#method",
        "tax.py:1-2",
        "./cart.py:3:12",
        "src/../tax.py::rate",
        "(*Duty).levy",
        "Duty.prototype.levy",
        "Till#ring(java.lang.String...)",
        "<Coin as From<u8>>::from",
        "crate::Coin::<T>::from",
    ];
    targets.map(Vec::from).into()
}

pub fn check(input: &[u8]) -> bool {
    let request = json!({"targets": [String::from_utf8_lossy(input)]});
    let request: ReadRequest = serde_json::from_value(request).unwrap();
    let reply = INDEXED.with(|(context, _)| context.ask(&request, Format::Text));
    reply.inspect_err(|error| assert_ne!(error.kind(), ErrorKind::Failed, "{error}")).is_ok()
}
