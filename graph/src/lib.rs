//! Stores the graph in Kuzu snapshots and runs guarded Cypher on them.
