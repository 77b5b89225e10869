export * from "./green";
export * as black from "./black";
