//! Next.js, SvelteKit, Nuxt and Astro.

use expect_test::expect;

use crate::check::{check_dead, check_edges, check_routes, check_uses};

const NEXT_APP: &str = r#"
=== package.json
{"name": "shop", "dependencies": {"next": "15", "react": "19"}}
=== next.config.js
module.exports = { basePath: "/shop", images: { loaderFile: "./src/loader.js" } };
=== src/loader.js
export default function loadImage() {}
=== src/middleware.ts
export function middleware() {}
export const config = { matcher: ["/((?!api|_next).*)"] };
=== src/lib/users.ts
export function withUser(handler) { return (request) => handler(request); }
export function listUsers() {}
export function unusedQuery() {}
=== src/app/layout.tsx
export const metadata = { title: "Shop" };
export default function Root() {}
=== src/app/(store)/items/[id]/page.tsx
import Link from "next/link";
import { redirect } from "next/navigation";
export async function generateMetadata() {}
export function unusedPart() {}
export default function Item({ slug }) {
  if (!slug) redirect("/docs");
  return <Link href={`/docs/${slug}`}><a href="https://example.com/docs" /></Link>;
}
=== src/app/docs/[[...slug]]/page.tsx
export default function Docs() {}
=== src/app/@modal/(.)photo/page.tsx
export default function Photo() {}
=== src/app/_drafts/page.tsx
export default function Draft() {}
=== src/app/api/users/route.ts
import { listUsers, withUser } from "../../../lib/users";
export const GET = withUser(listUsers);
export const POST = withUser(async () => {});
export const runtime = "edge";
=== src/app/api/people/route.ts
export { GET } from "../users/route";
=== src/components/page.tsx
export default function NoPage() {}
"#;

#[test]
fn the_app_router_follows_folders() {
    check_routes(
        NEXT_APP,
        expect![[r#"
        GET /shop/items/{id} -> src/app/(store)/items/[id]/page.tsx::Item behind src/middleware.ts::middleware behind src/app/layout.tsx::Root
        GET /shop/api/people -> src/lib/users.ts::listUsers behind src/lib/users.ts::withUser
        GET /shop/api/users -> src/lib/users.ts::listUsers behind src/lib/users.ts::withUser
        POST /shop/api/users -> src/app/api/users/route.ts::POST behind src/lib/users.ts::withUser
        GET /shop/docs/{slug} -> src/app/docs/[[...slug]]/page.tsx::Docs behind src/middleware.ts::middleware behind src/app/layout.tsx::Root
          from src/app/(store)/items/[id]/page.tsx:6 Item
          from src/app/(store)/items/[id]/page.tsx:7 Item
    "#]],
    );
}

#[test]
fn what_next_does_not_read_is_dead() {
    check_dead(
        NEXT_APP,
        expect![[r#"
        src/app/(store)/items/[id]/page.tsx:4 unusedPart
        src/app/_drafts/page.tsx:1 Draft
        src/components/page.tsx:1 NoPage
        src/lib/users.ts:3 unusedQuery
    "#]],
    );
}

#[test]
fn the_pages_router_has_pages_and_api_routes() {
    let project = r#"
=== package.json
{"private": true, "dependencies": {"next": "13"}}
=== middleware.js
export default function guard() {}
export const config = { matcher: "/api/:path*" };
=== pages/_app.js
export default function App() {}
=== pages/index.js
import { memo } from "react";
export async function getServerSideProps() {}
function Home({ router, rows }) {
  router.push({ pathname: "/users/[id]" });
  rows.push("/users/7");
  fetch("/api/users/7", { method: "DELETE" });
  fetch(`${process.env.BACKEND}/users/7`);
}
export default memo(Home);
=== pages/users/[id].js
export default () => null;
=== pages/api/users/[id].js
export default function user() {}
=== lib/pages/about.js
export default function NoPage() {}
"#;
    check_routes(
        project,
        expect![[r#"
        ANY /api/users/{id} -> pages/api/users/[id].js::user behind middleware.js::guard
          from pages/index.js:6 Home
          from pages/index.js:7 Home
        GET / -> pages/index.js::Home behind pages/_app.js::App
        GET /users/{id} -> pages/users/[id].js::default behind pages/_app.js::App
          from pages/index.js:4 Home
    "#]],
    );
    check_edges(
        project,
        expect![[r#"
            pages/index.js:3 Home calls pages/index.js::getServerSideProps (framework:next)
            pages/index.js:4 Home link pages/users/[id].js::default (framework:next)
            pages/index.js:6 Home calls middleware.js::guard (framework:fetch)
            pages/index.js:6 Home calls pages/api/users/[id].js::user (framework:fetch)
            pages/index.js:7 Home calls middleware.js::guard (framework:fetch)
            pages/index.js:7 Home calls pages/api/users/[id].js::user (framework:fetch)
        "#]],
    );
}

#[test]
fn sveltekit_has_pages_actions_and_server_routes() {
    let project = r#"
=== package.json
{"private": true, "devDependencies": {"@sveltejs/kit": "2"}}
=== src/hooks.server.js
export function handle() {}
=== src/params/number.js
export function match() {}
=== src/lib/dates.js
export function unusedFormat() {}
=== src/routes/+layout.svelte
<a href="/notes/{note.id}">note</a>
=== src/routes/(app)/notes/[id=number]/+page.svelte
<p>note</p>
=== src/routes/(app)/notes/[id=number]/+page.server.js
export function load({ fetch }) { return fetch("/api/a/b"); }
export const actions = { rename: async () => {} };
=== src/routes/old/+page.js
import { redirect } from "@sveltejs/kit";
export function load() { redirect(307, "/notes/1"); }
=== src/routes/api/[...rest]/+server.js
export function GET() {}
=== src/routes/api/Row.svelte
<p>no page</p>
"#;
    check_routes(
        project,
        expect![[r#"
        POST /notes/{id} -> src/routes/(app)/notes/[id=number]/+page.server.js::actions.rename behind src/hooks.server.js::handle
        GET /notes/{id} -> src/routes/(app)/notes/[id=number]/+page.svelte::<module> behind src/hooks.server.js::handle behind src/routes/+layout.svelte::<module>
          from src/routes/+layout.svelte:1 <module>
          from src/routes/old/+page.js:2 load
        GET /api/{rest} -> src/routes/api/[...rest]/+server.js::GET behind src/hooks.server.js::handle
          from src/routes/(app)/notes/[id=number]/+page.server.js:1 load
        GET /old -> src/routes/old/+page.js::load behind src/hooks.server.js::handle behind src/routes/+layout.svelte::<module>
    "#]],
    );
    check_edges(
        project,
        expect![[r#"
            src/routes/(app)/notes/[id=number]/+page.server.js:1 load calls src/hooks.server.js::handle (framework:fetch)
            src/routes/(app)/notes/[id=number]/+page.server.js:1 load calls src/routes/api/[...rest]/+server.js::GET (framework:fetch)
            src/routes/(app)/notes/[id=number]/+page.svelte:1 <module> calls src/routes/(app)/notes/[id=number]/+page.server.js::load (framework:sveltekit)
            src/routes/+layout.svelte:1 <module> link src/routes/(app)/notes/[id=number]/+page.svelte::<module> (framework:sveltekit)
            src/routes/old/+page.js:2 load link src/routes/(app)/notes/[id=number]/+page.svelte::<module> (framework:sveltekit)
        "#]],
    );
    check_dead(
        project,
        expect![[r#"
        src/lib/dates.js:1 unusedFormat
    "#]],
    );
}

#[test]
fn nuxt_has_routes_and_names_without_imports() {
    let project = r#"
=== package.json
{"private": true, "dependencies": {"nuxt": "4"}}
=== nuxt.config.ts
export default defineNuxtConfig({ nitro: { publicAssets: [{ baseURL: "/files" }] } });
=== app/middleware/auth.ts
export default function auth() {}
=== app/layouts/default.vue
<template><NuxtLink :to="`/boats/${id}`" /></template>
=== app/components/boat/BoatCard.vue
<template><b /></template>
=== app/components/base/Button.vue
<template><b /></template>
=== app/composables/useLaps.ts
export function useLaps() {}
export function shadowed() {}
=== app/lib/knots.ts
export function knots() {}
=== app/pages/boats/[id].vue
<script setup>
import { knots } from "~/lib/knots";
definePageMeta({ middleware: "auth" });
useLaps(knots());
const call = (shadowed) => shadowed();
await $fetch("/api/crew", { method: "post" });
</script>
<template><boat-card @click="call" /><LazyBaseButton /><Button /></template>
=== server/utils/crew.ts
export function loadCrew() {}
=== server/api/crew/index.post.ts
export default defineEventHandler(() => loadCrew(useLaps()));
"#;
    check_routes(
        project,
        expect![[r#"
        GET /boats/{id} -> app/pages/boats/[id].vue::<module> behind app/middleware/auth.ts::auth behind app/layouts/default.vue::<module>
          from app/layouts/default.vue:1 <module>
        POST /api/crew -> server/api/crew/index.post.ts::<module>
          from app/pages/boats/[id].vue:6 <module>
    "#]],
    );
    check_edges(
        project,
        expect![[r#"
            app/layouts/default.vue:1 <module> link app/pages/boats/[id].vue::<module> (framework:nuxt)
            app/pages/boats/[id].vue:4 <module> calls app/composables/useLaps.ts::useLaps (framework:nuxt)
            app/pages/boats/[id].vue:6 <module> calls server/api/crew/index.post.ts::<module> (framework:fetch)
            app/pages/boats/[id].vue:8 <module> calls app/components/boat/BoatCard.vue::<module> (framework:nuxt)
            app/pages/boats/[id].vue:8 <module> calls app/components/base/Button.vue::<module> (framework:nuxt)
            server/api/crew/index.post.ts:1 <module> calls server/utils/crew.ts::loadCrew (framework:nuxt)
        "#]],
    );
    check_dead(
        project,
        expect![[r#"
        app/composables/useLaps.ts:2 shadowed
    "#]],
    );
}

#[test]
fn astro_has_pages_and_endpoints() {
    let project = r#"
=== package.json
{"dependencies": {"astro": "5"}}
=== src/dates.ts
export function show() {}
export function unusedParse() {}
=== src/Card.astro
---
interface Props { title: string }
---
<a href="/feed.xml">feed</a>
=== src/pages/blog/[...slug].astro
---
import Card from "../../Card.astro";
import { show } from "../../dates";
export function getStaticPaths() {}
---
<ul>{posts.map((post) => <Card title={show(post)} />)}</ul>
=== src/pages/_part.astro
<p>no page</p>
=== src/pages/feed.xml.ts
export function GET() {}
"#;
    check_routes(
        project,
        expect![[r#"
        GET /blog/{slug} -> src/pages/blog/[...slug].astro::<module>
        GET /feed.xml -> src/pages/feed.xml.ts::GET
          from src/Card.astro:4 <module>
    "#]],
    );
    check_uses(
        project,
        expect![[r#"
            src/pages/blog/[...slug].astro:1 <module> calls src/pages/blog/[...slug].astro::getStaticPaths (framework:astro)
            src/pages/blog/[...slug].astro:6 <module> calls src/Card.astro::<module> (import)
            src/pages/blog/[...slug].astro:6 <module> calls src/dates.ts::show (import)
        "#]],
    );
    check_dead(
        project,
        expect![[r#"
        src/dates.ts:2 unusedParse
    "#]],
    );
}
