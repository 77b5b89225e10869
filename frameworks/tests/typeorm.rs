use expect_test::expect;

use crate::check::{check_dead, check_uses};

#[test]
fn entities_keep_their_types_and_queries_name_their_columns() {
    check_uses(
        r#"
=== package.json
{ "dependencies": { "typeorm": "0.3" } }
=== entities.ts
import { Column, Entity } from 'typeorm';
@Entity()
export class User {
  @Column() email: string;
  posts: Post[];
}
@Entity()
export class Post { @Column() title: string; }
=== users.ts
import { DataSource, Repository } from 'typeorm';
import { Post, User } from './entities';
export async function run(users: Repository<User>, source: DataSource, all: User[]) {
  const user = await users.findOne({ where: { posts: { title: 'a' } }, relations: ['posts'] });
  user.email;
  await users.update({ email: 'a' }, { email: 'b' });
  (await source.manager.findBy(Post, { title: 'a' }))[0].title;
  const query = source.getRepository(User).createQueryBuilder('u').where('u.email = :e AND menu.posts');
  (await query.take(1).getMany()).map((it) => it.posts);
  all.find({ email: 'decoy' });
}
"#,
        expect![[r#"
            users.ts:4 run read entities.ts::User.posts (framework:typeorm)
            users.ts:4 run read entities.ts::Post.title (framework:typeorm)
            users.ts:4 run read entities.ts::User.posts (framework:typeorm)
            users.ts:5 run read entities.ts::User.email (inferred_type)
            users.ts:6 run read entities.ts::User.email (framework:typeorm)
            users.ts:6 run write entities.ts::User.email (framework:typeorm)
            users.ts:7 run read entities.ts::Post.title (framework:typeorm)
            users.ts:7 run read entities.ts::Post.title (inferred_type)
            users.ts:8 run read entities.ts::User.email (framework:typeorm)
            users.ts:9 run read entities.ts::User.posts (inferred_type)
        "#]],
    );
}

#[test]
fn a_migration_is_run_but_its_unused_helper_is_dead() {
    check_dead(
        r#"
=== first.ts
import { MigrationInterface } from 'typeorm';
class First implements MigrationInterface {
  up() {}
  down() {}
  unused() {}
}
"#,
        expect![[r#"
            first.ts:5 First.unused
        "#]],
    );
}
