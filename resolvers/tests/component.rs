//! Vue and Svelte.

use expect_test::expect;

use crate::check::{check_calls, check_edges, link};

#[test]
fn vue_markup_uses_both_script_blocks() {
    check_edges(
        &["CALLS", "REFERENCES", "IMPORTS"],
        r#"
=== MyRow.vue
<template><p/></template>
=== List.vue
<!-- <script>function hidden() {}</script> -->
<template>
  <template v-if="rows.length > 0">é {{ label(1) }}</template>
  <my-row v-for="(item, i) in rows" @click="save" v-focus>{{ item() }}</my-row>
  <script>label(2)</script>
</template>
<script lang="ts">export function label(n: number) {}</script>
<script setup lang="ts" generic="T extends Array<Row>">
import MyRow from './MyRow.vue'
interface Row {}
const rows = defineProps<T>(), vFocus = 1
function save() {}
function item() {}
</script>
=== Apart.vue
<script src="./apart.js" />
=== apart.js
export default {}
"#,
        expect![[r#"
            List.vue::<module> read List.vue::rows
            List.vue::<module> CALLS List.vue::label
            List.vue::<module> CALLS MyRow.vue::<module>
            List.vue::<module> read List.vue::rows
            List.vue::<module> value List.vue::save
            List.vue::<module> read List.vue::vFocus
            List.vue::<module> type List.vue::Row
            Apart.vue IMPORTS apart.js
            List.vue IMPORTS MyRow.vue
        "#]],
    );
}

#[test]
fn options_are_not_the_scripts_names() {
    check_calls(
        r#"
=== A.vue
<template><p>{{ total() }}</p></template>
<script>
function total() {}
export default { methods: { total() {} } }
</script>
"#,
        expect![[r#"
            <module> -> A.vue::methods.total (scope)
        "#]],
    );
}

#[test]
fn svelte_markup_reads_stores_and_calls_components() {
    check_edges(
        &["CALLS", "REFERENCES", "IMPORTS"],
        r#"
=== src/lib/Row.svelte
<p>row</p>
=== src/routes/+page.svelte
<script lang="ts">
  import Row from '$lib/Row.svelte'
  import { page } from '$app/state'
  let rows = $state([]), count = 0
  function tip() {}
  function key(row) {}
  function save(text) {}
</script>
<svelte:head><script>save()</script></svelte:head>
{#each rows as row, i (key(row))}
  <Row onclick={() => save("}>")} title="a {$count}" />
{:else}<p use:tip />{/each}
"#,
        expect![[r#"
            src/routes/+page.svelte::<module> read src/routes/+page.svelte::rows
            src/routes/+page.svelte::<module> CALLS src/routes/+page.svelte::key
            src/routes/+page.svelte::<module> CALLS src/lib/Row.svelte::<module>
            src/routes/+page.svelte::<module> CALLS src/routes/+page.svelte::save
            src/routes/+page.svelte::<module> value src/routes/+page.svelte::tip
            src/routes/+page.svelte::<module> read src/routes/+page.svelte::count
            src/routes/+page.svelte IMPORTS src/lib/Row.svelte
            src/routes/+page.svelte IMPORTS package $app
        "#]],
    );
}

#[test]
fn a_vue_file_may_end_anywhere() {
    let text =
        r#"<template><é/><a v-for="(é) in b" :]c[ #d>{{é}}</a></template><script setup>é</script>"#;
    let cuts = text.char_indices().map(|(end, _)| format!("\n=== f{end}.vue\n{}", &text[..end]));
    assert_eq!(link(&cuts.collect::<String>()).checkout.files.len(), text.chars().count());
}

#[test]
fn a_svelte_file_may_end_anywhere() {
    let text =
        r#"<script>é</script>{#each é as b (c)}<A.b let:d={é} e="{`${'é'}`}"/>{#snippet )f(}"#;
    let cuts = text.char_indices().map(|(end, _)| format!("\n=== f{end}.svelte\n{}", &text[..end]));
    assert_eq!(link(&cuts.collect::<String>()).checkout.files.len(), text.chars().count());
}
