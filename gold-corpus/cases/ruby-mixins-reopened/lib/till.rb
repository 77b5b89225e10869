require "loud"
require_relative "quiet"

class Till
  include Loud
  include Quiet

  def ring
    beep
    unlock
    Till.unlock
  end
end
