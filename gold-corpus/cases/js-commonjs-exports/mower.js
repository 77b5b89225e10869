module.exports = class Mower {
  water() {}
};
