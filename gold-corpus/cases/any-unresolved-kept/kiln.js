export class Kiln {
  fireGlaze() {}
}

function cool() {}

export function unknown(kiln) {
  kiln.fireGlaze();
  cool();
}
