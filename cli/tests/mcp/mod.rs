mod blast_radius;
pub mod client;
mod cypher;
mod history;
mod http;
mod indexing;
mod lifecycle;
mod more_tools;
mod multi;
mod overlay;
mod real_clients;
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
