//! Members of an object that belongs to a class, such as its companion.

use kg_languages::modules::In;
use kg_languages::semantics::Want;
use kg_model::facts::BaseKind;

use super::MemberSearch;
use crate::syntax::engine::Engine;
use crate::syntax::value::{Named, Value};

impl Engine<'_> {
    /// `Disc.unit()` means the companion's function before an instance method of that name.
    pub fn companion_function(&mut self, search: MemberSearch<'_>) -> Option<Named> {
        let is_static_call = search.via_type && search.want == Want::Callable;
        if is_static_call { self.companion_member(search) } else { None }
    }

    pub fn companion_member(&mut self, search: MemberSearch<'_>) -> Option<Named> {
        self.singleton_member(search, Self::all_overloads)
    }

    /// What `find` finds in the objects whose members the receiver's class or a supertype takes on.
    pub fn singleton_member(
        &mut self,
        search: MemberSearch<'_>,
        find: fn(&mut Self, MemberSearch<'_>) -> Option<Named>,
    ) -> Option<Named> {
        let world = self.world;
        for ancestor in self.ancestry(search.receiver).iter().filter_map(Value::symbol) {
            for part in Vec::from_iter(self.parts(ancestor)) {
                for base in
                    world[part].bases.iter().rev().filter(|it| it.kind == BaseKind::Singleton)
                {
                    let receiver = &self.ty(In(part.file, base.ty));
                    if let found @ Some(_) =
                        find(self, MemberSearch { receiver, via_type: false, ..search })
                    {
                        return found;
                    }
                }
            }
        }
        None
    }
}
