//! Eloquent's columns and types, and the Blade views that they flow into.

use expect_test::expect;

use crate::check::{check_edges, check_uses};

const MODELS: &str = r#"
=== composer.json
{"type": "project", "require": {"laravel/framework": "^11.0"}}
=== app/Models/Hut.php
<?php
namespace App\Models;
use Illuminate\Database\Eloquent\Model;
class Hut extends Model {
    public function beds(): HasMany { return $this->hasMany(Bed::class)->latest(); }
    public function sweep() {}
}
class Bed extends Model {
    protected $table = 'bunks';
    public function hut() { return $this->belongsTo(Hut::class); }
    public function air() {}
}
class Guest extends \Illuminate\Foundation\Auth\User { public function greet() {} }
"#;

#[test]
fn attributes_and_strings_use_the_columns_of_migrations() {
    let project = r#"=== database/migrations/create.php
<?php
return new class {
    public function up() {
        Schema::create('huts', function ($table) { $table->id(); $table->string('title')->unique(); $table->index('title'); });
        Schema::create('bunks', function ($table) { $table->string('title'); $table->timestamps(); });
    }
    public function down() { Schema::table('huts', fn ($table) => $table->string('gone')); }
};
=== bootstrap/app.php
<?php
=== database/schema/dump.sql
CREATE TABLE guests (name text);
=== app/use.php
<?php
use App\Models\{Hut, Bed};
function show(Hut $hut, $other) {
    $hut->title = $hut->gone;
    Bed::where('title', 'id')->orderBy('created_at');
    Hut::create(['title' => 'id']);
    Hut::with('beds.hut')->whereTitle('a');
    $other->where('title', 1);
    auth()->user()->name;
}
/** @property string $title */
class Bunk extends Illuminate\Database\Eloquent\Model { function label() { return $this->title; } }
"#;
    check_edges(
        &[MODELS, project].concat(),
        expect![[r#"
        app/use.php:4 show write database/migrations/create.php::Hut.title (framework:laravel)
        app/use.php:5 show read database/migrations/create.php::Bunk.title (framework:laravel)
        app/use.php:5 show read database/migrations/create.php::Bunk.created_at (framework:laravel)
        app/use.php:6 show write database/migrations/create.php::Hut.title (framework:laravel)
        app/use.php:7 show read app/Models/Hut.php::Hut.beds (framework:laravel)
        app/use.php:7 show read app/Models/Hut.php::Bed.hut (framework:laravel)
        app/use.php:7 show read database/migrations/create.php::Hut.title (framework:laravel)
        app/use.php:9 show read database/schema/dump.sql::guests.name (framework:laravel)
        app/use.php:12 Bunk.label read database/migrations/create.php::Bunk.title (framework:laravel)
    "#]],
    );
}

#[test]
fn queries_relations_and_factories_keep_their_model() {
    let project = r#"=== app/Models/Tent.php
<?php
namespace App\Models;
class Tent extends Hut {
    public function scopeDry($query) {}
    public function getBunkAttribute(): Bed {}
    public function sweep() {}
}
=== database/factories/HutFactory.php
<?php
namespace Database\Factories;
class HutFactory { public function definition() {} public function cold() {} }
=== app/use.php
<?php
use App\Models\{Hut, Tent};
function tidy() {
    Hut::findOrFail(1)->sweep();
    Tent::query()->where('a', 1)->dry()->first()->bunk->air();
    foreach (Hut::first()->beds as $bed) { $bed->hut->sweep(); }
    Hut::first()->beds()->get()->each(fn ($bed) => $bed->air());
    Hut::factory()->cold()->create()->sweep();
}
"#;
    check_uses(
        &[MODELS, project].concat(),
        expect![[r#"
        app/use.php:4 tidy calls app/Models/Hut.php::Hut.sweep (inferred_type)
        app/use.php:5 tidy calls app/Models/Tent.php::Tent.scopeDry (framework:laravel)
        app/use.php:5 tidy calls app/Models/Hut.php::Bed.air (inferred_type)
        app/use.php:6 tidy calls app/Models/Hut.php::Hut.sweep (inferred_type)
        app/use.php:7 tidy calls app/Models/Hut.php::Hut.beds (inferred_type)
        app/use.php:7 tidy calls app/Models/Hut.php::Bed.air (declared_type)
        app/use.php:8 tidy calls database/factories/HutFactory.php::HutFactory.definition (framework:laravel)
        app/use.php:8 tidy calls database/factories/HutFactory.php::HutFactory.cold (framework:laravel)
        app/use.php:8 tidy calls app/Models/Hut.php::Hut.sweep (inferred_type)
    "#]],
    );
}

#[test]
fn views_have_the_variables_that_they_are_given() {
    let project = r#"=== app/show.php
<?php
function show(App\Models\Hut $hut, App\Models\Guest $who) {
    return view('huts.show', compact('hut'))->with('guest', $who);
}
=== resources/views/huts/show.blade.php
@use('App\Models\Hut', 'Home')
<style>@media (min-width: 40em) { p { margin: 0 } }</style>
<p title="é {{ $guest->greet() }}">a@include('huts.row') @{{ $hut->sweep() }}</p>
@forelse ($hut->beds as $bed)
    @include ('huts.row')
    <x-bed-card class="a > b" :top-bed="$bed" :$hut @class(['x' => $bed->air()]) />
@empty
    {!! Home::first()->sweep() !!}
@endforelse
{{ $broken-> }}
@php $same = $hut; // the same
@endphp
@if ($same->sweep()) <?= '<?xml?>' . $guest->greet() ?> @endif
@verbatim {{ $hut->sweep() }} @endverbatim
=== resources/views/huts/row.blade.php
{{ $bed->air() }} {{ $guest->greet() }}
=== resources/views/components/bed-card.blade.php
{{ $topBed->air() }} {{ $hut->sweep() }}
"#;
    check_uses(
        &[MODELS, project].concat(),
        expect![[r#"
        app/show.php:3 show calls resources/views/huts/show.blade.php::<module> (framework:laravel)
        resources/views/components/bed-card.blade.php:1 <module> calls app/Models/Hut.php::Bed.air (inferred_type)
        resources/views/components/bed-card.blade.php:1 <module> calls app/Models/Hut.php::Hut.sweep (inferred_type)
        resources/views/huts/row.blade.php:1 <module> calls app/Models/Hut.php::Bed.air (inferred_type)
        resources/views/huts/row.blade.php:1 <module> calls app/Models/Hut.php::Guest.greet (inferred_type)
        resources/views/huts/show.blade.php:3 <module> calls app/Models/Hut.php::Guest.greet (inferred_type)
        resources/views/huts/show.blade.php:5 <module> calls resources/views/huts/row.blade.php::<module> (framework:laravel)
        resources/views/huts/show.blade.php:6 <module> calls resources/views/components/bed-card.blade.php::<module> (framework:laravel)
        resources/views/huts/show.blade.php:6 <module> calls app/Models/Hut.php::Bed.air (inferred_type)
        resources/views/huts/show.blade.php:8 <module> calls app/Models/Hut.php::Hut.sweep (inferred_type)
        resources/views/huts/show.blade.php:13 <module> calls app/Models/Hut.php::Hut.sweep (inferred_type)
        resources/views/huts/show.blade.php:13 <module> calls app/Models/Hut.php::Guest.greet (inferred_type)
    "#]],
    );
}
