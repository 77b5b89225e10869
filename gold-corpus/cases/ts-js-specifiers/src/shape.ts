export function area() {}
