/** Where programs are on each system. Knows nothing of VS Code. */

import fs from "node:fs";
import os from "node:os";
import path from "node:path";

export interface System {
  readonly windows: boolean;
  readonly home: string;
  readonly searchPath: string;
}

const CURRENT_SYSTEM: System = {
  windows: process.platform === "win32",
  home: os.homedir(),
  searchPath: process.env.PATH ?? "",
};

export function findPrograms(name: string): string[] {
  return listCandidatePaths(name).filter(isProgram);
}

export function listCandidatePaths(name: string, system = CURRENT_SYSTEM): string[] {
  const paths = getPathModule(system);
  const listed = system.searchPath
    .split(paths.delimiter)
    .map((directory) => directory.replace(/^"(.*)"$/, "$1"));
  // uv and pipx install here, and an editor started from the desktop often lacks it on its PATH.
  const directories = [...listed, paths.join(system.home, ".local", "bin")];
  // A relative entry would let whoever wrote the current folder choose the program.
  const candidates = directories
    .filter(paths.isAbsolute)
    .map((directory) => paths.join(directory, getFileName(name, system)));
  return [...new Set(candidates)];
}

export function getEnvironmentProgram(environment: string, name: string, system = CURRENT_SYSTEM): string {
  return getPathModule(system).join(
    environment,
    system.windows ? "Scripts" : "bin",
    getFileName(name, system),
  );
}

/** The files that a path or bare name from the settings may mean. */
export function resolveSettingPaths(value: string, system = CURRENT_SYSTEM): string[] {
  const paths = getPathModule(system);
  const expanded = /^~[/\\]/.test(value) ? paths.join(system.home, value.slice(2)) : value;
  if (paths.isAbsolute(expanded)) return [getFileName(expanded, system)];
  return paths.basename(value) === value ? listCandidatePaths(value, system) : [];
}

export function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    // Not stat, which fails on the aliases through which the Microsoft Store's Python runs.
    return !fs.lstatSync(file).isDirectory();
  } catch {
    return false;
  }
}

function getPathModule(system: System): typeof path {
  return system.windows ? path.win32 : path.posix;
}

function getFileName(name: string, system: System): string {
  return system.windows && !/\.exe$/i.test(name) ? `${name}.exe` : name;
}
