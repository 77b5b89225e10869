//! Spring's container, its events, Spring Data, and the dead code of an application.

use expect_test::expect;

use crate::check::{check_dead, check_edges, check_uses};

#[test]
fn injection_chooses_by_qualifier_primary_and_name() {
    check_edges(
        r#"
=== Post.java
import lombok.RequiredArgsConstructor;
import org.springframework.stereotype.*;
interface Sender {}
@Service @Primary class Mail implements Sender {}
@Service("fast") class Text implements Sender {}
class NoBean implements Sender {}
interface Store<T> {}
@Service class Names implements Store<String> {}
@Service class Mails implements Store<Mail> {}
@Configuration class Clocks { @Bean Clock utc() { return null; } @Bean Clock local() { return null; } }
@Service @RequiredArgsConstructor class Post {
    private final Sender plain;
    private final Store<Mail> store;
    private Sender unset;
    @Autowired @Qualifier("fast") Sender urgent;
    @Autowired java.util.List<Sender> all;
    @Autowired Clock utc;
    @Autowired Clock either;
}
=== Desk.kt
@Service class Desk(@Qualifier("fast") private val sender: Sender)
"#,
        expect![[r#"
            Desk.kt:1 Desk.sender value Post.java::Text (framework:spring)
            Post.java:12 Post.plain value Post.java::Mail (framework:spring)
            Post.java:13 Post.store value Post.java::Mails (framework:spring)
            Post.java:15 Post.urgent value Post.java::Text (framework:spring)
            Post.java:16 Post.all value Post.java::Mail (framework:spring)
            Post.java:16 Post.all value Post.java::Text (framework:spring)
            Post.java:17 Post.utc value Post.java::Clocks.utc (framework:spring)
            Post.java:18 Post.either value Post.java::Clocks.utc (framework:spring), possible
            Post.java:18 Post.either value Post.java::Clocks.local (framework:spring), possible
        "#]],
    );
}

#[test]
fn a_publisher_calls_its_listeners() {
    check_edges(
        r#"
=== Mill.java
import org.springframework.context.*;
class Filled {}
class Overfilled extends Filled {}
class Emptied {}
class Tally {
    @EventListener void any(Filled event) {}
    @TransactionalEventListener(classes = {Overfilled.class}) void spill() {}
    @EventListener void decoy(Emptied event) {}
    @KafkaListener(topics = "sacks") void read(String text) {}
    @KafkaListener(topics = "other") void other(String text) {}
}
class Mill {
    ApplicationEventPublisher bus; KafkaTemplate<String, String> kafka;
    void exact() { bus.publishEvent(new Filled()); }
    void below() { bus.publishEvent(new Overfilled()); }
    void given(Filled event) { bus.publishEvent(event); }
    void send() { kafka.send("sacks", "one"); }
}
"#,
        expect![[r#"
            Mill.java:14 Mill.exact calls Mill.java::Tally.any (framework:spring)
            Mill.java:15 Mill.below calls Mill.java::Tally.any (framework:spring)
            Mill.java:15 Mill.below calls Mill.java::Tally.spill (framework:spring)
            Mill.java:16 Mill.given calls Mill.java::Tally.any (framework:spring)
            Mill.java:16 Mill.given calls Mill.java::Tally.spill (framework:spring), possible
            Mill.java:17 Mill.send calls Mill.java::Tally.read (framework:spring)
        "#]],
    );
}

#[test]
fn queries_use_the_fields_that_they_name() {
    check_edges(
        r#"
=== Loans.java
import jakarta.persistence.*;
import org.springframework.data.jpa.repository.*;
@Entity class Reader { String name; String lastName; @OneToMany(mappedBy = "reader") java.util.List<Loan> loans; }
@Entity class Loan { String name; int days; int order; Reader reader; }
interface Loans extends JpaRepository<Loan, Long> {
    Loan findByReaderLastNameAndDaysLessThanOrderByNameDesc(String name, int days);
    int countByReader_Name(String name);
    @Query("select l.days from Reader r join fetch r.loans l " + "where r.name = 'l.name'") int findByOrder();
    @Query(value = "select l.days from Loan l", nativeQuery = true) int raw();
}
"#,
        expect![[r#"
            Loans.java:3 Reader.loans read Loans.java::Loan.reader (framework:jpa)
            Loans.java:6 Loans.findByReaderLastNameAndDaysLessThanOrderByNameDesc read Loans.java::Reader.lastName (framework:spring)
            Loans.java:6 Loans.findByReaderLastNameAndDaysLessThanOrderByNameDesc read Loans.java::Loan.name (framework:spring)
            Loans.java:6 Loans.findByReaderLastNameAndDaysLessThanOrderByNameDesc read Loans.java::Loan.days (framework:spring)
            Loans.java:6 Loans.findByReaderLastNameAndDaysLessThanOrderByNameDesc read Loans.java::Loan.reader (framework:spring)
            Loans.java:7 Loans.countByReader_Name read Loans.java::Reader.name (framework:spring)
            Loans.java:7 Loans.countByReader_Name read Loans.java::Loan.reader (framework:spring)
            Loans.java:8 Loans.findByOrder read Loans.java::Loan.days (framework:spring)
            Loans.java:8 Loans.findByOrder type Loans.java::Reader (framework:spring)
            Loans.java:8 Loans.findByOrder read Loans.java::Reader.loans (framework:spring)
            Loans.java:8 Loans.findByOrder read Loans.java::Reader.name (framework:spring)
        "#]],
    );
}

#[test]
fn rows_keep_their_types() {
    check_uses(
        r#"
=== Desk.java
import org.springframework.data.domain.*;
import org.springframework.data.jpa.repository.JpaRepository;
class Loan { void renew() {} }
class Card { void renew() {} }
interface Loans extends JpaRepository<Loan, Long> {}
class Desk {
    void one(Loans loans) { loans.findById(1L).orElseThrow().renew(); }
    void saved(Loans loans, Loan loan) { loans.save(loan).renew(); }
    void all(Loans loans) { loans.findAll().get(0).renew(); }
    void page(Loans loans, Pageable page) { loans.findAll(page).getContent().forEach(it -> it.renew()); }
}
=== Clerk.kt
fun find(loans: Loans) = loans.findByIdOrNull(1)?.renew()
"#,
        expect![[r#"
            Clerk.kt:1 find calls Desk.java::Loan.renew (inferred_type)
            Desk.java:7 Desk.one calls Desk.java::Loan.renew (inferred_type)
            Desk.java:8 Desk.saved calls Desk.java::Loan.renew (inferred_type)
            Desk.java:9 Desk.all calls Desk.java::Loan.renew (inferred_type)
            Desk.java:10 Desk.page calls Desk.java::Loan.renew (inferred_type)
        "#]],
    );
}

#[test]
fn an_application_needs_a_user_for_each_method_of_a_bean() {
    check_dead(
        r#"
=== app/src/main/java/inn/Inn.java
package inn;
import org.springframework.boot.autoconfigure.SpringBootApplication;
@SpringBootApplication public class Inn {
    public static void main(String[] args) {}
    @Bean(initMethod = "heat") Stove stove() { return new Stove(); }
}
class Stove { void heat() {} void sweep() {} }
@Entity class Guest { public String getName() { return ""; } public void greet() {} }
interface Guests extends JpaRepository<Guest, Long> { Guest findByName(String n); Guest findByRoom(int r); }
@Service class Porter {
    Guests guests;
    @Scheduled(fixedRate = 1) public void patrol() { guests.findByName(""); }
    @Transactional public void nap() {}
    public int getAge() { return 1; }
    @OfUnknownLibrary public void hook() {}
}
@Mapper(uses = Dates.class) interface Forms {}
@Component class Dates { public String show(int day) { return ""; } }
=== lib/src/main/java/lib/Bell.java
package lib;
@Service public class Bell { public void ring() {} }
"#,
        expect![[r#"
            app/src/main/java/inn/Inn.java:7 Stove.sweep
            app/src/main/java/inn/Inn.java:8 Guest.greet
            app/src/main/java/inn/Inn.java:9 Guests.findByRoom
            app/src/main/java/inn/Inn.java:13 Porter.nap
            app/src/main/java/inn/Inn.java:14 Porter.getAge
        "#]],
    );
}

#[test]
fn a_mapper_copies_properties_by_name_and_by_rule() {
    check_edges(
        r#"
=== src/main/java/inn/Forms.java
package inn;
import org.mapstruct.*;
import org.springframework.stereotype.Service;
class Room { int floor; int beds; }
class Guest { String name; String pin; String note; Room room; Room last; String getName() { return name; } }
class RoomView { int floor; }
class GuestView { String name; String pin; int beds; RoomView last; }
@Mapper interface Forms {
    @Mapping(target = "pin", ignore = true)
    @Mapping(target = "beds", source = "room.beds", qualifiedByName = "round")
    GuestView show(Guest guest);
    java.util.List<GuestView> showAll(java.util.List<Guest> guests);
    @BeanMapping(ignoreByDefault = true) @Mappings({@Mapping(target = "note", source = "view.pin")})
    void update(GuestView view, @MappingTarget Guest guest);
    default Room byHand(RoomView view) { return null; }
    @Named("round") default int round(int beds) { return beds; }
}
"#,
        expect![[r#"
            src/main/java/inn/Forms.java:11 Forms.show read src/main/java/inn/Forms.java::Room.floor (framework:spring)
            src/main/java/inn/Forms.java:11 Forms.show read src/main/java/inn/Forms.java::Room.beds (framework:spring)
            src/main/java/inn/Forms.java:11 Forms.show read src/main/java/inn/Forms.java::Guest.room (framework:spring)
            src/main/java/inn/Forms.java:11 Forms.show read src/main/java/inn/Forms.java::Guest.last (framework:spring)
            src/main/java/inn/Forms.java:11 Forms.show calls src/main/java/inn/Forms.java::Guest.getName (framework:spring)
            src/main/java/inn/Forms.java:11 Forms.show write src/main/java/inn/Forms.java::RoomView.floor (framework:spring)
            src/main/java/inn/Forms.java:11 Forms.show write src/main/java/inn/Forms.java::GuestView.name (framework:spring)
            src/main/java/inn/Forms.java:11 Forms.show write src/main/java/inn/Forms.java::GuestView.beds (framework:spring)
            src/main/java/inn/Forms.java:11 Forms.show write src/main/java/inn/Forms.java::GuestView.last (framework:spring)
            src/main/java/inn/Forms.java:11 Forms.show calls src/main/java/inn/Forms.java::Forms.round (framework:spring)
            src/main/java/inn/Forms.java:12 Forms.showAll calls src/main/java/inn/Forms.java::Forms.show (framework:spring)
            src/main/java/inn/Forms.java:14 Forms.update write src/main/java/inn/Forms.java::Guest.note (framework:spring)
            src/main/java/inn/Forms.java:14 Forms.update read src/main/java/inn/Forms.java::GuestView.pin (framework:spring)
        "#]],
    );
}

#[test]
fn a_login_runs_the_user_service_and_a_filter_may_be_a_bean() {
    let project = r#"
=== src/main/java/inn/Door.java
package inn;
import org.springframework.security.authentication.AuthenticationManager;
@Service class Guests implements UserDetailsService { public UserDetails loadUserByUsername(String name) { return null; } }
class Decoy { public Object loadUserByUsername(String name) { return null; } }
class Token extends OncePerRequestFilter { protected void doFilterInternal() {} }
class Unused extends OncePerRequestFilter { protected void doFilterInternal() {} }
@Configuration class Setup { @Bean Token token() { return new Token(); } }
@RestController class Door {
    AuthenticationManager manager;
    Ldap ldap;
    @PostMapping("/login") void login() { manager.authenticate(null); }
    void other() { ldap.authenticate(null); }
}
"#;
    check_edges(
        project,
        expect![[r#"
        src/main/java/inn/Door.java:11 Door.login calls src/main/java/inn/Door.java::Guests.loadUserByUsername (framework:spring)
    "#]],
    );
    crate::check::check_routes(
        project,
        expect![[r#"
        POST /login -> src/main/java/inn/Door.java::Door.login behind src/main/java/inn/Door.java::Token.doFilterInternal
    "#]],
    );
}
