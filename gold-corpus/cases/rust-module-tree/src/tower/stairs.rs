pub fn climb() {
    super::rest();
    crate::lamp::light();
}
