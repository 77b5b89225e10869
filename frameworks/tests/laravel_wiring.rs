//! What Laravel runs for an application, and what it does not.

use expect_test::expect;

use crate::check::{check_dead, check_edges, check_uses};

#[test]
fn facades_and_the_container_lead_to_the_object() {
    check_uses(
        r#"
=== app/Rates.php
<?php
namespace App;
use Illuminate\Support\Facades\Facade;
class Tariff { public function perNight() {} }
class Other { public function perNight() {} }
class Bound extends Facade { protected static function getFacadeAccessor() { return 'rates'; } }
/**
 * @method static Other other()
 * @see Tariff
 */
class Seen extends Facade { protected static function getFacadeAccessor() { return 'unknown'; } }
class Provider { function register() { $this->app->singleton('rates', fn () => new Tariff); } }
function price() {
    Bound::perNight();
    Seen::perNight();
    Seen::other()->perNight();
    app(Other::class)->perNight();
    app()->make('rates')->perNight();
}
"#,
        expect![[r#"
            app/Rates.php:14 price calls app/Rates.php::Tariff.perNight (framework:laravel)
            app/Rates.php:15 price calls app/Rates.php::Tariff.perNight (framework:laravel)
            app/Rates.php:16 price calls app/Rates.php::Other.perNight (inferred_type)
            app/Rates.php:17 price calls app/Rates.php::Other.perNight (inferred_type)
            app/Rates.php:18 price calls app/Rates.php::Tariff.perNight (inferred_type)
        "#]],
    );
}

#[test]
fn what_is_dispatched_or_checked_runs() {
    check_edges(
        r#"
=== app/Listeners/Greet.php
<?php
namespace App\Listeners;
class Greet { public function handle(\App\Booked $event) {} }
=== app/Parts.php
<?php
namespace App;
use Illuminate\Foundation\Http\FormRequest;
class Booked {}
class Left {}
class Hut {}
class Sweep { public function handle() {} }
class Events { protected $listen = [Left::class => [Sweep::class]]; }
class Air { public function __construct() {} public function handle() {} }
class HutPolicy { const LOCK = 'lock'; public function lock() {} }
class TentPolicy { public function lock() {} }
class Booking extends FormRequest { public function rules() {} public function nights() {} }
class Welcome extends \Illuminate\Notifications\Notification { public function toMail() {} }
class Count extends \Illuminate\Console\Command { protected $signature = 'huts:count {all}'; public function handle() {} }
=== app/Desk.php
<?php
namespace App;
class Desk {
    public function book(Booking $request, Hut $hut, $any) {
        event(new Booked);
        Left::dispatch();
        Air::dispatch();
        $this->authorize(HutPolicy::LOCK, $hut);
        $any->can('lock', $any);
        $any->notify(new Welcome);
        \Artisan::call('huts:count yes');
        \Event::assertDispatched(Booked::class);
        $this->artisan('huts:count')->artisan('huts:other');
    }
}
"#,
        expect![[r#"
            app/Desk.php:4 Desk.book calls app/Parts.php::Booking.rules (framework:laravel)
            app/Desk.php:5 Desk.book calls app/Listeners/Greet.php::Greet.handle (framework:laravel)
            app/Desk.php:6 Desk.book calls app/Parts.php::Sweep.handle (framework:laravel)
            app/Desk.php:7 Desk.book calls app/Parts.php::Air.__construct (framework:laravel)
            app/Desk.php:7 Desk.book calls app/Parts.php::Air.handle (framework:laravel)
            app/Desk.php:8 Desk.book calls app/Parts.php::HutPolicy.lock (framework:laravel)
            app/Desk.php:9 Desk.book calls app/Parts.php::HutPolicy.lock (framework:laravel), possible
            app/Desk.php:9 Desk.book calls app/Parts.php::TentPolicy.lock (framework:laravel), possible
            app/Desk.php:10 Desk.book calls app/Parts.php::Welcome.toMail (framework:laravel)
            app/Desk.php:11 Desk.book calls app/Parts.php::Count.handle (framework:laravel)
            app/Desk.php:13 Desk.book calls app/Parts.php::Count.handle (framework:laravel)
        "#]],
    );
}

const UNUSED: &str = r#"
=== routes/web.php
<?php
Route::get('huts', [App\Huts::class, 'index'])->middleware(App\Staff::class);
=== config/maps.php
<?php
return ['driver' => App\Atlas::class];
=== app/Huts.php
<?php
namespace App;
class Staff { public function handle() {} public function terminate() {} public function unusedCheck() {} }
class Atlas { public function draw() {} }
class Huts extends \Illuminate\Routing\Controller {
    public function index() { return view('huts', ['huts' => Hut::vacant()->get()]); }
    public function unrouted() {}
}
class Hut extends \Illuminate\Database\Eloquent\Model {
    protected static function booted() {}
    public function getSignAttribute() {}
    public function beds() { return $this->hasMany(Hut::class); }
    public function scopeVacant($query) {}
    public function scopeUnused($query) {}
    public function label() {}
    public function unusedLabel() {}
}
=== app/search.php
<?php
class Search {
    public function run($name) { if (method_exists($this, $name)) { $this->$name(); } }
    public function byTitle() {}
}
(new Search)->run($argv[1]);
=== app/Policies/HutPolicy.php
<?php
namespace App\Policies;
class HutPolicy { public function view() {} private function unusedRule() {} }
=== resources/views/huts.blade.php
@foreach ($huts as $hut) {{ $hut->label() }} @endforeach
=== composer.json
"#;

#[test]
fn an_application_lists_the_public_methods_that_nothing_reaches() {
    let manifest = r#"{"type": "project", "require": {"laravel/framework": "^11.0"}}"#;
    check_dead(
        &[UNUSED, manifest].concat(),
        expect![[r#"
        app/Huts.php:3 Staff.unusedCheck
        app/Huts.php:7 Huts.unrouted
        app/Huts.php:14 Hut.scopeUnused
        app/Huts.php:16 Hut.unusedLabel
        app/Policies/HutPolicy.php:3 HutPolicy.unusedRule
    "#]],
    );
}

#[test]
fn a_package_keeps_its_public_methods() {
    let manifest = r#"{"name": "camp/huts", "require": {"laravel/framework": "^11.0"}}"#;
    check_dead(
        &[UNUSED, manifest].concat(),
        expect![[r#"
        app/Policies/HutPolicy.php:3 HutPolicy.unusedRule
    "#]],
    );
}

#[test]
fn a_trait_reaches_its_users_method_although_a_query_has_that_name() {
    check_uses(
        r#"
=== app/Hut.php
<?php
use Illuminate\Support\Facades\Date;
trait Books { function book($any) { $this->limit(); $any->limit(); } }
class Hut { use Books; function limit() {} }
"#,
        expect![[r#"
            app/Hut.php:3 Books.book calls app/Hut.php::Hut.limit (self)
        "#]],
    );
}
