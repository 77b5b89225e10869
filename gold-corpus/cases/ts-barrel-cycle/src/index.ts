export function brew() {}
