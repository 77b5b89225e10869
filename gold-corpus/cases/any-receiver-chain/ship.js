class Engine {
  start() {}
}

export class Ship {
  constructor() {
    this.engine = new Engine();
  }

  start() {
    this.engine.start();
  }
}
