export function convert() {}
