/** The lifecycle of the server process and its language client. */

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { LanguageClient, type Middleware, RevealOutputChannelOn, State } from "vscode-languageclient/node";
import { showFailure } from "./failure";
import type { Installation } from "./installation";
import { getServedSelector, getServerPath } from "./settings";
import type { NeuralStatus, Status } from "./status";

export class Server {
  private current?: LanguageClient;
  /** Starts and stops are serialized: two clients at once would both register the server's command. */
  private queue?: Promise<void>;

  constructor(
    private readonly installation: Installation,
    private readonly middleware: Middleware,
    private readonly status: Status,
    private readonly log: vscode.LogOutputChannel,
    /** Called when there is no server, or that there is one but no neural model. */
    private readonly onMissingComponent: (hasServer: boolean) => void,
    /** Called when the server has started, and when it can improve on its last response. */
    private readonly onReady: () => void,
  ) {}

  get client(): LanguageClient | undefined {
    return this.current?.isRunning() ? this.current : undefined;
  }

  get wasStarted(): boolean {
    return this.queue !== undefined;
  }

  /** Starts the server the first time only, so that a failure is reported once and not at every key. */
  ensureStarted(): Promise<void> {
    return this.queue ?? this.restart();
  }

  restart(): Promise<void> {
    return this.enqueueStep(async () => {
      await this.disposeClient();
      await this.start();
    });
  }

  stop(): Promise<void> {
    return this.enqueueStep(() => this.disposeClient());
  }

  private enqueueStep(step: () => Promise<void>): Promise<void> {
    this.queue = Promise.resolve(this.queue)
      .then(step)
      .catch((error) => showFailure(this.log, error, () => this.restart()));
    return this.queue;
  }

  private async start(): Promise<void> {
    this.status.setPhase("starting");
    try {
      const program = await this.installation.locateServer();
      if (!program) {
        this.status.setPhase("missing");
        this.onMissingComponent(false);
        return;
      }
      this.log.info(`Starting ${program}`);
      if (getServerPath()) await this.verifyProgram(program);
      this.current = this.createClient(program);
      // The client shows its own message when the start fails.
      await this.current.start().then(this.onReady, () => this.status.setPhase("stopped"));
    } catch (error) {
      this.status.setPhase("stopped");
      throw error;
    }
  }

  /** The client would try another program five times, with several messages and none that names it. */
  private async verifyProgram(program: string): Promise<void> {
    const options = { cwd: this.installation.directory, timeout: 20_000, windowsHide: true };
    const { stdout } = await promisify(execFile)(program, ["--version"], options).catch(() => ({
      stdout: "",
    }));
    if (!stdout.includes("nextword-lsp"))
      throw new Error(
        `“${getServerPath()}” is not a working nextword-lsp. Correct or clear nextword.serverPath.`,
      );
  }

  private createClient(command: string): LanguageClient {
    const client = new LanguageClient(
      "nextword",
      "Nextword",
      { command, args: ["--stdio"], options: { cwd: this.installation.directory } },
      {
        documentSelector: getServedSelector(),
        initializationOptions: () => vscode.workspace.getConfiguration().get("nextword"),
        synchronize: { configurationSection: "nextword" },
        middleware: this.middleware,
        outputChannel: this.log,
        traceOutputChannel: createUntracedChannel(this.log),
        revealOutputChannelOn: RevealOutputChannelOn.Never,
      },
    );
    client.registerFeature({
      fillClientCapabilities: (capabilities) => {
        capabilities.experimental = { nextwordNeuralStatus: true, nextwordRefreshSuggestions: true };
      },
      getState: () => ({ kind: "static" }),
      initialize() {},
      clear() {},
    });
    client.onNotification("nextword/neuralStatus", (neural: NeuralStatus) => {
      this.status.showNeural(neural);
      if (neural.state === "off" && neural.detail) this.onMissingComponent(true);
    });
    client.onNotification("nextword/refreshSuggestions", this.onReady);
    client.onDidChangeState(({ newState }) => {
      if (client !== this.current) return;
      if (newState === State.Starting) this.status.setPhase("starting");
      else this.status.setPhase(newState === State.Running ? "running" : "stopped");
    });
    return client;
  }

  private async disposeClient(): Promise<void> {
    const client = this.current;
    this.current = undefined;
    // Disposing rejects if the server is dead or unresponsive; the client then kills whatever is left of it.
    await client?.dispose().catch(() => undefined);
  }
}

/** A protocol trace holds the writer's text, and VS Code keeps logs on disk: no log level may turn it on. */
function createUntracedChannel(log: vscode.LogOutputChannel): vscode.LogOutputChannel {
  return Object.create(log, {
    logLevel: { value: vscode.LogLevel.Off },
    onDidChangeLogLevel: { value: () => vscode.Disposable.from() },
  });
}
