mod lamp;

fn rest() {}

fn main() {
    crate::lamp::light();
    light_house::lamp::light();
    light_house::tower::climb();
    rest();
}
