pub struct Printer;

impl Printer {
    pub fn print_receipt(&self) {}
}
