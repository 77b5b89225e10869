//! A walk that skips unchanged folders lists what a first walk does.

use std::fs;
use std::time::Duration;

use kg_ingest::{Listing, Walker, discover};

use crate::tree::Tree;

const PROJECT: &str = "=== .gitignore\nold.py\n=== lib/.kgignore\nb.py";
const FILES: &str = "a.py old.py lib/b.py lib/deep/b.py lib/deep/c.py lib/deep/old.py env/x.py";

fn described(listing: &Listing) -> String {
    let Listing { sources, manifests, texts, skipped, .. } = listing;
    format!("{sources:?} {manifests:?} {texts:?} {skipped:?}")
}

#[test]
fn each_kind_of_change_shows_in_the_next_walk() {
    let changes: [fn(&Tree); _] = [
        |tree| _ = tree.write("lib/deep/c.py", "edited"),
        |tree| _ = tree.write("lib/deep/d.py", ""),
        |tree| _ = tree.write("lib/deep/new/d.py", ""),
        |tree| _ = tree.write(".gitignore", "c.py"),
        |tree| _ = tree.write("lib/.kgignore", ""),
        |tree| _ = tree.write("lib/.gitignore", "c.py"),
        |tree| _ = tree.write("env/pyvenv.cfg", ""),
        |tree| _ = tree.write("lib/deep/CACHEDIR.TAG", ""),
        |tree| fs::remove_file(tree.path(".gitignore")).unwrap(),
        |tree| fs::remove_file(tree.path("lib/.kgignore")).unwrap(),
        |tree| fs::remove_file(tree.path("lib/deep/c.py")).unwrap(),
        |tree| fs::rename(tree.path("lib/deep"), tree.path("lib/moved")).unwrap(),
    ];
    let trees = changes.map(|_| Tree::new(PROJECT).with(FILES));
    // A folder is trusted only once its stamp is older than the longest tick of a clock.
    std::thread::sleep(Duration::from_millis(3100));
    for (number, (tree, change)) in trees.iter().zip(changes).enumerate() {
        let (root, mut walker) = (tree.path("").canonicalize().unwrap(), Walker::default());
        let before = described(&walker.discover(&root).unwrap());
        assert_eq!(described(&walker.discover(&root).unwrap()), before);
        change(tree);
        let after = described(&walker.discover(&root).unwrap());
        assert_eq!(after, described(&discover(&root).unwrap()), "change {number}");
        assert_ne!(after, before, "change {number}");
    }
}
