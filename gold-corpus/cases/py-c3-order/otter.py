from bases import Swimmer, Walker


class Otter(Walker, Swimmer):
    def play(self):
        self.move()


class Pup(Otter):
    def move(self):
        super().move()


Otter().move()
Otter.breed()
Walker().move()
