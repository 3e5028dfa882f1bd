/** The correction key, and the workspace's cspell words. */

import * as vscode from "vscode";
import {
  ExecuteCommandRequest,
  type LanguageClient,
  type Middleware,
  type TextEdit,
} from "vscode-languageclient/node";
import { applyChanges } from "./reconciler";

const CSPELL_FILES = (
  "cspell.json .cspell.json cspell.jsonc cspell.config.json cspell.config.yaml cspell.yaml " +
  ".vscode/cspell.json .vscode/settings.json"
).split(" ");
const MESSAGE_TIMEOUT_MS = 3000;

/** Corrects the last misspelled word before the cursor, as one undo step. The cursor stays at its text. */
export async function correctLastWord(client: LanguageClient | undefined): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!client || !editor) return;
  const { document, selection } = editor;
  const { version } = document;
  const edit: TextEdit | null = await client.sendRequest(ExecuteCommandRequest.type, {
    command: "nextword.correctWord",
    arguments: [client.code2ProtocolConverter.asTextDocumentPositionParams(document, selection.active)],
  });
  if (!edit) {
    vscode.window.setStatusBarMessage("Nextword: No misspelled word before the cursor.", MESSAGE_TIMEOUT_MS);
    return;
  }
  const range = client.protocol2CodeConverter.asRange(edit.range);
  const rangeOffset = document.offsetAt(range.start);
  const change = { rangeOffset, rangeLength: document.offsetAt(range.end) - rangeOffset, text: edit.newText };
  if (document.version === version) await applyChanges(editor, [change], true);
}

/** Adds every path at which cspell may keep a folder's words. The server ignores those that do not exist. */
export const addEditorDictionaries: NonNullable<Middleware["workspace"]>["configuration"] = async (
  params,
  token,
  next,
) => {
  const sections = await next(params, token);
  // A cspell configuration can name any other file.
  const folders = (vscode.workspace.isTrusted && vscode.workspace.workspaceFolders) || [];
  const editorDictionaries = folders.flatMap(({ uri }) =>
    CSPELL_FILES.map((name) => vscode.Uri.joinPath(uri, name).fsPath),
  );
  return Array.isArray(sections) ? sections.map((section) => ({ ...section, editorDictionaries })) : sections;
};
