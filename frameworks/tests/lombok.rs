//! Lombok.

use expect_test::expect;

use crate::check::{check_dependents, check_uses};

#[test]
fn generated_members_use_their_fields_and_keep_types() {
    check_uses(
        r#"
=== Parcel.java
import lombok.*;
class Flap { void seal() {} void info() {} }
class Jar { void seal() {} private Flap flap; }
@Value(staticConstructor = "of") class Box<T> { T item; }
@Data @Builder(toBuilder = true) @With @AllArgsConstructor @Slf4j
class Parcel {
    private boolean isOpen;
    @Singular private java.util.List<Flap> flaps;
    void own() { getFlaps().get(0).seal(); log.info(); }
}
class Counter {
    void flags(Parcel parcel) { parcel.setOpen(parcel.isOpen()); }
    void generic(Box<Flap> box) { val item = box.getItem(); item.seal(); }
    void built() { Parcel.builder().flap(null).build().withOpen(true).toBuilder().build().own(); }
    void made() { new Parcel(true, null); }
    void named() { Box.of(1).getItem(); }
    void decoy(Jar jar) { jar.getFlap(); }
}
"#,
        expect![[r#"
            Parcel.java:9 Parcel.own calls Parcel.java::Parcel.flaps (framework:lombok)
            Parcel.java:9 Parcel.own calls Parcel.java::Flap.seal (inferred_type)
            Parcel.java:12 Counter.flags calls Parcel.java::Parcel.isOpen (framework:lombok)
            Parcel.java:12 Counter.flags calls Parcel.java::Parcel.isOpen (framework:lombok)
            Parcel.java:13 Counter.generic calls Parcel.java::Box.item (framework:lombok)
            Parcel.java:13 Counter.generic calls Parcel.java::Flap.seal (inferred_type)
            Parcel.java:14 Counter.built calls Parcel.java::Parcel (framework:lombok)
            Parcel.java:14 Counter.built calls Parcel.java::Parcel.flaps (framework:lombok)
            Parcel.java:14 Counter.built calls Parcel.java::Parcel (framework:lombok)
            Parcel.java:14 Counter.built calls Parcel.java::Parcel.isOpen (framework:lombok)
            Parcel.java:14 Counter.built calls Parcel.java::Parcel (framework:lombok)
            Parcel.java:14 Counter.built calls Parcel.java::Parcel (framework:lombok)
            Parcel.java:14 Counter.built calls Parcel.java::Parcel.own (inferred_type)
            Parcel.java:15 Counter.made write Parcel.java::Parcel.isOpen (framework:lombok)
            Parcel.java:15 Counter.made write Parcel.java::Parcel.flaps (framework:lombok)
            Parcel.java:16 Counter.named calls Parcel.java::Box (framework:lombok)
            Parcel.java:16 Counter.named calls Parcel.java::Box.item (framework:lombok)
        "#]],
    );
}

#[test]
fn a_generated_getter_implements_that_of_an_interface() {
    check_dependents(
        "Fault.code",
        r#"
=== Fault.java
import lombok.Getter;
interface Coded { int getCode(); }
@Getter class Fault implements Coded { private int code; }
class Report { int show(Coded coded) { return coded.getCode(); } }
"#,
        expect![[r#"
            Fault.java:3 Coded.getCode
            Fault.java:4 Report.show
        "#]],
    );
}
