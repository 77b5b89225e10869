use expect_test::expect;

use crate::check::check_edges;

#[test]
fn queueing_a_task_calls_it() {
    check_edges(
        r#"
=== shop/tasks.py
from celery import shared_task
from huey.contrib.djhuey import db_task
@shared_task
def restock(): ...
@shared_task(name="nightly")
def report(): ...
@db_task()
def remind(): ...
def plain(): ...
=== shop/orders.py
from shop import tasks
def order(app, timer):
    tasks.restock.delay()
    tasks.remind.schedule(delay=5)
    app.send_task("nightly")
    tasks.plain.delay()
    timer.delay()
SCHEDULE = {"hourly": {"task": "shop.tasks.restock"}}
"#,
        expect![[r#"
            shop/orders.py:3 order calls shop/tasks.py::restock (framework:celery)
            shop/orders.py:4 order calls shop/tasks.py::remind (framework:huey)
            shop/orders.py:5 order calls shop/tasks.py::report (framework:celery)
            shop/orders.py:8 SCHEDULE calls shop/tasks.py::restock (framework:celery)
        "#]],
    );
}
