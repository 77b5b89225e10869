//! The calls that a language makes without naming what it calls.

use expect_test::expect;

use crate::check::{check_dead, check_dependents, check_uses};

#[test]
fn kotlin_operators_call_their_methods() {
    check_uses(
        r#"
=== Money.kt
class Money {
    operator fun plus(other: Money) = this
    operator fun compareTo(other: Money) = 0
    operator fun get(at: Int) = 0
    operator fun set(at: Int, digit: Int) {}
    operator fun contains(digit: Int) = true
    operator fun unaryMinus() = this
    operator fun invoke() = 1
}
operator fun Int.times(money: Money) = money
class Till(val cash: Money) { fun count() = cash() }
fun sums(a: Money, b: Money) {
    a + b < a
    a[0] = b[1]
    val has = 1 in a
    val less = -a
    val twice = 2 * a
    val plain = 2 * 3 + 1
    val vague = 2 * outside()
}
"#,
        expect![[r#"
            Money.kt:11 Till.count calls Money.kt::Money.invoke (inferred_type)
            Money.kt:11 Till.count calls Money.kt::Till.cash (self)
            Money.kt:13 sums calls Money.kt::Money.plus (declared_type)
            Money.kt:13 sums calls Money.kt::Money.compareTo (inferred_type)
            Money.kt:14 sums calls Money.kt::Money.set (declared_type)
            Money.kt:14 sums calls Money.kt::Money.get (declared_type)
            Money.kt:15 sums calls Money.kt::Money.contains (declared_type)
            Money.kt:16 sums calls Money.kt::Money.unaryMinus (declared_type)
            Money.kt:17 sums calls Money.kt::times (extension)
        "#]],
    );
}

const BELLS: &str = r#"
=== bell.cpp
struct Bell { Bell(int pitch) {} };
struct Gong { Gong(int pitch) {} Gong(int pitch, int size) {} };
void made() { std::make_unique<Gong>(1, 2); }
void placed(std::vector<Bell> &all) { all.emplace_back(1); }
void inserted(std::vector<Bell> &all) { all.emplace(all.begin(), 1); }
void maybe(std::optional<Gong> &one) { one.emplace(1, 2); }
void pointers(std::vector<Bell *> &all) { all.emplace_back(nullptr); }
"#;

#[test]
fn the_library_of_cpp_runs_constructors() {
    check_dependents(
        "Bell.Bell",
        BELLS,
        expect![[r#"
        bell.cpp:4 placed
        bell.cpp:5 inserted
    "#]],
    );
    check_dependents(
        "Gong.Gong",
        BELLS,
        expect![[r#"
        bell.cpp:3 made
        bell.cpp:6 maybe
    "#]],
    );
}

const DOORS: &str = r#"
=== doors.c
struct ops { const char *name; int (*open)(void); int (*shut)(void); };
static int slide(void) { return 0; }
static int slam(void) { return 0; }
static int swing(void) { return 0; }
static const struct ops doors[] = {{"a", slide, slam}, {.shut = &swing}};
int enter(struct ops *door) { return door->open(); }
int leave(struct ops *door) { return door->shut(); }
"#;

#[test]
fn a_call_of_a_field_reaches_the_functions_in_it() {
    check_dependents(
        "slide",
        DOORS,
        expect![[r#"
        doors.c:5 doors
        doors.c:2 ops.open
        doors.c:6 enter
    "#]],
    );
    check_dependents(
        "swing",
        DOORS,
        expect![[r#"
        doors.c:5 doors
        doors.c:4 ops.shut
        doors.c:7 leave
        doors.c:3 slam
    "#]],
    );
}

const OVEN: &str = r#"
=== oven.cpp
#include <QWidget>
class Oven : public QWidget {
    Q_OBJECT
    Q_PROPERTY(int heat READ currentHeat)
public:
    Oven() { connect(this, &Oven::heated, this, &Oven::show); }
    void warm() { emit heated(1); }
signals:
    void heated(int degrees);
private slots:
    void show(int degrees) {}
    void on_door_clicked() {}
private:
    int currentHeat() { return 1; }
    void paintEvent(QPaintEvent *event) {}
    void scrub() {}
};
int main() { Oven oven; oven.warm(); }
"#;

#[test]
fn a_signal_reaches_its_slots() {
    check_dependents(
        "Oven.show",
        OVEN,
        expect![[r#"
        oven.cpp:6 Oven.Oven
        oven.cpp:11 Oven.heated
        oven.cpp:7 Oven.warm
        oven.cpp:18 main
    "#]],
    );
    check_dead(
        OVEN,
        expect![[r#"
        oven.cpp:16 Oven.scrub
    "#]],
    );
}

#[test]
fn swift_calls_the_methods_of_a_result_builder() {
    check_dead(
        r#"
=== main.swift
enum Menu {
    static func buildBlock(_ dishes: String...) -> String { "" }
    static func buildEither(first: String) -> String { first }
    static func buildNothing() {}
}
print(Menu.self)
"#,
        expect![[r#"
            main.swift:4 Menu.buildNothing
        "#]],
    );
}
