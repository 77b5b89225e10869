//! `net/http`, and the routers gin, echo, chi and gorilla/mux. They share how a router and a handler
//! are found, since an application may put one inside another.

mod gorilla;
mod handlers;
mod passing;
mod requests;
mod routers;
mod routes;

use kg_resolvers::framework::{Code, Framework, Output, Provisions};

pub(crate) static GIN: Framework = Framework {
    name: "gin",
    families: &["go"],
    packages: &[Library::Gin.path()],
    link: |code, out| routes::link(code, Library::Gin, out),
    ..Framework::BLANK
};

pub(crate) static ECHO: Framework = Framework {
    name: "echo",
    packages: &[Library::Echo.path()],
    link: |code, out| routes::link(code, Library::Echo, out),
    ..GIN
};

pub(crate) static CHI: Framework = Framework {
    name: "chi",
    packages: &[Library::Chi.path()],
    link: |code, out| routes::link(code, Library::Chi, out),
    ..GIN
};

pub(crate) static GORILLA: Framework = Framework {
    name: "gorilla",
    packages: &[Library::Gorilla.path()],
    link: |code, out| routes::link(code, Library::Gorilla, out),
    ..GIN
};

/// It also does the work that is the same for all routers, and so is active with any of them.
pub(crate) static NET_HTTP: Framework =
    Framework { name: "net-http", packages: PACKAGES, provide, link, ..GIN };

pub(super) const PACKAGES: &[&str] = &[
    Library::Gin.path(),
    Library::Echo.path(),
    Library::Chi.path(),
    Library::Gorilla.path(),
    Library::Standard.path(),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Library {
    Gin,
    Echo,
    Chi,
    Gorilla,
    Standard,
}

impl Library {
    const ALL: [Self; 5] = [Self::Gin, Self::Echo, Self::Chi, Self::Gorilla, Self::Standard];

    const fn path(self) -> &'static str {
        match self {
            Self::Gin => "github.com/gin-gonic/gin",
            Self::Echo => "github.com/labstack/echo",
            Self::Chi => "github.com/go-chi/chi",
            Self::Gorilla => "github.com/gorilla/mux",
            Self::Standard => "net/http",
        }
    }

    fn at(path: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|it| it.path() == path)
    }

    /// The functions that make a router.
    fn constructors(self) -> &'static str {
        match self {
            Self::Gin => "New Default",
            Self::Echo => "New",
            Self::Chi | Self::Gorilla => "NewRouter NewMux",
            Self::Standard => "NewServeMux",
        }
    }

    fn router_types(self) -> &'static str {
        match self {
            Self::Gin => "Engine RouterGroup IRouter IRoutes",
            Self::Echo => "Echo Group",
            Self::Chi | Self::Gorilla => "Router Mux",
            Self::Standard => "ServeMux",
        }
    }
}

/// Whether this file makes a router, or starts a server.
pub(super) fn serves(code: &Code) -> bool {
    code.calls().any(|call| {
        call.name.starts_with("ListenAndServe") || routers::made_by(code, &call).is_some()
    })
}

fn provide(code: &mut Code, provisions: &mut Provisions) {
    routers::provide(code, provisions);
    passing::provide(code, provisions);
    requests::provide(code, provisions);
}

fn link(code: &mut Code, out: &mut Output) {
    passing::link(code, out);
    routes::link(code, Library::Standard, out);
    requests::link(code, out);
}
