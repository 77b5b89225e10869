import { black, brew } from ".";
// @ts-expect-error: nothing in the cycle exports it.
import { steep } from ".";
import pour from "./black";

brew();
black.brew();
pour();
steep();
