//! Java.

use expect_test::expect;

use crate::check::{check_calls, check_edges};

#[test]
fn overloads_go_by_arity_then_by_type() {
    check_calls(
        r#"
=== p/Out.java
package p;
class Out {
  void put(int n) {}
  void put(long n) {}
  void put(Object any) {}
  void put(CharSequence text) {}
  void put(String first, Object... rest) {}
  void run(short small, Integer boxed, StringBuilder text, Unknown outside) {
    put(small); put(1 + 2L); put(boxed); put(text); put("a" + 1); put("a", 1); put(outside.get());
  }
}
"#,
        expect![[r#"
            Out.run -> p/Out.java::Out.put(int) (self)
            Out.run -> p/Out.java::Out.put(long) (self)
            Out.run -> p/Out.java::Out.put(Object) (self)
            Out.run -> p/Out.java::Out.put(CharSequence) (self)
            Out.run -> p/Out.java::Out.put(CharSequence) (self)
            Out.run -> p/Out.java::Out.put(String,Object...) (self)
            Out.run -> p/Out.java::Out.put(CharSequence) (ambiguous, possible)
            Out.run -> p/Out.java::Out.put(Object) (ambiguous, possible)
            Out.run -> p/Out.java::Out.put(int) (ambiguous, possible)
            Out.run -> p/Out.java::Out.put(long) (ambiguous, possible)
        "#]],
    );
}

#[test]
fn names_come_from_members_then_imports_then_the_package() {
    check_calls(
        r#"
=== a/Tool.java
package a;
public class Tool { public static void use() {} public static void help() {} }
=== b/Tool.java
package b;
public class Tool { public static void use() {} }
=== b/Main.java
package b;
import a.*;
import static a.Tool.help;
class Base { Base(int n) {} void shared() {} }
class Main extends Base {
  Main() { super(1); }
  class Inner { void run() { Tool.use(); a.Tool.use(); help(); shared(); } }
}
"#,
        expect![[r#"
            Main.Main -> b/Main.java::Base.Base (self)
            Main.Inner.run -> b/Tool.java::Tool.use (static)
            Main.Inner.run -> a/Tool.java::Tool.use (static)
            Main.Inner.run -> a/Tool.java::Tool.help (import)
            Main.Inner.run -> b/Main.java::Base.shared (self)
        "#]],
    );
}

#[test]
fn lambdas_and_loops_take_their_types_from_generics() {
    check_calls(
        r#"
=== Main.java
import java.util.*;
record Item(Tag tag) {}
class Tag { void add() {} }
class Main {
  void add() {}
  void run(List<Item> items, Map<String, Tag> tags) {
    items.stream().map(item -> item.tag()).forEach(tag -> tag.add());
    for (var entry : tags.entrySet()) entry.getValue().add();
    items.add(null);
  }
}
"#,
        expect![[r#"
            Main.run -> Main.java::Item.tag (inferred_type)
            Main.run -> Main.java::Tag.add (inferred_type)
            Main.run -> Main.java::Tag.add (inferred_type)
        "#]],
    );
}

#[test]
fn an_override_has_the_same_parameters() {
    check_edges(
        &["EXTENDS", "IMPLEMENTS", "OVERRIDES"],
        r#"
=== Main.java
interface Sink<T> { void put(T value); void put(int a, int b); }
class Text implements Sink<String> {
  public void put(String value) {}
  public void put(long other) {}
  Sink<Text> inner = new Sink<Text>() { public void put(Text value) {} };
}
"#,
        expect![[r#"
            Main.java::Text IMPLEMENTS Main.java::Sink
            Main.java::Text.put(String) OVERRIDES Main.java::Sink.put(T)
            Main.java::Text.inner.<Sink> IMPLEMENTS Main.java::Sink
            Main.java::Text.inner.<Sink>.put OVERRIDES Main.java::Sink.put(T)
        "#]],
    );
}
