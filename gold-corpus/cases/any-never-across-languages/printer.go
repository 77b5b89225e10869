package shop

type Printer struct{}

func (Printer) print_receipt() {}
