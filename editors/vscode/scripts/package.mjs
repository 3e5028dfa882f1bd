// Builds the .vsix: `npm run package`, or `npm run package -- FILE` to choose where it goes.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";
import { pickKeybindings } from "./pick-keybindings.mjs";

const extension = path.dirname(import.meta.dirname);
const repository = path.resolve(extension, "../..");
const output = path.resolve(process.argv[2] ?? path.join(extension, "nextword.vsix"));

// Only what is put here is shipped, so there is no ignore list to keep up and no old wheel to pick up.
const stage = fs.mkdtempSync(path.join(os.tmpdir(), "nextword-vsix-"));
try {
  buildWheel(path.join(stage, "server"));
  fs.copyFileSync(path.join(repository, "bootstrap.py"), path.join(stage, "server", "bootstrap.py"));
  await bundle();
  const manifest = JSON.parse(fs.readFileSync(path.join(extension, "package.json"), "utf8"));
  manifest.contributes.keybindings.push(...pickKeybindings);
  fs.writeFileSync(path.join(stage, "package.json"), JSON.stringify(manifest));
  fs.copyFileSync(path.join(extension, "README.md"), path.join(stage, "README.md"));
  fs.copyFileSync(path.join(repository, "LICENSE"), path.join(stage, "LICENSE"));
  fs.writeFileSync(path.join(stage, ".vscodeignore"), "server/.gitignore\n");
  await createVSIX({ cwd: stage, packagePath: output, dependencies: false, allowMissingRepository: true });
} finally {
  fs.rmSync(stage, { recursive: true });
}

function buildWheel(directory) {
  const uv = ["uv", "build", "--wheel", "--out-dir"];
  const pip = ["-m", "pip", "wheel", "--no-deps", "--ignore-requires-python", "--wheel-dir"];
  const options = { cwd: directory, stdio: "inherit" }; // Not the checkout: pyenv may lack its .python-version.
  fs.mkdirSync(directory);
  for (const [program, ...args] of [uv, ["python3", ...pip], ["python", ...pip]])
    if (spawnSync(program, [...args, directory, "--quiet", repository], options).status === 0) return;
  throw new Error("The wheel could not be built. That requires uv, or Python with pip.");
}

async function bundle() {
  const { metafile } = await build({
    absWorkingDir: extension,
    entryPoints: ["src/extension.ts"],
    outfile: path.join(stage, "extension.js"),
    bundle: true,
    minify: true,
    platform: "node",
    target: "node22", // The Node.js inside VS Code.
    external: ["vscode"],
    metafile: true,
  });
  const packages = Object.keys(metafile.inputs).flatMap(
    (file) => file.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
  );
  fs.writeFileSync(path.join(stage, "THIRD-PARTY.txt"), [...new Set(packages)].map(licence).join("\n\n"));
}

function licence(dependency) {
  const folder = path.join(extension, dependency);
  const file = fs.readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  return `${path.basename(folder)}\n\n${fs.readFileSync(path.join(folder, file), "utf8")}`;
}
