module.exports = require("./hose");
