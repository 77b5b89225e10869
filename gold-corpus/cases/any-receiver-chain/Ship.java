class Pump {
    void start() {}
}

class Engine {
    Pump pump;

    void start() {}
}

class Ship {
    Engine engine;

    void start() {
        this.engine.start();
        engine.pump.start();
    }
}
