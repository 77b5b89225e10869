class Till
  def self.unlock; end
  def unlock; end
end

module Bank
  class Till
    def unlock(code); end
  end
end
