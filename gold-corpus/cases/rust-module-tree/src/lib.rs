#[path = "platform/electric.rs"]
pub mod lamp;
pub mod tower;

pub fn dusk() {
    lamp::light();
}
