export function badge() {}
