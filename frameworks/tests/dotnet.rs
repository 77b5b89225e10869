//! ASP.NET, Razor, MediatR, Entity Framework and XAML.

use expect_test::expect;

use crate::check::{check_dead, check_edges, check_routes, check_uses};

const WEB: &str = "\n=== Shop.csproj\n<Project Sdk=\"Microsoft.NET.Sdk.Web\"></Project>";

fn web(files: &str) -> String {
    format!("{WEB}{files}")
}

#[test]
fn attributes_give_routes_with_tokens_bases_and_filters() {
    let project = web(r#"
=== Base.cs
[Route("api/[controller]")]
public abstract class Base : ControllerBase {
    [HttpGet("ping")] public virtual string Ping() => "";
}
public class AuditAttribute : ActionFilterAttribute {
    public override void OnActionExecuting(ActionExecutingContext context) { }
}
=== CartsController.cs
public partial class CartsController : Base {
    const string Other = "x", One = "{id:int}";
    public override string Ping() => "carts";
    [HttpGet(One, Name = "cart"), Audit] public int Find(int id) => id;
    [HttpPut, HttpPost, Route("[action]")] public void SaveAsync() { }
    [HttpGet($"~/{nameof(Status)}/{{code}}")] public void Status() { }
    [NonAction] public void Helper() { }
    private void Hidden() { }
}
=== More.cs
public partial class CartsController {
    [HttpDelete] public void Clear() => RedirectToRoute("cart");
}
public class GameController { public void Jump() { } }"#);
    check_routes(
        &project,
        expect![[r#"
        GET /api/Carts/ping -> CartsController.cs::CartsController.Ping
        GET /api/Carts/{id} -> CartsController.cs::CartsController.Find as cart behind Base.cs::AuditAttribute.OnActionExecuting
          from More.cs:2 CartsController.Clear
        POST /api/Carts/Save -> CartsController.cs::CartsController.SaveAsync
        PUT /api/Carts/Save -> CartsController.cs::CartsController.SaveAsync
        GET /Status/{code} -> CartsController.cs::CartsController.Status
        DELETE /api/Carts -> More.cs::CartsController.Clear
    "#]],
    );
}

#[test]
fn conventional_routes_respect_areas_and_defaults() {
    let project = web(r#"
=== Program.cs
app.UseMiddleware<Timing>();
app.MapControllerRoute("areas", "{area:exists}/{controller}/{action}");
app.MapControllerRoute("help", "help", new { controller = "Home", action = "About" });
app.MapDefaultControllerRoute();
public class Timing { public Task InvokeAsync(HttpContext context) => null; }
=== Controllers.cs
public class HomeController : Controller {
    public IActionResult Index() => View();
    [HttpGet] public IActionResult About() => View();
}
[Area("Admin")] public class UsersController : Controller {
    [HttpPost, ActionName("Ban")] public void Remove() { }
}"#);
    check_routes(
        &project,
        expect![[r#"
        ANY / -> Controllers.cs::HomeController.Index behind Program.cs::Timing.InvokeAsync
        ANY /Home -> Controllers.cs::HomeController.Index behind Program.cs::Timing.InvokeAsync
        ANY /Home/Index/{id} -> Controllers.cs::HomeController.Index behind Program.cs::Timing.InvokeAsync
        GET /Home/About/{id} -> Controllers.cs::HomeController.About behind Program.cs::Timing.InvokeAsync
        GET /help -> Controllers.cs::HomeController.About behind Program.cs::Timing.InvokeAsync
        POST /Admin/Users/Ban -> Controllers.cs::UsersController.Remove behind Program.cs::Timing.InvokeAsync
    "#]],
    );
}

#[test]
fn groups_are_followed_through_extensions_and_requests_ignore_case() {
    let project = web(r#"
=== Program.cs
var app = WebApplication.CreateBuilder(args).Build();
var api = app.MapGroup("/Api").WithTags("all");
api.MapGroup("carts").MapCarts();
app.MapMethods("/ping", new[] { "HEAD" }, () => 1);
mapper.Map(first, second);
=== Carts.cs
public static class Carts {
    public static RouteGroupBuilder MapCarts(this RouteGroupBuilder group) {
        group.MapGet("/{id}", (int id) => id).WithName("cart");
        group.MapPost("/", Create).AddEndpointFilter<Check>();
        group.MapDelete("/{id}", async (int id) => await Remove(id));
        return group;
    }
    static void Create() { }
    static Task Remove(int id) => null;
    static void Lost(RouteGroupBuilder group) => group.MapPut("/lost", Create);
}
class Check : IEndpointFilter { public object InvokeAsync() => null; }
=== Client.cs
class Http(HttpClient client, string root) {
    public Task Post(string path) => client.PostAsync($"{root}/{path}", null);
}
class Client(HttpClient client, Http http, Cache cache) {
    Task Find(int id) => client.GetFromJsonAsync<int>($"api/carts/{id}");
    Task Create() => http.Post("api/carts");
    object Remove() => new HttpRequestMessage(HttpMethod.Delete, "/api/carts/7");
    Task Missing() => client.GetAsync("/api/orders");
    Task Decoy() => cache.GetAsync("/api/carts/7");
}"#);
    check_routes(
        &project,
        expect![[r#"
        GET /Api/carts/{id} -> Carts.cs::Carts.MapCarts.<MapGet /{id}> as cart
          from Client.cs:5 Client.Find
        POST /Api/carts -> Carts.cs::Carts.Create behind Carts.cs::Check.InvokeAsync
          from Client.cs:6 Client.Create
        DELETE /Api/carts/{id} -> Carts.cs::Carts.Remove
          from Client.cs:7 Client.Remove
        PUT /{?}/lost -> Carts.cs::Carts.Create
        HEAD /ping -> Program.cs::<MapMethods /ping>
        unmatched GET /api/orders from Client.cs:8 Client.Missing
    "#]],
    );
}

const VIEWS: &str = r#"
=== Pages/_ViewImports.cshtml
@namespace Store.Pages
@inject Store.Money Cash
=== Pages/Carts/Index.cshtml
@page "{handler?}"
@model Carts.IndexModel
<p>Write to shop@Model.Cart, it's free @* @Model.Cart *@</p>
@foreach (var line in Model.Cart.Lines) {
    <b title="@Cash.Show(line.Price)">{</b>
    @:and @line.Price.
}
@Html.DisplayFor(it => it.Cart)
<input asp-for="Cart.Lines[0].Price">
<form asp-page-handler="Clear"><partial name="_Total" /></form>
=== Pages/Carts/Index.cshtml.cs
namespace Store.Pages.Carts;
public class IndexModel : PageModel {
    public Cart Cart { get; set; }
    public void OnPostClearAsync() { }
    public void OnPosted() { }
}
=== Pages/Shared/_Total.cshtml
<p>Total</p>
=== Views/Home/Index.cshtml
<a asp-action="Old">old</a>
=== Model.cs
namespace Store;
public class Line { public int Price { get; set; } }
public class Cart { public List<Line> Lines { get; set; } }
public class Money { public string Show(int cents) => ""; }
[Route("[action]")] public class HomeController : Controller {
    public IActionResult Index() => View(new Cart());
    public IActionResult Old() => RedirectToAction(nameof(Index));
    public IActionResult Any(string name) => View(name);
}"#;

#[test]
fn pages_have_a_route_for_each_handler() {
    check_routes(
        &web(VIEWS),
        expect![[r#"
        ANY /Index -> Model.cs::HomeController.Index
        ANY /Old -> Model.cs::HomeController.Old
        ANY /Any -> Model.cs::HomeController.Any
        GET /Carts -> Pages/Carts/Index.cshtml::Index
        POST /Carts/Clear -> Pages/Carts/Index.cshtml.cs::IndexModel.OnPostClearAsync
        GET /Carts/Index -> Pages/Carts/Index.cshtml::Index
        POST /Carts/Index/Clear -> Pages/Carts/Index.cshtml.cs::IndexModel.OnPostClearAsync
    "#]],
    );
}

#[test]
fn views_use_their_models_and_are_rendered_by_actions() {
    check_uses(
        &web(VIEWS),
        expect![[r#"
            Model.cs:6 HomeController.Index calls Views/Home/Index.cshtml::Index (framework:aspnet)
            Pages/Carts/Index.cshtml:4 Index read Pages/Carts/Index.cshtml.cs::IndexModel.Cart (declared_type)
            Pages/Carts/Index.cshtml:4 Index read Model.cs::Cart.Lines (declared_type)
            Pages/Carts/Index.cshtml:5 Index read Pages/_ViewImports.cshtml::_ViewImports.Cash (framework:razor)
            Pages/Carts/Index.cshtml:5 Index calls Model.cs::Money.Show (declared_type)
            Pages/Carts/Index.cshtml:5 Index read Model.cs::Line.Price (inferred_type)
            Pages/Carts/Index.cshtml:6 Index read Model.cs::Line.Price (inferred_type)
            Pages/Carts/Index.cshtml:8 Index read Pages/Carts/Index.cshtml.cs::IndexModel.Cart (inferred_type)
            Pages/Carts/Index.cshtml:9 Index read Pages/Carts/Index.cshtml.cs::IndexModel.Cart (framework:aspnet)
            Pages/Carts/Index.cshtml:9 Index read Model.cs::Cart.Lines (framework:aspnet)
            Pages/Carts/Index.cshtml:9 Index read Model.cs::Line.Price (framework:aspnet)
            Pages/Carts/Index.cshtml:10 Index calls Pages/Shared/_Total.cshtml::_Total (framework:aspnet)
            Pages/Carts/Index.cshtml.cs:4 IndexModel.OnPostClearAsync calls Pages/Carts/Index.cshtml::Index (framework:aspnet)
        "#]],
    );
}

const COMPONENTS: &str = r#"
=== Program.cs
builder.RootComponents.Add<Shop.Pages.Home>("main");
=== _Imports.razor
@using Shop.Parts
=== Pages/Home.razor
@page "/home/{Id:int}"
<Card Title="Reload" OnSave="Reload" @bind-Count="count" T="int">
    <Header><i @onclick="() => Pick("a")">@(count > 1 ? "s" : "")</i></Header>
</Card>
@if (count == 0) { <text>none</text> } else { <br> }
@code {
    int count;
    RenderFragment Row => @<tr>@Label()</tr>;
    void Unused() { }
}
=== Pages/Home.razor.cs
namespace Shop.Pages;
public partial class Home {
    void Reload() { count++; }
    void Pick(string name) { }
    string Label() => "";
    protected override void OnInitialized() { }
}
=== Parts/Card.razor
@typeparam T
@code {
    [Parameter] public string Title { get; set; }
    [Parameter] public int Count { get; set; }
    [Parameter] public EventCallback OnSave { get; set; }
    [Parameter] public RenderFragment Header { get; set; }
}
=== Parts/Header.razor
<h1>Nothing shows this</h1>"#;

#[test]
fn components_are_given_parameters() {
    check_edges(
        &web(COMPONENTS),
        expect![[r#"
            Pages/Home.razor:1 Home calls Pages/Home.razor.cs::Home.OnInitialized (framework:razor)
            Pages/Home.razor:2 Home instantiate Parts/Card.razor::Card`1 (framework:razor)
            Pages/Home.razor:2 Home write Parts/Card.razor::Card`1.Title (framework:razor)
            Pages/Home.razor:2 Home write Parts/Card.razor::Card`1.OnSave (framework:razor)
            Pages/Home.razor:2 Home value Pages/Home.razor.cs::Home.Reload (framework:razor)
            Pages/Home.razor:2 Home write Parts/Card.razor::Card`1.Count (framework:razor)
            Pages/Home.razor:3 Home write Parts/Card.razor::Card`1.Header (framework:razor)
        "#]],
    );
}

#[test]
fn markup_and_code_behind_are_one_class() {
    check_dead(
        &web(COMPONENTS),
        expect![[r#"
            Pages/Home.razor:9 Home.Unused
            Parts/Header.razor:1 Header
        "#]],
    );
}

#[test]
fn a_broken_template_keeps_what_parsed() {
    let project = web(r#"
=== Page.razor
<p>@First() @(Broken( é</p>
@code { int First() => Second(); int Second() => 2; }
@if (true) { <div>@Second()"#);
    check_uses(
        &project,
        expect![[r#"
        Page.razor:1 Page calls Page.razor::Page.First (self)
        Page.razor:2 Page.First calls Page.razor::Page.Second (self)
        Page.razor:3 Page calls Page.razor::Page.Second (self)
    "#]],
    );
}

#[test]
fn only_an_unpublished_project_is_part_of_the_application() {
    check_dead(
        r#"
=== web/Web.csproj
<Project Sdk="Microsoft.NET.Sdk.Web"><ItemGroup>
<ProjectReference Include="..\core\Core.csproj" /><ProjectReference Include="..\kit\Kit.csproj" />
</ItemGroup></Project>
=== web/Program.cs
services.AddScoped<IMail, Mail>();
public class HomeController : Controller {
    public void Index(IMail mail) => mail.Send();
    private void Forgotten() { }
}
=== core/Core.csproj
<Project Sdk="Microsoft.NET.Sdk"></Project>
=== core/Mail.cs
public interface IMail { void Send(); }
public class Mail : IMail { public void Send() { } public void Resend() { } }
=== kit/Kit.csproj
<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><PackageId>Kit</PackageId></PropertyGroup></Project>
=== kit/Kit.cs
public class Kit { public void Offered() { } }"#,
        expect![[r#"
            core/Mail.cs:2 Mail.Resend
            web/Program.cs:4 HomeController.Forgotten
        "#]],
    );
}

#[test]
fn a_message_reaches_its_own_handler() {
    check_edges(
        r#"
=== Messages.cs
using MediatR;
class Add { public record Command : IRequest; class Handler : IRequestHandler<Command> { public Task Handle(Command it) => null; } }
class Drop { public record Command : IRequest; class Handler : IRequestHandler<Command> { public Task Handle(Command it) => null; } }
record Paid : INotification;
class Receipt : INotificationHandler<Paid> { public Task Handle(Paid it) => null; }
=== Sender.cs
class Sender(IMediator mediator, Socket socket) {
    Task Run(IRequest request) => mediator.Send(request);
    void Direct(Add.Command command) => mediator.Send(command);
    void Wrapped(Drop.Command command) => Run(command);
    void Now() => mediator.Publish(new Paid());
    void Later(List<object> events) => events.Add(new Paid());
    void Decoy(Add.Command command) => socket.Send(command);
}"#,
        expect![[r#"
            Sender.cs:3 Sender.Direct calls Messages.cs::Add.Handler.Handle (framework:mediatr)
            Sender.cs:4 Sender.Wrapped calls Messages.cs::Drop.Handler.Handle (framework:mediatr)
            Sender.cs:5 Sender.Now calls Messages.cs::Receipt.Handle (framework:mediatr)
            Sender.cs:6 Sender.Later calls Messages.cs::Receipt.Handle (framework:mediatr), possible
        "#]],
    );
}

#[test]
fn queries_keep_their_types() {
    check_uses(
        r#"
=== Model.cs
using Microsoft.EntityFrameworkCore;
class Line { public int Price { get; set; } }
class Cart { public List<Line> Lines { get; set; } public void Pay() { } public int Id { get; set; } }
class Decoy { public int Price { get; set; } public void Pay() { } }
class Db : DbContext { public DbSet<Cart> Carts => Set<Cart>(); }
=== Queries.cs
class Queries(Db db) : IEntityTypeConfiguration<Cart> {
    async Task Found() => (await db.Carts.FindAsync(1)).Pay();
    async Task First(CancellationToken stop) {
        var cart = await db.Set<Cart>().AsNoTracking().Include(it => it.Lines)
            .ThenInclude(it => it.Price)
            .FirstOrDefaultAsync(it => it.Id == 1, stop);
        cart.Pay();
        foreach (var each in await db.Carts.Where(it => true).ToListAsync()) each.Pay();
    }
    public void Configure(EntityTypeBuilder<Cart> builder) => builder.HasKey(it => it.Id);
}"#,
        expect![[r#"
            Queries.cs:2 Queries.Found read Model.cs::Db.Carts (declared_type)
            Queries.cs:2 Queries.Found calls Model.cs::Cart.Pay (inferred_type)
            Queries.cs:4 Queries.First read Model.cs::Cart.Lines (inferred_type)
            Queries.cs:5 Queries.First read Model.cs::Line.Price (inferred_type)
            Queries.cs:6 Queries.First read Model.cs::Cart.Id (inferred_type)
            Queries.cs:7 Queries.First calls Model.cs::Cart.Pay (inferred_type)
            Queries.cs:8 Queries.First read Model.cs::Db.Carts (declared_type)
            Queries.cs:8 Queries.First calls Model.cs::Cart.Pay (inferred_type)
            Queries.cs:10 Queries.Configure read Model.cs::Cart.Id (inferred_type)
        "#]],
    );
}

#[test]
fn xaml_names_handlers_and_bound_properties() {
    check_uses(
        r#"
=== Main.xaml
<Page x:Class="Shop.Main" xmlns:shop="clr-namespace:Shop">
  <Button x:Name="save" Content="Open" Click="Save" ToolTip="{Binding Total}" />
  <Grid x:DataType="shop:Cart">
    <shop:Gauge x:Name="gauge" Level="{Binding Path=Total, Mode=OneWay}" />
    <Button Command="{Binding PayCommand}" />
  </Grid>
</Page>
=== Main.xaml.cs
namespace Shop;
partial class Main {
    void Save(object sender, EventArgs it) => gauge.Reset();
    void Open(object sender, EventArgs it) { }
}
class Gauge { public int Level { get; set; } public void Reset() { } }
class Cart { public int Total { get; set; } [RelayCommand] Task PayAsync() => null; }
class Order { public int Total { get; set; } }"#,
        expect![[r#"
            Main.xaml:2 Main calls Main.xaml.cs::Main.Save (framework:xaml)
            Main.xaml:2 Main read Main.xaml.cs::Cart.Total (framework:xaml), possible
            Main.xaml:2 Main read Main.xaml.cs::Order.Total (framework:xaml), possible
            Main.xaml:4 Main write Main.xaml.cs::Gauge.Level (declared_type)
            Main.xaml:4 Main read Main.xaml.cs::Cart.Total (framework:xaml)
            Main.xaml:5 Main read Main.xaml.cs::Cart.PayAsync (framework:xaml)
            Main.xaml.cs:3 Main.Save read Main.xaml::Main.gauge (self)
            Main.xaml.cs:3 Main.Save calls Main.xaml.cs::Gauge.Reset (declared_type)
        "#]],
    );
}

#[test]
fn a_service_does_not_see_the_code_of_another() {
    check_uses(
        r#"
=== carts/Carts.csproj
<Project Sdk="Microsoft.NET.Sdk.Web"></Project>
=== carts/Program.cs
using Carts;
var builder = WebApplication.CreateBuilder(args);
builder.AddServices();
builder.Services.AddClock();
builder.Build().Services.GetRequiredService<Store>().Open();
=== carts/Setup.cs
namespace Carts;
public static class Setup { public static void AddServices(this IHostApplicationBuilder it) { } }
public class Store { public void Open() { } }
=== carts/Clock.cs
namespace Microsoft.Extensions.DependencyInjection;
static class Clock { public static void AddClock(this IServiceCollection it) { } }
=== mail/Mail.csproj
<Project Sdk="Microsoft.NET.Sdk.Web"></Project>
=== mail/Setup.cs
public static class Setup { public static void AddServices(this IHostApplicationBuilder it) { } }
public class Store { public void Open() { } }"#,
        expect![[r#"
            carts/Program.cs:3 <module> calls carts/Setup.cs::Setup.AddServices (extension)
            carts/Program.cs:4 <module> calls carts/Clock.cs::Clock.AddClock (extension)
            carts/Program.cs:5 <module> calls carts/Setup.cs::Store.Open (inferred_type)
        "#]],
    );
}
