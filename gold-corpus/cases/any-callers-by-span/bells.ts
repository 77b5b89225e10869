function ring() {}

export class Door {
  press(times: number[]) {
    times.forEach(() => {
      ring();
    });
  }
}

export class Desk {
  press(times: number[]) {
    times.forEach(function () {
      ring();
    });
  }
}

ring();
[1].forEach(() => ring());
