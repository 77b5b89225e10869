function sharpen() {}
function oil() {}

module.exports = { oil: sharpen, polish: oil };
