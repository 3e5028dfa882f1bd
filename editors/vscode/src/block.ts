/** The block list and the personal dictionary. The server keeps both, so other editors share them. */

import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";
import type { Server } from "./server";

// VS Code's own idea of a word ends at the apostrophe in "don't".
const WORD = /[\p{L}\p{M}]+(?:['’][\p{L}\p{M}]+)*/u;

const UNDOABLE_COMMANDS: Record<string, { describe(word: string): string; undoCommand: string }> = {
  "nextword.blockWord": {
    describe: (word) => `Nextword will never suggest “${word}”.`,
    undoCommand: "nextword.unblockWord",
  },
  "nextword.addToDictionary": {
    describe: (word) => `Nextword added “${word}” to your dictionary.`,
    undoCommand: "nextword.removeFromDictionary",
  },
};

export async function addWord(server: Server): Promise<void> {
  const answer = await vscode.window.showInputBox({
    title: "Add this word or phrase to your dictionary",
    value: getWordAtCursor(),
  });
  if (answer?.trim()) await executeServerCommand(server, "addToDictionary", answer.trim());
}

export async function neverSuggest(server: Server): Promise<void> {
  const answer = await vscode.window.showInputBox({
    title: "Never suggest this word or phrase",
    value: getWordAtCursor(),
  });
  if (answer?.trim()) await executeServerCommand(server, "blockWord", answer.trim());
}

export async function unblock(server: Server): Promise<void> {
  const words = await executeServerCommand<string[]>(server, "blockedWords");
  const placeHolder = words.length ? "Choose a word to be suggested again" : "No word is blocked";
  const word = await vscode.window.showQuickPick(words, { title: "Blocked words", placeHolder });
  if (word) await executeServerCommand(server, "unblockWord", word);
}

/** Follows each block or addition to the dictionary, from the palette or from a code action, with an Undo. */
export const offerUndo: Middleware["executeCommand"] = async (command, args, next) => {
  const result = await next(command, args);
  const action = UNDOABLE_COMMANDS[command];
  // The result is false if the dictionary had the term already.
  if (action && result !== false) {
    // Without brackets, the word cannot make a link in the message.
    void vscode.window
      .showInformationMessage(action.describe(String(args[0]).replace(/[[\]]/g, "")), "Undo")
      .then((undo) => undo && vscode.commands.executeCommand(action.undoCommand, args[0]));
  }
  return result;
};

async function executeServerCommand<T>(server: Server, command: string, ...args: string[]): Promise<T> {
  await server.ensureStarted();
  if (!server.client)
    throw new Error("The server is not running, and it keeps the block list and the dictionary.");
  return vscode.commands.executeCommand<T>(`nextword.${command}`, ...args);
}

function getWordAtCursor(): string {
  const editor = vscode.window.activeTextEditor;
  const range = editor?.document.getWordRangeAtPosition(editor.selection.active, WORD);
  return range && editor ? editor.document.getText(range) : "";
}
