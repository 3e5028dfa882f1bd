/**
 * The text before the cursor after a pick: what the document holds, and what it should hold. Keys reach the
 * document before they reach the extension, so any number of them can precede the edit that reconciles the two.
 */

/** For each character that removes a pending space, the text that replaces both. */
export type Spacing = Readonly<Record<string, string>>;

/** A replacement, which applies after those before it in a list. VS Code lists the last cursor's first. */
export interface Change {
  readonly rangeOffset: number;
  readonly rangeLength: number;
  readonly text: string;
}

const AUTO_CLOSED_PAIR = /^(\(\)|\[\]|\{\}|<>|""|''|``)$/;

export class Draft {
  /** The offset of each cursor, in ascending order. */
  offsets: readonly number[];
  /** The document's text before the primary cursor, from the start of the pick's line. */
  actual: string;
  expected: string;
  isSpacePending: boolean;
  /** What Backspace turns `expected` into. Set only until the first key after a pick. */
  restoredText?: string;
  /** Whether that Backspace was pressed in the current word. Faster keys may follow it before it is read. */
  isPickReverted = false;
  /** The length of the closing quote that VS Code added after the cursor, if that must be deleted. */
  private surplusLength = 0;

  constructor(
    offsets: readonly number[],
    actual: string,
    expected: string,
    readonly spacing: Spacing,
  ) {
    this.offsets = offsets;
    this.actual = actual;
    this.expected = expected;
    this.isSpacePending = expected.endsWith(" ");
  }

  clone(): Draft {
    return new Draft(this.offsets, this.actual, this.expected, this.spacing);
  }

  /** Applies a keystroke or any other edit by the user. Returns false if that invalidates the draft. */
  applyChanges(changes: readonly Change[]): boolean {
    const edits = this.offsets.map((offset) => {
      const change = findChangeAt(offset, changes);
      return change && { deletedLength: offset - change.rangeOffset, text: change.text };
    });
    const [edit] = edits;
    if (edits.some((other) => other?.deletedLength !== edit?.deletedLength || other?.text !== edit?.text))
      return false;
    this.offsets = this.offsets.map((offset) => shiftOffset(offset, changes));
    if (!edit) return true;
    if (edit.deletedLength === 1 && this.restoredText !== undefined) this.isPickReverted = true;
    else if (/\s/.test(edit.text || this.expected.slice(-1))) this.isPickReverted = false;
    if (edit.deletedLength === 0) this.typeText(edit.text);
    else if (edit.deletedLength === 1 && !edit.text && this.actual && this.expected) this.deleteCharacter();
    else return false;
    this.restoredText = undefined;
    return true;
  }

  removePendingSpace(): void {
    if (this.isSpacePending) this.expected = this.expected.slice(0, -1);
    this.isSpacePending = this.isPickReverted = false;
    this.restoredText = undefined;
  }

  /** The changes that turn `actual` into `expected`, at each cursor where `readText` finds the text to replace. */
  getCorrections(readText: (start: number, end: number) => string): Change[] {
    if (this.actual === this.expected) return [];
    let prefixLength = 0;
    while (this.actual[prefixLength] === this.expected[prefixLength]) prefixLength++;
    const [oldText, newText] = [this.actual.slice(prefixLength), this.expected.slice(prefixLength)];
    // A deletion leaves the text after it alone: after Enter, that is indentation which VS Code tracks.
    const keptLength = oldText.endsWith(newText) && !this.surplusLength ? newText.length : 0;
    return this.offsets
      .filter((offset) => readText(offset - oldText.length, offset) === oldText)
      .map((offset) => ({
        rangeOffset: offset - oldText.length,
        rangeLength: oldText.length - keptLength + this.surplusLength,
        text: keptLength ? "" : newText,
      }))
      .reverse();
  }

  /** Records that the result of `getCorrections` has been applied. */
  commitCorrections(corrections: readonly Change[]): void {
    this.offsets = this.offsets.map((offset) => shiftOffset(offset, corrections));
    this.actual = this.expected;
    this.surplusLength = 0;
  }

  private typeText(text: string): void {
    const isAutoClosed = AUTO_CLOSED_PAIR.test(text);
    const typed = isAutoClosed ? text.slice(0, 1) : text;
    if (isAutoClosed) this.offsets = this.offsets.map((offset) => offset - 1);
    const replacement = this.isSpacePending ? this.getSpaceReplacement(typed) : undefined;
    this.actual += typed;
    this.expected = replacement ? this.expected.slice(0, -1) + replacement : this.expected + typed;
    this.isSpacePending = Boolean(typed.trim() && replacement?.endsWith(" "));
    if (isAutoClosed && replacement && text === typed + typed) this.surplusLength = 1;
  }

  private getSpaceReplacement(typed: string): string | undefined {
    if (/^( $|\r?\n)/.test(typed)) return typed;
    return Object.hasOwn(this.spacing, typed) ? this.spacing[typed] : undefined;
  }

  private deleteCharacter(): void {
    this.actual = this.actual.slice(0, -1);
    this.expected = this.restoredText ?? this.expected.replace(/.$/su, "");
    this.isSpacePending = false;
  }
}

export function findChangeAt(offset: number, changes: readonly Change[]): Change | undefined {
  return changes.find(
    ({ rangeOffset, rangeLength }) => rangeOffset <= offset && offset <= rangeOffset + rangeLength,
  );
}

/** Maps `offset` through `changes`. An offset that a change touches moves to the end of the new text. */
export function shiftOffset(offset: number, changes: readonly Change[]): number {
  return changes.reduce(
    (shifted, { rangeOffset, rangeLength, text }) =>
      shifted < rangeOffset ? shifted : Math.max(shifted - rangeLength, rangeOffset) + text.length,
    offset,
  );
}

/** The cursor offset that each change leaves, in ascending order: after its text, or inside a new pair. */
export function getEndOffsets(changes: readonly Change[]): number[] {
  const offsets = changes.map(
    ({ rangeOffset, text }, index) =>
      shiftOffset(rangeOffset, changes.slice(index)) - Number(AUTO_CLOSED_PAIR.test(text)),
  );
  return [...new Set(offsets)].sort((a, b) => a - b);
}
