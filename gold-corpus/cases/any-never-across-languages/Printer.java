class Printer {
    void print_receipt() {}
}
