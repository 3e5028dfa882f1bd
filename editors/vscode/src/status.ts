/** The status-bar items: one shows the state and toggles the pause, and one offers the modes. */

import * as vscode from "vscode";
import { MODES } from "./modes";
import { getMode, isProse, isServed, type Mode } from "./settings";
import { hideSuggestions } from "./staleness";

export type Phase = "starting" | "running" | "missing" | "stopped";

export interface NeuralStatus {
  readonly state: "off" | "loading" | "ready" | "failed";
  readonly detail: string;
}

const NEURAL_APPEARANCES = {
  off: { icon: "", state: "off" },
  loading: { icon: " $(loading~spin)", state: "loading" },
  ready: { icon: " $(sparkle)", state: "in use" },
  failed: { icon: " $(warning)", state: "failed" },
};

const APPEARANCES = {
  starting: { icon: "loading~spin", state: "starting", click: "pause", command: "togglePause" },
  ghost: { icon: "edit", state: "ghost text", click: "pause", command: "togglePause" },
  list: { icon: "list-unordered", state: "list", click: "pause", command: "togglePause" },
  numbered: { icon: "list-ordered", state: "numbered", click: "pause", command: "togglePause" },
  paused: { icon: "debug-pause", state: "paused", click: "resume", command: "togglePause" },
  missing: { icon: "cloud-download", state: "no server", click: "install it", command: "installServer" },
  stopped: { icon: "warning", state: "stopped", click: "restart", command: "restart" },
};

export class Status implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right);
  private readonly modeItem = vscode.window.createStatusBarItem("mode", vscode.StatusBarAlignment.Right);
  private phase: Phase = "starting";
  private neural: NeuralStatus["state"] = "off";

  constructor(private readonly globalState: vscode.Memento) {
    this.item.name = "Nextword";
    this.modeItem.name = "Nextword Mode";
    this.modeItem.command = "nextword.chooseMode";
  }

  get paused(): boolean {
    return this.globalState.get("paused", false);
  }

  async togglePause(): Promise<void> {
    await this.globalState.update("paused", !this.paused);
    await hideSuggestions();
    // A click on the item takes the keyboard.
    await vscode.commands.executeCommand("workbench.action.focusActiveEditorGroup");
  }

  showNeural({ state }: NeuralStatus): void {
    this.neural = state;
    this.render();
  }

  setPhase(phase: Phase): void {
    this.phase = phase;
    if (phase !== "running") this.neural = "off";
    this.render();
  }

  render(): void {
    const document = vscode.window.activeTextEditor?.document;
    const prose = document !== undefined && isProse(document);
    void vscode.commands.executeCommand("setContext", "nextword.active", prose && !this.paused);
    void vscode.commands.executeCommand(
      "setContext",
      "nextword.listMode",
      prose && getMode(document) === "list",
    );
    this.renderMode(prose && !this.paused ? getMode(document) : undefined);
    if (!document || !isServed(document)) {
      this.item.hide();
      return;
    }
    const appearance =
      APPEARANCES[this.paused ? "paused" : this.phase === "running" ? getMode(document) : this.phase];
    const neural = NEURAL_APPEARANCES[this.neural];
    this.item.text = `$(${appearance.icon}) Nextword${neural.icon}`;
    this.item.tooltip = `Nextword: ${appearance.state}. Neural model: ${neural.state}. Click to ${appearance.click}.`;
    this.item.accessibilityInformation = { label: this.item.tooltip, role: "button" };
    this.item.command = `nextword.${appearance.command}`;
    this.item.show();
  }

  dispose(): void {
    this.item.dispose();
    this.modeItem.dispose();
  }

  private renderMode(mode: Mode | undefined): void {
    if (!mode) {
      this.modeItem.hide();
      return;
    }
    const { label, detail } = MODES[mode];
    this.modeItem.text = label;
    this.modeItem.tooltip = `Nextword mode: ${label}. ${detail} Click to change it.`;
    this.modeItem.accessibilityInformation = { label: this.modeItem.tooltip, role: "button" };
    this.modeItem.show();
  }
}
