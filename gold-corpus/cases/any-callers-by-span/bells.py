def ring(): ...


class Door:
    def press(self):
        return lambda: ring()


def press():
    def later():
        ring()

    ring()
    return later


ring()
