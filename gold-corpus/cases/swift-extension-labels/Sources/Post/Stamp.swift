struct Stamp {
  func mark(on day: Int) {}
}

struct Seal {
  func mark(at hour: Int) {}
}
