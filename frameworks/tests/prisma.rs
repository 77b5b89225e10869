use expect_test::expect;

use crate::check::check_edges;

const SCHEMA: &str = r#"
=== package.json
{ "dependencies": { "@prisma/client": "6", "another-package": "1" } }
=== prisma/schema.prisma
model User {
  id    Int    @id
  email String
  data  Json
  role  Role
  posts Post[]
}
model Post {
  id     Int    @id
  title  String
  author User
}
enum Role {
  ADMIN
}
"#;

#[test]
fn the_keys_of_a_query_and_the_fields_of_its_result_are_columns() {
    let code = r#"=== users.ts
import { PrismaClient } from '@prisma/client';
class Database extends PrismaClient {}
export async function run(db: Database, stripe, email) {
  const filter = { title: 'a' };
  const users = await db.user.findMany({
    where: { OR: [{ email }], posts: { some: { ...filter } } },
    include: { posts: { orderBy: { id: 'asc' } } },
    distinct: ['role'],
  });
  users.map((it) => it.posts[0].title);
  await db.$transaction((tx) => tx.user.update({ where: { id: 1 }, data: { data: { email } } }));
  const where = { email };
  db.user.count({ where });
  stripe.user.create({ data: { email } });
}
"#;
    check_edges(
        &format!("{SCHEMA}{code}"),
        expect![[r#"
        users.ts:4 run read prisma/schema.prisma::Post.title (framework:prisma)
        users.ts:5 run read prisma/schema.prisma::User (framework:prisma)
        users.ts:6 run read prisma/schema.prisma::User.email (framework:prisma)
        users.ts:6 run read prisma/schema.prisma::User.posts (framework:prisma)
        users.ts:7 run read prisma/schema.prisma::User.posts (framework:prisma)
        users.ts:7 run read prisma/schema.prisma::Post.id (framework:prisma)
        users.ts:8 run read prisma/schema.prisma::User.role (framework:prisma)
        users.ts:10 run read prisma/schema.prisma::User.posts (framework:prisma)
        users.ts:10 run read prisma/schema.prisma::Post.title (framework:prisma)
        users.ts:11 run write prisma/schema.prisma::User (framework:prisma)
        users.ts:11 run read prisma/schema.prisma::User.id (framework:prisma)
        users.ts:11 run write prisma/schema.prisma::User.data (framework:prisma)
        users.ts:12 run read prisma/schema.prisma::User.email (framework:prisma)
        users.ts:13 run read prisma/schema.prisma::User (framework:prisma)
    "#]],
    );
}

#[test]
fn generated_types_lead_to_the_schema() {
    let code = r#"=== users.ts
import { Post as Article, Prisma, Role } from '@prisma/client';
import { User } from 'another-package';
interface Draft extends Omit<Article, 'id'> {}
function find(options: { where: Prisma.UserWhereInput, by: Prisma.Enumerable<Prisma.UserOrderByInput> }) {}
export function run(post: Article & { seen: boolean }, draft: Draft, decoy: User) {
  post.author.email;
  draft.title;
  decoy.email;
  const where: Prisma.PostWhereInput = { title: 'a' };
  where.id = 1;
  find({ where: { role: Role.ADMIN }, by: [{ id: 'asc' }] });
}
"#;
    check_edges(
        &format!("{SCHEMA}{code}"),
        expect![[r#"
        users.ts:1 <module> import prisma/schema.prisma::Post (framework:prisma)
        users.ts:1 <module> import prisma/schema.prisma::Role (framework:prisma)
        users.ts:3 Draft type prisma/schema.prisma::Post (framework:prisma)
        users.ts:4 find type prisma/schema.prisma::User (framework:prisma)
        users.ts:4 find type prisma/schema.prisma::User (framework:prisma)
        users.ts:5 run type prisma/schema.prisma::Post (framework:prisma)
        users.ts:6 run read prisma/schema.prisma::Post.author (framework:prisma)
        users.ts:6 run read prisma/schema.prisma::User.email (framework:prisma)
        users.ts:7 run read prisma/schema.prisma::Post.title (framework:prisma)
        users.ts:9 run type prisma/schema.prisma::Post (framework:prisma)
        users.ts:9 run value prisma/schema.prisma::Post.title (framework:prisma)
        users.ts:10 run write prisma/schema.prisma::Post.id (framework:prisma)
        users.ts:11 run value prisma/schema.prisma::User.role (framework:prisma)
        users.ts:11 run value prisma/schema.prisma::Role (framework:prisma)
        users.ts:11 run value prisma/schema.prisma::Role.ADMIN (framework:prisma)
        users.ts:11 run value prisma/schema.prisma::User.id (framework:prisma)
    "#]],
    );
}

#[test]
fn a_relation_that_is_called_on_a_query_is_a_query_of_its_model() {
    check_edges(
        r#"
=== package.json
{ "dependencies": { "@prisma/client": "6" } }
=== schema.prisma
model User {
  id    Int    @id
  posts Post[]
}
model Post {
  published Boolean
  title     String
}
=== posts.ts
export async function titles(prisma, other) {
  const posts = await prisma.user.findUnique({}).posts({ where: { published: true } });
  other.find().posts({ where: { published: true } });
  return posts[0].title;
}
"#,
        expect![[r#"
            posts.ts:2 titles read schema.prisma::User (framework:prisma)
            posts.ts:2 titles read schema.prisma::User.posts (framework:prisma)
            posts.ts:2 titles read schema.prisma::Post.published (framework:prisma)
            posts.ts:4 titles read schema.prisma::Post.title (framework:prisma)
        "#]],
    );
}
