class Page
  def self.route(&block); end
  def self.title; end
  def title; end

  route { title }

  def show(view)
    view.instance_eval { title }
    [1].each { title }
    title = 1
    title + 1
  end
end
