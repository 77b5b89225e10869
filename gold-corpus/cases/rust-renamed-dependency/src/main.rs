fn main() {
    codec::decode();
    old_codec::decode();
    dial::decode();
}
