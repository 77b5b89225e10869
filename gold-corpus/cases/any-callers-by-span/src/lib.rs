pub struct Door;

fn ring() {}

pub fn press() {}

impl Door {
    pub fn press(&self, times: u8) {
        (0..times).for_each(|_| {
            ring();
        });
    }
}
