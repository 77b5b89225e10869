use expect_test::expect;

use crate::check::{check_dead, check_dependents, check_edges, check_routes};

const BOOKS: &str = r#"
=== shop/models.py
class Author:
    def full_name(self): ...
class Book:
    title: str
    author: Author
    def reviews(self) -> list["Review"]: ...
    @property
    def price(self): ...
class Review:
    stars: int
class Film:
    title: str
    def trailer(self): ..."#;

#[test]
fn a_context_gives_its_types_to_a_template_and_to_those_that_it_includes() {
    let project = r#"
=== shop/views.py
from django.shortcuts import render
from .models import Book, Film, Review
def detail(request, book: Book):
    context = {"book": book}
    context["film"] = Film()
    context.update(best=Review())
    return render_page(request, context)
def render_page(request, context):
    return render(request, "shop/detail.html", context)
=== shop/templates/shop/detail.html
{% extends "base.html" %}
<h1 title="{{ book.title|default:"none" }}">é {{ book.author.full_name }}</h1>
{% for book in book.reviews %}{{ book.stars }} {{ book.title }}{% endfor %}
{% with cost=book.price %}{% include "shop/card.html" with item=film only %}{% endwith %}
{# {{ book.price }} #}{% comment %}{{ book.price }}{% endcomment %}
{% if broken.
=== shop/templates/shop/card.html
{{ item.title }} {{ book.title }}
=== templates/base.html
{% block body %}{{ best.stars }}{% endblock %}
=== templates/other/base.html
{% block body %}{{ best.stars }}{% endblock %}"#;
    check_edges(
        &format!("{BOOKS}{project}"),
        expect![[r#"
        shop/templates/shop/card.html:1 <module> read shop/models.py::Film.title (framework:django)
        shop/templates/shop/detail.html:1 <module> calls templates/base.html::<module> (framework:django)
        shop/templates/shop/detail.html:2 <module> read shop/models.py::Book.title (framework:django)
        shop/templates/shop/detail.html:2 <module> read shop/models.py::Book.author (framework:django)
        shop/templates/shop/detail.html:2 <module> calls shop/models.py::Author.full_name (framework:django)
        shop/templates/shop/detail.html:3 <module> calls shop/models.py::Book.reviews (framework:django)
        shop/templates/shop/detail.html:3 <module> read shop/models.py::Review.stars (framework:django)
        shop/templates/shop/detail.html:4 <module> read shop/models.py::Book.price (framework:django)
        shop/templates/shop/detail.html:4 <module> calls shop/templates/shop/card.html::<module> (framework:django)
        shop/views.py:9 render_page calls shop/templates/shop/detail.html::<module> (framework:django)
        templates/base.html:1 <module> read shop/models.py::Review.stars (framework:django)
    "#]],
    );
    check_dependents(
        "Film.title",
        &format!("{BOOKS}{project}"),
        expect![[r#"
        shop/templates/shop/card.html:1 <module>
        shop/templates/shop/detail.html:4 <module>
        shop/views.py:9 render_page
        shop/views.py:7 detail
    "#]],
    );
}

#[test]
fn generic_views_name_their_objects_and_their_templates() {
    let project = r#"
=== shop/views.py
from django.views.generic import DetailView, ListView
from .models import Book, Film
class Books(ListView):
    model = Book
class Feature(DetailView):
    queryset = Film.objects.filter(shown=True)
    template_name = "feature.html"
    context_object_name = "feature"
    def get_context_data(self, **kwargs):
        context = super().get_context_data(**kwargs)
        context["novel"] = Book()
        return context
    def heading(self): ...
=== shop/templates/shop/book_list.html
{% for it in book_list %}{{ it.title }}{% endfor %}
{{ object_list.0.price }}
=== shop/templates/feature.html
{{ feature.title }} {{ film.trailer }}
{{ novel.title }} {{ view.heading }}"#;
    check_edges(
        &format!("{BOOKS}{project}"),
        expect![[r#"
            shop/templates/feature.html:1 <module> read shop/models.py::Film.title (framework:django)
            shop/templates/feature.html:2 <module> read shop/models.py::Book.title (framework:django)
            shop/templates/feature.html:2 <module> calls shop/views.py::Feature.heading (framework:django)
            shop/templates/shop/book_list.html:1 <module> read shop/models.py::Book.title (framework:django)
            shop/templates/shop/book_list.html:2 <module> read shop/models.py::Book.price (framework:django)
            shop/views.py:3 Books calls shop/templates/shop/book_list.html::<module> (framework:django)
            shop/views.py:3 Books read shop/views.py::Books.model (framework:django)
            shop/views.py:5 Feature read shop/views.py::Feature.queryset (framework:django)
            shop/views.py:5 Feature read shop/views.py::Feature.template_name (framework:django)
            shop/views.py:5 Feature read shop/views.py::Feature.context_object_name (framework:django)
            shop/views.py:5 Feature calls shop/views.py::Feature.get_context_data (framework:django)
            shop/views.py:7 Feature calls shop/templates/feature.html::<module> (framework:django)
            shop/views.py:7 Feature.template_name calls shop/templates/feature.html::<module> (framework:django)
        "#]],
    );
}

#[test]
fn tags_and_filters_are_sure_where_they_are_loaded() {
    let project = r#"
=== shop/templatetags/shelf.py
from django import template
from shop.models import Book, Film
register = template.Library()
@register.filter(name="money")
def format_money(value): ...
@register.simple_tag
def newest() -> Film: ...
@register.inclusion_tag("cover.html")
def cover(book: Book):
    return {"shown": book}
=== templates/cover.html
{% load shelf %}{{ shown.price|money }}
{% newest as film %}{{ film.title }}
=== templates/other.html
{% cover it %}"#;
    check_edges(
        &format!("{BOOKS}{project}"),
        expect![[r#"
        shop/templatetags/shelf.py:8 cover calls templates/cover.html::<module> (framework:django)
        templates/cover.html:1 <module> read shop/models.py::Book.price (framework:django)
        templates/cover.html:1 <module> calls shop/templatetags/shelf.py::format_money (framework:django)
        templates/cover.html:2 <module> calls shop/templatetags/shelf.py::newest (framework:django)
        templates/cover.html:2 <module> read shop/models.py::Film.title (framework:django)
        templates/other.html:1 <module> calls shop/templatetags/shelf.py::cover (framework:django), possible
    "#]],
    );
}

#[test]
fn jinja_passes_types_into_macros() {
    let project = r#"
=== shop/app.py
from flask import Flask, render_template
from .models import Book
app = Flask(__name__)
@app.template_filter("shout")
def upper(text): ...
def index(books: list[Book]):
    return render_template("index.j2", books=books)
=== shop/templates/index.j2
{% import "rows.j2" as rows %}
{% set top = books|first %}{{ top.title|shout }}
{% for book in books if book.price %}{{ rows.row(book.reviews()[0]) }}{% endfor %}
=== shop/templates/rows.j2
{% macro row(review) %}{{ review.stars }}{% endmacro %}
{% macro other(review) %}{{ review.stars }}{% endmacro %}"#;
    check_edges(
        &format!("{BOOKS}{project}"),
        expect![[r#"
        shop/app.py:7 index calls shop/templates/index.j2::<module> (framework:jinja)
        shop/templates/index.j2:1 <module> calls shop/templates/rows.j2::<module> (framework:jinja)
        shop/templates/index.j2:2 <module> read shop/models.py::Book.title (framework:jinja)
        shop/templates/index.j2:2 <module> calls shop/app.py::upper (framework:jinja)
        shop/templates/index.j2:3 <module> read shop/models.py::Book.price (framework:jinja)
        shop/templates/index.j2:3 <module> calls shop/models.py::Book.reviews (framework:jinja)
        shop/templates/rows.j2:1 <module> read shop/models.py::Review.stars (framework:jinja)
    "#]],
    );
}

#[test]
fn a_word_that_may_mean_something_else_keeps_its_namesakes_alive() {
    check_dead(
        r#"
=== main.py
from django.shortcuts import render
class _Book:
    def _cover(self): ...
    def _spine(self): ...
    def _blurb(self): ...
class _Film:
    def _cover(self): ...
    def _spine(self): ...
    def _blurb(self): ...
render(None, "a.html", {"item": _Book(), "book": _Book()})
render(None, "a.html", {"item": load(), "book": _Book()})
_Film()
=== templates/a.html
{{ item._cover }}
{{ book._spine }} {{ other._spine }}
{{ book._blurb }}"#,
        expect![[r#"
            main.py:9 _Film._blurb
        "#]],
    );
}

#[test]
fn links_and_forms_are_requests() {
    check_routes(
        r#"
=== app.py
from fastapi import FastAPI
app = FastAPI()
@app.get("/carts/{id}")
def show(id): ...
@app.post("/carts/{id}")
def save(id): ...
@app.delete("/carts/{id}")
def drop(id): ...
=== templates/cart.html
<a href="/carts/{{ cart.id }}">Cart</a> <a href="/elsewhere">No route</a>
<form action="/carts/7" method="post">
<button hx-delete="/carts/7">
<a href="https://example.com/carts/7">Remote</a> <!-- <a href="/carts/7"> -->
=== templates/other.html
<a th:href="@{/carts/{id}(id=${cart.id})}">Cart</a>"#,
        expect![[r#"
            GET /carts/{id} -> app.py::show as show
              from templates/cart.html:1 <links>
              from templates/other.html:1 <links>
            POST /carts/{id} -> app.py::save as save
              from templates/cart.html:2 <links>
            DELETE /carts/{id} -> app.py::drop as drop
              from templates/cart.html:3 <links>
        "#]],
    );
}

#[test]
fn thymeleaf_reads_a_model_through_getters() {
    let project = r#"
=== src/main/java/zoo/Pet.java
package zoo;
import java.util.List;
public class Pet {
    private String name;
    private int age;
    public String getName() { return name; }
    public boolean isTame() { return true; }
    public List<Meal> getMeals() { return null; }
}
=== src/main/java/zoo/Meal.java
package zoo;
public record Meal(String name) {}
=== src/main/java/zoo/Pets.java
package zoo;
import org.springframework.stereotype.Controller;
@Controller
class Pets {
    static final String FORM = "pets/form";
    @ModelAttribute("favourite")
    Meal meal() { return null; }
    String edit(@Valid Pet pet) { return pet.isTame() ? FORM : "redirect:/pets"; }
    String show(Model model) { model.addAttribute("shown", new Pet()); return "pets/show"; }
    @ResponseBody
    String raw() { return "pets/show"; }
}
=== src/main/resources/templates/pets/form.html
<form th:object="${pet}"><input th:field="*{name}">
<p th:text="${meal.name}" th:each="meal, state : *{meals}"></p>
</form>
<p th:text="*{name} + ${meal.name}">[[${favourite.name}]]</p>
=== src/main/resources/templates/pets/show.html
<div th:replace="~{parts :: card(${shown})}"></div>
=== src/main/resources/templates/parts.html
<div th:fragment="card(it)" th:if="${it.tame and it.age > 1}"></div>"#;
    check_edges(
        project,
        expect![[r#"
        src/main/java/zoo/Pets.java:8 Pets.edit calls src/main/resources/templates/pets/form.html::<module> (framework:thymeleaf)
        src/main/java/zoo/Pets.java:9 Pets.show calls src/main/resources/templates/pets/show.html::<module> (framework:thymeleaf)
        src/main/resources/templates/parts.html:1 <module> calls src/main/java/zoo/Pet.java::Pet.isTame (framework:thymeleaf)
        src/main/resources/templates/parts.html:1 <module> read src/main/java/zoo/Pet.java::Pet.age (framework:thymeleaf)
        src/main/resources/templates/pets/form.html:1 <module> calls src/main/java/zoo/Pet.java::Pet.getName (framework:thymeleaf)
        src/main/resources/templates/pets/form.html:2 <module> read src/main/java/zoo/Meal.java::Meal.name (framework:thymeleaf)
        src/main/resources/templates/pets/form.html:2 <module> calls src/main/java/zoo/Pet.java::Pet.getMeals (framework:thymeleaf)
        src/main/resources/templates/pets/form.html:4 <module> read src/main/java/zoo/Meal.java::Meal.name (framework:thymeleaf)
        src/main/resources/templates/pets/show.html:1 <module> calls src/main/resources/templates/parts.html::<module> (framework:thymeleaf)
    "#]],
    );
    check_dependents(
        "Pet.name",
        project,
        expect![[r#"
        src/main/java/zoo/Pet.java:6 Pet.getName
        src/main/resources/templates/pets/form.html:1 <module>
        src/main/java/zoo/Pets.java:8 Pets.edit
    "#]],
    );
}

const ANGULAR: &str = r#"
=== package.json
{"private": true, "dependencies": {"@angular/core": "19", "rxjs": "7"}}
=== src/main.ts
import { bootstrapApplication } from '@angular/platform-browser';
import { Shop } from './shop';
bootstrapApplication(Shop);
=== src/cart.ts
import { Injectable } from '@angular/core';
import { Observable } from 'rxjs';
export class Item { label() {} weight() {} }
@Injectable()
export class Cart {
  items: Item[] = [];
  last$: Observable<Item>;
  unused() {}
}
=== src/row.ts
import { Component, Input, Pipe, input, output } from '@angular/core';
import { Item } from './cart';
@Component({ selector: 'app-row', template: `
  <b (click)="open()">{{ item().label() }}</b>` })
export class Row {
  item = input.required<Item>();
  @Input() wide = false;
  gone = output();
  id = 0;
  open() {}
}
@Pipe({ name: 'money' })
export class Money { transform(value) {} }
@Component({ selector: 'app-orphan', template: '' })
export class Orphan {}
=== src/shop.ts
import { Component, inject } from '@angular/core';
import { Cart } from './cart';
@Component({ selector: 'app-shop', templateUrl: './shop.html' })
export class Shop {
  protected cart = inject(Cart);
  item = 0;
  ngOnInit() {}
  protected drop() {}
  forgotten() {}
}
=== src/shop.html
@for (item of cart.items; track item) {
  <app-row id="a" [item]="item" wide (gone)="drop()" />
}
<p *ngIf="cart.last$ | async as last">{{ last.weight() | money: item }}</p>
<!-- {{ cart.items }} -->"#;

#[test]
fn an_angular_template_uses_its_component_and_those_that_it_selects() {
    check_edges(
        ANGULAR,
        expect![[r#"
        src/row.ts:4 Row calls src/row.ts::Row.open (framework:angular)
        src/row.ts:4 Row read src/row.ts::Row.item (framework:angular)
        src/row.ts:4 Row calls src/cart.ts::Item.label (framework:angular)
        src/shop.html:1 <module> read src/shop.ts::Shop.cart (framework:angular)
        src/shop.html:1 <module> read src/cart.ts::Cart.items (framework:angular)
        src/shop.html:2 <module> instantiate src/row.ts::Row (framework:angular)
        src/shop.html:2 <module> write src/row.ts::Row.item (framework:angular)
        src/shop.html:2 <module> write src/row.ts::Row.wide (framework:angular)
        src/shop.html:2 <module> read src/row.ts::Row.gone (framework:angular)
        src/shop.html:2 <module> calls src/shop.ts::Shop.drop (framework:angular)
        src/shop.html:4 <module> read src/shop.ts::Shop.cart (framework:angular)
        src/shop.html:4 <module> read src/cart.ts::Cart.last$ (framework:angular)
        src/shop.html:4 <module> calls src/cart.ts::Item.weight (framework:angular)
        src/shop.html:4 <module> calls src/row.ts::Money.transform (framework:angular)
        src/shop.html:4 <module> read src/shop.ts::Shop.item (framework:angular)
        src/shop.ts:3 Shop calls src/shop.ts::Shop.ngOnInit (framework:angular)
        src/shop.ts:3 Shop calls src/shop.html::<module> (framework:angular)
    "#]],
    );
}

#[test]
fn what_no_angular_template_uses_is_dead() {
    check_dead(
        ANGULAR,
        expect![[r#"
        src/cart.ts:8 Cart.unused
        src/row.ts:15 Orphan
        src/shop.ts:9 Shop.forgotten
    "#]],
    );
}

#[test]
fn the_scripts_of_a_page_share_their_globals() {
    check_edges(
        r#"
=== site/index.html
<button onclick="save(); own(); form.reset()">Save</button>
<script src="/js/text.js?v=2"></script><script src="app.js"></script>
<script type="module" src="module.js"></script>
<script>
  function own() {} // reset()
  hidden();
</script>
=== site/app.js
function save() { pad(); }
function own() {}
function reset() {}
=== site/module.js
export function hidden() {}
=== static/js/text.js
function pad() {}
=== other/page.js
pad();"#,
        expect![[r#"
            site/app.js:1 save calls static/js/text.js::pad (framework:html)
            site/index.html:1 <module> calls site/app.js::save (framework:html)
            site/index.html:2 <module> value static/js/text.js::<module> (framework:html)
            site/index.html:2 <module> value site/app.js::<module> (framework:html)
            site/index.html:3 <module> value site/module.js::<module> (framework:html)
        "#]],
    );
}

#[test]
fn the_dot_of_a_go_template_follows_ranges_and_definitions() {
    check_edges(
        r#"
=== go.mod
module shop
=== main.go
package main
import ("html/template"; "github.com/gin-gonic/gin")
type Item struct { Name string }
func (i Item) Price() int { return 0 }
type Cart struct { Name string; Items []Item }
func money(n int) string { return "" }
var funcs = template.FuncMap{"money": money}
var page = template.Must(template.ParseFiles("templates/cart.tmpl"))
func cart(w any) { page.Execute(w, Cart{}) }
func item(c *gin.Context) { c.HTML(200, "item.html", gin.H{"item": &Item{}}) }
=== templates/cart.tmpl
{{ range $i, $it := .Items }}{{ .Name }}
{{ $.Name }} {{ template "row" $it }}
{{ else }}{{ .Name }}{{ end }}
{{/* .Items */}}
=== templates/parts.tmpl
{{ define "row" }}{{ .Price | money }}{{ end }}
=== templates/item.html
{{ with .item }}{{ printf "%s" .Name }}{{ end }}{{ .Name }}"#,
        expect![[r#"
            main.go:8 page calls templates/cart.tmpl::<module> (framework:go-templates)
            main.go:9 cart calls templates/cart.tmpl::<module> (framework:go-templates)
            main.go:10 item calls templates/item.html::<module> (framework:go-templates)
            templates/cart.tmpl:1 <module> read main.go::Cart.Items (framework:go-templates)
            templates/cart.tmpl:1 <module> read main.go::Item.Name (framework:go-templates)
            templates/cart.tmpl:2 <module> read main.go::Cart.Name (framework:go-templates)
            templates/cart.tmpl:2 <module> calls templates/parts.tmpl::<module> (framework:go-templates)
            templates/cart.tmpl:3 <module> read main.go::Cart.Name (framework:go-templates)
            templates/item.html:1 <module> read main.go::Item.Name (framework:go-templates)
            templates/parts.tmpl:1 <module> calls main.go::Item.Price (framework:go-templates)
            templates/parts.tmpl:1 <module> calls main.go::money (framework:go-templates)
        "#]],
    );
}

#[test]
fn a_link_depends_on_its_route_and_the_view_of_its_page_does_not() {
    check_dependents(
        "checkout",
        r#"
=== app.py
from fastapi import FastAPI
from fastapi.templating import Jinja2Templates
app = FastAPI()
templates = Jinja2Templates(directory="templates")
@app.get("/checkout")
def checkout(): ...
@app.get("/")
def home(request):
    return templates.TemplateResponse(request=request, name="home.html", context={})
=== templates/home.html
<a href="/checkout">Pay</a>"#,
        expect![[r#"
            templates/home.html:1 <links>
        "#]],
    );
}

#[test]
fn processors_unpacked_dictionaries_and_model_forms_add_to_a_context() {
    let project = r#"
=== settings.py
TEMPLATES = [{"OPTIONS": {"context_processors": ["shop.context_processors.featured"]}}]
=== shop/context_processors.py
from .models import Film
def featured(request):
    return {"film": Film(), "item": Film()}
=== shop/views.py
from django import forms, shortcuts
from .models import Book
class BookForm(forms.ModelForm):
    class Meta:
        model = Book
def edit(request):
    shared = {"item": Book()}
    return shortcuts.render(request, "edit.html", {**shared, "form": BookForm()})
=== templates/edit.html
{{ film.title }}
{{ item.title }}
{{ form.author.label }} {{ form.reviews }}"#;
    check_edges(
        &format!("{BOOKS}{project}"),
        expect![[r#"
            settings.py:1 TEMPLATES value shop/context_processors.py::featured (framework:django)
            shop/views.py:3 BookForm type shop/models.py::Book (framework:django)
            shop/views.py:8 edit calls templates/edit.html::<module> (framework:django)
            templates/edit.html:1 <module> read shop/models.py::Film.title (framework:django)
            templates/edit.html:2 <module> read shop/models.py::Book.title (framework:django)
            templates/edit.html:3 <module> read shop/models.py::Book.author (framework:django)
        "#]],
    );
}

#[test]
fn a_page_that_is_cut_anywhere_has_no_problem() {
    let html = kg_languages::named("html");
    for page in [
        r#"{% for é, b in c|d:"é" %}<a href="/é/{{ a.0 }}" x=é>{% macro m(a=[1]) %}{{ m({'a': b[1]}) }}"#,
        r#"{{ range $é, $b := .É }}{{ (f .A).B. | g }}{{ else with .C }}{{ template "é" . }}{{ end }}"#,
        r#"<é th:each="é : ${a[0]}" th:replace="~{é :: f(a=*{__${b}__})}"><a th:href="@{/é/{a}(a=1)}">[[${é}]]"#,
        r#"@let é = a!.b; @if (a; as é) {<a-b *c="let é of d" #e (f)="g('é\'')"/>}<script>/* é */ f() // é"#,
    ] {
        let cuts = page.char_indices().flat_map(|(at, _)| [&page[..at], &page[at..]]);
        for text in cuts {
            assert_eq!(kg_languages::extract(html, text).unwrap().problems, [], "{text}");
        }
        let deep =
            page.replace(['}', ')', ']'], "").repeat(2_000) + &"{{ (a[".repeat(20_000) + "}}";
        assert_eq!(kg_languages::extract(html, &deep).unwrap().problems, []);
    }
}
