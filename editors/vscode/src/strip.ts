/**
 * Numbered mode. The strip is VS Code's parameter hint, which stays inside the window, follows the theme and is
 * announced by screen readers. A digit is typed as usual, on any keyboard layout, and is then replaced.
 */

import { setImmediate, setTimeout } from "node:timers/promises";
import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { watchMovement } from "./cursor";
import { Draft, findChangeAt, getEndOffsets, type Spacing, shiftOffset } from "./draft";
import { type Reconciler, readText } from "./reconciler";
import { getMode, getSetting, PICK_KEY_PREFIXES } from "./settings";

const MAX_ROW_COUNT = 9;
const MAX_CHANGE_COUNT = 500;
/** VS Code reports a hint as visible before the frame that displays it. This is two frames at 60 Hz. */
const FRAME_DELAY_MS = 34;
const WORD_CHARACTER = /^[\p{L}\p{M}'’]$/u;

interface StripResponse {
  readonly range: { readonly start: { readonly character: number } };
  readonly rows: readonly { readonly label: string; readonly newText: string }[];
  readonly spacing: Spacing;
}

/** The end of the last edit, while the primary cursor is there. */
interface EditEnd {
  readonly editor: vscode.TextEditor;
  readonly offset: number;
}

/** Resolves to null outside prose, and if the request fails. */
export function requestStrip(
  client: LanguageClient,
  document: vscode.TextDocument,
  position: vscode.Position,
  rowLimit: number,
): Promise<StripResponse | null> {
  const params = client.code2ProtocolConverter.asTextDocumentPositionParams(document, position);
  return client
    .sendRequest<StripResponse | null>("nextword/strip", { ...params, rowLimit })
    .catch(() => null);
}

export class Strip implements vscode.Disposable {
  private cursor?: EditEnd;
  /** The response to show. It outlives the letters typed after it, until the next one arrives. */
  private response?: StripResponse;
  /** What may be on screen: one entry, or more until the newest is confirmed. `undefined` is no strip. */
  private drawnResponses: (StripResponse | undefined)[] = [undefined];
  private pendingTriggerCount = 0;
  /** Whether the next edit comes from a digit key that was pressed while a hint was on screen. */
  private isDigitKeyPressed = false;
  /** The start of the word for which the strip is hidden. */
  private dismissedOffset?: number;

  private readonly subscriptions = vscode.Disposable.from(
    vscode.languages.registerSignatureHelpProvider("*", {
      provideSignatureHelp: (document, position, _token, context) =>
        this.provideHint(document, position, context),
    }),
    vscode.workspace.onDidChangeTextDocument((event) => this.onChange(event)),
    watchMovement((editor, offset) => {
      if (editor === this.cursor?.editor && (offset !== this.cursor.offset || !editor.selection.isEmpty))
        this.reset();
    }),
    vscode.window.onDidChangeActiveTextEditor(() => this.reset()),
    vscode.commands.registerCommand("nextword.expectDigit", () => {
      this.isDigitKeyPressed = getSetting("pickKeys") === "digits";
    }),
    vscode.commands.registerCommand("nextword.pick", (rowNumber: number) => this.pickWithCommand(rowNumber)),
    vscode.commands.registerCommand("nextword.dismissStrip", () => this.dismiss()),
  );

  constructor(
    private readonly reconciler: Reconciler,
    private readonly status: { readonly paused: boolean },
    private readonly getClient: () => LanguageClient | undefined,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  /** Requests rows again, unless some are shown: a late answer must not reorder them. */
  refresh(): void {
    if (!this.response) void this.request();
  }

  /** Hides the strip until the next word. */
  dismiss(): void {
    if (!this.cursor) return;
    const { editor, offset } = this.cursor;
    const lineStart = offset - editor.document.positionAt(offset).character;
    this.dismissedOffset = lineStart + readText(editor.document, lineStart, offset).lastIndexOf(" ") + 1;
    this.reconciler.keepPick();
    this.hide();
  }

  /** Hides the strip until the next edit. */
  reset(): void {
    this.cursor = this.dismissedOffset = undefined;
    this.hide();
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private onChange({ document, contentChanges, reason }: vscode.TextDocumentChangeEvent): void {
    const editor = vscode.window.activeTextEditor;
    const [change] = contentChanges;
    if (!change || document !== editor?.document) return;
    if (this.status.paused || getMode(document) !== "numbered") {
      if (this.cursor) this.reset();
      return;
    }
    // Quadratic in the number of changes, which a formatter can make large.
    const offsets = getEndOffsets(contentChanges.slice(-MAX_CHANGE_COUNT));
    const isAtCursor =
      !this.cursor || Boolean(reason) || findChangeAt(this.cursor.offset, contentChanges) !== undefined;
    // The selections are those before the edit, but their order is the same.
    const primaryIndex = editor.selections.filter(({ end }) => end.isBefore(editor.selection.end)).length;
    const editEnd = offsets.length === editor.selections.length ? offsets[primaryIndex] : offsets.at(-1);
    const offset = isAtCursor ? (editEnd ?? 0) : shiftOffset(this.cursor?.offset ?? 0, contentChanges);
    const isAppended = !reason && isAtCursor && change.rangeLength === 0 && this.cursor !== undefined;
    const isPickKey = this.isDigitKeyPressed && isAppended && /^[1-9]$/.test(change.text);
    this.isDigitKeyPressed = false;
    this.cursor = { editor, offset };
    if (isPickKey) this.pick(Number(change.text), offsets, change.text);
    if (!isAppended || !WORD_CHARACTER.test(change.text)) this.hide();
    if (/\s/.test(change.text) || offset < (this.dismissedOffset ?? 0)) this.dismissedOffset = undefined;
    void this.request();
  }

  private pickWithCommand(rowNumber: number): void {
    const editor = this.cursor?.editor;
    const offsets = editor?.selections.map(({ active }) => editor.document.offsetAt(active)) ?? [];
    this.pick(rowNumber, offsets, "");
  }

  /** Writes a row at each of `offsets` that follows the same prefix and `digit` as the primary cursor. */
  private pick(rowNumber: number, offsets: number[], digit: string): void {
    const [response] = this.drawnResponses;
    const row = response?.rows[rowNumber - 1];
    if (!this.cursor || !response || !row) return;
    if (this.drawnResponses.some((drawn) => drawn?.rows[rowNumber - 1]?.newText !== row.newText)) return;
    const { editor, offset } = this.cursor;
    const { document } = editor;
    const line = readText(document, offset - document.positionAt(offset).character, offset);
    const typed = line.slice(response.range.start.character);
    const matchingOffsets = offsets
      .filter((end) => readText(document, end - typed.length, end) === typed)
      .sort((a, b) => a - b);
    const expected = line.slice(0, response.range.start.character) + row.newText;
    const draft = new Draft(matchingOffsets, line, expected, response.spacing);
    draft.restoredText = line;
    // A digit's key binding has started an undo step already.
    this.reconciler.startDraft(editor, draft, !digit);
    this.hide();
  }

  private async request(): Promise<void> {
    const { cursor } = this;
    const client = this.getClient();
    if (!cursor || !client) return;
    const isCurrent = () => this.cursor === cursor && this.dismissedOffset === undefined;
    if (isCurrent()) void setContext("isStripExpected", true);
    // The language client has then passed the edit on, and the reconciler has begun its own.
    await setImmediate();
    await this.reconciler.waitUntilIdle();
    if (this.cursor !== cursor) return;
    if (this.reconciler.isPickReverted) this.dismiss();
    const { document } = cursor.editor;
    const response = isCurrent()
      ? await requestStrip(client, document, document.positionAt(cursor.offset), MAX_ROW_COUNT)
      : null;
    if (this.cursor !== cursor) return;
    if (!response?.rows.length || !isCurrent()) {
      this.hide();
      this.logRowCount(0);
      return;
    }
    this.response = response;
    this.pendingTriggerCount++;
    await vscode.commands.executeCommand("editor.action.triggerParameterHints");
    this.pendingTriggerCount--;
  }

  private provideHint(
    document: vscode.TextDocument,
    position: vscode.Position,
    context: vscode.SignatureHelpContext,
  ): vscode.SignatureHelp | null {
    const { response, cursor } = this;
    if (!response || document !== cursor?.editor.document) return null;
    if (document.offsetAt(position) !== cursor.offset) {
      // The last edit was not made at the cursor.
      this.reset();
      return null;
    }
    if (!this.drawnResponses.includes(response)) this.drawnResponses.push(response);
    if (context.triggerKind === vscode.SignatureHelpTriggerKind.Invoke) void this.confirmDrawing(response);
    const keyPrefix = PICK_KEY_PREFIXES[getSetting("pickKeys")];
    const rows = response.rows.map(({ label }, index) => `${keyPrefix}${index + 1} ${label}`);
    // A long strip wraps only between rows.
    const label = rows.map((row) => row.replaceAll(" ", "\u00a0")).join("\u00a0\u00a0 ");
    // A screen reader announces the active parameter. The final period keeps that from matching `label`.
    const parameters = [{ label: `${rows.join(", ")}.` }];
    return { signatures: [{ label, parameters }], activeSignature: 0, activeParameter: 0 };
  }

  /** Messages keep their order, so a key that arrives after this round trip was pressed after the drawing. */
  private async confirmDrawing(response: StripResponse): Promise<void> {
    const { cursor } = this;
    await setImmediate();
    // VS Code discards a hint if another trigger or an edit precedes it.
    if (this.pendingTriggerCount > 0) return;
    await setTimeout(FRAME_DELAY_MS);
    if (response !== this.response) return;
    await setContext("rowCount", response.rows.length);
    if (cursor !== this.cursor || response !== this.response) return;
    this.drawnResponses = [response];
    this.logRowCount(response.rows.length);
  }

  /** The tests and the benchmark wait for this line. */
  private logRowCount(rowCount: number): void {
    this.log.trace(`Strip: ${rowCount} rows`);
  }

  private hide(): void {
    if (this.drawnResponses.some(Boolean)) {
      void vscode.commands.executeCommand("closeParameterHints");
      void setContext("rowCount", 0);
    }
    void setContext("isStripExpected", false);
    this.response = undefined;
    this.drawnResponses = [undefined];
  }
}

function setContext(name: string, value: unknown): Thenable<unknown> {
  return vscode.commands.executeCommand("setContext", `nextword.${name}`, value);
}
