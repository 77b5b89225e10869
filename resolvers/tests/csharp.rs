//! C#.

use expect_test::expect;

use crate::check::{check_calls, check_edges};

#[test]
fn usings_bring_namespaces_statics_and_aliases() {
    check_calls(
        r#"
=== Lib.cs
namespace Co.Lib { class Log { public static void Put() {} } class Box<T> { public void Open() {} } }
namespace Co.Maths { static class Sums { public static void Add() {} public static void Twice(this int n) {} } }
namespace Decoy { class Log { public static void Put() {} } }
=== Main.cs
using static Co.Maths.Sums;
using Crate = Co.Lib.Box<int>;
namespace Co.App {
  using Lib;
  class Main { void Run(Crate crate, int n) { Log.Put(); Add(); n.Twice(); crate.Open(); global::Decoy.Log.Put(); } }
}
=== Program.cs
Greet(); Log.Put();
void Greet() {}
"#,
        expect![[r#"
            Main.Run -> Lib.cs::Log.Put (static)
            Main.Run -> Lib.cs::Sums.Add (import)
            Main.Run -> Lib.cs::Sums.Twice (extension)
            Main.Run -> Lib.cs::Box`1.Open (declared_type)
            Main.Run -> Lib.cs::Log.Put~2 (static)
            <module> -> Program.cs::Greet (scope)
        "#]],
    );
}

#[test]
fn overloads_go_by_exact_types_generics_and_closures() {
    check_calls(
        r#"
=== Out.cs
class Id { public static implicit operator Id(string text) => null; }
class Out {
  void Put(int n) {} void Put(byte n) {} void Put(object any) {} void Put<T>(List<T> all) {}
  void Find(Id id) {} void Find(int n) {}
  T Make<T>() => default; int Make() => 0;
  void Try(Action act) {} void Try<T>(Func<T> get) {}
  void Log(string text, int level = 0) {} void Log(params object[] all) {}
  void Run(byte small, List<int> all) {
    Put(1); Put(small); Put("a"); Put(all); Find("a"); Make<int>(); Make();
    Try(() => { }); Try(() => 1); Log("a", level: 1); Log(1, 2);
  }
}
"#,
        expect![[r#"
            Out.Run -> Out.cs::Out.Put(int) (self)
            Out.Run -> Out.cs::Out.Put(byte) (self)
            Out.Run -> Out.cs::Out.Put(object) (self)
            Out.Run -> Out.cs::Out.Put`1(List<T>) (self)
            Out.Run -> Out.cs::Out.Find(Id) (self)
            Out.Run -> Out.cs::Out.Make`1() (self)
            Out.Run -> Out.cs::Out.Make() (self)
            Out.Run -> Out.cs::Out.Try(Action) (self)
            Out.Run -> Out.cs::Out.Try`1(Func<T>) (self)
            Out.Run -> Out.cs::Out.Log(string,int) (self)
            Out.Run -> Out.cs::Out.Log(object[]) (self)
        "#]],
    );
}

#[test]
fn types_flow_through_linq_patterns_tuples_and_tasks() {
    check_calls(
        r#"
=== Flow.cs
record Item(Item Next) { public void Use() {} }
class Decoy { public void Use() {} }
delegate void Visit<T>(T item);
class Flow(Item first) {
  Item this[int at] => first;
  void Linq(List<Item> all) => all.Where(it => it != null).First().Use();
  void Query(Item[] all) { foreach (var it in from x in all select x.Next) it.Use(); }
  void Out(Dictionary<int, Item> map) { if (map.TryGetValue(1, out var it)) it?.Use(); }
  void Pairs(Dictionary<int, Item> map) { foreach (var (_, it) in map) it.Use(); }
  void Pattern(object any) { if (any is Item { Next: var next }) next.Use(); }
  void Tuple((int count, Item it) pair) => pair.it.Use();
  async Task Wait(Task<Item> task) => (await task.ConfigureAwait(false)).Use();
  void Index() => this[0].Use();
  Visit<Item> Visitor => it => it.Use();
  Item Made() { first.Use(); return new(null); }
  void Dynamic(dynamic any) => any.Use();
}
"#,
        expect![[r#"
            Flow.Linq -> Flow.cs::Item.Use (inferred_type)
            Flow.Query -> Flow.cs::Item.Use (inferred_type)
            Flow.Out -> Flow.cs::Item.Use (inferred_type)
            Flow.Pairs -> Flow.cs::Item.Use (inferred_type)
            Flow.Pattern -> Flow.cs::Item.Use (inferred_type)
            Flow.Tuple -> Flow.cs::Item.Use (inferred_type)
            Flow.Wait -> Flow.cs::Item.Use (inferred_type)
            Flow.Index -> Flow.cs::Item.Use (inferred_type)
            Flow.Visitor -> Flow.cs::Item.Use (inferred_type)
            Flow.Made -> Flow.cs::Item.Use (declared_type)
            Flow.Made -> Flow.cs::Item.Item (constructor)
            Flow.Dynamic -> ?Use (unknown_receiver)
        "#]],
    );
}

#[test]
fn only_open_members_are_overridden() {
    check_edges(
        &["EXTENDS", "IMPLEMENTS", "OVERRIDES"],
        r#"
=== Shapes.cs
interface IShape { int Area { get; } void Draw(); }
interface ISolid : IShape {}
class Base { public virtual void Move() {} public void Hide() {} }
class Cube : Base, ISolid {
  public int Area => 6;
  void IShape.Draw() {}
  public override void Move() {}
  public new void Hide() {}
}
"#,
        expect![[r#"
            Shapes.cs::ISolid EXTENDS Shapes.cs::IShape
            Shapes.cs::Cube EXTENDS Shapes.cs::Base
            Shapes.cs::Cube.Move OVERRIDES Shapes.cs::Base.Move
            Shapes.cs::Cube IMPLEMENTS Shapes.cs::ISolid
            Shapes.cs::Cube.Area OVERRIDES Shapes.cs::IShape.Area
            Shapes.cs::Cube.Draw OVERRIDES Shapes.cs::IShape.Draw
        "#]],
    );
}

#[test]
fn the_build_without_symbols_gets_the_sure_edges() {
    check_calls(
        r#"
=== Clock.cs
#if LEGACY
class Clock : Old {
#else
class Clock {
#endif
#if WINDOWS || (DEBUG && !TRACE)
  void Tick() { Native(); }
#else
  void Tick() {}
#endif
  void Native() {}
  void Run(IObserver<int> observer) { Tick(); observer.OnNext(1); }
}
#if LEGACY
interface IObserver<T> { void OnNext(T value); }
#endif
"#,
        expect![[r#"
            Clock.Tick -> Clock.cs::Clock.Native (self)
            Clock.Run -> Clock.cs::Clock.Tick (other_build, possible)
            Clock.Run -> Clock.cs::Clock.Tick~2 (self)
        "#]],
    );
}

#[test]
fn attributes_initialisers_and_usings_are_uses() {
    check_edges(
        &["REFERENCES", "IMPORTS"],
        r#"
=== Lib.cs
namespace Lib;
class MarkAttribute { public int Level { get; set; } }
class Mark {}
class Bag { public int Size; public void Add(int n) {} }
=== Main.cs
namespace App;
using Lib;
using System.Text;
class Main { [Mark(Level = 1)] object Run() => (new Bag { Size = 1 }, new Bag { 1 }, nameof(Run)); }
"#,
        expect![[r#"
            Main.cs::Main.Run decorate Lib.cs::MarkAttribute
            Main.cs::Main.Run write Lib.cs::MarkAttribute.Level
            Main.cs::Main.Run instantiate Lib.cs::Bag
            Main.cs::Main.Run write Lib.cs::Bag.Size
            Main.cs::Main.Run instantiate Lib.cs::Bag
            Main.cs::Main.Run value Lib.cs::Bag.Add
            Main.cs::Main.Run value Main.cs::Main.Run
            Main.cs IMPORTS Lib.cs
            Main.cs IMPORTS package System.Text
        "#]],
    );
}

#[test]
fn extension_blocks_add_methods_and_properties_to_values_and_types() {
    check_calls(
        r#"
=== Tricks.cs
namespace Rigging;
class Rope { public int Length() => 1; }
class Chain { public int Length() => 2; }
class Pile<T> {}
static class Tricks {
    extension(Rope rope) {
        public int Coil() => rope.Length();
        public Chain Anchor => new();
        public static Rope Make() => new();
        public static Rope Spare => new();
    }
    extension(Chain chain) {
        public int Coil() => chain.Length();
        public Rope Anchor => new();
        public static Chain Make() => new();
    }
    extension<T>(Pile<T> pile) {
        public T Top() => default;
        public T Bottom => default;
    }
}
=== Use.cs
namespace Rigging;
class Use {
    void Methods(Rope rope, Chain chain) { rope.Coil(); chain.Coil(); Tricks.Coil(chain); }
    void Properties(Rope rope, Chain chain) { rope.Anchor.Length(); chain.Anchor.Length(); }
    void Statics() { Rope.Make().Length(); Chain.Make().Length(); Rope.Spare.Length(); }
    void Generics(Pile<Chain> pile) { pile.Top().Length(); pile.Bottom.Length(); }
}"#,
        expect![[r#"
            Tricks.Coil(Rope) -> Tricks.cs::Rope.Length (declared_type)
            Tricks.Coil(Chain) -> Tricks.cs::Chain.Length (declared_type)
            Use.Methods -> Tricks.cs::Tricks.Coil(Rope) (extension)
            Use.Methods -> Tricks.cs::Tricks.Coil(Chain) (extension)
            Use.Methods -> Tricks.cs::Tricks.Coil(Chain) (static)
            Use.Properties -> Tricks.cs::Chain.Length (declared_type)
            Use.Properties -> Tricks.cs::Rope.Length (declared_type)
            Use.Statics -> Tricks.cs::Tricks.Make(Rope) (extension)
            Use.Statics -> Tricks.cs::Rope.Length (inferred_type)
            Use.Statics -> Tricks.cs::Tricks.Make(Chain) (extension)
            Use.Statics -> Tricks.cs::Chain.Length (inferred_type)
            Use.Statics -> Tricks.cs::Rope.Length (declared_type)
            Use.Generics -> Tricks.cs::Tricks.Top (extension)
            Use.Generics -> Tricks.cs::Chain.Length (inferred_type)
            Use.Generics -> Tricks.cs::Chain.Length (declared_type)
        "#]],
    );
}

#[test]
fn field_is_the_backing_field_unless_a_member_has_that_name() {
    check_calls(
        r#"
=== A.cs
class Rope { public void Coil() {} }
class Chain { public void Coil() {} }
class New { Rope Line { set { field.Coil(); } } }
class Old { Rope Line { set { field.Coil(); } } Chain field; }"#,
        expect![[r#"
            New.Line -> A.cs::Rope.Coil (inferred_type)
            Old.Line -> A.cs::Chain.Coil (inferred_type)
        "#]],
    );
}

#[test]
fn a_base_is_found_by_the_global_usings_of_its_own_project() {
    check_calls(
        "
=== Domain/Domain.csproj
<Project />
=== Domain/Usings.cs
global using Shop.Bases;
=== Domain/Entity.cs
namespace Shop.Bases; public class Entity { public void Touch() {} }
=== Domain/Order.cs
namespace Shop.Orders; public class Order : Entity {}
=== Tests/Tests.csproj
<Project />
=== Tests/OrderTest.cs
using Shop.Orders; class OrderTest { void Run(Order order) { order.Touch(); } }
",
        expect![[r#"
            OrderTest.Run -> Domain/Entity.cs::Entity.Touch (declared_type)
        "#]],
    );
}
