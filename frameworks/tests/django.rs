use expect_test::expect;

use crate::check::{check_dead, check_dependents, check_edges, check_routes, check_uses};

#[test]
fn patterns_are_composed_as_the_list_grows() {
    check_routes(
        r#"
=== site/settings.py
import os
ROOT_URLCONF = "shop.root"
PREFIX = os.getenv("PREFIX", "")
MIDDLEWARE = ["django.middleware.common.CommonMiddleware"]
=== shop/root.py
from django.conf import settings
from django.conf.urls.i18n import i18n_patterns
from django.contrib import admin
from django.urls import include, path, re_path
from shop import views
urlpatterns = [re_path(r"^old/(?:page-(?P<n>\d+)/)?$", views.home, name="old")]
urlpatterns = [path("", include((urlpatterns, "legacy")))]
urlpatterns += i18n_patterns(path("about/", views.home))
urlpatterns.append(path("admin/", admin.site.urls))
urlpatterns.extend([path("carts/", include("shop.urls", namespace="v1"))])
if settings.PREFIX:
    urlpatterns = [path(settings.PREFIX, include(urlpatterns))]
=== shop/urls.py
from django.contrib.auth.decorators import login_required
from django.urls import path
from . import views
app_name = "carts"
extra = [path("<int:pk>/pay", views.staff_only(login_required(views.pay)), name="pay")]
urlpatterns = [*extra, path("<int:pk>/", views.Cart.as_view(), name="cart")]
=== shop/views.py
from django.shortcuts import redirect
from django.views.decorators.http import require_POST
from django.views.generic import DetailView
def staff_only(view):
    def inner(request): return view(request)
    return inner
def home(request): ...
@require_POST
def pay(request, pk):
    return redirect("v1:cart", pk)
class Cart(DetailView):
    def post(self, request, pk): ...
=== shop/decoy.py
def path(route, view): ...
urlpatterns = [path("never/", print)]
=== reviews/urls.py
from django.urls import path, reverse
app_name = "reviews"
def latest(request): return reverse("reviews:latest")
urlpatterns = [path("latest/", latest, name="latest")]
=== tests/test_shop.py
from django.test import TestCase
from django.urls import reverse
from shop.root import urlpatterns as base
urlpatterns = base + []
class Shop(TestCase):
    def test_cart(self):
        url = reverse("v1:cart", args=[1])
        self.client.post(url + "?next=1")
    def test_old(self, cache):
        self.client.get("/old/page-2/")
        cache.get("/old/")
        reverse("gone")
"#,
        expect![[r#"
            ANY /{?}/latest/ -> reviews/urls.py::latest as reviews:latest
              from reviews/urls.py:3 latest
            ANY /old/ -> shop/views.py::home as legacy:old
            ANY /old/page-{n}/ -> shop/views.py::home as legacy:old
              from tests/test_shop.py:10 Shop.test_old
            ANY /{language}/about/ -> shop/views.py::home
            ANY /admin/{?} -> ?
            POST /carts/{pk}/pay -> shop/views.py::pay as v1:pay behind shop/views.py::staff_only
            GET /carts/{pk}/ -> shop/views.py::Cart as v1:cart
              from shop/views.py:10 pay
            POST /carts/{pk}/ -> shop/views.py::Cart.post as v1:cart
              from shop/views.py:10 pay
              from tests/test_shop.py:7 Shop.test_cart
            unmatched ANY gone from tests/test_shop.py:12 Shop.test_old
        "#]],
    );
}

const API: &str = r#"
=== shop/settings.py
ROOT_URLCONF = "shop.urls"
MIDDLEWARE = ["shop.checks.Timing"]
REST_FRAMEWORK = {"DEFAULT_PERMISSION_CLASSES": ["shop.checks.IsMember"]}
=== shop/checks.py
from rest_framework.permissions import BasePermission
class Timing:
    def __call__(self, request): ...
class IsMember(BasePermission):
    def has_permission(self, request, view): ...
class IsOwner(BasePermission): ...
=== shop/models.py
from django.db import models
class Cart(models.Model):
    total = models.IntegerField()
    note = models.TextField()
=== shop/api.py
from rest_framework import serializers, viewsets
from rest_framework.decorators import action, api_view
from shop.checks import IsOwner
from shop.models import Cart
class CartSerializer(serializers.ModelSerializer):
    note = serializers.SerializerMethodField()
    class Meta:
        model = Cart
        fields = ["total", "note"]
    def get_note(self, obj): ...
class Carts(viewsets.ReadOnlyModelViewSet):
    queryset = Cart.objects.all()
    serializer_class = CartSerializer
    @action(detail=True, methods=["post"], permission_classes=[IsOwner])
    def check_out(self, request, pk):
        return self.get_serializer()
    @action(detail=False, url_path="open")
    def unpaid(self, request): ...
@api_view(["PUT"])
def rates(request): ...
=== shop/urls.py
from django.urls import include, path
from rest_framework.routers import SimpleRouter
from shop import api
router = SimpleRouter(trailing_slash=False)
router.register("carts", api.Carts)
urlpatterns = [path("api/", include(router.urls)), path("rates", api.rates)]
"#;

#[test]
fn a_router_gives_the_routes_of_a_viewset() {
    check_routes(
        API,
        expect![[r#"
        POST /api/carts/{pk}/check_out -> shop/api.py::Carts.check_out as cart-check-out behind shop/checks.py::Timing behind shop/checks.py::IsOwner
        GET /api/carts/open -> shop/api.py::Carts.unpaid as cart-unpaid behind shop/checks.py::Timing behind shop/checks.py::IsMember
        GET /api/carts -> shop/api.py::Carts as cart-list behind shop/checks.py::Timing behind shop/checks.py::IsMember
        GET /api/carts/{pk} -> shop/api.py::Carts as cart-detail behind shop/checks.py::Timing behind shop/checks.py::IsMember
        PUT /rates -> shop/api.py::rates behind shop/checks.py::Timing behind shop/checks.py::IsMember
    "#]],
    );
}

#[test]
fn a_field_reaches_the_handlers_that_serialise_it() {
    check_dependents(
        "Cart.total",
        API,
        expect![[r#"
        shop/api.py:9 CartSerializer
        shop/api.py:13 Carts.serializer_class
        shop/api.py:11 Carts
        shop/api.py:16 Carts.check_out
        shop/urls.py:5 <module>
    "#]],
    );
    check_dependents("Cart.note", API, expect![""]);
}

#[test]
fn ninja_routers_are_mounted_through_a_pattern() {
    check_routes(
        r#"
=== shop/settings.py
ROOT_URLCONF = "shop.urls"
=== shop/carts.py
from ninja import Router
router = Router()
@router.get("/{int:id}")
def read(request, id): ...
=== shop/urls.py
from django.urls import path
from ninja import NinjaAPI
api = NinjaAPI(version="2")
api.add_router("/carts/", "shop.carts.router")
@api.post("/ping")
def ping(request): ...
urlpatterns = [path("api/", api.urls)]
"#,
        expect![[r#"
            GET /api/carts/{id} -> shop/carts.py::read as api-2:read
            POST /api/ping -> shop/urls.py::ping as api-2:ping
        "#]],
    );
}

const MODELS: &str = r#"
=== requirements.txt
django
=== shop/settings.py
INSTALLED_APPS = ["shop"]
AUTH_USER_MODEL = "shop.Buyer"
=== shop/models.py
from django.conf import settings
from django.db import models
class Buyer(models.Model):
    name = models.TextField()
    def greet(self): ...
class Carts(models.QuerySet):
    def unpaid(self): return self.filter(paid=False)
class Cart(models.Model):
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, related_name="carts")
    paid = models.BooleanField()
    objects = Carts.as_manager()
    def pay(self): ...
class Line(models.Model):
    cart = models.ForeignKey("Cart")
    price = models.IntegerField()
"#;

#[test]
fn rows_keep_their_model() {
    let views = r#"=== shop/views.py
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from shop.models import Cart, Line
def every() -> QuerySet: return Cart.objects.all()
def show(request, prices):
    request.user.greet()
    for cart in request.user.carts.unpaid(): cart.pay()
    get_object_or_404(Line).cart.owner_id
    every().first().line_set.get().price
    prices.first().pay
"#;
    check_uses(
        &format!("{MODELS}{views}"),
        expect![[r#"
        shop/models.py:7 Carts.unpaid read shop/models.py::Cart.paid (framework:django)
        shop/models.py:9 Cart.owner read shop/settings.py::AUTH_USER_MODEL (framework:django)
        shop/views.py:4 every read shop/models.py::Cart.objects (static)
        shop/views.py:6 show calls shop/models.py::Buyer.greet (inferred_type)
        shop/views.py:7 show read shop/models.py::Cart.owner (framework:django)
        shop/views.py:7 show calls shop/models.py::Carts.unpaid (framework:django)
        shop/views.py:7 show calls shop/models.py::Cart.pay (inferred_type)
        shop/views.py:8 show read shop/models.py::Line.cart (inferred_type)
        shop/views.py:8 show read shop/models.py::Cart.owner (framework:django)
        shop/views.py:9 show calls shop/views.py::every (scope)
        shop/views.py:9 show read shop/models.py::Line.cart (framework:django)
        shop/views.py:9 show read shop/models.py::Line.price (inferred_type)
    "#]],
    );
}

#[test]
fn lookups_name_fields() {
    let queries = r#"=== shop/queries.py
from django.db.models import F, Q, Value
from shop.models import Buyer, Cart, Line
def find(cart: Cart, unknown, options: dict):
    wanted = Q(cart__owner__name__iexact="paid")
    wanted |= Q(price__lt=F("price"))
    Line.objects.filter(wanted).order_by("-price").annotate(label=Value("price"))
    Buyer.objects.values("carts__paid")
    Line(cart_id=1)
    cart.save(update_fields=["paid"])
    unknown.filter(price=1)
    options.update(paid=True)
"#;
    check_edges(
        &format!("{MODELS}{queries}"),
        expect![[r#"
        shop/models.py:7 Carts.unpaid read shop/models.py::Cart.paid (framework:django)
        shop/models.py:9 Cart.owner read shop/settings.py::AUTH_USER_MODEL (framework:django)
        shop/models.py:14 Line.cart type shop/models.py::Cart (framework:django)
        shop/queries.py:4 find read shop/models.py::Line.cart (framework:django)
        shop/queries.py:4 find read shop/models.py::Cart.owner (framework:django)
        shop/queries.py:4 find read shop/models.py::Buyer.name (framework:django)
        shop/queries.py:5 find read shop/models.py::Line.price (framework:django)
        shop/queries.py:5 find read shop/models.py::Line.price (framework:django)
        shop/queries.py:6 find read shop/models.py::Line.price (framework:django)
        shop/queries.py:7 find read shop/models.py::Cart.owner (framework:django)
        shop/queries.py:7 find read shop/models.py::Cart.paid (framework:django)
        shop/queries.py:8 find write shop/models.py::Line.cart (framework:django)
        shop/queries.py:9 find write shop/models.py::Cart.paid (framework:django)
        shop/queries.py:10 find read shop/models.py::Line.price (framework:django), possible
    "#]],
    );
}

#[test]
fn signals_and_commands_reach_their_code() {
    let wiring = r#"=== shop/signals.py
from django.db.models.signals import post_save
from django.dispatch import Signal, receiver
from shop.models import Cart, Line
paid = Signal()
refunded = Signal()
@receiver(paid)
def thank(sender): ...
def apologise(sender): ...
refunded.connect(apologise)
@receiver(post_save, sender=Line)
def recount(sender): ...
def pay(cart: Cart):
    paid.send(sender=Cart)
    cart.save()
    Line.objects.create()
=== shop/management/commands/sweep.py
from django.core.management import BaseCommand, call_command
class Command(BaseCommand):
    def handle(self): ...
def nightly(): call_command("sweep")
"#;
    check_edges(
        &format!("{MODELS}{wiring}"),
        expect![[r#"
        shop/management/commands/sweep.py:4 nightly calls shop/management/commands/sweep.py::Command.handle (framework:django)
        shop/models.py:7 Carts.unpaid read shop/models.py::Cart.paid (framework:django)
        shop/models.py:9 Cart.owner read shop/settings.py::AUTH_USER_MODEL (framework:django)
        shop/models.py:14 Line.cart type shop/models.py::Cart (framework:django)
        shop/signals.py:13 pay calls shop/signals.py::thank (framework:django)
        shop/signals.py:15 pay calls shop/signals.py::recount (framework:django)
    "#]],
    );
}

const APP: &str = r#"
=== manage.py
from django.core.management import execute_from_command_line
execute_from_command_line()
=== pyproject.toml
[project]
name = "shop"
dependencies = ["django", "allauth"]
=== shop/settings.py
ROOT_URLCONF = "shop.urls"
AUTHENTICATION_BACKENDS = ["shop.backends.ByToken"]
=== shop/backends.py
class Base:
    def get_user(self, id): ...
class ByToken(Base): ...
=== shop/models.py
from django.db import models
class Cart(models.Model):
    def get_absolute_url(self): ...
    def forgotten(self): ...
    @property
    def is_open(self): ...
    @property
    def weight(self): ...
=== shop/schemas.py
from rest_framework import serializers
class Parcel(serializers.Serializer):
    weight = serializers.IntegerField()
=== shop/views.py
from allauth.account.views import LoginView
from django import forms
from django.contrib.auth.decorators import login_required
from django.views.generic import FormView
class Order(forms.Form):
    def clean_total(self): ...
class Spare(forms.Form): ...
class Checkout(FormView):
    form_class = Order
    def form_valid(self, form): review(form)
    def unused(self): ...
class Login(LoginView):
    def get_authenticated_redirect_url(self): ...
def review(request): return request.is_open
@login_required
def unrouted(request): ...
=== shop/urls.py
from django.urls import path
from shop import schemas, views
print(schemas.Parcel)
urlpatterns = [path("", views.Checkout.as_view()), path("login", views.Login.as_view())]
"#;

#[test]
fn an_application_keeps_only_what_django_can_call() {
    check_dead(
        &format!("{APP}=== shop/wsgi.py\n"),
        expect![[r#"
        shop/models.py:4 Cart.forgotten
        shop/views.py:7 Spare
        shop/views.py:11 Checkout.unused
        shop/views.py:16 unrouted
    "#]],
    );
}

#[test]
fn a_package_with_only_a_manage_script_stays_a_library() {
    check_dead(APP, expect![""]);
}

#[test]
fn an_unpacked_wheel_is_a_library() {
    check_dead(
        r#"
=== kit-1.0.dist-info/WHEEL
Wheel-Version: 1.0
=== kit/__init__.py
=== kit/__main__.py
print()
=== kit/checks.py
def offered(): ...
def _unused(): ...
"#,
        expect![[r#"
            kit/checks.py:2 _unused
        "#]],
    );
}

#[test]
fn factories_write_the_fields_of_their_model() {
    check_edges(
        r#"
=== shop/models.py
from django.db import models
class Cart(models.Model):
    total = models.IntegerField()
    note = models.TextField()
=== shop/tests/test_cart.py
import factory
from model_bakery import baker
from shop.models import Cart
class CartFactory(factory.django.DjangoModelFactory):
    class Meta:
        model = Cart
    note = "new"
class OtherFactory:
    pass
def test_baker():
    baker.make("shop.Cart", total=3)
def test_factory():
    CartFactory(total=3)
    Cart.objects.all()
    CartFactory.create_batch(2, total=4)[0].save(update_fields=["note"])
def test_decoys(oven):
    oven.make("shop.Cart", total=3)
    OtherFactory(total=3)
"#,
        expect![[r#"
            shop/tests/test_cart.py:7 CartFactory write shop/models.py::Cart.note (framework:django)
            shop/tests/test_cart.py:11 test_baker write shop/models.py::Cart.total (framework:django)
            shop/tests/test_cart.py:13 test_factory write shop/models.py::Cart.total (framework:django)
            shop/tests/test_cart.py:15 test_factory write shop/models.py::Cart.total (framework:django)
            shop/tests/test_cart.py:15 test_factory write shop/models.py::Cart.note (framework:django)
        "#]],
    );
}

const PAGES: &str = r#"
=== urls.py
from django.urls import path
from django.views.generic import TemplateView, View
class Cart(View):
    def get(self, request): ...
    def post(self, request): ...
urlpatterns = [
    path("faq/", TemplateView.as_view(template_name="faq.html"), name="faq"),
    path("cart/", Cart.as_view(), name="cart"),
]
=== settings.py
import jinja2
ROOT_URLCONF = "urls"
=== templates/faq.html
<a href="{% url 'cart' %}">Cart</a>
<form method="post" action="{% url 'cart' %}"></form>
<p data-url="{% url 'cart' %}"></p>
=== tests/test_pages.py
from test_plus import TestCase
def test_faq(tp):
    tp.client.get(tp.reverse("faq"))
def test_decoy(names):
    names.reverse("faq")
    names.get("faq")
class CartTest(TestCase):
    def test_post(self):
        self.post("cart")
"#;

#[test]
fn a_template_is_the_handler_of_a_view_that_the_project_does_not_derive() {
    check_routes(
        PAGES,
        expect![[r#"
        GET /faq/ -> templates/faq.html::<module> as faq
          from tests/test_pages.py:3 test_faq
        GET /cart/ -> urls.py::Cart.get as cart
          from templates/faq.html:1 <links>
          from templates/faq.html:3 <links>
        POST /cart/ -> urls.py::Cart.post as cart
          from templates/faq.html:2 <links>
          from templates/faq.html:3 <links>
          from tests/test_pages.py:9 CartTest.test_post
    "#]],
    );
}

#[test]
fn a_name_in_a_link_or_a_test_leads_to_the_handler_of_its_method() {
    check_edges(
        PAGES,
        expect![[r#"
        templates/faq.html:1 <links> link urls.py::Cart.get (framework:django)
        templates/faq.html:2 <links> link urls.py::Cart.post (framework:django)
        templates/faq.html:3 <links> link urls.py::Cart.get (framework:django)
        templates/faq.html:3 <links> link urls.py::Cart.post (framework:django)
        tests/test_pages.py:3 test_faq calls templates/faq.html::<module> (framework:django)
        tests/test_pages.py:9 CartTest.test_post calls urls.py::Cart.post (framework:django)
        urls.py:7 urlpatterns calls templates/faq.html::<module> (framework:django)
    "#]],
    );
}
