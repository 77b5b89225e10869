export * from ".";
export function brew() {}
