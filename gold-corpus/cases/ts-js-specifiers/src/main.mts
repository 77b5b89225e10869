import { area } from "./shape.js";
import { area as moduleArea } from "./shape.mjs";
import { area as commonArea } from "./shape.cjs";
import { draw } from "./view.jsx";

area();
moduleArea();
commonArea();
draw();
