/** Finds the server program, and has bootstrap.py install it with a progress notification. */

import fs from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import { showFailure } from "./failure";
import { findPrograms, getEnvironmentProgram, isProgram, resolveSettingPaths } from "./programs";
import { runProgram } from "./run";
import { getServerPath } from "./settings";

const NO_PYTHON =
  "There is no Python to install the server with. Install any from 3.8, or let uv download one.";

export class Installation {
  /** Everything runs here. In the workspace, its files could steer uv, pyenv and Python's imports. */
  readonly directory: string;
  private readonly bundleDirectory: string;

  constructor(
    context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.directory = context.globalStorageUri.fsPath;
    fs.mkdirSync(this.directory, { recursive: true });
    this.bundleDirectory = context.asAbsolutePath("server");
  }

  /** The setting, else our own copy (brought up to date first), else a server on the PATH. */
  async locateServer(): Promise<string | undefined> {
    const chosen = getServerPath();
    const program = chosen && resolveSettingPaths(chosen).find(isProgram);
    if (chosen && !program)
      throw new Error(`There is no program at “${chosen}”. Correct or clear nextword.serverPath.`);
    if (program || !this.getPrivateProgram("python")) return program || findPrograms("nextword-lsp")[0];
    // After a failed update, such as one made offline, the old copy is the best there is.
    await this.runBootstrap("Updating the server", [], true).catch((error) =>
      showFailure(this.log, error, () => vscode.commands.executeCommand("nextword.installServer")),
    );
    return this.getPrivateProgram("nextword-lsp");
  }

  /** Any Python runs bootstrap.py, which obtains the one that the server needs. */
  async runBootstrap(title: string, options: string[], quietly = false): Promise<string> {
    const wheel = fs.readdirSync(this.bundleDirectory).find((name) => name.endsWith(".whl")) ?? "";
    const args = [
      "-I",
      path.join(this.bundleDirectory, "bootstrap.py"),
      this.directory,
      path.join(this.bundleDirectory, wheel),
    ];
    const uvs = findPrograms("uv").map((uv) => [uv, "run", "--no-project", "python"]);
    const pythons = ["python3", "python", "py"].flatMap(findPrograms).map((python) => [python]);
    for (const command of [[this.getPrivateProgram("python") ?? ""], ...uvs, ...pythons].filter(
      ([program]) => program,
    )) {
      // The `python3` of a new Windows or macOS is a stub that fails.
      const [probe] = await Promise.allSettled([runProgram([...command, "-V"], { cwd: this.directory })]);
      if (probe.status === "fulfilled")
        return this.runWithProgress(title, [...command, ...args, ...options], quietly);
    }
    throw new Error(NO_PYTHON);
  }

  async runServer(title: string, args: string[]): Promise<string> {
    const program = await this.locateServer();
    if (!program) throw new Error("The server is not installed. Run “Nextword: Install the Server”.");
    return this.runWithProgress(title, [program, ...args]);
  }

  /** A program of the private install, if one has been installed. */
  private getPrivateProgram(name: string): string | undefined {
    try {
      const { folder } = JSON.parse(fs.readFileSync(path.join(this.directory, "installed.json"), "utf8"));
      return getEnvironmentProgram(path.join(this.directory, folder), name);
    } catch {
      return undefined;
    }
  }

  private async runWithProgress(title: string, command: string[], quietly = false): Promise<string> {
    const location = quietly ? vscode.ProgressLocation.Window : vscode.ProgressLocation.Notification;
    return vscode.window.withProgress(
      { title: `Nextword: ${title}`, location, cancellable: true },
      (progress, token) => {
        const abort = new AbortController();
        token.onCancellationRequested(() => abort.abort());
        const onLine = (line: string) => {
          this.log.info(line);
          progress.report({ message: line.trim().slice(0, 80) });
        };
        return runProgram(command, { cwd: this.directory, signal: abort.signal, onLine });
      },
    );
  }
}
