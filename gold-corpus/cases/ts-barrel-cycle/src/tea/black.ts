export function brew() {}
export default function steep() {}
export function pour() {}
