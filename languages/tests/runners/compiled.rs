use super::Project;

#[test]
fn go_names_tests_and_benchmarks() {
    let project = Project::new(
        r#"=== go.mod
module m
=== a_test.go
package m
import "testing"
func TestAdd(t *testing.T) { t.Run("a b", func(*testing.T) { println("ran:add;") }) }
func TestAddTwice(t *testing.T) { println("ran:no;") }
func BenchmarkAdd(b *testing.B) { println("ran:bench;") }
func BenchmarkDrop(b *testing.B) { println("ran:no;") }
type Suite struct{}
func (Suite) TestMethod() {}
=== b_test.go
package m
import "testing"
func TestB(t *testing.T) { println("ran:b;") }
"#,
    );
    assert_eq!(
        project.commands(&["a_test.go|TestAdd", "b_test.go"]),
        ["go test ./ -run '^(TestAdd|TestB)$'"]
    );
    assert_eq!(project.commands(&["a_test.go|TestAdd|Suite.TestMethod"]), ["go test ./"]);
    project.runs("go", &["a_test.go|TestAdd|BenchmarkAdd", "b_test.go"], "add b bench");
}

#[test]
fn cargo_names_tests_exactly_where_their_paths_are_known() {
    let project = Project::new(
        r#"=== Cargo.toml
[package]
name = "a"
edition = "2021"
[workspace]
=== src/lib.rs
mod cart;
mod tax;
=== src/cart.rs
#[cfg(test)]
mod tests {
    #[test]
    fn adds() { println!("ran:adds;") }
    #[test]
    fn adds_twice() { println!("ran:no;") }
}
=== src/tax.rs
#[test]
fn rate() { println!("ran:rate;") }
=== src/apart.rs
#[rstest]
#[case(1)]
fn table(#[case] n: u8) {}
#[test]
fn plain() {}
#[test]
#[own::renames]
fn renamed() {}
"#,
    );
    let selected = ["src/cart.rs|tests.adds", "src/tax.rs"];
    assert_eq!(
        project.commands(&selected),
        ["cargo test --lib -- --exact cart::tests::adds", "cargo test --lib -- tax::"]
    );
    project.runs("cargo", &selected, "adds rate");
    assert_eq!(
        project.commands(&["src/apart.rs|table|plain"]),
        ["cargo test --tests -- table plain"]
    );
    assert_eq!(project.commands(&["src/apart.rs|renamed"]), ["cargo test --tests"]);
}

const JAVA: &str = r#"=== core/src/test/java/shop/CartTest.java
package shop;
import org.junit.jupiter.api.*;
public class CartTest {
  @Test public void adds() { System.out.println("ran:adds;"); }
  @Test public void drops() { System.out.println("ran:drops;"); }
  @Test public void addsTwice() { System.out.println("ran:no;"); }
}
=== core/src/test/java/shop/TaxTest.java
package shop;
import org.junit.jupiter.api.*;
public class TaxTest {
  @Test public void rate() { System.out.println("ran:rate;"); }
  @Nested class Inner { @Test void deep() { System.out.println("ran:deep;"); } }
}
class Second { @Test void second() { System.out.println("ran:second;"); } }
"#;
const JAVA_SELECTED: [&str; 2] = [
    "core/src/test/java/shop/CartTest.java|CartTest.adds|CartTest.drops",
    "core/src/test/java/shop/TaxTest.java|TaxTest.Inner.deep",
];

fn maven() -> Project {
    Project::new(&format!(
        "{JAVA}=== core/pom.xml
<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
<dependencies><dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>5.10.2</version></dependency></dependencies>
<build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version></plugin></plugins></build></project>"
    ))
}

fn gradle() -> Project {
    Project::new(&format!(
        "{JAVA}=== settings.gradle\ninclude 'core'\n=== gradle.properties\norg.gradle.daemon=false\n=== core/build.gradle
plugins {{ id 'java' }}
repositories {{ mavenLocal() }}
dependencies {{
  testImplementation 'org.junit.jupiter:junit-jupiter:5.10.2'
  testRuntimeOnly 'org.junit.platform:junit-platform-launcher:1.10.2'
}}
test {{ useJUnitPlatform(); testLogging.showStandardStreams = true }}"
    ))
}

#[test]
fn maven_and_gradle_name_methods_and_every_class_of_a_whole_file() {
    assert_eq!(
        maven().commands(&JAVA_SELECTED),
        ["(cd ./core && mvn test '-Dtest=CartTest#adds,CartTest#drops,TaxTest,TaxTest$*,Second')"]
    );
    for (version, selected) in [("2.12.4", "A"), ("${own}", "A"), ("2.22.2", "A#a")] {
        let project = Project::new(&format!(
            "=== pom.xml\n<artifactId>maven-surefire-plugin</artifactId><version>{version}</version>
=== A.java\nclass A {{ @org.junit.Test void a() {{}} }}"
        ));
        assert_eq!(
            project.commands(&["A.java|A.a"]).concat().replace('\'', ""),
            format!("mvn test -Dtest={selected}")
        );
    }
    assert_eq!(
        gradle().commands(&JAVA_SELECTED),
        [
            "gradle :core:test --tests shop.CartTest.adds --tests shop.CartTest.drops --tests shop.TaxTest \
          --tests 'shop.TaxTest$*' --tests shop.Second"
        ]
    );
}

#[test]
fn maven_runs_what_is_named() {
    maven().runs("mvn", &JAVA_SELECTED, "adds deep drops rate second");
}

#[test]
#[ignore = "takes a minute, and needs the jars that the test of Maven fetched"]
fn gradle_runs_what_is_named() {
    gradle().runs("gradle", &JAVA_SELECTED, "adds deep drops rate second");
}

#[test]
fn gradle_finds_the_project_and_the_task() {
    let source = "package a\nclass ATest {\n  @Test fun `adds up`() {}\n  @ParameterizedTest fun rows(n: Int) {}\n}\n";
    for (path, case, command) in [
        ("src/test/kotlin/ATest.kt", "adds up", ":test --tests 'a.ATest.adds up'"),
        (
            "libs/core/src/integrationTest/kotlin/ATest.kt",
            "rows",
            ":libs:core:integrationTest --tests a.ATest",
        ),
        ("moved/src/test/kotlin/ATest.kt", "rows", "-p ./moved test --tests a.ATest"),
        ("app/src/test/kotlin/ATest.kt", "rows", ":app:testDebugUnitTest --tests a.ATest"),
        ("app/src/commonTest/kotlin/ATest.kt", "rows", ":app:allTests"),
    ] {
        let project = Project::new(&format!(
            "=== gradlew\n=== settings.gradle.kts\nrootProject.name = \"a\"\ninclude(\":libs:core\", \"app\")
=== app/build.gradle.kts\nplugins {{ id(\"com.android.application\") }}\n=== {path}\n{source}"
        ));
        assert_eq!(
            project.commands(&[&format!("{path}|ATest.{case}")]),
            [format!("./gradlew {command}")]
        );
    }
}

/// The attributes are those of a class, of a plain test, and of a test with rows.
fn dotnet([class, plain, rows]: [&str; 3]) -> Project {
    Project::new(&format!(
        "=== tests/Shop.Tests.csproj\n<Project Sdk=\"Microsoft.NET.Sdk\"/>
=== tests/unit/Cart.cs\nnamespace Shop.Tests;
{class} public class Cart {{ {plain} public void Adds() {{}} {plain} public void AddsTwice() {{}} }}
=== tests/Tax.cs\nnamespace Shop {{ namespace Other {{
{class} public class Tax {{ {rows} public void Rows(int n) {{}} }} }} }}
=== tests/Outer.cs
public class Outer {{ {class} public class Inner {{ {plain} public void Deep() {{}} }} }}
"
    ))
}

#[test]
fn dotnet_names_plain_methods_and_else_their_classes() {
    let selected = [
        "tests/unit/Cart.cs|Cart.Adds",
        "tests/Tax.cs|Tax.Rows",
        "tests/Outer.cs|Outer.Inner.Deep",
    ];
    for attributes in [
        ["", "[Fact]", "[Theory, InlineData(1)]"],
        ["[TestFixture]", "[Test]", "[TestCase(2, TestName = \"own\")]"],
        ["[TestClass]", "[TestMethod]", "[TestMethod, DataRow(1)]"],
    ] {
        assert_eq!(
            dotnet(attributes).commands(&selected),
            [
                "dotnet test tests/Shop.Tests.csproj --filter 'FullyQualifiedName=Shop.Tests.Cart.Adds|\
              FullyQualifiedName~Shop.Other.Tax|FullyQualifiedName~Outer'"
            ]
        );
    }
    let project = Project::new(
        "=== t/T.csproj\n<Project Sdk=\"MSTest.Sdk/3.6.0\"/>\n=== t/A.cs\nclass A { [TestMethod] void B() {} }",
    );
    assert_eq!(project.commands(&["t/A.cs|A.B"]), ["(cd ./t && dotnet test)"]);
}
