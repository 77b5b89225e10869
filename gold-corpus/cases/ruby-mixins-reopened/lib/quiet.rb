module Quiet
  def beep; end
end
