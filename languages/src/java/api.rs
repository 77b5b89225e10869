//! What breaks the users of a Java or Kotlin library, and what a rename must know.

use kg_model::{Flag, RepoPath};
use roxmltree::{Document, Node};

use crate::api::{Api, Offer, Passing, ScipPaths, TypeChange, is_abstract};
use crate::manifests::Manifests;
use crate::packaging::{Packaging, Release, Requirement};
use crate::renaming::{DocExamples, Renaming, has_any};

pub(super) const API: Api = Api {
    offer: Offer::Modules,
    packaging: Some(Packaging { release, locked: |_, _, _| None, required }),
    scip_paths: ScipPaths::Imports,
    types: TypeChange::Breaks,
    is_hidden: |_| false,
    is_required: |member, owner| {
        let has_default =
            owner.symbol.flags.has(Flag::Annotation) && member.after.contains(" default ");
        is_abstract(member, owner) && !has_default && !owner.has_modifier("sealed")
    },
    private_parts_seal: false,
    is_exhaustive: |it| it.has_modifier("record"),
    promises: |it| it.modifiers("open var"),
    restrictions: |it| it.modifiers("final abstract sealed protected"),
    passing: |it, _| if it.has_modifier("fun") { Passing::Either } else { Passing::ByPosition },
    unwrappers: "orElse orElseGet orElseThrow",
    fallback_member: None,
};

pub(super) const RENAMING: Renaming = Renaming {
    reserved: "abstract assert boolean break byte case catch char class const continue default do \
        double else enum extends false final finally float for fun goto if implements import \
        instanceof int interface long native new null package private protected public return short \
        static strictfp super switch synchronized this throw throws transient true try val var void \
        volatile while _",
    names_files: true,
    follower: |_, _, _| None,
    has_reflection: true,
    variants_have_names: true,
    formats: "Entity Embeddable MappedSuperclass Document Serializable XmlRootElement XmlType \
        JsonIgnoreProperties JsonInclude JsonClass ConfigurationProperties",
    has_format: |_| false,
    is_pinned: |it| {
        let marks =
            ["(name=", "@JsonProperty(\"", "@SerializedName(", "@SerialName(", "@Transient"];
        has_any(it, &marks) || it.has_modifier("transient static")
    },
    encoders: "toJson fromJson writeValue writeValueAsString readValue",
    decoders: "",
    getters: "get is",
    setters: "",
    publishers: "Bean QueryMapping MutationMapping SubscriptionMapping SchemaMapping ManagedOperation ManagedAttribute",
    file_stem: |_, name| Some(name.to_owned()),
    examples: DocExamples::None,
};

fn release(manifests: &mut Manifests, folder: &RepoPath) -> Option<Release> {
    let text = manifests.text(&folder.join("pom.xml")?)?;
    let pom = Document::parse(&text).ok()?;
    let project = pom.root_element();
    let inherited = |name| value(project, name).or_else(|| value(child(project, "parent")?, name));
    let name = format!("{}:{}", inherited("groupId")?, value(project, "artifactId")?);
    Some(Release { name, version: inherited("version") })
}

fn required(manifests: &mut Manifests, folder: &RepoPath, package: &str) -> Option<Requirement> {
    let mut text = |name| manifests.text(&folder.join(name)?);
    let in_pom = text("pom.xml").and_then(|text| {
        let pom = Document::parse(&text).ok()?;
        let name = |it| Some(format!("{}:{}", value(it, "groupId")?, value(it, "artifactId")?));
        let dependencies = pom.descendants().filter(|it| it.has_tag_name("dependency"));
        dependencies
            .filter(|&it| name(it).as_deref() == Some(package))
            .find_map(|it| value(it, "version"))
    });
    let version = in_pom.or_else(|| {
        let script = text("build.gradle").or_else(|| text("build.gradle.kts"))?;
        Some(script.split_once(&format!("{package}:"))?.1.split(['"', '\'']).next()?.to_owned())
    });
    version.map(|it| Requirement::exact(&it))
}

fn child<'a, 't>(parent: Node<'a, 't>, name: &str) -> Option<Node<'a, 't>> {
    parent.children().find(|it| it.has_tag_name(name))
}

/// The text of a child, or of the property that it names.
fn value(parent: Node, name: &str) -> Option<String> {
    let text = child(parent, name)?.text()?.trim();
    let Some(property) = text.strip_prefix("${").and_then(|it| it.strip_suffix('}')) else {
        return Some(text.to_owned());
    };
    let properties = child(parent.document().root_element(), "properties")?;
    Some(child(properties, property)?.text()?.trim().to_owned())
}
