function water() {}

exports.water = function () {};
module.exports.coil = () => water();
