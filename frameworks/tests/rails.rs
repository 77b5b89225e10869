//! Ruby on Rails.

use expect_test::expect;

use crate::check::{check_dead, check_edges, check_routes, check_uses};

#[test]
fn routes_follow_their_blocks() {
    check_routes(
        r##"
=== config/routes.rb
Rails.application.routes.draw do
  concern(:taggable) { resources :tags, only: :index }
  root "hats#index"
  resources :hats, only: %i[index show], param: :slug, concerns: :taggable do
    member { post :doff }
    get :search, on: :collection
    resources :feathers, only: %i[create destroy], shallow: true
  end
  resource :person, only: :new, path_names: { new: "join" }
  scope "(:locale)", module: :shop, as: :shop do
    match "top(/page/:page)" => "hats#top", via: %i[get post], as: :top
  end
  %w[about help].each { |page| get "pages/#{page}", to: "pages##{page}" }
  get ENV["STATUS"], to: redirect("/")
  namespace(:admin) { draw :admin }
  mount Blog::Engine => "/blog"
  mount Sidekiq::Web, at: "/jobs"
end
=== config/routes/admin.rb
get "hats/audit"
=== blog/config/routes.rb
Blog::Engine.routes.draw { resources :posts, only: :index }
=== blog/lib/blog.rb
module Blog
  class Engine < Rails::Engine; end
  class PostsController
    def index; end
  end
end
=== app/controllers/hats_controller.rb
class HatsController < ActionController::Base
  def index; end
  def doff; end
  def audit; end
end
class Admin::HatsController < ActionController::Base
  def audit; end
end
=== app/views/hats/show.html.erb
<p>A hat</p>
"##,
        expect![[r#"
            GET /blog/posts -> blog/lib/blog.rb::Blog.PostsController.index as posts
            GET /hats/{hat_slug}/tags -> ? as hat_tags
            GET / -> app/controllers/hats_controller.rb::HatsController.index as root
            GET /hats -> app/controllers/hats_controller.rb::HatsController.index as hats
            GET /hats/{slug} -> app/views/hats/show.html.erb::<module> as hat
            POST /hats/{slug}/doff -> app/controllers/hats_controller.rb::HatsController.doff as doff_hat
            GET /hats/search -> ? as search_hats
            DELETE /feathers/{id} -> ? as feather
            POST /hats/{hat_slug}/feathers -> ? as hat_feathers
            GET /person/join -> ? as new_person
            GET /{locale}/top -> ? as shop_top
            POST /{locale}/top -> ? as shop_top
            GET /{locale}/top/page/{page} -> ? as shop_top
            POST /{locale}/top/page/{page} -> ? as shop_top
            GET /pages/about -> ? as pages_about
            GET /pages/help -> ? as pages_help
            GET /{?} -> ?
            ANY /jobs/{path} -> ?
            GET /admin/hats/audit -> app/controllers/hats_controller.rb::Admin.HatsController.audit as admin_hats_audit
        "#]],
    );
}

#[test]
fn filters_guard_actions_and_requests_reach_them() {
    check_routes(
        r#"
=== config/routes.rb
Rails.application.routes.draw { resources :hats, only: %i[index show update] }
=== app/controllers/application_controller.rb
class ApplicationController < ActionController::Base
  include Doorman
end
module Doorman
  included { before_action :sign_in }
  def sign_in; end
end
=== app/controllers/hats_controller.rb
class HatsController < ApplicationController
  skip_before_action :sign_in, only: :index
  before_action :find_hat, except: [:index]
  after_action(only: :update) { log }
  def index; end
  def show; end
  def update = redirect_to(hats_path)
  private def find_hat; end
end
=== app/views/hats/index.html.erb
<%= link_to "One", hat_path(1) %>
<%= button_to "Save", hat_path(1), method: :put %>
<%= image_path("hat.png") %> <%= owner.hat_url %>
=== spec/requests/hats_spec.rb
describe "hats" do
  it "works" do
    get "/hats.json"
    patch hat_url(1)
    get "/caps"
    cache.get "/hats"
  end
end
"#,
        expect![[r#"
            GET /hats -> app/controllers/hats_controller.rb::HatsController.index as hats
              from app/controllers/hats_controller.rb:7 HatsController.update
              from spec/requests/hats_spec.rb:3 <describe hats>.<it works>
            GET /hats/{id} -> app/controllers/hats_controller.rb::HatsController.show as hat behind app/controllers/application_controller.rb::Doorman.sign_in behind app/controllers/hats_controller.rb::HatsController.find_hat
              from app/views/hats/index.html.erb:1 <module>
            PATCH /hats/{id} -> app/controllers/hats_controller.rb::HatsController.update as hat behind app/controllers/application_controller.rb::Doorman.sign_in behind app/controllers/hats_controller.rb::HatsController.find_hat behind app/controllers/hats_controller.rb::HatsController.<after_action>
              from spec/requests/hats_spec.rb:4 <describe hats>.<it works>
            PUT /hats/{id} -> app/controllers/hats_controller.rb::HatsController.update as hat behind app/controllers/application_controller.rb::Doorman.sign_in behind app/controllers/hats_controller.rb::HatsController.find_hat behind app/controllers/hats_controller.rb::HatsController.<after_action>
              from app/views/hats/index.html.erb:2 <module>
            unmatched GET /caps from spec/requests/hats_spec.rb:5 <describe hats>.<it works>
        "#]],
    );
}

#[test]
fn records_keep_their_types_and_name_columns() {
    check_uses(
        r#"
=== db/schema.rb
ActiveRecord::Schema.define do
  create_table "stories" do |t|
    t.string "title"
    t.integer "state"
    t.index ["title"]
  end
  create_table "people" do |t|
    t.string "title"
  end
end
=== app/models/application_record.rb
class ApplicationRecord < ActiveRecord::Base; end
=== app/models/story.rb
class Story < ApplicationRecord
  include Story::Loud
  belongs_to :author, class_name: "Writer"
  enum :state, [:draft, :live]
  scope :named, ->(name) { where(title: name) }
end
module Story::Loud
  def shout = title.upcase
end
class Writer < ApplicationRecord
  self.table_name = "people"
  has_many :stories
end
class Plain < Other::Base; end
=== lib/report.rb
def report
  Story.find(1).author.title = "Dr"
  Writer.first.stories.live.named("a").each { |it| it.draft? }
  Story.joins(:author).where(author: { title: "Dr" }).pluck(:title)
  Story.new(title: "b").title_changed?
  Plain.where(title: "c").first.title
end
=== app/views/stories/_form.html.erb
<%= form_with model: Story.new do |f| %><%= f.text_field :title %>
<%= other.text_field :title %><% end %>
=== app/controllers/stories_controller.rb
params.require(:story).permit(:title, :unknown)
params.expect(writer: [:title])
=== spec/story_spec.rb
FactoryBot.define { factory(:story) { factory :old_story } }
create(:old_story, state: :live).shout
"#,
        expect![[r#"
            app/controllers/stories_controller.rb:1 <module> write db/schema.rb::Story.title (framework:rails)
            app/controllers/stories_controller.rb:2 <module> write db/schema.rb::Person.title (framework:rails)
            app/models/story.rb:4 Story read db/schema.rb::Story.state (framework:rails)
            app/models/story.rb:5 Story.named read db/schema.rb::Story.title (framework:rails)
            app/models/story.rb:8 Story.Loud.shout read db/schema.rb::Story.title (framework:rails)
            app/views/stories/_form.html.erb:1 <module> read db/schema.rb::Story.title (framework:rails)
            lib/report.rb:2 report calls app/models/story.rb::Story.author (inferred_type)
            lib/report.rb:2 report write db/schema.rb::Person.title (framework:rails)
            lib/report.rb:3 report calls app/models/story.rb::Writer.stories (inferred_type)
            lib/report.rb:3 report read db/schema.rb::Story.state (framework:rails)
            lib/report.rb:3 report calls app/models/story.rb::Story.named (framework:rails)
            lib/report.rb:3 report read db/schema.rb::Story.state (framework:rails)
            lib/report.rb:4 report read app/models/story.rb::Story.author (framework:rails)
            lib/report.rb:4 report read app/models/story.rb::Story.author (framework:rails)
            lib/report.rb:4 report read db/schema.rb::Person.title (framework:rails)
            lib/report.rb:4 report read db/schema.rb::Story.title (framework:rails)
            lib/report.rb:5 report write db/schema.rb::Story.title (framework:rails)
            lib/report.rb:5 report read db/schema.rb::Story.title (framework:rails)
            spec/story_spec.rb:2 <module> write db/schema.rb::Story.state (framework:rails)
            spec/story_spec.rb:2 <module> calls app/models/story.rb::Story.Loud.shout (inferred_type)
        "#]],
    );
}

#[test]
fn without_a_schema_columns_come_from_migrations() {
    check_edges(
        r#"
=== db/migrate/1_hats.rb
class Hats < ActiveRecord::Migration[7.1]
  def change
    create_table(:hats) { |t| t.references :owner }
    add_column :hats, :size, :integer
  end
end
=== app/models/application_record.rb
class ApplicationRecord < ActiveRecord::Base; end
class Hat < ApplicationRecord
  belongs_to :owner
  validates :size, inclusion: { in: [:tidy] }, if: :worn?
  before_save :tidy
  def tidy = integer
  def worn? = BrushJob.set(wait: 1).perform_later(size)
end
class BrushJob < ActiveJob::Base
  def perform(size) = HatMailer.with(size:).brushed.deliver_later
end
class HatMailer < ActionMailer::Base
  def brushed = mail
end
=== app/views/hat_mailer/brushed.text.erb
Done.
"#,
        expect![[r#"
            app/models/application_record.rb:2 Hat type db/migrate/1_hats.rb::hats (framework:rails)
            app/models/application_record.rb:3 Hat.owner read db/migrate/1_hats.rb::hats.owner_id (framework:rails)
            app/models/application_record.rb:4 Hat read db/migrate/1_hats.rb::hats.size (framework:rails)
            app/models/application_record.rb:4 Hat calls app/models/application_record.rb::Hat.worn? (framework:rails)
            app/models/application_record.rb:5 Hat calls app/models/application_record.rb::Hat.tidy (framework:rails)
            app/models/application_record.rb:7 Hat.worn? calls app/models/application_record.rb::BrushJob.perform (framework:rails)
            app/models/application_record.rb:7 Hat.worn? read db/migrate/1_hats.rb::hats.size (framework:rails)
            app/models/application_record.rb:10 BrushJob.perform calls app/models/application_record.rb::HatMailer.brushed (framework:rails)
            app/models/application_record.rb:13 HatMailer.brushed calls app/views/hat_mailer/brushed.text.erb::<module> (framework:rails)
        "#]],
    );
}

#[test]
fn templates_see_helpers_variables_and_locals() {
    check_edges(
        r#"
=== config/routes.rb
Rails.application.routes.draw { resources :hats, only: :show }
=== app/controllers/hats_controller.rb
class HatsController < ActionController::Base
  helper_method :viewer
  def show = @hat = Hat.new
  def viewer; end
  def secret; end
end
class Hat
  def brim; end
end
=== app/helpers/hats_helper.rb
module HatsHelper
  def fancy = viewer
end
=== app/views/hats/show.html.erb
<%# fancy %><%% fancy %> é <% # a note %><%= fancy -%>
<%= secret %> <%= render "card", item: @hat %>
=== app/views/hats/show.json.jbuilder
json.partial! "hats/card", item: @hat
=== app/views/hats/_card.html.erb
<%= item.send(:brim) %>
<% if fancy( %>
=== app/views/layouts/hats.html.erb
<%= yield %>
"#,
        expect![[r#"
            app/controllers/hats_controller.rb:2 HatsController value app/controllers/hats_controller.rb::HatsController.viewer (framework:rails)
            app/controllers/hats_controller.rb:3 HatsController.show calls app/views/hats/show.html.erb::<module> (framework:rails)
            app/controllers/hats_controller.rb:3 HatsController.show calls app/views/hats/show.json.jbuilder::<module> (framework:rails)
            app/controllers/hats_controller.rb:3 HatsController.show calls app/views/layouts/hats.html.erb::<module> (framework:rails)
            app/helpers/hats_helper.rb:2 HatsHelper.fancy calls app/controllers/hats_controller.rb::HatsController.viewer (framework:rails)
            app/views/hats/_card.html.erb:1 <module> calls app/controllers/hats_controller.rb::Hat.brim (framework:rails)
            app/views/hats/_card.html.erb:2 <module> calls app/helpers/hats_helper.rb::HatsHelper.fancy (framework:rails)
            app/views/hats/show.html.erb:1 <module> calls app/helpers/hats_helper.rb::HatsHelper.fancy (framework:rails)
            app/views/hats/show.html.erb:2 <module> calls app/views/hats/_card.html.erb::<module> (framework:rails)
            app/views/hats/show.html.erb:2 <module> read app/controllers/hats_controller.rb::HatsController.@hat (framework:rails)
            app/views/hats/show.json.jbuilder:1 <module> calls app/views/hats/_card.html.erb::<module> (framework:rails)
            app/views/hats/show.json.jbuilder:1 <module> read app/controllers/hats_controller.rb::HatsController.@hat (framework:rails)
            config/routes.rb:1 <module> value app/controllers/hats_controller.rb::HatsController.show (framework:rails)
        "#]],
    );
}

#[test]
fn an_application_has_dead_public_methods() {
    check_dead(
        r##"
=== config.ru
run Rails.application
=== config/routes.rb
Rails.application.routes.draw { resources :hats, only: :show }
=== app/controllers/hats_controller.rb
class HatsController < ActionController::Base
  def show = Hat.first.label
  def unrouted; end
end
=== app/models/hat.rb
class Hat < ActiveRecord::Base
  scope :unused, -> { all }
  def label = send("#{kind}_text")
  def long_text; end
  def self.register(name) = name
  register def handed_over; end
  def to_param; end
  def hook_of_a_gem = super
  def forgotten; end
end
=== app/models/member.rb
class Member < ActiveRecord::Base
  devise :lockable
  def active_for_authentication?; end
end
=== app/models/tag.rb
class Tag < Liquid::Base
  def called_by_liquid; end
end
=== lib/fetcher.rb
module Net
  class HTTP
    private def conn_address; end
  end
end
"##,
        expect![[r#"
            app/controllers/hats_controller.rb:3 HatsController.unrouted
            app/models/hat.rb:2 Hat.unused
            app/models/hat.rb:9 Hat.forgotten
        "#]],
    );
}

#[test]
fn json_reads_the_columns_of_a_record() {
    check_edges(
        r#"
=== db/schema.rb
ActiveRecord::Schema.define do
  create_table "hats" do |t|
    t.string "color"
    t.string "secret"
  end
  create_table "pins" do |t|
    t.string "shape"
    t.string "cost"
  end
end
=== app/models/hat.rb
class Hat < ActiveRecord::Base
  def as_json(options = {}) = super(except: :secret, methods: [:label])
  def label; end
end
=== app/models/pin.rb
class Pin < ActiveRecord::Base
end
=== app/controllers/application_controller.rb
class ApplicationController < ActionController::Base
  def own = render(json: { hats: Hat.all })
  def whole = render(json: Pin.first)
  def part = Pin.all.to_json(only: [:shape])
  def unknown_part(names) = Pin.first.as_json(only: names)
  def by_serializer = render(json: Pin.first, serializer: Short)
  def page = render(html: Pin.first)
end
=== app/views/hats/index.html.erb
<%= render "hats/data", { hats: Hat.all } %>
=== app/views/hats/_data.html.erb
<%= hats.to_json %>
"#,
        expect![[r#"
            app/controllers/application_controller.rb:2 ApplicationController.own calls app/models/hat.rb::Hat.as_json (framework:rails)
            app/controllers/application_controller.rb:3 ApplicationController.whole read db/schema.rb::Pin.shape (framework:rails)
            app/controllers/application_controller.rb:3 ApplicationController.whole read db/schema.rb::Pin.cost (framework:rails)
            app/controllers/application_controller.rb:4 ApplicationController.part read db/schema.rb::Pin.shape (framework:rails)
            app/controllers/application_controller.rb:5 ApplicationController.unknown_part read db/schema.rb::Pin.shape (framework:rails), possible
            app/controllers/application_controller.rb:5 ApplicationController.unknown_part read db/schema.rb::Pin.cost (framework:rails), possible
            app/models/hat.rb:1 Hat type db/schema.rb::hats (framework:rails)
            app/models/hat.rb:2 Hat.as_json read db/schema.rb::Hat.color (framework:rails)
            app/models/hat.rb:2 Hat.as_json read app/models/hat.rb::Hat.label (framework:rails)
            app/models/pin.rb:1 Pin type db/schema.rb::pins (framework:rails)
            app/views/hats/_data.html.erb:1 <module> calls app/models/hat.rb::Hat.as_json (framework:rails)
            app/views/hats/index.html.erb:1 <module> calls app/views/hats/_data.html.erb::<module> (framework:rails)
        "#]],
    );
}

#[test]
fn a_symbol_as_a_block_calls_its_method() {
    check_edges(
        r#"
=== app/models/application_record.rb
class Hat
  def label; end
  def self.label; end
end
class Shelf
  def known = [Hat.new].map(&:label)
  def unknown(items) = items.map(&:label)
  def of_strings = ["a"].map(&:label)
end
=== app/helpers/hats_helper.rb
module HatsHelper
  def label; end
end
"#,
        expect![[r#"
            app/models/application_record.rb:6 Shelf.known calls app/models/application_record.rb::Hat.label (framework:rails)
            app/models/application_record.rb:7 Shelf.unknown calls app/models/application_record.rb::Hat.label (framework:rails), possible
        "#]],
    );
}

#[test]
fn the_methods_of_rails_and_factories_mean_no_namesake() {
    check_uses(
        r#"
=== app/models/application_record.rb
class Hat < ActiveRecord::Base
  def check = errors.add(:base, "worn")
  def wear; end
end
class Basket
  def add(key, text); end
  def create(name); end
  def post(path); end
end
=== spec/factories.rb
FactoryBot.define { factory :hat }
=== spec/hat_spec.rb
describe "a hat" do
  it("is worn") { create(:hat).wear }
  it("is sent") { post("https://example.com/hats") }
end
"#,
        expect![[r#"
            spec/hat_spec.rb:2 <describe a hat>.<it is worn> calls app/models/application_record.rb::Hat.wear (inferred_type)
        "#]],
    );
}
