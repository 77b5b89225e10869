class Kiln:
    def fire_glaze(self): ...

    def warm(self):
        self.fire_glaze()


def known(kiln: Kiln):
    kiln.fire_glaze()
    print("done")


def unknown(kiln):
    kiln.fire_glaze()
