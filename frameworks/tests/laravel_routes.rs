//! Laravel's routes, and the requests that lead to them.

use expect_test::expect;

use crate::check::check_routes;

#[test]
fn groups_and_loaders_give_routes_their_paths_and_names() {
    check_routes(
        r#"
=== composer.json
{"type": "project", "require": {"laravel/framework": "^11.0"}}
=== bootstrap/app.php
<?php
return Application::configure()
    ->withRouting(web: __DIR__.'/../routes/web.php', api: __DIR__.'/../routes/api.php', apiPrefix: 'v2')
    ->withMiddleware(function ($middleware) { $middleware->alias(['staff' => App\Staff::class]); });
=== app/Huts.php
<?php
namespace App;
class Staff { public function handle() {} }
class Huts { public function index() {} public function show() {} public function __invoke() {} }
=== routes/web.php
<?php
use App\Huts;
Route::get('/', function () { return 1; })->name('home');
Route::prefix('desk')->name('desk.')->middleware('staff:night')->group(function () {
    Route::controller(Huts::class)->group(fn () => Route::match(['get', 'post'], 'huts/{id}', 'show')->whereNumber('id')->name('hut'));
    Route::group(['prefix' => 'old', 'as' => 'old.', 'namespace' => 'App'], function () {
        Route::get('huts', ['as' => 'huts', 'uses' => 'Huts@index'])->withoutMiddleware('staff');
    });
    require __DIR__.'/more.php';
});
Route::view('about', 'about');
Route::redirect('start', '/');
Cache::get('decoy', fn () => 1);
=== routes/more.php
<?php
Route::put(config('a').'/all', App\Huts::class);
=== routes/api.php
<?php
Route::get('huts/{rest}', [App\Huts::class, 'index'])->where('rest', '.*');
=== routes/unloaded.php
<?php
Route::delete('lost', fn () => 1);
=== resources/views/about.blade.php
<p>About</p>
"#,
        expect![[r#"
            GET /v2/huts/{rest} -> app/Huts.php::Huts.index
            PUT /desk/{?}/all -> app/Huts.php::Huts.__invoke behind app/Huts.php::Staff.handle
            DELETE /{?}/lost -> routes/unloaded.php::<DELETE lost>
            GET / -> routes/web.php::<GET /> as home
            GET /desk/huts/{id} -> app/Huts.php::Huts.show as desk.hut behind app/Huts.php::Staff.handle
            POST /desk/huts/{id} -> app/Huts.php::Huts.show as desk.hut behind app/Huts.php::Staff.handle
            GET /desk/old/huts -> app/Huts.php::Huts.index as desk.old.huts
            GET /about -> resources/views/about.blade.php::<module>
            ANY /start -> ?
        "#]],
    );
}

#[test]
fn resources_follow_their_options() {
    check_routes(
        r#"
=== app/Providers/RouteServiceProvider.php
<?php
namespace App\Providers;
use Illuminate\Foundation\Support\Providers\RouteServiceProvider as Base;
class RouteServiceProvider extends Base {
    protected $namespace = 'App\Web';
    public function map() { \Route::prefix('api')->namespace($this->namespace)->group(base_path('routes/api.php')); }
}
=== app/Http/Kernel.php
<?php
namespace App\Http;
class Guard { public function handle() {} }
class Kernel extends \Illuminate\Foundation\Http\Kernel { protected $routeMiddleware = ['auth' => Guard::class]; }
=== app/Web/Beds.php
<?php
namespace App\Web;
class Beds {
    public function __construct() { $this->middleware('auth')->except('index', 'show'); }
    public function index() {} public function show() {} public function store() {} public function update() {}
}
=== routes/api.php
<?php
Route::apiResource('desk/categories', 'Beds')->except('destroy')->names(['index' => 'all']);
Route::resource('huts.bunk-beds', 'Beds', ['only' => ['index', 'show']])->shallow()->parameters(['huts' => 'home']);
Route::singleton('profile', 'Beds')->only('show', 'store');
"#,
        expect![[r#"
            GET /api/desk/categories -> app/Web/Beds.php::Beds.index as all
            POST /api/desk/categories -> app/Web/Beds.php::Beds.store as categories.store behind app/Http/Kernel.php::Guard.handle
            GET /api/desk/categories/{category} -> app/Web/Beds.php::Beds.show as categories.show
            PATCH /api/desk/categories/{category} -> app/Web/Beds.php::Beds.update as categories.update behind app/Http/Kernel.php::Guard.handle
            PUT /api/desk/categories/{category} -> app/Web/Beds.php::Beds.update as categories.update behind app/Http/Kernel.php::Guard.handle
            GET /api/bunk-beds/{bunk_bed} -> app/Web/Beds.php::Beds.show as bunk-beds.show
            GET /api/huts/{home}/bunk-beds -> app/Web/Beds.php::Beds.index as huts.bunk-beds.index
            GET /api/profile -> app/Web/Beds.php::Beds.show as profile.show
        "#]],
    );
}

#[test]
fn names_and_tests_lead_to_routes() {
    check_routes(
        r#"
=== routes/web.php
<?php
use Illuminate\Support\Facades\Route;
Route::get('huts/{hut}', fn ($request) => $request->route('hut'))->name('hut');
Route::patch('huts/{hut}', fn () => redirect()->route('hut'))->name('hut.save');
=== resources/views/nav.blade.php
<a href="{{ route('hut', 1) }}">{{-- {{ route('hut.save') }} --}}</a>
=== tests/HutTest.php
<?php
class HutTest extends TestCase {
    public function test_shows() { $this->actingAs($a)->get("huts/{$hut->id}"); $this->cache->get('/huts/1'); }
    public function test_saves() { $this->post('/huts/1', ['_method' => 'patch']); }
    public function test_wrapped() { $this->signed('/huts/2'); }
    private function signed($url) { return $this->getJson($url); }
}
=== tests/PestTest.php
<?php
it('saves', function () { $this->patchJson(route('hut.save', 1)); });
it('misses', fn () => get('/tents'));
"#,
        expect![[r#"
            GET /huts/{hut} -> routes/web.php::<GET huts/{hut}> as hut
              from resources/views/nav.blade.php:1 <module>
              from routes/web.php:4 <PATCH huts/{hut}>
              from tests/HutTest.php:3 HutTest.test_shows
              from tests/HutTest.php:5 HutTest.test_wrapped
            PATCH /huts/{hut} -> routes/web.php::<PATCH huts/{hut}> as hut.save
              from tests/HutTest.php:4 HutTest.test_saves
              from tests/PestTest.php:2 <module>
            unmatched GET /tents from tests/PestTest.php:3 <module>
        "#]],
    );
}
