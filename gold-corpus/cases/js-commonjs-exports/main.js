const garden = require("./");
const coil = require("./hose").coil;
const shed = require("./shed");
const Mower = require("./mower");

garden.water();
coil();
shed.oil();
new Mower().water();
