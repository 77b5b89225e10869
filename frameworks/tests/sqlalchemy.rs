use expect_test::expect;

use crate::check::{check_dead, check_edges, check_uses};

#[test]
fn values_keep_their_types_through_sessions_and_queries() {
    let project = r#"
=== requirements.txt
sqlalchemy
=== models.py
from sqlalchemy.orm import DeclarativeBase, Mapped, relationship
class Base(DeclarativeBase): ...
class User(Base):
    __tablename__ = "user"
    name: Mapped[str]
    posts: Mapped[list["Post"]] = relationship(back_populates="author")
    def greet(self): ...
class Post(Base):
    __tablename__ = "post"
    name: Mapped[str]
    author: Mapped[User] = relationship(back_populates="posts")
=== queries.py
from sqlalchemy import select, update
from sqlalchemy.orm import Session
from models import Post, User
def typed(session: Session):
    session.get(User, 1).greet()
    session.scalars(select(Post).limit(1)).first().author.greet()
    for user, post in session.query(User, Post).all(): user.greet()
    session.query(User).join(Post).filter_by(name="a post's")
    update(User).where().values(name="a user's")
async def untyped(db):
    db.query(User).filter_by(name="Ann").one().posts[0].name
    (await db.execute(select(User))).scalar_one().greet()
    Post(name="new")
def decoy(options: dict):
    options.get(User, 1).name
"#;
    check_uses(
        project,
        expect![[r#"
        queries.py:5 typed calls models.py::User.greet (inferred_type)
        queries.py:6 typed read models.py::Post.author (inferred_type)
        queries.py:6 typed calls models.py::User.greet (declared_type)
        queries.py:7 typed calls models.py::User.greet (inferred_type)
        queries.py:8 typed read models.py::Post.name (framework:sqlalchemy)
        queries.py:9 typed write models.py::User.name (framework:sqlalchemy)
        queries.py:11 untyped read models.py::User.name (framework:sqlalchemy)
        queries.py:11 untyped read models.py::User.posts (inferred_type)
        queries.py:11 untyped read models.py::Post.name (inferred_type)
        queries.py:12 untyped calls models.py::User.greet (inferred_type)
        queries.py:13 untyped write models.py::Post.name (framework:sqlalchemy)
    "#]],
    );
}

#[test]
fn flask_models_have_queries_and_backrefs() {
    let project = r#"
=== requirements.txt
flask-sqlalchemy
alembic
=== models.py
from flask_sqlalchemy import SQLAlchemy
db = SQLAlchemy()
class User(db.Model):
    name = db.Column(db.String)
    posts = db.relationship("Post", backref="author", lazy="dynamic")
    def _unused(self): ...
class Post(db.Model):
    title = db.Column(db.String)
def show():
    User.query.filter_by(name="Ann").first_or_404().posts.filter_by(title="a")
    for post in Post.query.paginate().items: post.author.name
=== changes/first.py
from alembic import op
def upgrade(): ...
def _spare(): ...
"#;
    check_uses(
        project,
        expect![[r#"
        models.py:3 User read models.py::db (scope)
        models.py:4 User.name read models.py::db (scope)
        models.py:4 User.name read models.py::db (scope)
        models.py:5 User.posts read models.py::db (scope)
        models.py:7 Post read models.py::db (scope)
        models.py:8 Post.title read models.py::db (scope)
        models.py:8 Post.title read models.py::db (scope)
        models.py:10 show read models.py::User.name (framework:sqlalchemy)
        models.py:10 show read models.py::User.posts (inferred_type)
        models.py:10 show read models.py::Post.title (framework:sqlalchemy)
        models.py:11 show read models.py::User.posts (framework:sqlalchemy)
        models.py:11 show read models.py::User.name (inferred_type)
    "#]],
    );
    check_dead(
        project,
        expect![[r#"
        changes/first.py:3 _spare
        models.py:6 User._unused
    "#]],
    );
}

#[test]
fn sqlmodel_results_are_models() {
    let project = r#"
=== requirements.txt
sqlmodel
=== models.py
from sqlmodel import Session, SQLModel, select
class Named(SQLModel):
    name: str
class User(Named, table=True): ...
def find(session: Session):
    User(name="Ann")
    return [user.name for user in session.exec(select(User).where()).all()]
"#;
    check_uses(
        project,
        expect![[r#"
        models.py:6 find write models.py::Named.name (framework:pydantic)
        models.py:7 find read models.py::Named.name (inferred_type)
    "#]],
    );
}

#[test]
fn a_relationship_or_a_foreign_key_names_a_class_with_the_same_base() {
    let project = r#"
=== requirements.txt
sqlalchemy
=== base.py
from sqlalchemy.orm import declarative_base
Base = declarative_base()
=== tags/models.py
from base import Base
class Tag(Base):
    __tablename__ = "tags"
    id = None
=== posts/models.py
from sqlalchemy import Column, ForeignKey
from sqlalchemy.orm import relationship
from base import Base
class Post(Base):
    tags = relationship("Tag")
    tag_id = Column(ForeignKey("tags.id"))
=== posts/migration.py
from sqlalchemy.orm import declarative_base
class Tag(declarative_base()): ...
"#;
    check_edges(
        project,
        expect![[r#"
        posts/models.py:5 Post.tags type tags/models.py::Tag (framework:sqlalchemy)
        posts/models.py:6 Post.tag_id value tags/models.py::Tag.id (framework:sqlalchemy)
    "#]],
    );
}
