use std::rc::Rc;
use std::sync::{Arc, Mutex};

pub struct Safe;

impl Safe {
    pub fn lock(&self) {}
    pub fn take(&self) {}
    pub fn clear(&self) {}
}

pub struct Door;

impl Door {
    pub fn lock(&self) {}
}

pub fn through(boxed: Box<Safe>, counted: Rc<Safe>, shared: Arc<Box<Door>>) {
    boxed.lock();
    counted.lock();
    shared.lock();
}

pub fn around(mut maybe: Option<Safe>, mut many: Vec<Safe>, guarded: Arc<Mutex<Safe>>) {
    maybe.take();
    many.clear();
    let _guard = guarded.lock();
}
