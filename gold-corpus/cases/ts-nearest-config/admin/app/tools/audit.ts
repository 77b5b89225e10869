export function audit() {}
