import { render } from "some-view-library";

export function show(names: string[]) {
  render(names);
  names.push("end");
}
