module Loud
  def beep; end
end
