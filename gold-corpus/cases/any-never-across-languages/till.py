class Till:
    def open_drawer(self):
        return 1


def close(printer):
    printer.print_receipt()
    return round_cents(1)
