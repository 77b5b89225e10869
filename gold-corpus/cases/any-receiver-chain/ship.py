class Pump:
    def start(self): ...


class Engine:
    pump: Pump

    def start(self): ...


class Ship:
    def __init__(self, engine: Engine):
        self.engine = engine

    def start(self):
        self.engine.start()
        self.engine.pump.start()
