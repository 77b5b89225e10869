import js from "@eslint/js";

// The type checker knows the browser's names.
export default [js.configs.recommended, { rules: { "no-undef": "off" } }];
