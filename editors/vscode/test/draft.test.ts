import assert from "node:assert/strict";
import { test } from "node:test";
import { type Change, Draft } from "../src/draft";

const SPACING = { ".": ". ", ",": ", ", "?": "\u00a0? ", "-": "-" };
const BACKSPACE = "\b";

/** Picks "hand" with the digit 1 at two cursors, then types `keys`. An edit lands after a key if `isApplied()`. */
function typeAfterPick(keys: string, isApplied: () => boolean): string {
  const line = "On the other h1";
  let text = `${line}|${line}|`;
  const findCursors = () => [text.indexOf("|"), text.lastIndexOf("|")];
  const draft = new Draft(findCursors(), line, "On the other hand ", SPACING);
  draft.restoredText = line;
  const applyChanges = (changes: Change[]) => {
    for (const change of changes)
      text =
        text.slice(0, change.rangeOffset) + change.text + text.slice(change.rangeOffset + change.rangeLength);
  };
  const reconcile = () => {
    const corrections = draft.getCorrections((start, end) => text.slice(start, end));
    applyChanges(corrections);
    draft.commitCorrections(corrections);
  };
  for (const key of keys) {
    if (isApplied()) reconcile();
    const rangeLength = key === BACKSPACE ? 1 : 0;
    const changes = findCursors()
      .reverse()
      .map((offset) => ({ rangeOffset: offset - rangeLength, rangeLength, text: rangeLength ? "" : key }));
    applyChanges(changes);
    assert.ok(draft.applyChanges(changes));
  }
  reconcile();
  const [first = "", second] = text.split("|");
  assert.equal(first, second);
  return first;
}

test("the space gives way, and Backspace restores the digit", () => {
  const cases = {
    it: "hand it",
    ".,it": "hand., it",
    "?": "hand\u00a0? ",
    " -": "hand -",
    "-it": "hand-it",
    "\nit": "hand\nit",
    "\b2": "h12",
    ".\bcom": "hand.com",
  };
  for (const [keys, expected] of Object.entries(cases))
    assert.equal(
      typeAfterPick(keys, () => true),
      `On the other ${expected}`,
    );
});

test("the text does not depend on how many keys overtake an edit", () => {
  let seed = 1;
  const getRandomIndex = (count: number) => {
    seed = (seed * 48271) % 2147483647;
    return seed % count;
  };
  const alphabet = "ab1 .,?-\n\b\b";
  for (let round = 0; round < 5000; round++) {
    const keys = Array.from({ length: 8 }, () => alphabet[getRandomIndex(alphabet.length)]).join("");
    const expected = typeAfterPick(keys, () => true);
    assert.equal(
      typeAfterPick(keys, () => getRandomIndex(3) === 0),
      expected,
      JSON.stringify(keys),
    );
  }
});

test("a pick stays reverted until the next word", () => {
  const draft = new Draft([2], "h1", "hand ", SPACING);
  draft.restoredText = "h1";
  draft.applyChanges([{ rangeOffset: 1, rangeLength: 1, text: "" }]);
  const states = [...",2 a"].map((text, index) => {
    draft.applyChanges([{ rangeOffset: 1 + index, rangeLength: 0, text }]);
    return draft.isPickReverted;
  });
  assert.deepEqual(states, [true, true, false, false]);
});
