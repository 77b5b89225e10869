export function badge() {}
export function label() {}
