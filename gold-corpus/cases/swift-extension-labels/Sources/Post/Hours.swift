extension Stamp {
  func mark(at hour: Int) {}
}
