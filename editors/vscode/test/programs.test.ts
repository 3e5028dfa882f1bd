import assert from "node:assert/strict";
import { test } from "node:test";
import { getEnvironmentProgram, listCandidatePaths, resolveSettingPaths } from "../src/programs";

const windows = { windows: true, home: "C:\\Users\\Ann Lee", searchPath: '"C:\\Program Files\\uv";.;tools;' };
const linux = { windows: false, home: "/home/ann", searchPath: "/usr/bin::.:node_modules/.bin" };

test("the search covers PATH and uv's folder, but no relative folder", () => {
  assert.deepEqual(listCandidatePaths("uv", linux), ["/usr/bin/uv", "/home/ann/.local/bin/uv"]);
  assert.deepEqual(listCandidatePaths("uv", windows), [
    "C:\\Program Files\\uv\\uv.exe",
    "C:\\Users\\Ann Lee\\.local\\bin\\uv.exe",
  ]);
});

test("an environment keeps its programs in bin, or in Scripts on Windows", () => {
  assert.equal(getEnvironmentProgram("/my env", "python", linux), "/my env/bin/python");
  assert.equal(getEnvironmentProgram("C:\\my env", "python", windows), "C:\\my env\\Scripts\\python.exe");
});

test("the setting takes a full path, one from home or a bare name, but no relative path", () => {
  assert.deepEqual(resolveSettingPaths("~/a b/server", linux), ["/home/ann/a b/server"]);
  assert.deepEqual(resolveSettingPaths("~\\bin\\server", windows), ["C:\\Users\\Ann Lee\\bin\\server.exe"]);
  assert.deepEqual(resolveSettingPaths("D:\\server.EXE", windows), ["D:\\server.EXE"]);
  assert.deepEqual(resolveSettingPaths("server", linux), ["/usr/bin/server", "/home/ann/.local/bin/server"]);
  assert.deepEqual(resolveSettingPaths("./server", linux), []);
});
