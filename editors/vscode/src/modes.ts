/** Offers the modes: once at the first run, and from the status bar and the Command Palette. */

import * as vscode from "vscode";
import { changeSetting, getConfiguration, getSetting, type Mode } from "./settings";

export const MODES: Record<Mode, { label: string; detail: string }> = {
  ghost: { label: "Ghost text", detail: "One suggestion appears in grey, and Tab accepts it." },
  list: {
    label: "List",
    detail: "A list of words and spelling corrections opens as you type.",
  },
  numbered: {
    label: "Numbered",
    detail: "One digit inserts a word and a space. This mode saves the most keystrokes.",
  },
};

export async function chooseMode(): Promise<void> {
  const items = Object.entries(MODES).map(([mode, item]) => ({
    ...item,
    mode,
    description: mode === getSetting("mode") ? "current" : undefined,
  }));
  const choice = await vscode.window.showQuickPick(items, { title: "How should Nextword suggest words?" });
  // A click on the status item has taken the focus.
  await vscode.commands.executeCommand("workbench.action.focusActiveEditorGroup");
  if (choice) await changeSetting("mode", choice.mode);
}

/** Shows one notification ever, unless the user has set a mode already. */
export async function offerModes(globalState: vscode.Memento): Promise<void> {
  const setting = getConfiguration().inspect("mode");
  if (globalState.get("modesOffered") || (setting?.globalValue ?? setting?.workspaceValue)) return;
  await globalState.update("modesOffered", true);
  const modes = Object.entries(MODES);
  const descriptions = modes.map(([, { label, detail }]) => `${label}: ${detail}`).join(" ");
  const choice = await vscode.window.showInformationMessage(
    `Nextword has three modes, and starts with the first. ${descriptions}`,
    ...modes.map(([, { label }]) => label),
  );
  const [mode] = modes.find(([, { label }]) => label === choice) ?? [];
  if (mode) await changeSetting("mode", mode);
}
