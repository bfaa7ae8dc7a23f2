export * from "./inputs";
export * from "./Keep";
export * from "./storage";
