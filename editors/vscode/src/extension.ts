/** Joins the parts to VS Code's commands and events. */

import * as vscode from "vscode";
import { addWord, neverSuggest, offerUndo, unblock } from "./block";
import { watchCursor } from "./cursor";
import { showFailure } from "./failure";
import { Installation } from "./installation";
import { chooseMode, offerModes } from "./modes";
import { installNeural, installServer, promptForModel, removeNeural } from "./neural";
import { Reconciler } from "./reconciler";
import { GhostTextRefresher } from "./refresh";
import { Server } from "./server";
import {
  getLaunchSettings,
  getServerSettings,
  getSetting,
  isServed,
  reportInvalidSettings,
  switchMode,
} from "./settings";
import { addEditorDictionaries, correctLastWord } from "./spelling";
import { StaleSuggestionGuard } from "./staleness";
import { Status } from "./status";
import { Strip } from "./strip";
import { Suggestions, setChoosing } from "./suggestions";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Nextword", { log: true });
  const status = new Status(context.globalState);
  const guard = new StaleSuggestionGuard();
  const getClient = () => server.client;
  const refresher = new GhostTextRefresher(context.extension.id, getClient);
  const reconciler = new Reconciler();
  const strip = new Strip(reconciler, status, getClient, log);
  const suggestions = new Suggestions(status, guard, refresher, reconciler, getClient);
  const installation = new Installation(context, log);
  const middleware = {
    ...suggestions.middleware,
    executeCommand: offerUndo,
    workspace: { configuration: addEditorDictionaries },
  };
  const onMissingComponent = (hasServer: boolean) => void promptForModel(context.globalState, hasServer);
  const server: Server = new Server(installation, middleware, status, log, onMissingComponent, () => {
    refresher.scheduleRequest();
    strip.refresh();
    void offerModes(context.globalState);
  });
  running = server;
  let launchSettings = getLaunchSettings();

  // A window in which nobody writes prose gets no server and no offer to install one.
  const ensureStartedFor = (document: vscode.TextDocument | undefined) => {
    if (document && !status.paused && isServed(document)) void server.ensureStarted();
  };
  const refresh = () => {
    status.render();
    if (status.paused || getSetting("mode") !== "numbered") strip.reset();
    ensureStartedFor(vscode.window.activeTextEditor?.document);
  };

  const commands: Record<string, (argument?: string) => unknown> = {
    togglePause: () => status.togglePause().then(refresh),
    switchMode,
    chooseMode,
    showList: () => {
      strip.dismiss();
      return suggestions.showList();
    },
    showClause: () => {
      strip.dismiss();
      return suggestions.showClause();
    },
    correctLastWord: () => correctLastWord(server.client),
    addWord: () => addWord(server),
    neverSuggest: () => neverSuggest(server),
    unblock: () => unblock(server),
    installServer: () => installServer(installation, server),
    installNeural: (model) => installNeural(installation, server, model),
    removeNeural: () => removeNeural(installation, server),
    restart: () => server.restart(),
    doctor: () => {
      log.show(true);
      return installation.runServer("Checking the installation", [
        "doctor",
        "--settings",
        JSON.stringify(getServerSettings()),
      ]);
    },
  };

  context.subscriptions.push(
    log,
    status,
    guard,
    refresher,
    reconciler,
    strip,
    watchCursor((cursor, edit) => {
      guard.onCursor(cursor, edit);
      refresher.onCursor(cursor, edit);
      if (edit) void setChoosing(false);
    }),
    ...Object.entries(commands).map(([name, action]) =>
      vscode.commands.registerCommand(`nextword.${name}`, async function execute(argument) {
        try {
          await action(typeof argument === "string" ? argument : undefined);
        } catch (error) {
          showFailure(log, error, () => execute(argument));
        }
      }),
    ),
    vscode.window.onDidChangeActiveTextEditor(refresh),
    // Another window may have paused or resumed.
    vscode.window.onDidChangeWindowState(refresh),
    // A change of language arrives as a newly opened document.
    vscode.workspace.onDidOpenTextDocument(refresh),
    vscode.workspace.onDidChangeTextDocument((change) => {
      if (change.contentChanges.length > 0) ensureStartedFor(change.document);
      if (server.client) void suggestions.openListAfterLetter(change, server.client);
    }),
    vscode.workspace.onDidChangeConfiguration(() => {
      reportInvalidSettings();
      if (server.wasStarted && launchSettings !== getLaunchSettings()) void server.restart();
      launchSettings = getLaunchSettings();
      refresh();
    }),
  );
  reportInvalidSettings();
  refresh();
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}
