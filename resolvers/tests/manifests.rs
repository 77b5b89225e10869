//! Manifests decide what an import means. JavaScript's have [their own tests](crate::node).

use expect_test::expect;

use crate::check::check_calls;

#[test]
fn pytest_adds_import_roots() {
    check_calls(
        r#"
=== a/pytest.ini
[pytest]
pythonpath = lib "more lib"
=== a/lib/first.py
def run(): ...
=== a/more lib/second.py
def run(): ...
=== a/tests/test_a.py
import first, second
def test(): first.run(); second.run()
=== b/tox.ini
[pytest]
pythonpath =
    code
=== b/code/first.py
def run(): ...
=== b/tests/test_b.py
import first
def test(): first.run()
"#,
        expect![[r#"
            test -> a/lib/first.py::run (import)
            test -> a/more lib/second.py::run (import)
            test -> b/code/first.py::run (import)
        "#]],
    );
}

#[test]
fn package_dir_renames_a_package() {
    check_calls(
        r#"
=== a/pyproject.toml
tool.setuptools.package-dir = { shop = "lib", "shop.tax" = "rates" }
=== a/lib/__init__.py
=== a/lib/cart.py
def total(): ...
=== a/rates/vat.py
def rate(): ...
=== b/setup.py
setup(package_dir={"billing": "src"})
=== b/src/__init__.py
def charge(): ...
=== app.py
from shop import cart
from shop.tax.vat import rate
from billing import charge
def main(): cart.total(); rate(); charge()
"#,
        expect![[r#"
            main -> a/lib/cart.py::total (import)
            main -> a/rates/vat.py::rate (import)
            main -> b/src/__init__.py::charge (import)
            <module> -> ?setup (unknown_name)
        "#]],
    );
}

#[test]
fn a_csproj_has_static_and_alias_usings() {
    check_calls(
        r#"
=== Directory.Build.props
<Project><ItemGroup><Using Include="Shop.Old; Shop.Shared" /></ItemGroup></Project>
=== app/Directory.Build.props
<Project><Import Project="$([MSBuild]::GetPathOfFileAbove('Directory.Build.props', '$(MSBuildThisFileDirectory)../'))" /></Project>
=== app/usings.props
<Project><ItemGroup><Using Include="Shop.Tax.Inner"><Alias>Nested</Alias></Using></ItemGroup></Project>
=== app/App.csproj
<Project xmlns="http://schemas.microsoft.com/developer/msbuild/2003">
  <Import Project="$(MSBuildThisFileDirectory)usings.props" />
  <ItemGroup Condition="'$(A)' > '1'">
    <!-- <Using Include="Shop.Old" /> -->
    <Using Remove="Shop.Old" />
    <Using Include = "Shop.Tax" Static="True" />
    <Using Alias="Ints" Include="Shop.Box&lt;int&gt;" />
    <Using Include="Shop.Old" Alias="Legacy" />
  </ItemGroup>
</Project>
=== app/Shop.cs
namespace Shop {
  static class Tax { public static void Rate() {} public class Inner { public static void Run() {} } }
  class Box<T> { public void Open() {} }
}
namespace Shop.Old { class Log { public static void Write() {} } }
namespace Shop.Shared { class Log { public static void Write() {} } }
=== app/App.cs
class App { void Main(Ints box) { Rate(); box.Open(); Nested.Run(); Log.Write(); Legacy.Log.Write(); } }
"#,
        expect![[r#"
            App.Main -> app/Shop.cs::Tax.Rate (import)
            App.Main -> app/Shop.cs::Box`1.Open (declared_type)
            App.Main -> app/Shop.cs::Tax.Inner.Run (static)
            App.Main -> app/Shop.cs::Log.Write~2 (static)
            App.Main -> app/Shop.cs::Log.Write (static)
        "#]],
    );
}
