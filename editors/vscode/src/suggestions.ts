/** Decides which of VS Code's requests reach the server. Other providers are never held back. */

import { setTimeout } from "node:timers/promises";
import * as vscode from "vscode";
import { CompletionRequest, type LanguageClient, type Middleware } from "vscode-languageclient/node";
import { type CursorState, getCursorState } from "./cursor";
import { Draft } from "./draft";
import type { Reconciler } from "./reconciler";
import type { GhostTextRefresher } from "./refresh";
import { COMMIT_BOX, getMode, getSetting, hasQuickSuggestions, isProse } from "./settings";
import type { AcceptListener, StaleSuggestionGuard } from "./staleness";
import { requestStrip } from "./strip";

// Lets the language client pass a letter on before we ask about it, and skips the letters of a burst.
const KEY_GAP_MS = 40;
// How long after our command to open the list has run VS Code's request for it may still arrive.
const OPENING_MS = 1000;

export class Suggestions {
  /** The document and version at which the writer last asked for the list. */
  private lastInvocation?: { document: vscode.TextDocument; version: number };
  /** When VS Code last ran our command to open the list unasked; infinite while that is waiting. */
  private openedAt = 0;
  /** Whether the list is one that we opened for the word being typed, so that without us it holds only snippets. */
  private isSoleProvider = false;
  /** The document version at which VS Code last received rows from us, or cancelled its request for them. */
  private listVersion?: number;

  constructor(
    private readonly status: { readonly paused: boolean },
    private readonly guard: StaleSuggestionGuard,
    private readonly refresher: GhostTextRefresher,
    private readonly reconciler: Reconciler,
    private readonly getClient: () => LanguageClient | undefined,
  ) {}

  readonly middleware: Middleware = {
    provideCompletionItem: async (document, position, context, token, next) => {
      if (this.status.paused || !isProse(document)) return undefined;
      if (!this.shouldRequestList(document, context.triggerKind))
        return suppressDocumentWords(document, position);
      // An empty answer would still show snippets. With no answer, VS Code shows no list at all.
      if (this.isListObsolete(document, position, context.triggerKind)) return waitForCancellation(token);
      const cursor = getCursorState(document, position);
      const recordVersion = () => {
        this.listVersion = document.version;
      };
      token.onCancellationRequested(recordVersion);
      const onAccept = this.prepareSpace(document, position);
      const items = getItems(await next(document, position, context, token));
      if (items.length > 0) recordVersion();
      for (const [rank, item] of items.entries()) {
        if (!(item.range instanceof vscode.Range)) continue;
        this.trackItem(item, item.range, cursor, await onAccept);
        // An exact match keeps the first item above a snippet named like the prefix.
        const prefix = cursor.before.slice(item.range.start.character);
        if (prefix && rank === 0) item.filterText = prefix;
      }
      if (items.length > 0) return new vscode.CompletionList(items, true);
      if (this.isSoleProvider && !token.isCancellationRequested)
        void vscode.commands.executeCommand("hideSuggestWidget");
      return suppressDocumentWords(document, position);
    },
    provideInlineCompletionItems: async (document, position, context, token, next) => {
      if (!this.shouldRequestGhostText(document, context)) return undefined;
      const cursor = getCursorState(document, position);
      this.refresher.recordRequest(cursor);
      const onAccept = this.prepareSpace(document, position);
      const items = getItems(await next(document, position, context, token));
      for (const item of items) if (item.range) this.trackItem(item, item.range, cursor, await onAccept);
      if (items.length > 0 && !token.isCancellationRequested) this.refresher.recordGhostText(cursor);
      return items;
    },
  };

  /** Bound to Ctrl+Space, because VS Code reports that key and a typed letter as the same kind of request. */
  async showList(): Promise<void> {
    const document = vscode.window.activeTextEditor?.document;
    this.openedAt = 0;
    this.isSoleProvider = false;
    this.lastInvocation = document && { document, version: document.version };
    await setChoosing(true);
    await vscode.commands.executeCommand("editor.action.triggerSuggest");
  }

  /** Requests a whole clause as ghost text, in any mode. */
  async showClause(): Promise<void> {
    await vscode.commands.executeCommand("hideSuggestWidget");
    await vscode.commands.executeCommand("editor.action.inlineSuggest.trigger");
  }

  /** Letters open no list in Markdown, and turning that on would also pop up snippets in ghost mode. */
  async openListAfterLetter(change: vscode.TextDocumentChangeEvent, client: LanguageClient): Promise<void> {
    const { document, contentChanges, reason } = change;
    const [typed] = contentChanges;
    if (!typed || reason || !/^\p{L}$/u.test(typed.text)) {
      if (typed) this.isSoleProvider &&= typed.text === "" || typed.text === " ";
      return;
    }
    if (
      this.status.paused ||
      !isProse(document) ||
      getMode(document) !== "list" ||
      hasQuickSuggestions(document)
    )
      return;
    const cursor = typed.range.start.translate(0, typed.text.length);
    if (!document.getWordRangeAtPosition(cursor)?.end.isEqual(cursor)) return;

    const { version } = document;
    this.listVersion = undefined;
    // Opening a list focuses the editor. If VS Code has had one for this letter, it is either open, or was
    // closed by Escape or by a move of the focus, as to a quick input.
    const isFresh = () =>
      document.version === version &&
      this.listVersion !== version &&
      document === vscode.window.activeTextEditor?.document;
    await setTimeout(KEY_GAP_MS);
    if (!isFresh()) return;
    // Ask first: where the server is silent, as in a code block, the list would hold only snippets.
    const params = client.code2ProtocolConverter.asTextDocumentPositionParams(document, cursor);
    const answer = await client.sendRequest(CompletionRequest.type, params).catch(() => null);
    if (getItems(answer).length === 0 || !isFresh()) return;
    this.openedAt = Infinity;
    this.isSoleProvider = true;
    await vscode.commands.executeCommand("editor.action.triggerSuggest", { auto: true });
    this.openedAt = Date.now();
  }

  /** With `spaceAfterAccept`, resolves to the listener that marks an accepted item's space as pending. */
  private async prepareSpace(
    document: vscode.TextDocument,
    position: vscode.Position,
  ): Promise<AcceptListener | undefined> {
    const [client, editor] = [this.getClient(), vscode.window.activeTextEditor];
    if (!getSetting("spaceAfterAccept") || !client || editor?.document !== document) return undefined;
    const response = await requestStrip(client, document, position, 0);
    if (!response) return undefined;
    return (line) => {
      const offsets = editor.selections.map(({ active }) => document.offsetAt(active)).sort((a, b) => a - b);
      this.reconciler.startDraft(editor, new Draft(offsets, line, line, response.spacing));
      if (getMode(document) === "list")
        void vscode.commands.executeCommand("editor.action.triggerSuggest", { auto: true });
    };
  }

  private trackItem(
    item: vscode.CompletionItem | vscode.InlineCompletionItem,
    range: vscode.Range,
    cursor: CursorState,
    onAccept?: AcceptListener,
  ): void {
    if (onAccept) item.insertText = `${item.insertText} `;
    item.command = this.guard.track(cursor, range, String(item.insertText), onAccept);
  }

  /** Enter got in before the list that we opened, which would now take the Tab meant to indent. */
  private isListObsolete(
    document: vscode.TextDocument,
    cursor: vscode.Position,
    trigger: vscode.CompletionTriggerKind,
  ): boolean {
    if (trigger !== vscode.CompletionTriggerKind.Invoke || Date.now() - this.openedAt > OPENING_MS)
      return false;
    return !/\p{L}/u.test(document.lineAt(cursor).text.slice(0, cursor.character));
  }

  private shouldRequestList(document: vscode.TextDocument, trigger: vscode.CompletionTriggerKind): boolean {
    // Enter would accept a row in the commit box.
    if (document.languageId === COMMIT_BOX) return false;
    if (getMode(document) === "list") return true;
    if (trigger !== vscode.CompletionTriggerKind.Invoke) {
      return trigger === vscode.CompletionTriggerKind.TriggerForIncompleteCompletions;
    }
    const isInvoked =
      this.lastInvocation?.document === document && this.lastInvocation.version === document.version;
    return isInvoked || !hasQuickSuggestions(document);
  }

  private shouldRequestGhostText(
    document: vscode.TextDocument,
    context: vscode.InlineCompletionContext,
  ): boolean {
    // With a list open Tab takes the row, so ghost text would promise something else.
    if (this.status.paused || context.selectedCompletionInfo) return false;
    return getMode(document) === "ghost" || context.triggerKind === vscode.InlineCompletionTriggerKind.Invoke;
  }
}

/** While this context key is set, Up and the page keys move within the list. The Down binding sets it too. */
export function setChoosing(isChoosing: boolean): Thenable<unknown> {
  return vscode.commands.executeCommand("setContext", "nextword.isChoosing", isChoosing);
}

function getItems<T>(response: T[] | { items: T[] } | null | undefined): T[] {
  return Array.isArray(response) ? response : (response?.items ?? []);
}

/**
 * An item that matches nothing. VS Code lists the document's own words only if no provider gives an item, and
 * that list would hide the ghost text. Unlike a setting, this ends when Nextword is paused.
 */
function suppressDocumentWords(
  document: vscode.TextDocument,
  cursor: vscode.Position,
): vscode.CompletionItem[] {
  const isAfterWord = document.getWordRangeAtPosition(cursor)?.start.isBefore(cursor);
  return isAfterWord ? [{ label: " ", filterText: "\u0001" }] : [];
}

function waitForCancellation(token: vscode.CancellationToken): Promise<undefined> {
  return new Promise((resolve) => token.onCancellationRequested(() => resolve(undefined)));
}
