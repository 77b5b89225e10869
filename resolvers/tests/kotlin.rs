//! Kotlin.

use expect_test::expect;

use crate::check::{check_calls, check_edges, link};

#[test]
fn a_smart_cast_holds_only_where_its_test_does() {
    check_calls(
        r#"
=== Shapes.kt
interface Shape
class Disc : Shape { fun area() = 1 }
class Box : Shape { fun area() = 2 }
fun branch(shape: Shape) = when (shape) { is Disc -> shape.area(); is Box -> shape.area(); else -> 0 }
fun guard(shape: Shape): Int {
    if (shape !is Box) return 0
    return shape.area()
}
fun after(shape: Shape) {
    if (shape is Disc && shape.area() > 0) println()
    shape.area()
}
fun Shape.own() = if (this is Disc) area() else 0
"#,
        expect![[r#"
            branch -> Shapes.kt::Disc.area (inferred_type)
            branch -> Shapes.kt::Box.area (inferred_type)
            guard -> Shapes.kt::Box.area (inferred_type)
            after -> Shapes.kt::Disc.area (inferred_type)
            after -> ?area (unknown_member)
            own -> Shapes.kt::Disc.area (inferred_type)
        "#]],
    );
}

#[test]
fn a_farther_function_takes_what_the_nearest_does_not() {
    check_calls(
        r#"
=== Log.kt
class Line(val text: String)
fun Line(code: Int) = Line("code")
fun log(line: Line) {}
open class Base { open fun flush(force: Boolean = false) {} }
class Sink : Base() {
    fun log(level: Int, vararg parts: String) {}
    override fun flush(force: Boolean) {}
    fun run(log: String) {
        log(Line(1))
        log(level = 1)
        flush()
    }
}
"#,
        expect![[r#"
            Line -> Log.kt::Line.Line (constructor)
            Sink.run -> Log.kt::log (scope)
            Sink.run -> Log.kt::Line (scope)
            Sink.run -> Log.kt::Sink.log (self)
            Sink.run -> Log.kt::Sink.flush (self)
        "#]],
    );
}

#[test]
fn types_flow_through_the_standard_library() {
    check_calls(
        r#"
=== Stock.kt
class Item { fun weigh() = 1 }
class Decoy { fun weigh() = 2 }
data class Entry(val name: String, val item: Item)
val spare by lazy { Item() }
fun all(entries: List<Entry>, byName: Map<String, Item>) {
    entries.map { it.item }.first().weigh()
    for ((_, item) in entries) item.weigh()
    byName.forEach { (_, item) -> item.weigh() }
    byName["a"]?.let { run { it.weigh() } }
    with(spare) { weigh() }
    entries[0].copy(name = "b").item.weigh()
}
"#,
        expect![[r#"
            all -> Stock.kt::Item.weigh (inferred_type)
            all -> Stock.kt::Item.weigh (inferred_type)
            all -> Stock.kt::Item.weigh (inferred_type)
            all -> Stock.kt::Item.weigh (inferred_type)
            all -> Stock.kt::Item.weigh (inferred_type)
            all -> Stock.kt::Item.weigh (declared_type)
        "#]],
    );
}

#[test]
fn what_the_grammar_misreads_is_repaired() {
    let project = r#"
=== Odd.kt
interface Source { fun read(): Int }
fun <T> make(seed: Int): T = TODO()
fun where(open: Boolean) {}
fun source(): Source = make<Source>(1)
@Deprecated("old", ReplaceWith("Mark"))
@Retention
annotation class Mark
class Relay : Source by source() {
    var size: Int
        @Synchronized get() = make<Source>(2).read()
        @Synchronized set(value) { where(true) }
    fun loop() {
        val open = true
        where(open)
        @Suppress("x")
        for (i in 0..1) read()
    }
}
"#;
    assert_eq!(link(project).checkout.files[0].facts.problems, []);
    check_calls(
        project,
        expect![[r#"
        source -> Odd.kt::make (scope)
        Relay -> Odd.kt::source (scope)
        Relay.size -> Odd.kt::make (scope)
        Relay.size -> Odd.kt::Source.read (inferred_type)
        Relay.size -> Odd.kt::where (scope)
        Relay.loop -> Odd.kt::where (scope)
        Relay.loop -> Odd.kt::Source.read (self)
    "#]],
    );
}

#[test]
fn java_sees_properties_extensions_and_named_facades() {
    check_calls(
        r#"
=== p/Users.kt
@file:JvmName("Users")
package p
class User(val boss: User) {
    fun getBoss(level: Int) = this
    fun greet() {}
    companion object { @JvmStatic fun find(): User = TODO() }
}
fun User.promote(steps: Int) {}
=== q/Main.java
package q;
import p.User;
import p.Users;
class Main {
  void run() {
    User.find().getBoss().greet();
    Users.promote(User.find().getBoss(2), 1);
  }
}
"#,
        expect![[r#"
            Main.run -> p/Users.kt::User.Companion.find (static)
            Main.run -> p/Users.kt::User.boss (inferred_type)
            Main.run -> p/Users.kt::User.greet (inferred_type)
            Main.run -> p/Users.kt::promote (import)
            Main.run -> p/Users.kt::User.Companion.find (static)
            Main.run -> p/Users.kt::User.getBoss (inferred_type)
        "#]],
    );
}

#[test]
fn properties_and_extensions_override_and_are_imported() {
    check_edges(
        &["EXTENDS", "IMPLEMENTS", "OVERRIDES", "IMPORTS"],
        r#"
=== a/Named.kt
package a
interface Named {
    val name: String
    fun String.quoted(): String
}
abstract class Base
=== a/Trim.kt
package a
fun String.tidy() = this
=== b/Tag.kt
package b
import a.Base
import a.Named
import a.tidy
object Tag : Base(), Named {
    override val name = "tag".tidy()
    fun name() = name
    override fun String.quoted() = this
}
"#,
        expect![[r#"
            b/Tag.kt::Tag EXTENDS a/Named.kt::Base
            b/Tag.kt::Tag IMPLEMENTS a/Named.kt::Named
            b/Tag.kt::Tag.name OVERRIDES a/Named.kt::Named.name
            b/Tag.kt::Tag.quoted OVERRIDES a/Named.kt::Named.quoted
            b/Tag.kt IMPORTS a/Named.kt
            b/Tag.kt IMPORTS a/Trim.kt
        "#]],
    );
}

#[test]
fn templates_annotations_and_callable_references_use_names() {
    check_edges(
        &["REFERENCES"],
        r#"
=== Uses.kt
const val LIMIT = 1
const val REASON = "old"
fun twice(n: Int) = n * 2
@Deprecated(REASON)
fun show() = listOf(1).map(::twice).toString() + "of $LIMIT"
"#,
        expect![[r#"
            Uses.kt::show read Uses.kt::REASON
            Uses.kt::show value Uses.kt::twice
            Uses.kt::show read Uses.kt::LIMIT
        "#]],
    );
}

#[test]
fn a_file_may_end_anywhere() {
    let source = "class A : B by b { val x = \"é${'\\''}\" /* c */\n @Mark(1) val y = f<C>(`z`) }";
    for (end, _) in source.char_indices() {
        link(&format!("=== A.kt\n{}", &source[..end]));
    }
}
