//! Abbreviations, synonyms and filler words.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::words;

const FILLERS: &str = "a about an and any are as at be been being by can code could did do does \
    for from gets given happen happens has have how i if in inside into is it its logic me my of on \
    one or our should show so some such than that the their them then there these they this those \
    to via was we were what when where whether which who why will with would you";

/// Each group is one word, written out and abbreviated.
const SPELLINGS: &str = "address addr, allocate alloc, application app, argument arg, \
    asynchronous async, attribute attr, authentication authorization auth, boolean bool, buffer buf, \
    calculate calc, callback cb, certificate cert, character char, column col, command cmd, \
    compare cmp, configuration config cfg conf, connection conn, constant const, context ctx, \
    count cnt, current cur curr, database db, declaration decl, decode dec, definition def, \
    delete del, dependency dep, description desc, destination dest dst, dictionary dict, \
    directory dir folder, document doc, element elem, encode enc, environment env, error err, \
    evaluate eval, exception exc, execute exec, expression expr, extension ext, format fmt, \
    function func fn, generate gen, header hdr, identifier id, image img, implementation impl, \
    index idx, information info, initialize init, integer int, iterator iter, language lang, \
    length len, library lib, manager mgr, maximum max, memory mem, message msg, minimum min, \
    module mod, number num, object obj, option opt, package pkg, parameter param, \
    password passwd pwd, pointer ptr, position pos, previous prev, property prop, reference ref, \
    regex regexp, repository repo, request req, response res resp, result res, separator sep, \
    sequence seq, source src, specification spec, statement stmt, statistics stats, string str, \
    synchronous sync, temporary temp tmp, transaction tx txn, utility util, value val, variable var";

/// Each group has words that often name the same thing in code.
const SYNONYMS: &str = "add append insert push register, build create make construct new generate, \
    check validate verify test, choose select pick decide determine, clear reset, close shutdown stop, \
    combine merge join, compute calculate, convert transform translate, copy clone duplicate, \
    delete remove drop strip, deserialize decode unmarshal parse, serialize encode marshal dump, \
    error exception failure, find search lookup locate, get fetch retrieve, load read, \
    run execute invoke call, save store write persist, send emit write, setting option configuration, \
    skip ignore exclude, start begin launch, print display output render, walk traverse visit iterate, \
    throw raise, parameter argument, field property attribute, list array slice, map dictionary, \
    null nil none, size length, limit maximum, update set change, sort order, enable allow, helper utility util";

/// The end of a noun and that of its verb, where the stemmer keeps the two apart.
const ENDINGS: &[(&str, &str)] = &[
    ("ion", "e"),
    ("ition", "e"),
    ("ication", "y"),
    ("ution", "ve"),
    ("ption", "be"),
    ("sion", "t"),
    ("sion", "d"),
    ("sion", "de"),
];
/// With less before the ending, `mission` would be a form of `mist`.
const MIN_ROOT_BYTES: usize = 4;

type Groups = LazyLock<Vec<Vec<String>>>;

pub(super) fn is_filler(word: &str) -> bool {
    static WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| FILLERS.split(' ').collect());
    WORDS.contains(word)
}

pub(super) fn spellings(stem: &str) -> impl Iterator<Item = &'static str> {
    static GROUPS: Groups = LazyLock::new(|| stemmed(SPELLINGS));
    beside(&GROUPS, stem)
}

pub(super) fn synonyms(stem: &str) -> impl Iterator<Item = &'static str> {
    static GROUPS: Groups = LazyLock::new(|| stemmed(SYNONYMS));
    beside(&GROUPS, stem)
}

/// What may be the verb of a noun, as `create` is of `creation`. Most of them are no words.
pub(super) fn verbs(word: &str) -> impl Iterator<Item = String> {
    ENDINGS.iter().filter_map(move |(noun, verb)| {
        let root = word.trim_end_matches('s').strip_suffix(noun)?;
        (root.len() >= MIN_ROOT_BYTES).then(|| format!("{root}{verb}"))
    })
}

fn stemmed(groups: &str) -> Vec<Vec<String>> {
    groups.split(", ").map(|group| group.split(' ').map(words::stem).collect()).collect()
}

fn beside(groups: &'static Groups, stem: &str) -> impl Iterator<Item = &'static str> {
    let groups = groups.iter().filter(move |group| group.iter().any(|it| it == stem));
    groups.flatten().map(String::as_str).filter(move |it| *it != stem)
}
