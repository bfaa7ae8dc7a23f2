import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { gzipSync } from "node:zlib";
import react from "@vitejs/plugin-react";
import { build, defineConfig, type Plugin } from "vite";

const server = { target: process.env.PAWL_URL ?? "http://127.0.0.1:7295" };
const alias = { "@": `${import.meta.dirname}/src` };

/** Builds the scripts of public chats. Each is whole in one file, under a name that sites can rely on. */
const visitorScripts: Plugin = {
  name: "visitor-scripts",
  async writeBundle({ dir = "" }) {
    for (const name of ["page", "widget"]) {
      const input = { [name]: `${import.meta.dirname}/src/visitor/${name}.ts` };
      const rolldownOptions = { input, output: { format: "iife", entryFileNames: "[name].js" } } as const;
      await build({
        configFile: false,
        logLevel: "warn",
        resolve: { alias },
        build: { outDir: resolve(dir, "visitor"), emptyOutDir: false, rolldownOptions },
      });
    }
  },
};

/** Leaves only the compressed form of each file that is served, which makes the binary 2 MB smaller. */
const compress: Plugin = {
  name: "compress",
  writeBundle: {
    sequential: true, // after the visitors' scripts
    handler({ dir = "" }) {
      for (const name of readdirSync(dir, { recursive: true, encoding: "utf8" }).filter((name) => /\.(html|js|css|svg)$/.test(name))) {
        const file = resolve(dir, name);
        writeFileSync(`${file}.gz`, gzipSync(readFileSync(file), { level: 9 }));
        rmSync(file);
      }
    },
  },
};

export default defineConfig({
  plugins: [react(), visitorScripts, compress],
  resolve: { alias },
  build: { emptyOutDir: true, license: { fileName: "licenses.md" }, reportCompressedSize: false, chunkSizeWarningLimit: 1000 },
  server: { proxy: { "/api/": server, "/chat/": server, "/forms/": server, "/hooks/": server } },
});
