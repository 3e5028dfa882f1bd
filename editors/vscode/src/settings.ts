/** What the settings mean for a document. The server reads its own settings by `workspace/configuration`. */

import path from "node:path";
import * as vscode from "vscode";

export type Mode = "ghost" | "list" | "numbered";
type Selector = { language: string; scheme: string; pattern?: string }[];

const SOURCE_LANGUAGES = (
  "c cpp csharp css dart go haskell java javascript javascriptreact julia kotlin lua objective-c php python r " +
  "ruby rust scala scss shellscript sql swift toml typescript typescriptreact yaml zig"
).split(" ");

/** For each value of `pickKeys`, what precedes a row's number in the strip. */
export const PICK_KEY_PREFIXES = { digits: "", function: "F", alt: "Alt+", ctrl: "Ctrl+" };

export const COMMIT_BOX = "scminput";

// VS Code calls every file of an unknown type plain text: Cargo.toml, a CSV table, a private key.
const PLAIN_TEXT_FILES = "**/{*.txt,*.TXT,*.text,*.srt,*.vtt,README,NOTES,TODO}";

export function getConfiguration(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration("nextword");
}

/** The extension's own settings. VS Code passes on a value of any type, whatever the manifest declares. */
interface ClientSettings {
  mode: Mode;
  pickKeys: keyof typeof PICK_KEY_PREFIXES;
  spaceAfterAccept: boolean;
  languages: string[];
  comments: boolean;
  serverPath: string;
}

interface Rule {
  expected: string;
  isValid(value: unknown): boolean;
}

function buildEnumRule(values: unknown[]): Rule {
  const expected = values.map((value) => JSON.stringify(value)).join(" or ");
  return { expected, isValid: (value) => values.includes(value) };
}

const RULES: Record<keyof ClientSettings, Rule> = {
  mode: buildEnumRule(["ghost", "list", "numbered"]),
  pickKeys: buildEnumRule(Object.keys(PICK_KEY_PREFIXES)),
  spaceAfterAccept: buildEnumRule([true, false]),
  languages: {
    expected: "a list of strings",
    isValid: (value) => Array.isArray(value) && value.every((entry) => typeof entry === "string"),
  },
  comments: buildEnumRule([true, false]),
  serverPath: { expected: "a string", isValid: (value) => typeof value === "string" },
};

let reportedProblems = "";

function getRawSetting(name: string): unknown {
  // Only the user's own value: a workspace must never choose the program.
  return name === "serverPath" ? getConfiguration().inspect(name)?.globalValue : getConfiguration().get(name);
}

/** Returns the setting's value, or its default if the value is invalid. */
export function getSetting<Name extends keyof ClientSettings>(name: Name): ClientSettings[Name] {
  const value = getRawSetting(name);
  return (
    RULES[name].isValid(value) ? value : getConfiguration().inspect(name)?.defaultValue
  ) as ClientSettings[Name];
}

/** Shows one warning that names every invalid setting, unless it would repeat the previous one. */
export function reportInvalidSettings(): void {
  const problems = Object.entries(RULES)
    .filter(([name, rule]) => getRawSetting(name) != null && !rule.isValid(getRawSetting(name)))
    .map(([name, rule]) => `\`${name}\` must be ${rule.expected}`)
    .join("; ");
  if (problems && problems !== reportedProblems)
    void vscode.window.showWarningMessage(
      `Nextword: Some settings are wrong, so their defaults apply: ${problems}.`,
    );
  reportedProblems = problems;
}

export function getServerPath(): string {
  return getSetting("serverPath").trim();
}

/** The settings, with the model's paths as the server would find them from the first workspace folder. */
export function getServerSettings(): object {
  const root = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? "";
  const resolvePath = (file: string) => (!file || file.startsWith("~") ? file : path.resolve(root, file));
  const model = getConfiguration().get<string | string[]>("model", "");
  return {
    ...vscode.workspace.getConfiguration().get<object>("nextword"),
    model: Array.isArray(model) ? model.map(resolvePath) : resolvePath(model),
  };
}

export function getServedSelector(): Selector {
  return [...getProseSelector(), ...buildSelector(getSetting("comments") ? SOURCE_LANGUAGES : [])];
}

/** Serialises the settings whose change requires a restart of the server. */
export function getLaunchSettings(): string {
  return JSON.stringify([getServerPath(), getServedSelector()]);
}

export function isServed(document: vscode.TextDocument): boolean {
  return vscode.languages.match(getServedSelector(), document) > 0;
}

export function isProse(document: vscode.TextDocument): boolean {
  return vscode.languages.match(getProseSelector(), document) > 0;
}

function getProseSelector(): Selector {
  return buildSelector(getSetting("languages"));
}

/** Naming the schemes keeps out chat boxes, output panes and the old side of a diff, whose text was deleted. */
function buildSelector(languages: string[]): Selector {
  return languages.flatMap((language) => {
    if (language === COMMIT_BOX) return [{ language, scheme: "vscode-scm" }];
    return [
      { language, scheme: "file", pattern: language === "plaintext" ? PLAIN_TEXT_FILES : undefined },
      { language, scheme: "untitled" },
      { language, scheme: "vscode-notebook-cell" },
    ];
  });
}

/** In the commit box and in source code, Enter would accept a row of a list that opened unasked. */
export function getMode(document: vscode.TextDocument): Mode {
  return isProse(document) && document.languageId !== COMMIT_BOX ? getSetting("mode") : "ghost";
}

/** Whether VS Code itself asks every provider for a list when a letter is typed. */
export function hasQuickSuggestions(document: vscode.TextDocument): boolean {
  const quick = vscode.workspace.getConfiguration("editor", document).get<unknown>("quickSuggestions");
  const choices = quick instanceof Object ? Object.values(quick) : [quick];
  return choices.some((choice) => choice !== "off" && choice !== false);
}

export function switchMode(): Promise<void> {
  return changeSetting("mode", getSetting("mode") === "ghost" ? "list" : "ghost");
}

/** Writes where the value in force comes from: a user setting would be hidden by the workspace's. */
export async function changeSetting(name: string, value: unknown): Promise<void> {
  const inWorkspace = getConfiguration().inspect(name)?.workspaceValue !== undefined;
  const { Workspace, Global } = vscode.ConfigurationTarget;
  await getConfiguration().update(name, value, inWorkspace ? Workspace : Global);
}
