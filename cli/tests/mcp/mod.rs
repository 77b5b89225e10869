mod blast_radius;
pub mod client;
mod cypher;
mod history;
mod indexing;
mod lifecycle;
mod tools;

const SHOP: &str = "
=== tax.py
def rate():
    return 2
=== cart.py
from tax import rate

def total():
    return rate()
";
