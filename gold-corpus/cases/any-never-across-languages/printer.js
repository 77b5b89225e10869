export class Printer {
  print_receipt() {}
}

export function round_cents(amount) {
  return amount;
}

export function finish(till) {
  till.open_drawer();
}
