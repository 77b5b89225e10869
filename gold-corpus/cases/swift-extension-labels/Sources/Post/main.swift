let stamp = Stamp()
stamp.mark(at: 9)
