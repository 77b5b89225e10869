pub struct Stack;

impl Stack {
    pub fn push(&mut self, _: u8) {}
}

pub fn take(_: &mut Vec<u8>) {}

pub fn drain(bytes: &mut Vec<u8>) -> Vec<u8> {
    bytes.push(0);
    std::mem::take(bytes)
}
