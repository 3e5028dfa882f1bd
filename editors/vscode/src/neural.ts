/** The first run's one question, and the commands that add and remove the neural model. */

import * as vscode from "vscode";
import type { Installation } from "./installation";
import type { Server } from "./server";
import { changeSetting, getConfiguration, getServerPath } from "./settings";

const RECOMMENDED = "HuggingFaceTB/SmolLM2-135M";
const LARGER = "HuggingFaceTB/SmolLM2-360M";
const MODELS: Record<string, string> = {
  Install: RECOMMENDED,
  "Larger Model": LARGER,
  "No Model": "",
};
const QUESTION =
  "Nextword guesses much better with a neural model, which runs on this machine. Install the recommended one " +
  "(a 270 MB download), a larger one for a fast machine (730 MB), or no model?";

/** Asks which model to download: once ever, or whenever there is no server yet. */
export async function promptForModel(globalState: vscode.Memento, hasServer: boolean): Promise<void> {
  if (hasServer && (globalState.get("asked") || !getConfiguration().get("neural"))) return;
  if (hasServer) await globalState.update("asked", true);
  const question = hasServer
    ? QUESTION
    : `${QUESTION} Each choice also downloads the server's Python libraries.`;
  const choice = await vscode.window.showInformationMessage(question, ...Object.keys(MODELS));
  if (!choice) return;
  await globalState.update("asked", true);
  if (MODELS[choice]) await vscode.commands.executeCommand("nextword.installNeural", MODELS[choice]);
  else if (!hasServer) await vscode.commands.executeCommand("nextword.installServer");
}

export async function installServer(installation: Installation, server: Server): Promise<void> {
  await installation.runBootstrap("Installing the server", ["--force"]);
  await server.restart();
}

/** The server goes on answering while the model arrives. One that the writer chose installs it by itself. */
export async function installNeural(
  installation: Installation,
  server: Server,
  model = RECOMMENDED,
): Promise<void> {
  const title = "Installing the neural model";
  if (!server.client && !(await installation.locateServer())) await installServer(installation, server);
  const advice = await (getServerPath()
    ? installation.runServer(title, ["neural", "install", model])
    : installation.runBootstrap(title, ["--model", model]));
  if (!getConfiguration().get("neural")) await changeSetting("neural", true);
  await server.restart();
  void vscode.window.showInformationMessage("Nextword: The neural model is installed and turned on.");
  if (advice.includes(LARGER))
    void vscode.window
      .showInformationMessage(`Nextword: ${advice} It is a 730 MB download.`, "Larger Model")
      .then((choice) => choice && vscode.commands.executeCommand("nextword.installNeural", LARGER));
}

export async function removeNeural(installation: Installation, server: Server): Promise<void> {
  // Windows cannot delete a model that the server has open.
  await server.stop();
  try {
    await installation.runServer("Removing the neural model", ["neural", "remove"]);
  } finally {
    await server.restart();
  }
  void vscode.window.showInformationMessage("Nextword: The neural model is removed.");
}
