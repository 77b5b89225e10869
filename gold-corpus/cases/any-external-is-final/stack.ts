export function render(names: string[]) {}

export class Stack {
  push(name: string) {}
}
