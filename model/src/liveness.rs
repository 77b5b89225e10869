//! Why code may run although nothing calls it.

use serde::{Deserialize, Serialize};

use crate::occurrence::Setting;
use crate::{Family, FileIx, Name, Position, RepoPath, SymbolRef, index_type, spelled_enum};

/// The rows of `ENTRY`, `KEEPS` and `Mention`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Liveness {
    pub entries: Vec<(SymbolRef, EntryReason)>,
    pub keeps: Vec<Keep>,
    pub mentions: Vec<(Family, Name)>,
}

/// While `from` is alive, so is `to`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Keep {
    pub from: KeepEnd,
    pub to: KeepEnd,
    pub reason: KeepReason,
    /// The line of the use in the file of `from`, or else [`Keep::NO_LINE`].
    pub line: u32,
}

impl Keep {
    /// For an edge that follows from declarations alone, and so stays as it is when lines move.
    pub const NO_LINE: u32 = 0;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum KeepEnd {
    Symbol(SymbolRef),
    /// Joining a name's m uses to its n symbols through one node takes m + n edges instead of m × n.
    Mention(MentionIx),
}

index_type!(
    /// A position in [`Liveness::mentions`].
    MentionIx
);

spelled_enum! {
    EntryReason {
        /// A `main`, Go's `init`, or a script.
        Main = "main",
        /// Named by a manifest as a program, a script or a plug-in.
        Manifest = "manifest",
        /// Matches `[dead_code.entry]` in `kg.toml`.
        Configured = "configured",
        /// Found by a framework through its file's path or its own name.
        Convention = "convention",
        /// A framework that kg knows runs it, as it does the handler of a route.
        Framework = "framework",
        /// Has a decorator, annotation or attribute that may register it.
        Decorator = "decorator",
        PublicApi = "public_api",
        /// Exported, and not known to be part of a public API.
        Export = "export",
        Test = "test",
        /// In an example, a build script, or generated or vendored code.
        Auxiliary = "auxiliary",
        /// A file's top-level code, which may be run directly.
        TopLevel = "top_level",
        /// Left out of the default build, where its name is used.
        OtherBuild = "other_build",
        /// Has the name of a call that stayed unresolved.
        UnresolvedCall = "unresolved_call",
        /// Its name stands in a template, a string or another place that kg cannot explain.
        Unexplained = "unexplained",
        /// In a language that kg only outlines, so that its uses are not all known.
        Outlined = "outlined",
        /// A coverage report shows that it ran outside any named test.
        Ran = "ran",
    }
}

spelled_enum! {
    KeepReason {
        /// A type keeps its fields, variants and constants, and an interface its methods.
        Part = "part",
        /// A member keeps the type that declares it.
        Owner = "owner",
        /// A constructor, a dunder, or another method that the language calls.
        Runtime = "runtime",
        /// Implements or overrides a member of an outside type.
        Override = "override",
        /// Runs or is made when the code around it does.
        Inline = "inline",
        /// Another declaration of the same name.
        Twin = "twin",
        /// A framework that kg knows calls it.
        Framework = "framework",
        /// A public member of an exported type.
        Export = "export",
        /// A public member of a type whose values may reach outside code.
        PublicMember = "public_member",
        /// The type has an outside base, which may call it.
        OutsideBase = "outside_base",
        /// May stand in for it, through a mixin or a structural type.
        Substitute = "substitute",
        /// A member of a module that is loaded dynamically or used as a value.
        Escape = "escape",
        /// A member of a type whose members are looked up by computed names.
        Reflection = "reflection",
        /// A use of a name that could not be resolved.
        Unresolved = "unresolved",
        /// A name in a string or among a macro's tokens.
        Word = "word",
        /// From a mention to a symbol of that name.
        Namesake = "namesake",
    }
}

const SURE: f64 = 1.0;
/// This value is not measured. It only has to be below the default confidence floor.
const POSSIBLE: f64 = 0.5;

impl EntryReason {
    pub fn confidence(self) -> f64 {
        match self {
            Self::TopLevel | Self::OtherBuild | Self::UnresolvedCall | Self::Unexplained => {
                POSSIBLE
            }
            _ => SURE,
        }
    }
}

impl KeepReason {
    pub fn confidence(self) -> f64 {
        use KeepReason::*;
        match self {
            Part | Owner | Runtime | Override | Inline | Twin | Framework | Export => SURE,
            PublicMember | OutsideBase | Substitute | Escape | Reflection | Unresolved | Word
            | Namesake => POSSIBLE,
        }
    }
}

/// What linking sees beside the edges, and liveness needs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LivenessFacts {
    /// The files that manifests name.
    pub entrances: Vec<(FileIx, Entrance)>,
    /// A module or namespace, and a symbol or module that it offers to importers.
    pub exports: Vec<(SymbolRef, SymbolRef)>,
    pub unbound: Vec<Unbound>,
    /// A symbol that may reach members of a module or type without naming them, as in
    /// `getattr(tasks, name)`, then that module or type, then the line.
    pub escapes: Vec<(SymbolRef, SymbolRef, u32)>,
    /// A type, and an ancestor of it outside the project. The name is empty if it is unknown.
    pub outside_bases: Vec<(SymbolRef, Name)>,
    /// Left out of the default build.
    pub inactive: Vec<SymbolRef>,
    pub of_frameworks: FrameworkLiveness,
}

/// What frameworks say about which code runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FrameworkLiveness {
    pub entries: Vec<SymbolRef>,
    /// While the first is alive, so is the second.
    pub keeps: Vec<(SymbolRef, SymbolRef)>,
    /// Symbols whose decorators are all known, so that none may register them unseen.
    pub understood: Vec<SymbolRef>,
    /// The folders whose code of this family is run, and not imported from outside.
    pub applications: Vec<(Family, RepoPath)>,
}

/// A use that has no edge, and is not known to lead outside the project.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unbound {
    pub from: SymbolRef,
    pub name: Name,
    pub position: Position,
    /// `None` where the site is listed already, as an unresolved call is.
    pub setting: Option<Setting>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Entrance {
    /// The file is run, and what it exports may be.
    Program,
    /// This function or class of the file is run.
    Item(Name),
    /// Other packages import the file.
    Library,
}

impl LivenessFacts {
    pub fn append(&mut self, other: Self) {
        self.entrances.extend(other.entrances);
        self.exports.extend(other.exports);
        self.unbound.extend(other.unbound);
        self.escapes.extend(other.escapes);
        self.outside_bases.extend(other.outside_bases);
        self.inactive.extend(other.inactive);
        let (own, other) = (&mut self.of_frameworks, other.of_frameworks);
        own.entries.extend(other.entries);
        own.keeps.extend(other.keeps);
        own.understood.extend(other.understood);
        own.applications.extend(other.applications);
    }
}
