export function weigh() {}
