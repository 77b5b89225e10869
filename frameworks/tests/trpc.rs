use expect_test::expect;

use crate::check::{check_dead, check_dependents, check_edges};

const PROJECT: &str = r#"
=== package.json
{ "private": true, "dependencies": { "@trpc/server": "11" } }
=== server.ts
import { initTRPC } from '@trpc/server';
const t = initTRPC.create();
class Post { title = ''; }
function load(): Post { return new Post(); }
const remove = t.procedure.mutation(() => 1);
const postRouter = t.router({
  first: t.procedure.input(1).query(async () => ({ post: load() })),
  remove,
});
const users = { first: t.procedure.query(() => 2) };
export const appRouter = t.router({ post: postRouter, user: users });
=== client.ts
import { createTRPCReact } from '@trpc/react-query';
import { appRouter } from './server';
const api = createTRPCReact();
export function Page() {
  const { data } = api.post.first.useQuery();
  return data.post.title;
}
export function Profile() { api.user.first.useQuery(); }
export function Button() { api.post.remove.useMutation(); }
export async function onServer() {
  const server = appRouter.createCaller({});
  return (await server.post.first()).post.title;
}
export function decoys(db) {
  db.post.remove();
  db.post.first.query();
  api.first.useQuery();
}
"#;

#[test]
fn a_path_of_keys_calls_its_procedure() {
    check_edges(
        PROJECT,
        expect![[r#"
        client.ts:5 Page calls server.ts::postRouter.<query first> (framework:trpc)
        client.ts:8 Profile calls server.ts::users.<query first> (framework:trpc)
        client.ts:9 Button calls server.ts::remove (framework:trpc)
        client.ts:12 onServer calls server.ts::postRouter.<query first> (framework:trpc)
        server.ts:7 postRouter value server.ts::postRouter.<query first> (framework:trpc)
        server.ts:10 users value server.ts::users.<query first> (framework:trpc)
    "#]],
    );
}

#[test]
fn data_has_the_type_that_the_procedure_returns() {
    check_dependents(
        "Post.title",
        PROJECT,
        expect![[r#"
        client.ts:6 Page
        client.ts:12 onServer
    "#]],
    );
}

#[test]
fn a_router_keeps_its_inline_resolvers_alive() {
    check_dead(
        &format!("{PROJECT}function unused() {{}}"),
        expect![[r#"
        client.ts:19 unused
    "#]],
    );
}
