//! TypeScript erases an import that names only types, so it closes no cycle.

use expect_test::expect;

use crate::check::check_edges;

#[test]
fn an_import_is_erased_unless_it_is_used_as_a_value() {
    check_edges(
        &["IMPORTS"],
        r#"
=== lib.ts
export class Seed {}
export interface Plant {}
export const Both = 1;
export type Both = number;
=== erased/annotated.ts
import { Seed, Plant } from "../lib";
class Bed implements Plant { constructor(readonly seed: Seed, kind: typeof Seed) {} }
=== erased/arrow.ts
import { Plant } from "../lib";
export const water = (plant: Plant): Plant => ({ height: plant.height + 1 });
=== erased/marked.ts
import { type Plant } from "../lib";
export const fill = (plant: Plant) => plant;
=== erased/namespace.ts
import * as lib from "../lib";
interface Tree extends lib.Seed {}
=== erased/passed_on.ts
export { Plant } from "../lib";
=== erased/passed_on_later.ts
import { Plant } from "../lib";
export { Plant };
=== erased/unused.ts
import { Seed } from "../lib";
=== kept/base.ts
import { Seed } from "../lib";
class Acorn extends Seed {}
=== kept/effect.ts
import "../lib";
=== kept/factory.tsx
import h from "../lib";
export const page = <p />;
=== kept/made.ts
import { Seed, Plant } from "../lib";
const seed: Plant = new Seed();
=== kept/passed_on.ts
export { Plant, Both } from "../lib";
=== kept/passed_on_later.ts
import { Seed } from "../lib";
export { Seed };
=== kept/plain.js
import { Seed } from "../lib";
=== kept/shorthand.ts
import { Seed } from "../lib";
export default { Seed };
=== kept/tag.tsx
import { Seed } from "../lib";
export const page = (seed: Seed) => <Seed />;
"#,
        expect![[r#"
            erased/annotated.ts IMPORTS lib.ts type_only
            erased/arrow.ts IMPORTS lib.ts type_only
            erased/marked.ts IMPORTS lib.ts type_only
            erased/namespace.ts IMPORTS lib.ts type_only
            erased/passed_on.ts IMPORTS lib.ts type_only
            erased/passed_on_later.ts IMPORTS lib.ts type_only
            erased/unused.ts IMPORTS lib.ts type_only
            kept/base.ts IMPORTS lib.ts
            kept/effect.ts IMPORTS lib.ts
            kept/factory.tsx IMPORTS lib.ts
            kept/made.ts IMPORTS lib.ts
            kept/passed_on.ts IMPORTS lib.ts
            kept/passed_on_later.ts IMPORTS lib.ts
            kept/plain.js IMPORTS lib.ts
            kept/shorthand.ts IMPORTS lib.ts
            kept/tag.tsx IMPORTS lib.ts
        "#]],
    );
}

#[test]
fn a_tsconfig_can_keep_imports() {
    check_edges(
        &["IMPORTS"],
        r#"
=== lib.ts
export class Seed {}
export interface Plant {}
=== verbatim/tsconfig.json
{"compilerOptions": {"verbatimModuleSyntax": true}}
=== verbatim/kept.ts
import { Seed } from "../lib";
=== values/tsconfig.json
{"compilerOptions": {"preserveValueImports": true}}
=== values/kept.ts
import { Seed } from "../lib";
=== unused/tsconfig.json
{"compilerOptions": {"importsNotUsedAsValues": "preserve"}}
=== unused/kept.ts
import { Seed } from "../lib";
=== metadata/tsconfig.json
{"compilerOptions": {"emitDecoratorMetadata": true}}
=== metadata/kept_constructor.ts
import { Seed } from "../lib";
@Injectable() class Bed { constructor(private seed: Seed) {} }
=== metadata/kept_field.ts
import { Seed } from "../lib";
class Bed { @Column() seed: Seed; }
=== metadata/kept_parameter.ts
import { Seed } from "../lib";
class Bed { sow(@Body() seed: Seed) {} }
=== metadata/erased.ts
import { Seed, Plant } from "../lib";
@Injectable() class Bed { constructor(plant: Plant) {} sow(seed: Seed) {} @Many() all: Seed[]; }
"#,
        expect![[r#"
            metadata/erased.ts IMPORTS lib.ts type_only
            metadata/kept_constructor.ts IMPORTS lib.ts
            metadata/kept_field.ts IMPORTS lib.ts
            metadata/kept_parameter.ts IMPORTS lib.ts
            unused/kept.ts IMPORTS lib.ts
            values/kept.ts IMPORTS lib.ts
            verbatim/kept.ts IMPORTS lib.ts
        "#]],
    );
}
