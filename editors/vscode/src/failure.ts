/** One way to tell the writer that something failed. */

import * as vscode from "vscode";

/** Shows `error`, unless it is a cancellation, with a button that calls `retry`. */
export function showFailure(log: vscode.LogOutputChannel, error: unknown, retry: () => unknown): void {
  if (error instanceof Error && error.name === "AbortError") return;
  void vscode.window
    .showErrorMessage(`Nextword: ${error instanceof Error ? error.message : error}`, "Retry", "Show Log")
    .then((choice) => (choice === "Retry" ? retry() : choice && log.show()));
}
