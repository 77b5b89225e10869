//! Components, stores and bundlers.

use expect_test::expect;

use crate::check::{check_dead, check_dependents, check_uses};

#[test]
fn tags_reach_wrapped_and_lazy_components() {
    check_dependents(
        "paint",
        r#"
=== package.json
{"dependencies": {"react": "19"}}
=== paint.ts
export function paint() {}
=== row.tsx
import { memo } from "react";
import { paint } from "./paint";
function Row() { paint(); }
export default memo(Row);
=== chart.tsx
import { paint } from "./paint";
export default function Chart() { paint(); }
=== plain.tsx
export default function Plain() {}
=== page.tsx
import { lazy } from "react";
import Line from "./row";
const Chart = lazy(() => import("./chart"));
const Plain = lazy(() => import("./plain"));
const Table = () => <Line />;
const Report = () => <Chart />;
const About = () => <Plain />;
"#,
        expect![[r#"
            chart.tsx:2 Chart
            row.tsx:3 Row
            page.tsx:3 Chart
            row.tsx:4 <module>
            page.tsx:5 Table
            page.tsx:6 Report
        "#]],
    );
}

#[test]
fn calls_reach_the_functions_of_stores_and_hooks() {
    check_uses(
        r#"
=== package.json
{"dependencies": {"react": "19", "zustand": "5", "pinia": "3", "@reduxjs/toolkit": "2", "@tanstack/react-query": "5"}}
=== stores.tsx
import { createContext } from "react";
import { create } from "zustand";
import { persist } from "zustand/middleware";
import { defineStore } from "pinia";
import { createSlice } from "@reduxjs/toolkit";
import { useMutation } from "@tanstack/react-query";
interface Pond { depth: number; drain: () => void }
export const usePond = create<Pond>()(persist(() => ({ depth: 1, drain: () => {} }), { name: "pond" }));
export const useCart = defineStore("cart", { actions: { empty() {} } });
export const slice = createSlice({ reducers: { add() {} } });
export const Session = createContext(null);
export function Root() {
  function signOut() {}
  return <Session.Provider value={{ signOut }} />;
}
export const useSave = () => useMutation({ mutationFn: () => {} });
=== uses.ts
import { useContext } from "react";
import { create } from "other-store";
import { Session, slice, useCart, usePond, useSave } from "./stores";
function uses() {
  usePond.getState().drain();
  const drain = usePond((pond) => pond.drain);
  drain(usePond().depth);
  useCart().empty();
  slice.actions.add();
  const { signOut } = useContext(Session);
  signOut();
  useSave().mutate();
  create(() => ({ fill() {} })).getState().fill();
}
"#,
        expect![[r#"
            stores.tsx:14 Root read stores.tsx::Session (scope)
            uses.ts:5 uses read stores.tsx::usePond (import)
            uses.ts:5 uses calls stores.tsx::usePond.drain (framework:store)
            uses.ts:6 uses calls stores.tsx::usePond (import)
            uses.ts:7 uses calls stores.tsx::usePond.drain (inferred_type)
            uses.ts:7 uses calls stores.tsx::usePond (import)
            uses.ts:7 uses read stores.tsx::Pond.depth (framework:store)
            uses.ts:8 uses calls stores.tsx::useCart (import)
            uses.ts:8 uses calls stores.tsx::useCart.actions.empty (framework:store)
            uses.ts:9 uses read stores.tsx::slice (import)
            uses.ts:9 uses calls stores.tsx::slice.reducers.add (declared_type)
            uses.ts:10 uses read stores.tsx::Session (import)
            uses.ts:11 uses calls stores.tsx::Root.signOut (inferred_type)
            uses.ts:12 uses calls stores.tsx::useSave (import)
            uses.ts:12 uses calls stores.tsx::useSave.mutationFn (framework:tanstack-query)
        "#]],
    );
}

#[test]
fn aliases_hold_below_their_configuration() {
    check_uses(
        r#"
=== web/package.json
{"jest": {"moduleNameMapper": {"^app/(.*)$": "<rootDir>/src/$1", "^coins$": "<rootDir>/src/coins.js"}}}
=== web/vite.config.js
const sources = path.resolve(__dirname, "src");
export default { resolve: { alias: [{ find: "@", replacement: sources }] } };
=== web/src/coins.js
export function count() {}
=== web/src/main.js
import { count } from "@/coins";
import { count as mapped } from "app/coins";
import { count as mocked } from "coins";
count();
mapped();
mocked();
=== other/main.js
import { count } from "@/coins";
count();
"#,
        expect![[r#"
            web/src/main.js:4 <module> calls web/src/coins.js::count (import)
            web/src/main.js:5 <module> calls web/src/coins.js::count (import)
            web/vite.config.js:2 <module> read web/vite.config.js::sources (scope)
        "#]],
    );
}

#[test]
fn unused_exports_of_a_single_page_application_are_dead() {
    check_dead(
        r#"
=== web/package.json
{"private": true, "dependencies": {"react": "19"}, "devDependencies": {"vite": "6"}}
=== web/src/main.tsx
import { createRoot } from "react-dom/client";
import { Used } from "./parts";
import.meta.glob("./plugins/*.ts");
createRoot(root).render(<Used />);
=== web/src/parts.tsx
import { forwardRef } from "react";
export const Used = forwardRef(() => null);
export const Unused = forwardRef(() => null);
Unused.displayName = "Unused";
export function unusedHelper() {}
=== web/src/cart.js
const actions = {};
export default { actions };
=== web/src/plugins/clock.ts
export function install() {}
=== web/src/cart.test.js
import { vi } from "vitest";
vi.mock("db", () => ({ Client: class { connect() {} } }));
=== web/functions/hello.ts
export function handler() {}
=== kit/package.json
{"name": "kit", "main": "src/kit.ts", "devDependencies": {"vite": "6"}}
=== kit/src/main.tsx
import { createRoot } from "react-dom/client";
createRoot(root);
=== kit/src/kit.ts
export function offered() {}
"#,
        expect![[r#"
            web/src/parts.tsx:3 Unused
            web/src/parts.tsx:5 unusedHelper
        "#]],
    );
}

#[test]
fn this_and_the_template_reach_the_options_of_vue() {
    check_uses(
        r#"
=== package.json
{"dependencies": {"vue": "2"}}
=== main.js
import Vue from "vue";
import Badge from "./Badge.vue";
Vue.component("count-badge", Badge);
=== Badge.vue
<template><b /></template>
=== Cart.vue
<template>
  <count-badge @click="empty(owner)" v-for="row in rows">{{ total }}</count-badge>
</template>
<script>
function empty() {}
export default {
  props: ["owner"],
  data() { return { rows: [] }; },
  computed: { total() { return this.rows.length; } },
  methods: { empty() { this.rows = []; } },
  mounted() { this.empty(this.total); },
};
</script>
"#,
        expect![[r#"
            Cart.vue:2 <module> calls Badge.vue::<module> (framework:vue)
            Cart.vue:2 <module> calls Cart.vue::methods.empty (scope)
            Cart.vue:2 <module> read Cart.vue::owner (scope)
            Cart.vue:2 <module> read Cart.vue::rows (scope)
            Cart.vue:2 <module> read Cart.vue::computed.total (scope)
            Cart.vue:9 computed.total read Cart.vue::rows (self)
            Cart.vue:10 methods.empty write Cart.vue::rows (self)
            Cart.vue:11 mounted calls Cart.vue::methods.empty (self)
            Cart.vue:11 mounted read Cart.vue::computed.total (self)
        "#]],
    );
}
