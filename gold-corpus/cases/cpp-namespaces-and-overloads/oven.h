namespace kitchen {
class KITCHEN_EXPORT Oven {
 public:
  virtual void heat(int degrees, bool fan = false);
  void heat(const char* programme);

 private:
  void clean();
};
}  // namespace kitchen

namespace pottery {
struct Oven {
  void heat(int degrees) {}
};
}  // namespace pottery
