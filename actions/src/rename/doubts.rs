//! Whether a place that no edge explains could be a use.

use kg_languages::HasSpec;
use kg_languages::conventions::PrivateScope;
use kg_languages::spots::Within;
use kg_model::facts::Visibility;
use kg_model::occurrence::{Setting, WordHash, is_compound};
use kg_model::{FileIx, Place, SymbolKind, SymbolRef};
use kg_resolvers::survey::{Form, NameSite, Sense};
use kg_resolvers::unexplained::family_of;

use super::comments;
use super::places::{Judge, Verdict, Word};
use super::plan::Plan;
use super::refusals::is_set_in_method;
use super::tree::Tree;
use super::unseen::whole_uses;

impl Judge<'_> {
    /// Whether a site of unknown meaning could be a use.
    pub(super) fn may_mean(&self, site: &NameSite, file: FileIx) -> bool {
        let (tree, user) = (self.tree, &self.tree.analysis.files[file.index()]);
        let is_reached = |&at: &SymbolRef| {
            let (symbol, family) = (&tree.checkout[at], tree.checkout.family(at).spec());
            let is_hidden = symbol.visibility == Visibility::Private
                && matches!(family.names.privacy, PrivateScope::File)
                && at.file != file
                || !symbol.is_exported()
                    && family.structure.package_is_folder
                    && family.names.is_static
                    && !family.renaming.names_files
                    && tree.path(at.file).folder() != user.path.folder();
            !is_hidden
                && match site.form {
                    Form::Key => tree.is_member(at),
                    Form::Keyword => {
                        symbol.kind == SymbolKind::Field
                            && (!is_set_in_method(tree, at) || is_set_by_name(tree, at, file))
                            || symbol.is_property && family.names.is_static
                    }
                    Form::Member => {
                        tree.is_member(at)
                            || tree.checkout.function_around(at).is_none()
                                && self.may_be_in_value(at)
                    }
                    Form::Bare | Form::Import | Form::Qualified => true,
                }
        };
        let setting = if matches!(site.form, Form::Key | Form::Keyword) {
            Setting::Key
        } else {
            Setting::Code
        };
        self.group.iter().any(is_reached)
            && self.reaches.iter().any(|it| it.1.admits(setting, family_of(user)))
    }

    /// Whether an unknown receiver may be the module of a symbol that is no member.
    fn may_be_in_value(&self, at: SymbolRef) -> bool {
        let (tree, facts) = (self.tree, &self.tree.links.liveness_facts);
        let offers =
            |module: SymbolRef| module.file == at.file || facts.exports.contains(&(module, at));
        match tree.family().names.is_static {
            true => tree.checkout[at].kind.is_type(),
            false => {
                is_compound(tree.old)
                    || facts
                        .escapes
                        .iter()
                        .any(|it| offers(it.1) && tree.checkout[it.1].kind == SymbolKind::Module)
            }
        }
    }

    /// Whether a program could look the symbol up by this string of its own language.
    fn may_be_looked_up(&self, word: Word) -> bool {
        let (tree, user) = (self.tree, &self.tree.analysis.files[word.place.file.index()]);
        let (symbol, names) = (&tree.checkout[tree.target], &tree.family().names);
        let is_own = family_of(user) == Some(tree.checkout.family(tree.target));
        let is_plain = is_own && !is_compound(tree.old);
        let is_indexed = || {
            tree.checkout
                .owner(tree.target)
                .is_some_and(|it| word.before.contains(tree.checkout[it].name.as_str()))
        };
        let settings: &[_] = match () {
            () if !self.has_members && tree.checkout.function_around(tree.target).is_some() => &[],
            () if is_own && symbol.kind.is_function() && word.is_in_sentence() => &[],
            () if is_own && is_nameless_variant(tree) => &[Setting::Code],
            // Without reflection, only an encoder keeps names, and those are refused.
            () if is_own && !tree.family().renaming.has_reflection => &[Setting::Code],
            () if is_plain && symbol.kind == SymbolKind::Variant && !is_indexed() => {
                &[Setting::Code, Setting::Template]
            }
            () if is_plain && names.is_static => &[Setting::Code, Setting::Template, Setting::Name],
            () => &[
                Setting::Code,
                Setting::Template,
                Setting::Name,
                Setting::Key,
                Setting::Text,
                Setting::Path,
            ],
        };
        self.admits(word.place, settings)
    }

    /// Whether no edge explains the word on that line, in one of `settings`, and it could mean the symbol.
    pub(super) fn admits(&self, place: Place, settings: &[Setting]) -> bool {
        let family = self.tree.analysis.files.get(place.file.index()).and_then(family_of);
        let found = self.unexplained.get(&(place.file, place.position.line)).into_iter().flatten();
        let reaches = || self.reaches.iter().filter(|it| it.0 == WordHash::of(self.tree.old));
        found
            .filter(|it| settings.contains(it))
            .any(|&setting| reaches().any(|it| it.1.admits(setting, family)))
    }

    /// For a word that is neither a declaration nor a site.
    pub(super) fn by_text(&self, word: Word, plan: &Plan) -> Verdict {
        use Setting::{Call, Code, Key, Name, Path, Template, Text};
        let (tree, Word { place, spot, .. }) = (self.tree, word);
        let is_resolved = tree.analysis.files.get(place.file.index()).and_then(family_of).is_some();
        let is_in_scope = || {
            is_resolved
                && tree
                    .survey
                    .in_scope(place, spot.offset, tree.old)
                    .iter()
                    .any(|it| self.group.contains(it))
        };
        let last_edit = plan
            .edits
            .range(..place)
            .next_back()
            .map(|it| *it.0)
            .filter(|it| it.file == place.file);
        if self
            .unexplained
            .get(&(place.file, place.position.line))
            .is_some_and(|it| it.contains(&Setting::Echo))
        {
            let is_echo = is_in_scope() || spot.within != Within::String && last_edit.is_some();
            return if is_echo { Verdict::Rename } else { Verdict::Leave };
        }
        match spot.within {
            Within::String if self.may_be_looked_up(word) => Verdict::Doubt("a string"),
            Within::String if is_nameless_variant(tree) => Verdict::Leave,
            Within::String => comments::judge_sentence(self, word),
            Within::Code | Within::Capture => {
                match tree.survey.loose_word(place, spot.offset, tree.old, word.qualifier()) {
                    sense if self.is_mine(&sense) => Verdict::Rename,
                    Sense::Local => self.local(word),
                    // `from tax import rate as rate` passes the name on.
                    _ if word.before.ends_with(&format!("{} as ", tree.old))
                        && last_edit.is_some_and(|it| it.position.line == place.position.line) =>
                    {
                        Verdict::Rename
                    }
                    Sense::Unknown if spot.within == Within::Capture => {
                        if is_in_scope() {
                            Verdict::Rename
                        } else {
                            Verdict::Leave
                        }
                    }
                    Sense::Unknown
                        if word.qualifier().is_none() && is_in_scope()
                            || self.admits(place, &[Call, Code, Key, Template]) =>
                    {
                        Verdict::Doubt("code that kg does not follow")
                    }
                    _ => Verdict::Leave,
                }
            }
            _ if self.admits(place, &[Call, Code, Template])
                || tree.family().renaming.has_reflection
                    && self.admits(place, &[Name, Key, Text, Path]) =>
            {
                Verdict::Doubt("an unexplained place")
            }
            _ if is_resolved
                || self.unexplained.contains_key(&(place.file, place.position.line)) =>
            {
                Verdict::Leave
            }
            _ => Verdict::Mention,
        }
    }
}

/// Whether the running program has no way to the target's name.
fn is_nameless_variant(tree: &Tree) -> bool {
    whole_uses(tree, tree.target).is_some_and(|it| it.is_empty())
}

/// Whether `file` or the field's own class sets members by computed names, which keyword arguments may
/// supply.
fn is_set_by_name(tree: &Tree, field: SymbolRef, file: FileIx) -> bool {
    let renaming = &tree.family().renaming;
    let owners = tree.checkout.owner(field).map(|it| tree.relatives(it)).unwrap_or_default();
    renaming.sets_by_name(tree.texts[&file].text())
        || owners.iter().any(|&it| tree.declared(it, |it| renaming.sets_by_name(it.after)))
}
